import csv
import io
import json
import os
import shutil

import duckdb
import pyarrow.parquet as pq
import pytest

import agentspoor
from agentspoor._joins import spool
from agentspoor._report import export


@pytest.fixture
def busy(store):
    one, two = store.session("first"), store.session("second", slug="-other")
    agent = one.spawn("a1", "third")
    two.bash("=cmd|' /C calc'!A0", "-2+3")
    agent.bash("\t@SUM(1)", 'plain, "quoted"\nand broken')
    return store.home


def test_events_of_all_agents_are_in_time_order(busy, monkeypatch):
    events = list(agentspoor.timeline(busy))
    assert [event.time.second for event in events] == list(range(1, 9))
    assert [event.agent_id for event in events[3:7]] == ["a1", None, None, "a1"]
    assert [event.outcome for event in agentspoor.timeline(busy, role="did")] == ["ok", "ok"]
    monkeypatch.setattr(spool, "MEMORY", 5000)
    assert list(agentspoor.timeline(busy)) == events


def test_a_forks_history_is_listed_once(store):
    main, fork = store.session("Go."), store.session()
    fork.raw(main.records[0] | {"sessionId": fork.session, "forkedFrom": {}})
    assert [event.path for event in agentspoor.timeline(store.home)] == [main.path]


@pytest.fixture
def varied(store):
    """Ties in time, a copied file, no time, empty and absent texts, and more than one batch."""
    threads = [store.session(f"Task {number} ✓", cwd=f"/work/{number}") for number in range(3)]
    for number in range(60):
        threads[number % 3].tool(
            "Write", "", file_path="a.txt", content="é\n" * 1000 * (number % 7)
        )
        threads[number % 2].bash("false", "Exit code 1", error=True)
    for thread in threads:
        thread.user("At the same time.", timestamp="2026-03-01T09:01:00.000Z")
        thread.user("At no time.", timestamp=None)
    threads[0].bash("cat big", "x" * 700_000)
    shutil.copytree(threads[0].path.parent, store.projects / "-copy")
    return threads


@pytest.mark.parametrize("memory", [spool.MEMORY, 100_000, 0])
def test_a_timeline_has_each_sessions_events_however_it_is_sorted(
    store, varied, monkeypatch, memory
):
    monkeypatch.setattr(spool, "MEMORY", memory)
    copied = [store.projects / "-copy" / thread.path.name for thread in varied]
    own = [event for path in copied for event in agentspoor.events(path)]
    dated = sorted((event for event in own if event.time), key=lambda event: event.time)
    events = list(agentspoor.timeline(store.home))
    assert events[: len(dated)] == dated
    # Without a time, nothing shows that one is a copy of another.
    assert [event.text for event in events[len(dated) :]] == ["At no time."] * 6


def test_parquet_has_the_same_values(store, varied, run, tmp_path):
    odd = store.projects / os.fsdecode(b"-caf\xe9")
    store.session("Odd.", slug=odd.name)
    assert run("timeline", "-o", tmp_path / "t.parquet", store.home).returncode == 0
    table = pq.read_table(tmp_path / "t.parquet")
    rows = [row | {"input": row["input"] and json.loads(row["input"])} for row in table.to_pylist()]
    events = [event.to_dict() | {"time": event.time} for event in agentspoor.timeline(store.home)]
    assert tuple(table.column_names) == export.COLUMNS
    assert rows == [{name: event[name] for name in export.COLUMNS} for event in events]


def test_a_secret_is_masked_in_the_diff_of_an_edit(store):
    token = "ghp_" + "Vb7Kq2Xm9Rw4Td6Ln1Yc8Hs3Jf5Gz0PaEuNo"
    store.session("Go.").tool("Edit", file_path=".env", old_string="A=1", new_string=f"A={token}")
    (event,) = agentspoor.timeline(store.home, role="did")
    assert event.diff == "-A=1\n+A=[masked:github-pat]\n"


def test_csv_cells_do_not_run(busy, run):
    rows = list(csv.DictReader(io.StringIO(run("timeline", "--format", "csv", busy).stdout)))
    texts = ["'=cmd|' /C calc'!A0", "'-2+3", "'    @SUM(1)", 'plain, "quoted"\nand broken']
    assert [row["text"] for row in rows[4:]] == texts


def test_timesketch(busy, run):
    first = json.loads(run("timeline", "--format", "timesketch", busy).stdout.splitlines()[0])
    assert (first["datetime"], first["timestamp"]) == (
        "2026-03-01T09:00:01+00:00",
        1772355601000000,
    )
    assert (first["message"], first["timestamp_desc"]) == (
        "claude-code asked: first",
        "Recorded Time",
    )


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.jsonl"])
def test_duckdb_reads_theexports(busy, run, tmp_path, name):
    out = tmp_path / name
    assert run("timeline", "-o", out, busy).returncode == 0
    query = (
        f"SELECT tool, count(*) FROM '{out}' WHERE role = 'did' AND outcome = 'ok' GROUP BY tool"
    )
    assert duckdb.sql(query).fetchall() == [("Bash", 2)]
    assert out.stat().st_mode & 0o077 == 0


def test_a_transcript_is_never_overwritten(store, busy, run):
    path = store.session("Keep me.").path
    assert (run("timeline", "-o", path, busy).returncode, "Keep me." in path.read_text()) == (
        2,
        True,
    )


def test_parquet_without_pyarrow_names_the_extra(monkeypatch):
    monkeypatch.setattr(export, "find_spec", lambda name: None)
    with pytest.raises(agentspoor.UsageError, match=r"\[parquet\]"):
        export.require_pyarrow()


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("history.jsonl", '{"display":"x"}\n'),
        ("jobs/aaaaaaaa/state.json", "{}"),
        ("projects/-work-app/s/subagents/agent-a1.meta.json", "{}"),
        ("projects/-work-app/s/tool-results/b1.txt", "output"),
        ("projects/-work-app/s/tool-results/b1.txt", ""),
        ("projects/-work-app/s/tool-results/b1.txt", ",".join(export.COLUMNS)),
        ("../damaged.jsonl.gz", "cut"),
    ],
)
def test_other_evidence_is_never_overwritten(busy, run, place, text):
    path = busy / ".claude" / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    assert (run("timeline", "-o", path, busy).returncode, path.read_text()) == (2, text)


def test_nothing_is_written_into_an_archive(busy, run, tmp_path):
    out = agentspoor.archive(busy, out=tmp_path / "archive").path
    (tmp_path / "link").symlink_to(out)
    for path in (out / "agentspoor-archive.json", out / "new.csv", tmp_path / "link/new.csv"):
        assert run("timeline", "-o", path, out).returncode == 2
    assert agentspoor.verify(out).ok


@pytest.mark.parametrize("form", export.FORMATS)
def test_anexport_replaces_an_earlier_one(busy, run, tmp_path, form):
    arguments = ("timeline", "--format", form, "-o", tmp_path / "out.jsonl", busy)
    run(*arguments, "--tool", "Nothing")
    assert [run(*arguments).returncode for _ in range(2)] == [0, 0]
