"""Describes what the commands print and the dashboard serves, by running them."""

import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from release_sample import FINISHED_JOB, LIVE_JOB, RUN, command_line, output_of

SEARCHES = (
    "who 'Bash(curl:*)' {store}",
    "who curl {store} --role did",
    "grep 'Bash(curl:*)' {store} --sort -C 1",
    "grep curl {store} --sort -l",
    "grep curl {store} --sort -c",
    "blame .claude/settings.json {store}",
    "secrets {store}",
    "sessions {store}",
    "show 5f3a {store} --tools",
    "show 5f3a {store} --tree",
    "stats 5f3a {store} --include-subagents",
    "stats --all {store}",
    "timeline {store} --role did",
)
# In this order, since some change the sample.
COMMANDS = (
    *SEARCHES,
    "grep curl {store} --verbose",
    "timeline {store} --format timesketch",
    "doctor {store}",
    "archive {store} --out {home}/evidence --host demo-host",
    "verify {home}/evidence",
    "index build {store}",
    "index status {store}",
    "index drop {store}",
    "runs list {home}/work",
    f"runs check {RUN} {{home}}/work --prompt --events --history --ledger --watch 1",
    "jobs list --all",
    f"jobs show {FINISHED_JOB}",
    "jobs show ffff",
    f"jobs tail {FINISHED_JOB}",
    "jobs spawn 'Update the changelog' --cwd {home}",
    f"jobs rename {FINISHED_JOB} invoices",
    f"jobs color {FINISHED_JOB} red",
    f"jobs stop {LIVE_JOB}",
    f"jobs rm {FINISHED_JOB} --yes",
    "jobs clean --yes",
)
# The keys of these objects are data.
_OPAQUE = {"input", "skipped", "versions", "unknown_record_types", "tool_calls_by_name"}
_OPAQUE |= {"events", "history", "ledger"}
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array"}


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line.startswith("{")]


def json_fields(values):
    """Each field's path, such as `.chain[].tool`, and the same with its type unless it is null."""
    return sorted({field for value in values for field in _fields(value, "")})


def _fields(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield f"{path}.{name}"
            if item is not None:
                yield f"{path}.{name}: {_TYPES.get(type(item), 'object')}"
            if name not in _OPAQUE:
                yield from _fields(item, f"{path}.{name}")


def describe_flags():
    script = Path(__file__).with_name("release_flags.py")
    return json.loads(subprocess.check_output([sys.executable, script]))


def describe_json(home, commands=COMMANDS):
    described = {}
    for words in commands:
        done = output_of(f"{words} --json", home=home, store=home / ".claude")
        assert done.stdout, (words, done.stderr)
        described[words] = {
            "status": done.returncode,
            "stdout": json_fields(json_lines(done.stdout)),
            "stderr": json_fields(json_lines(done.stderr)),
        }
    return described


def describe_csv(home):
    table = output_of("timeline {home} --format csv", home=home).stdout
    return {"columns": table.partition("\n")[0].split(",")}


def describe_parquet(home):
    from pyarrow import parquet

    output_of("timeline {home} -o {home}/events.parquet", home=home).check_returncode()
    schema = parquet.read_schema(home / "events.parquet")
    return {"columns": [f"{column.name}: {column.type}" for column in schema]}


def describe_dashboard(home):
    command = command_line("dashboard {home}", home=home)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            return _routes(urlsplit(server.stdout.readline().strip()))
        finally:
            server.terminate()


def _routes(url):
    routes = {}

    def ask(method, path, query="", body=None):
        with closing(HTTPConnection(url.hostname, url.port, timeout=60)) as connection:
            connection.request(method, f"{path}?{url.query}{query}", body and json.dumps(body))
            reply = connection.getresponse()
            kind, content = reply.headers.get_content_type(), reply.read()
        answer = json.loads(content) if kind == "application/json" else None
        fields = json_fields([answer])
        routes[f"{method} {path}"] = {"status": reply.status, "type": kind, "fields": fields}
        return answer

    ask("GET", "/")
    listing = ask("GET", "/api/sessions", "&refresh")
    ask("GET", "/replay", f"&session={listing['sessions'][0]['key']}")
    search = {"text": "curl", "regex": False, "ignore_case": True, "limit": 100, "cwd": "/home/dev"}
    search |= {"harness": "claude-code", "since": "2000-01-01", "until": "2100-01-01"}
    ask("POST", "/api/who", body=search)
    return routes


def answer_from(archive, words):
    """What a search of an archive prints, with the archive's own place left out."""
    done = output_of(f"{words} --json", store=archive)
    records = json_lines(done.stdout.replace(str(archive), "ARCHIVE"))
    return {"status": done.returncode, "records": records}
