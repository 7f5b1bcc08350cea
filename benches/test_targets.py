"""The other speed targets. Each case checks its answer, so that it cannot win by doing less."""

import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import orjson
import pytest

import agentspoor
import corpus

PROGRAMS = Path(sys.executable).parent


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def planted_file(store):
    return store.path / store.planted["path"]


def queries(text):
    """For each kind: our pattern and options, ripgrep's arguments, and whether it is planted."""
    rng = random.Random(1)
    many = [f"release-{rng.getrandbits(48):012x}" for _ in range(99)] + [text]
    *start, last = text.split()
    regex = r"\s+".join([*start, re.sub("-.*", r"-[0-9a-f]{6}" + last[-2:], last)])
    quoted = 'REGION="mars-north-9"'
    return {
        "-i": (text.upper(), {"ignore_case": True}, ["-iF", text.upper()], True),
        "100 literals": (many, {}, ["-F", *(f"-e{each}" for each in many)], True),
        "regex with a literal": (regex, {"regex": True}, [regex], True),
        "text with quotes": (quoted, {}, ["-F", quoted.replace('"', '\\"')], False),
        "text with no ASCII": ("請求書の削除", {}, ["-F", "請求書の削除"], False),
    }


@pytest.mark.parametrize("kind", queries("a b-c"))
def test_query(compare, store, ripgrep, kind):
    pattern, options, arguments, present = queries(store.planted["text"])[kind]
    files = compare(
        f"grep_files, {kind}",
        lambda: agentspoor.grep_files(pattern, store.path, **options),
        baseline=("rg -l, same query", lambda: ripgrep(store.projects, *arguments)),
        target=1.1,
    )
    assert files == ripgrep(store.projects, *arguments)
    assert (planted_file(store) in files) == present


def test_who_with_many_findings(compare, store):
    count = 2 * sum("subagents" in path.parts for path in store.transcripts)
    findings = compare(
        f"who, {count:,} findings",
        lambda: list(agentspoor.who(corpus.DELEGATION, store.path)),
        target=None if store.many_small else 8,
        rounds=5,
    )
    assert len(findings) == count


def test_stats(compare, store):
    def parse_every_line():
        for path in store.transcripts:
            with path.open("rb") as file:
                for line in file:
                    orjson.loads(line)

    stats = compare(
        "stats --all",
        lambda: agentspoor.stats(all=True, paths=store.path),
        baseline=("orjson.loads, one thread", parse_every_line),
        target=None if store.many_small else 1 / 6,
        rounds=3,
    )
    assert stats.tool_calls == stats.event_counts["result"] > 0


def test_blame(compare, store):
    def blame():
        results = agentspoor.blame("/etc/payments/rarely-touched.conf", store.path)
        return list(results), results.account

    changes, account = compare("blame, rare file", blame, target=None if store.many_small else 1.5)
    assert (changes, account.files, account.complete) == ([], len(store.transcripts), True)


def test_blame_with_possible(compare, store):
    def blame():
        results = agentspoor.blame("/etc/payments/rarely-touched.conf", store.path, possible=True)
        return list(results), results.account

    changes, account = compare("blame --possible, rare file", blame, rounds=1)
    assert all(change.possible for change in changes)
    assert (account.files, account.complete) == (len(store.transcripts), True)


def test_the_hint_of_a_miss(compare, store):
    """Only the text form looks for what `--loose` would find."""
    command = (PROGRAMS / "agentspoor", "who", store.planted["text"].replace(" ", "  "), store.path)
    done = compare(
        "who, a miss with its hint, process",
        lambda: run(*command),
        baseline=("the same with --json", lambda: run(*command, "--json")),
        target=1.2,
    )
    assert done.returncode == 1
    assert "--loose finds it" in done.stderr


@pytest.mark.parametrize("code", ["new", "copied"])
def test_trace(compare, store, tmp_path, code):
    """The file has a name that the store edits. Copied code is in hundreds of its calls too."""
    name, lines = corpus.code_in(store.transcripts, 200)
    if code == "new":
        lines = corpus.Writer(4, 1).text(200).splitlines()
    call = corpus.write_commit(tmp_path, name, lines)
    paths = [store.path, tmp_path / "transcripts"]

    target = 3 if code == "new" else None

    def trace():
        results = agentspoor.trace(None, paths, commit="HEAD", repo=tmp_path / "repo")
        return list(results), results.account

    spans, account = compare(f"trace, 200 lines of {code} code", trace, target=target, rounds=5)
    ours = [span for span in spans if span.finding and span.finding.call_id == call]
    assert sum(span.end - span.start + 1 for span in ours) == 200
    assert (account.files, account.complete) == (len(store.transcripts) + 1, True)


def test_whole_process(compare, store):
    command = (PROGRAMS / "agentspoor", "grep", "-l", store.planted["text"], store.path)
    done = compare("agentspoor grep -l, process (aim: +80 ms)", lambda: run(*command))
    assert done.stdout == f"{planted_file(store)}\n"


@pytest.mark.parametrize("peer", ["python", "rg"])
def test_start_up(compare, store, ripgrep, tmp_path, peer):
    text = store.planted["text"]
    shutil.copy(planted_file(store), tmp_path)
    baselines = {
        "python": ('python -c "import click"', lambda: run(sys.executable, "-c", "import click")),
        "rg": ("rg -lF, same store", lambda: ripgrep(tmp_path, "-F", text)),
    }
    done = compare(
        "grep -l on a tiny store, process" + " (aim: +15 ms)" * (peer == "python"),
        lambda: run(PROGRAMS / "agentspoor", "grep", "-l", text, tmp_path),
        baseline=baselines[peer],
        target=1.3 if peer == "python" else None,
    )
    assert done.returncode == 0


@pytest.mark.parametrize("threads", [1, 2])
def test_threads(compare, store, ripgrep, threads):
    text = store.planted["text"]
    files = compare(
        f"grep_files, threads={threads}",
        lambda: agentspoor.grep_files(text, store.path, threads=threads),
        baseline=(
            f"rg -lF -j{threads}",
            lambda: ripgrep(store.projects, f"-j{threads}", "-F", text),
        ),
    )
    assert files == [planted_file(store)]


def test_index_build(compare, store, benchmark):
    def build():
        agentspoor.index.drop()
        return agentspoor.index.build(store.path)[0]

    status = compare("index build", build, rounds=3)
    benchmark.extra_info["share_of_store"] = share = status.index_bytes / status.store_bytes
    assert status.indexed_files == len(store.transcripts)
    assert share <= 0.15


def test_indexed(compare, store):
    agentspoor.index.build(store.path)
    files = compare(
        "grep_files, indexed",
        lambda: agentspoor.grep_files(store.planted["text"], store.path),
        target=0.65 if store.many_small else 0.25,
    )
    assert files == [planted_file(store)]
    assert files.account.indexed > 0.9 * len(store.transcripts)
