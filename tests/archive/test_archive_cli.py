"""`archive` and `verify` as a user runs them, and an archive as a PATH."""

import json
import os
import resource
import shutil
import socket
from pathlib import Path

import pytest
from archive_homes import (
    OTHER,
    SESSION,
    append,
    copy_of,
    cursor_database,
    entries,
    line,
    transcript,
    write,
)

import agentspoor


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def archived(out, home):
    return {str(Path(entry["source"]).relative_to(home)) for entry in entries(out)}


def test_the_default_store_is_archived_under_this_host(scratch_home, out, run):
    transcript(scratch_home)
    done = run("archive", "--out", out)
    assert (done.returncode, "1 added" in done.stdout) == (0, True)
    checked = run("verify", out, "--json")
    assert (checked.returncode, json.loads(checked.stdout)["hosts"]) == (0, [socket.gethostname()])
    again = run("archive", "--out", out, "--quiet")
    assert (again.returncode, again.stdout, again.stderr) == (0, "", "")


def test_whole_sessions_are_copied_and_credential_files_are_not(scratch_home, out):
    main = transcript(scratch_home)
    folder = main.with_suffix("")
    cowork = scratch_home / ".config/Claude/local-agent-mode-sessions/a/b"
    evidence = [
        main,
        write(folder / "subagents/agent-a1.jsonl", line(SESSION, "sub", agentId="a1")),
        write(folder / "subagents/agent-a1.meta.json", '{"agentType": "Explore"}'),
        write(folder / "tool-results/big.txt", "long output"),
        write(
            scratch_home / ".claude/jobs/0a1b2c3d/state.json", json.dumps({"sessionId": SESSION})
        ),
        write(cowork / "local_1.json", '{"sessionId": "local_1"}'),
        write(cowork / "local_1/audit.jsonl", '{"type": "system", "session_id": "c"}\n'),
    ]
    for secret in (".claude/.credentials.json", ".codex/auth.json", cowork / "local_1/.audit-key"):
        write(scratch_home / secret, '{"token": "keep out"}')
    agentspoor.archive(scratch_home, out=out)
    assert archived(out, scratch_home) == {str(p.relative_to(scratch_home)) for p in evidence}


def test_filters_select_sessions(scratch_home, tmp_path, run):
    transcript(scratch_home)
    wanted = transcript(scratch_home, OTHER, cwd="/srv/blog", day="2026-04-01")
    filters = [("--session-id", OTHER), ("--cwd", "/srv/blog"), ("--since", "2026-03-15")]
    for number, option in enumerate(filters):
        assert run("archive", "--out", tmp_path / str(number), *option).returncode == 0
        assert [entry["source"] for entry in entries(tmp_path / str(number))] == [str(wanted)]


def test_wrong_usage_leaves_no_archive(scratch_home, out, run):
    transcript(scratch_home)
    for arguments in ([out / "absent"], ["--since", "teatime"], ["--host", "a/b"]):
        assert run("archive", "--out", out, *arguments).returncode == 2
    assert not out.exists()


def test_verify_names_each_difference_inertly_and_exits_1(scratch_home, out, run):
    changed, missing = transcript(scratch_home), transcript(scratch_home, OTHER)
    run("archive", "--out", out, "--host", "box")
    append(copy_of(out, changed), "forged")
    copy_of(out, missing).unlink()
    write(out / "new\x1b[2J", "")
    done = run("verify", out)
    assert done.returncode == 1
    assert [row.split() for row in done.stdout.splitlines()[:3]] == [
        ["changed", str(copy_of(out, changed))],
        ["missing", str(copy_of(out, missing))],
        ["added", f"{out}/new\\x1b[2J"],
    ]
    assert run("verify", scratch_home).returncode == 1


def test_a_file_that_does_not_fit_fails_the_run_and_not_the_archive(scratch_home, out, run):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    source = transcript(scratch_home)
    run("archive", "--out", out)
    append(source, "x" * 200_000)
    done = run("archive", "--out", out, preexec_fn=limit)
    assert (done.returncode, f"{source}: File too large" in done.stderr) == (1, True)
    assert run("verify", out).returncode == 0


def test_a_search_finds_every_version_once_after_the_source_is_gone(tmp_path, out):
    home = tmp_path / "agentspoor-home"
    source = transcript(home, command="kept-call")
    append(source, "erased-call")
    agentspoor.archive(home, out=out, host="box")
    source.write_text(line(SESSION, "kept-call") + line(SESSION, "later-call", 3))
    agentspoor.archive(home, out=out, host="box")
    shutil.rmtree(home)
    for text in ("kept-call", "erased-call", "later-call"):
        assert [(f.session_id, f.host) for f in agentspoor.who(text, out)] == [(SESSION, "box")]
    assert agentspoor.stats(SESSION, out).host == "box"
    assert [health.hosts for health in agentspoor.doctor(out)] == [("box",)]
    assert agentspoor.verify(out).ok


def test_a_search_reads_the_log_of_a_kept_database(scratch_home, out):
    _, connection = cursor_database(scratch_home)
    agentspoor.archive(out=out)
    connection.execute("delete from cursorDiskKV")
    connection.close()
    agentspoor.archive(out=out)
    assert [hit.session_id for hit in agentspoor.grep("in chat-1", out)] == ["chat-1"]
    assert agentspoor.verify(out).ok


def test_a_miss_in_a_cut_archive_is_not_conclusive(scratch_home, out, run):
    source = transcript(scratch_home)
    agentspoor.archive(out=out, host="box")
    assert run("who", "nowhere", out).returncode == 1
    os.truncate(copy_of(out, source), 0)
    assert run("who", "nowhere", out).returncode == 3


def answers(path):
    """Findings with what an archive is meant to change, the folder and the host, taken out."""

    def placeless(value):
        if isinstance(value, dict):
            value = value | {"host": None, "path": Path(value.get("path") or "").name}
            return {key: placeless(item) for key, item in value.items()}
        return [placeless(item) for item in value] if isinstance(value, list) else value

    return sorted(json.dumps(placeless(f.to_dict())) for f in agentspoor.who("e", path))


@pytest.mark.parametrize("name", ["home", "lingtai"])
def test_an_archive_of_recorded_sessions_gives_the_same_answers(shared, tmp_path, out, name):
    home = shutil.copytree(shared / "recorded" / name, tmp_path / "home")
    before = answers(home)
    assert agentspoor.archive(home, out=out).complete
    shutil.rmtree(home)
    assert answers(out) == before != []


def test_archived_runs_read_the_same(shared, out):
    def read(path):
        reports = (
            agentspoor.runs.check(run.path, prompt=True) for run in agentspoor.runs.list(path)
        )
        return {
            report.run_id: (
                report.termination and [fact.text for fact in report.termination.evidence],
                report.spawn and report.spawn.call_id,
                (report.result, report.prompt, report.event_count, report.errors),
            )
            for report in reports
        }

    agentspoor.archive(shared / "recorded" / "lingtai", out=out, host="box")
    assert read(out) == read(shared / "recorded" / "lingtai")
    assert {run.host for run in agentspoor.runs.list(out)} == {"box"}
