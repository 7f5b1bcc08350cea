"""The questions that a day's work is made of. They run on any store, a real one too.

`usual` is the ratio that each was measured at on the generated store, as in CI.
"""

import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import agentspoor
import corpus
from ratios import Usual

PROGRAMS = Path(sys.executable).parent


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return done


def test_grep_files(compare, store):
    files = compare(
        "grep_files, a rare text",
        lambda: agentspoor.grep_files(store.planted["text"], store.path),
        target=0.85 if store.many_small else 0.9,
        usual=Usual(0.8),
    )
    assert files == [store.path / store.planted["path"]]


def test_who(compare, store):
    (found,) = compare(
        "who, a rare text",
        lambda: list(agentspoor.who(store.planted["text"], store.path)),
        target=0.85 if store.many_small else 0.9,
        usual=Usual(0.95),
    )
    assert found.call_id == store.planted["call_id"]
    assert [link.call_id for link in found.chain] == [store.planted["spawn_call_id"]]


@pytest.mark.parametrize(("text", "target", "usual"), [("git commit", 3.5, 11), ("rm -rf", 1.5, 5)])
def test_who_for_a_common_text(compare, store, text, target, usual):
    findings = compare(
        f"who '{text}'",
        lambda: list(agentspoor.who(text, store.path)),
        target=None if store.many_small else target,
        usual=Usual(usual, computes=True),
        rounds=5,
    )
    places = {(at.path, at.line) for found in findings for at in (found, *found.copies)}
    assert findings
    assert places == {(hit.path, hit.line) for hit in agentspoor.grep(text, store.path)}


def test_who_since_the_last_change(compare, store):
    later = datetime.now(UTC) + timedelta(days=2)

    def who():
        results = agentspoor.who(store.planted["text"], store.path, since=later)
        return list(results), results.account

    found, account = compare(
        "who --since, nothing newer",
        who,
        target=None if store.many_small else 0.3,
        usual=Usual(0.23, computes=True),
    )
    assert (found, account.complete) == ([], True)
    assert account.filtered >= len(store.transcripts)


def test_secrets(compare, store, leak):
    def secrets():
        results = agentspoor.secrets([store.path, leak])
        return list(results), results.account

    found, account = compare(
        "secrets",
        secrets,
        target=None if store.many_small else 4,
        usual=Usual(14, computes=True),
        rounds=3,
    )
    assert leak in [secret.first.path for secret in found]
    assert (account.bytes, account.complete) == (store.size + leak.stat().st_size, True)


def test_hunt(compare, store):
    def hunt():
        results = agentspoor.hunt(store.path)
        return list(results), results.account

    alerts, account = compare("hunt", hunt, target=6, usual=Usual(5, computes=True), rounds=5)
    assert store.planted["call_id"] in [alert.call_id for alert in alerts]
    assert (account.files, account.complete) == (len(store.transcripts), True)


def calls_in(store):
    return agentspoor.stats(all=True, paths=store.path, role="did").tool_calls


def test_timeline(compare, store):
    count = compare(
        "timeline, role did",
        lambda: sum(event.role == "did" for event in agentspoor.timeline(store.path, role="did")),
        target=None if store.many_small else 20,
        usual=Usual(26, computes=True),
        rounds=3,
    )
    assert 0.9 * calls_in(store) < count <= calls_in(store)


def test_timeline_as_parquet(compare, store, tmp_path):
    out = tmp_path / "events.parquet"
    compare(
        "timeline --role did, Parquet, process",
        lambda: run(PROGRAMS / "agentspoor", "timeline", "--role", "did", "-o", out, store.path),
        target=None if store.many_small else 12,
        usual=Usual(33, computes=True),
        rounds=3,
    )
    assert 0.9 * calls_in(store) < pq.read_metadata(out).num_rows <= calls_in(store)


def test_sessions(compare, store):
    peer = (PROGRAMS / "agentminutes", "sessions", "--harness", "claude-code", "--root")
    found = compare(
        "sessions",
        lambda: list(agentspoor.sessions(store.projects)),
        baseline=("agentminutes sessions", lambda: run(*peer, store.projects)),
        target=0.4,
        usual=Usual(0.4, computes=True),
    )
    assert len(found) == len(list(store.projects.glob("*/*.jsonl")))


def read_in_halves(path):
    """`preadv` lets go of the interpreter's lock, and fills a buffer that stays in the cache."""
    size, step = path.stat().st_size, 256 << 10

    def read(half):
        buffer = bytearray(step)
        with path.open("rb") as file:
            steps = range(0, size, step)
            own = steps[len(steps) // 2 :] if half else steps[: len(steps) // 2]
            return sum(os.preadv(file.fileno(), [buffer], at) for at in own)

    with ThreadPoolExecutor(2) as threads:
        assert sum(threads.map(read, (0, 1))) == size


def test_one_large_file(compare, store, tmp_path):
    file, text = tmp_path / f"{uuid.UUID(int=1)}.jsonl", store.planted["text"]
    corpus.write_one_file(file, store.size / 1e6, text)
    try:
        files = compare(
            f"grep_files, one file of {file.stat().st_size / 1e9:.1f} GB",
            lambda: agentspoor.grep_files(text, file, threads=2),
            baseline=("two threads that read it", lambda: read_in_halves(file)),
            target=1.15,
            usual=Usual(1.6, computes=True),
        )
    finally:
        file.unlink()
    assert files == [file]


def test_start_up(compare):
    done = compare(
        "who --demo, process",
        lambda: run(PROGRAMS / "agentspoor", "who", "Bash(curl:*)", "--demo"),
        baseline=('python -c "import click"', lambda: run(sys.executable, "-c", "import click")),
        target=1.35,
        usual=Usual(1.7),
    )
    assert "Unblock the download" in done.stdout
