"""What must hold for every harness, on the fixtures and on all reference transcripts."""

import json
from collections import Counter
from pathlib import Path

import pytest
from harness_files import AWKWARD, did
from harness_stores import STORES

import agentspoor
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._engine.scanner import Scanner
from agentspoor._report.parts import gist

HEADER = ("session_id", "agent_id", "agent_type", "parent_id", "cwd", "started", "version")
QUESTIONS = [
    (AWKWARD, {}),
    ("git push --force", {}),
    ('echo "', {}),
    ("MARK_", {}),
    ("\\n", {}),
    (".\n\n", {}),
    ("ls -la", {}),
    ("+ git   push\r\n+\t--force ", {"loose": True}),
    ("git  push", {"hint": True}),
    ("ls -la", {"hint": True}),
    ("timeout", {}),
    ("10000", {}),
    ("NAÏVE", {"ignore_case": True}),
    (r"exit(ed with)? code:? [1-9]", {"regex": True}),
    (["tidy", "ducks", "towels", "receipts"], {}),
]


@pytest.fixture(params=[*STORES, "data/public", "data/recorded", "data/more-harnesses/home"])
def store(request, tmp_path):
    if request.param in STORES:
        STORES[request.param][0](tmp_path)
        return tmp_path
    return request.getfixturevalue("shared").parent / request.param


def bodies(store, job):
    """A scan's results by file."""
    found = {}
    for chunk in Scanner(Plan(store, {}), {"name": job}):
        found.setdefault(chunk.path, []).append(json.loads(chunk.json))
    return found


def test_every_file_is_read_or_skipped_with_a_reason(store):
    files = {path for path in store.rglob("*") if path.is_file()}
    found = agentspoor.sessions(store, listing=True)
    owned = {path for s in found for path in (s.path, *s.other_paths, *s.subagent_paths)}
    for account in (found.account, agentspoor.grep_files("x", store, listing=True).account):
        assert max(Counter(entry.path for entry in account.listing).values()) == 1
        listed = {entry.path for entry in account.listing}
        # A folder that is not entered stands for its files.
        assert [file for file in files if not listed & {file, *file.parents}] == []
        assert all(entry.reason for entry in account.listing if entry.status != "read")
        assert account.files + sum(account.skipped.values()) == len(listed)
    read = {entry.path for entry in found.account.listing if entry.status == "read"}
    assert {path for path in read - owned if not path.name.startswith("local_")} == set()
    reasons = {entry.reason for entry in found.account.listing if ".jsonl" in entry.path.name}
    assert not reasons & {"not a transcript", "records of no known harness"}


def test_every_line_is_a_record_or_reported_as_damage(store):
    outlines = {path: body for path, [body] in bodies(store, "outline").items()}
    plain = [path for path in outlines if path.endswith(".jsonl")]
    assert plain or all(body["records"] and not body["damaged"] for body in outlines.values())
    assert outlines
    for path in plain:
        lines = [line for line in Path(path).read_bytes().split(b"\n") if line.strip()]
        assert outlines[path]["records"] + outlines[path]["damaged"] == len(lines), path


def test_header_identity_equals_a_full_parse(store):
    def identities(job):
        return {
            path: [{name: own[name] for name in HEADER} for own in body["identities"]]
            for path, [body] in bodies(store, job).items()
            if "metadata" not in body["kind"]
        }

    assert identities("heads") == identities("outline") != {}


def test_fast_search_equals_naive(store):
    def search(text, options, output, naive):
        job = search_job(text_question(text, **options)[0], output) | {"naive": naive}
        found = {}
        for chunk in Scanner(Plan(store, {}), job):
            body = json.loads(chunk.json)
            found.setdefault(chunk.path, []).extend(body["rows"] if output == "hits" else [body])
        return found

    matched = 0
    for text, options in QUESTIONS:
        for output in ("files", "hits"):
            expected = search(text, options, output, naive=True)
            assert search(text, options, output, naive=False) == expected, text
            matched += len(expected)
    assert matched


def test_fast_blame_equals_naive(store):
    def changes(path, naive):
        question = {"kind": "blame", "paths": [path], "reads": True, "possible": False}
        job = search_job(question, "hits") | {"naive": naive}
        chunks = Scanner(Plan(store, {}), job)
        rows = ((chunk.path, row) for chunk in chunks for row in json.loads(chunk.json)["rows"])
        return sorted((file, json.dumps(row)) for file, row in rows)

    paths = ["out file.txt", "*.md", "src", "/work/shop/", "package.json", "/tmp/*"]
    expected = [changes(path, naive=True) for path in paths]
    assert [changes(path, naive=False) for path in paths] == expected
    assert any(expected)


def test_a_printed_command_can_be_pasted_back(store):
    calls = [event for event in agentspoor.timeline(store, tool="shell", role="did") if event.text]
    for event in calls[:: len(calls) // 40 + 1]:
        for printed in (event.text, gist(event, 110)):
            hits = agentspoor.grep(printed, event.path, role="did")
            assert event.call_id in [hit.call_id for hit in hits], printed
    assert calls


@pytest.mark.parametrize("harness", STORES)
def test_one_action_is_one_finding_of_the_same_shape(tmp_path, harness):
    build, session, _ = STORES[harness]
    build(tmp_path)
    found = did(AWKWARD, tmp_path)
    assert (found.harness, found.session_id, found.kind) == (harness, session, "shell")
    assert (found.canonical_tool, found.uncertain) == ("Bash", False)
    assert found.prompt.text == agentspoor.locate(session, tmp_path).first_prompt
    [change] = agentspoor.blame("out file.txt", tmp_path)
    assert (change.call_id, change.effect, change.inferred) == (found.call_id, "write", True)
