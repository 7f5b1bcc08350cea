"""`event_id`, `target` and `command`."""

import csv
import gzip
import io

import harness_codex as codex
import pytest
from harness_files import AWKWARD
from harness_stores import STORES

import agentspoor

TOKEN = "ghp_" + "Zq3Lm8Xw1Rt6Yb4Nc9Vd2Hs7Kf5Jg0PaE3uB"


def ids(paths, **options):
    return [event.event_id for event in agentspoor.timeline(paths, **options)]


@pytest.mark.parametrize("harness", STORES)
def test_ids_are_distinct_and_the_same_everywhere(harness, tmp_path):
    build, session, _ = STORES[harness]
    build(home := tmp_path / "home")
    whole = ids(home)
    assert len(set(whole)) == len(whole) > 0
    agentspoor.archive(home, out=tmp_path / "kept")
    assert (
        sorted(ids(tmp_path / "kept")) == sorted(whole) == sorted(ids(home, reveal=True, threads=1))
    )
    assert set(ids(home, role="did")) < set(whole)
    own = [e for e in agentspoor.events(session, home, include_subagents=True) if e.type == "call"]
    assert {event.event_id for event in own} & set(whole)
    assert any(AWKWARD in (event.command or "") for event in agentspoor.timeline(home))


def test_an_id_outlasts_growth_packing_and_line_ends(store, tmp_path):
    main = store.session("Go")
    main.bash("make")
    before = ids(store.home)
    main.bash("make")
    assert ids(store.home)[:3] == before
    packed = tmp_path / "renamed.jsonl.gz"
    packed.write_bytes(gzip.compress(main.path.read_bytes().replace(b"\n", b"\r\n")))
    assert ids(packed) == ids(store.home)


def test_ids_never_change():
    assert ids(None, demo=True)[0] == "46380ebbdb2fda822126a2160aa57c62"


def test_targets_and_commands_however_they_are_spelled(tmp_path):
    lines = [
        codex.call("call_1", "shell", command=["bash", "-lc", "make test"]),
        codex.call("call_2", "shell", command=["git", "commit", "-m", "two words"]),
        codex.call("call_3", "shell", command=["apply_patch", codex.patch("*** Add File: a.py")]),
        codex.custom("call_4", "apply_patch", codex.patch("*** Update File: b.py", "+x")),
        codex.custom("call_5", "exec", f'tools.exec_command({{cmd: "echo {TOKEN}"}})'),
        codex.call("call_6", "update_plan", plan=[]),
    ]
    codex.rollout(tmp_path, codex.ROOT, [codex.header(codex.ROOT), *lines])
    assert [(own.target, own.command) for own in agentspoor.timeline(tmp_path, role="did")] == [
        (None, "make test"),
        (None, "git commit -m 'two words'"),
        ("a.py", None),
        ("b.py", None),
        (None, "echo [masked:github-pat]"),
        (None, None),
    ]


def test_tables_end_in_the_new_columns(run, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    names = ["event_id", "target", "command"]
    wanted = [[getattr(own, name) for name in names] for own in agentspoor.timeline(demo=True)]
    head, *rows = csv.reader(io.StringIO(run("timeline", "--demo", "--format", "csv").stdout))
    assert head[-3:] == names
    assert [[cell or None for cell in row[-3:]] for row in rows] == wanted
    run("timeline", "--demo", "-o", tmp_path / "events.parquet")
    table = parquet.read_table(tmp_path / "events.parquet", columns=names)
    assert [list(row.values()) for row in table.to_pylist()] == wanted
