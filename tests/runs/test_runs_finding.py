"""Finding runs, and choosing one."""

import os
import shutil

import pytest
from run_folders import make_run, write

from agentspoor import AmbiguousIdError, UsageError, runs

FIRST, SECOND = "em-1-20260301-100000-aaaaaa", "em-1-20260302-100000-bbbbbb"


def ids(found):
    return [run.run_id for run in found]


def test_the_default_is_the_current_folder_and_the_order_is_by_start(tmp_path, monkeypatch):
    make_run(tmp_path / "a", "em-0002", started_at="2026-03-02T00:00:00Z")
    make_run(tmp_path / "b" / "deep", FIRST, handle="em-1")
    monkeypatch.chdir(tmp_path)
    assert ids(runs.list()) == [FIRST, "em-0002"]
    assert runs.check("em-1").run_id == FIRST


def test_overlapping_paths_links_and_loops_give_each_run_once(tmp_path):
    folder = make_run(tmp_path / "project")
    (tmp_path / "alias").symlink_to(tmp_path / "project")
    (tmp_path / "project" / "loop").symlink_to(tmp_path)
    assert [run.path for run in runs.list(tmp_path)] == [folder]
    assert len(runs.list([tmp_path, folder, folder / "logs" / "events.jsonl"])) == 1


def test_another_programs_daemon_json_is_not_a_run(tmp_path):
    write(tmp_path / "docker" / "daemon.json", {"log-driver": "local"})
    (tmp_path / "em-dash").mkdir()
    assert runs.list(tmp_path) == []


def test_a_renamed_copy_answers_to_its_recorded_id(tmp_path):
    shutil.copytree(make_run(tmp_path / "a"), tmp_path / "b" / "exhibit")
    assert runs.check("em-4c1d", tmp_path / "b").path.name == "exhibit"


def test_an_ambiguous_handle_lists_its_runs(tmp_path):
    for name in (FIRST, SECOND):
        make_run(tmp_path, name, handle="em-1")
    with pytest.raises(AmbiguousIdError) as caught:
        runs.check("em-1", tmp_path)
    assert caught.value.candidates == (FIRST, SECOND)
    assert runs.check(SECOND, tmp_path).run_id == SECOND


def test_an_exact_id_beats_a_handle(tmp_path):
    make_run(tmp_path, "em-1234-20260301-100000-aaaaaa", handle="em-1234")
    exact = make_run(tmp_path, "em-1234")
    assert runs.check("em-1234", tmp_path).path == exact


def test_one_id_under_two_agents_is_settled_by_path(tmp_path):
    folders = [make_run(tmp_path, agent=agent) for agent in ("a", "b")]
    with pytest.raises(AmbiguousIdError) as caught:
        runs.check("em-4c1d", tmp_path)
    assert [runs.check(name).path for name in caught.value.candidates] == folders


def test_a_handle_is_never_taken_for_the_start_of_an_id(tmp_path):
    make_run(tmp_path, "em-1c00")
    with pytest.raises(FileNotFoundError, match="no run em-1 "):
        runs.check("em-1", tmp_path)


def test_filters(tmp_path):
    make_run(tmp_path, "em-000a")
    make_run(tmp_path, "em-000b", state="running", backend="codex")
    make_run(tmp_path, "em-000c", state="failed", started_at=None, finished_at=None)
    assert ids(runs.list(tmp_path, state=["running", "failed"])) == ["em-000b", "em-000c"]
    assert ids(runs.list(tmp_path, backend="codex")) == ["em-000b"]
    assert ids(runs.list(tmp_path, since="2026-03-02")) == ["em-000b", "em-000c"]
    found = runs.list(tmp_path, until="2026-02-28")
    assert (ids(found), found.account.filtered) == (["em-000c"], 2)


def test_bad_input_names_its_cause(tmp_path):
    with pytest.raises(UsageError, match="no such file or folder"):
        runs.list(tmp_path / "absent")
    with pytest.raises(UsageError, match="'stuck' is not one of"):
        runs.list(tmp_path, state="stuck")
    with pytest.raises(FileNotFoundError, match="not a run folder"):
        runs.check(tmp_path)


def test_an_unreadable_folder_is_named_and_the_rest_is_listed(tmp_path, monkeypatch):
    make_run(tmp_path / "open")
    (tmp_path / "shut").mkdir()
    scandir = os.scandir

    def refuse(path):
        if path == tmp_path / "shut":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    found = runs.list(tmp_path)
    assert (ids(found), found.account.complete) == (["em-4c1d"], False)
    assert found.account.errors[0].path == tmp_path / "shut"
