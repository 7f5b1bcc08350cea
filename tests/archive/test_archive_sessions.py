"""Whole sessions go into an archive, and their versions are told apart."""

import json
import os
import shutil
from pathlib import Path

import pytest
from archive_homes import entries, write

import agentspoor
from agentspoor import archive, verify
from claude_store import Store


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


def sources(out):
    return {Path(entry["source"]) for entry in entries(out)}


@pytest.fixture
def parts(store):
    main = store.session("Go.")
    child = main.spawn("a1")
    store.session("Unrelated.").spawn("b1")
    job = json.dumps({"sessionId": main.session})
    return {
        "main": main.path,
        "child": child.path,
        "sidecar": child.sidecar,
        "spill": write(main.path.with_suffix("") / "tool-results/b1.txt", "long output"),
        "job": write(store.home / ".claude/jobs/aaaaaaaa/state.json", job),
    }


@pytest.mark.parametrize("name", ["main", "child", "sidecar", "spill", "job"])
def test_any_file_stands_for_its_session(parts, out, name):
    assert archive(parts[name], out=out).complete
    assert sources(out) == set(parts.values())


def test_a_folder_of_a_session_stands_for_it(parts, out):
    archive(parts["child"].parent, out=out)
    assert sources(out) == set(parts.values())


@pytest.mark.parametrize("name", ["main", "child"])
def test_include_selects_sessions(store, parts, out, name):
    archive(store.home, out=out, include=f"{parts[name].stem}*")
    assert sources(out) == set(parts.values())


@pytest.mark.parametrize("name", ["main", "child", "spill"])
def test_a_root_of_another_name_gives_whole_sessions(store, parts, out, tmp_path, name):
    root = shutil.copytree(store.home / ".claude", tmp_path / "config")
    moved = {key: root / path.relative_to(store.home / ".claude") for key, path in parts.items()}
    archive(moved[name], out=out)
    assert sources(out) == set(moved.values())


def test_only_gaps_in_the_session_are_named(parts, out):
    own = parts["child"].with_name("agent-gone.jsonl")
    for link in (own, parts["main"].with_name("other.jsonl")):
        link.symlink_to(out / "nothing")
    assert [error.path for error in archive(parts["main"], out=out).errors] == [own]


@pytest.mark.parametrize("name", ["home", "lingtai"])
def test_a_recorded_transcript_gives_what_its_id_does(shared, tmp_path, name):
    home = shared / "recorded" / name
    by_harness = {session.harness: session for session in agentspoor.sessions(home)}
    assert by_harness
    for number, session in enumerate(by_harness.values()):
        by_id, by_file = tmp_path / f"id{number}", tmp_path / f"file{number}"
        archive(home, out=by_id, session_id=session.session_id)
        archive(session.path, out=by_file)
        assert sources(by_file) == sources(by_id) != set()


@pytest.mark.parametrize(
    "place",
    [
        "lost+found",
        "lost+found/deep/planted.jsonl",
        "agentspoor-archive.staging",
        "agentspoor-archive.staging/planted.jsonl",
        "agentspoor-archive.lock",
        "agentspoor-archive.lock/planted.jsonl",
    ],
)
def test_bookkeeping_names_hide_nothing(parts, out, place):
    archive(parts["main"], out=out)
    (out / "agentspoor-archive.lock").unlink()
    planted = write(out / place, parts["main"].read_text())
    assert (verify(out).ok, verify(out).added) == (False, (planted,))


def test_a_mount_points_lost_and_found_is_fine(parts, out, monkeypatch):
    (out / "lost+found").mkdir(parents=True)
    archive(parts["main"], out=out)
    assert verify(out).ok
    scandir = os.scandir

    def refuse(path):
        if Path(path).name == "lost+found":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert verify(out).ok


@pytest.fixture
def rewrite(store, out):
    main = store.session("first prompt")
    child = main.spawn("a1")
    child.bash("echo EVIL > /etc/x")
    main.bash("ls kept")
    archive(store.home, out=out)

    def rewrite(*changes):
        for old, new in changes:
            for path in (main.path, child.path):
                path.write_text(path.read_text().replace(old, new))
        archive(store.home, out=out)

    return rewrite


def test_a_rewritten_record_does_not_hide_its_original(rewrite, out):
    rewrite(("EVIL", "good"))
    rewrite(("Do the part", "Do that"))
    found = [(f.snippet, len(f.copies), f.uncertain) for f in agentspoor.who("echo", out)]
    assert found == [("echo good > /etc/x", 1, False), ("echo EVIL > /etc/x", 0, False)]
    assert len(list(agentspoor.blame("/etc/x", out))) == 2
    [kept] = agentspoor.who("ls kept", out)
    assert (len(kept.copies), kept.uncertain) == (1, False)


def test_a_rewritten_prompt_is_not_stated_as_fact(rewrite, out):
    rewrite(("EVIL", "good"), ("first prompt", "other prompt"))
    for text, prompt in (("EVIL", "first"), ("good", "other"), ("ls kept", "other")):
        [finding] = agentspoor.who(text, out)
        assert (finding.prompt.text, finding.uncertain) == (f"{prompt} prompt", True)


def test_versions_of_a_subagent_count_once(rewrite, out, run):
    rewrite(("EVIL", "good"))
    assert run("sessions", out).stdout.splitlines()[1].split()[5] == "1"


@pytest.mark.parametrize(
    ("options", "count"),
    [({"session_id": "0bad"}, 1), ({"cwd": "/work"}, 1), ({"since": "2026-03-02"}, 0)],
)
def test_a_job_with_no_transcript_is_chosen_by_its_own_record(store, out, options, count):
    store.session("Another.", cwd="/elsewhere")
    state = {"sessionId": "0badc0de-1", "cwd": "/work/app", "updatedAt": "2026-03-01T09:00:00Z"}
    write(store.home / ".claude/jobs/0badc0de/state.json", json.dumps(state))
    assert archive(store.home, out=out, **options).files == count


def test_reading_a_rewritten_session_names_its_earlier_version(store, out, run):
    main = store.session("Go.")
    start = main.path.read_text()
    main.bash("make erased")
    archive(store.home, out=out)
    main.path.write_text(start)
    archive(store.home, out=out)
    [kept] = out.rglob("*.v1")
    for command in ("show", "stats"):
        assert f"kept as {kept}" in run(command, main.session, out).stderr
    assert (agentspoor.stats(main.session, out).tool_calls, agentspoor.stats(kept).tool_calls) == (
        0,
        1,
    )
    assert "not counted: 1" in agentspoor.stats(paths=out, all=True).account.notes[0]
