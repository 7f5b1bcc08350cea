import csv
import io
import json

import duckdb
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
