import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from jobs_machine import ago, json_lines, session_of

from agentspoor import jobs

JOB = "aaaa0001"


def left(machine):
    return sorted(set(os.listdir(machine.jobs)) - {"pins.json"})


@contextmanager
def on_a_terminal(*args):
    """Start a command, wait for its question, and give a function that answers it."""
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "agentspoor", "jobs", *args]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=terminal, stdout=pipe, stderr=pipe, text=True) as process:
        asked = ""
        while not asked.endswith("[y/N] ") and (char := process.stderr.read(1)):
            asked += char

        def answer(text):
            os.write(keyboard, f"{text}\n".encode())
            return (*process.communicate(timeout=60), process.returncode)

        try:
            yield answer
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)


def test_rm_keeps_the_transcript_pins_and_worktree(machine, run, tmp_path):
    worktree = tmp_path / "worktree"
    worktree.mkdir()
    (worktree / "work.py").touch()
    folder = machine.job(JOB, "done", cwd=str(worktree), worktreePath=str(worktree)).parent
    (folder / "tmp").symlink_to(worktree)
    (machine.jobs / "pins.json").write_text(f'["{JOB}"]')
    transcript = machine.transcript(session_of(JOB))
    done = run("jobs", "rm", JOB, "aaaa", "--yes")
    assert done.returncode == 0 and done.stdout.endswith(f"{folder}\nRemoved {JOB}\n")
    assert left(machine) == [] and transcript.exists() and (worktree / "work.py").exists()
    assert (machine.jobs / "pins.json").read_text() == f'["{JOB}"]'


@pytest.mark.parametrize("command", [["rm", JOB], ["clean"]])
def test_nothing_goes_without_consent(machine, run, command):
    daemon = machine.daemon()
    daemon.run(JOB, "done", status="idle")
    piped = run("jobs", *command, input="y\n")
    assert piped.returncode == 1 and "--yes" in piped.stderr
    dry = run("jobs", *command, "--dry-run", "--yes")
    assert dry.returncode == 0 and f"(stopped first)\n    {machine.jobs / JOB}\n" in dry.stdout
    assert left(machine) == [JOB] and not daemon.kills()


@pytest.mark.parametrize(("reply", "status", "kept"), [("y", 0, []), ("", 1, [JOB])])
def test_a_terminal_is_asked(machine, reply, status, kept):
    machine.job(JOB, "done")
    with on_a_terminal("rm", JOB) as answer:
        out, _, code = answer(reply)
    assert str(machine.jobs / JOB) in out
    assert (code, left(machine)) == (status, kept)


def test_clean_removes_only_what_was_listed_and_is_still_finished(machine):
    machine.job(JOB, "done")
    machine.job("aaaa0002", "done")
    with on_a_terminal("clean") as answer:
        machine.job("aaaa0002", "working")
        machine.job("aaaa0003", "done")
        _, err, code = answer("yes")
    assert code == 1 and "state has changed" in err
    assert left(machine) == ["aaaa0002", "aaaa0003"]


def test_a_live_job_settles_before_it_goes(machine):
    daemon = machine.daemon(on_kill="slow")
    worker = daemon.run(JOB)
    [removal] = jobs.rm(JOB)
    daemon.wait()
    assert removal.alive and removal.removed and worker.poll() is not None
    assert left(machine) == []


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ({"on_kill": "ignore"}, "still-running"),
        ({"on_kill": "respawn"}, "respawned"),
        ({"delivery": "never"}, "no-answer"),
    ],
)
def test_a_job_that_does_not_stop_stays(machine, run, behaviour, reason):
    machine.daemon(**behaviour).run(JOB)
    done = run("jobs", "rm", JOB, "--yes", "--timeout", "1", "--json")
    assert (done.returncode, json_lines(done)[0]["error"], left(machine)) == (1, reason, [JOB])


def test_one_failure_does_not_keep_the_others(machine):
    machine.daemon()
    machine.job(JOB)
    machine.register(JOB, machine.process())
    machine.job("aaaa0002")
    with pytest.raises(jobs.JobError, match="without the daemon"):
        jobs.rm([JOB, "aaaa0002"])
    assert left(machine) == [JOB]


@pytest.mark.parametrize("wrong", ["ffff", "..", ".", "../projects", "pins.json", "pins", "", "/"])
def test_a_wrong_id_removes_nothing(machine, run, wrong):
    machine.job(JOB, "done")
    done = run("jobs", "rm", JOB, wrong, "--yes")
    assert done.returncode in (1, 2) and sorted(os.listdir(machine.jobs)) == [JOB, "pins.json"]


def test_links_and_worktrees_are_refused(machine, tmp_path):
    outside = machine.job(JOB, "done").parent.rename(tmp_path / "outside")
    (machine.jobs / JOB).symlink_to(outside)
    checkout = machine.job("aaaa0002", "done").parent / "tmp/checkout"
    checkout.mkdir(parents=True)
    (checkout / ".git").write_text("gitdir: /srv/invoices/.git/worktrees/checkout")
    for job_id, why in ((JOB, "is a link"), ("aaaa0002", "is a git worktree")):
        with pytest.raises(jobs.JobError, match=why):
            jobs.rm(job_id)
    with pytest.warns(jobs.JobWarning, match="keeping job"):
        assert jobs.clean() == []
    assert (outside / "state.json").exists() and checkout.exists()


def test_with_transcript_takes_the_sessions_own_files(machine):
    other = machine.transcript(session_of("bbbb0001"))
    folder = machine.job(JOB, "done", linkScanPath=str(other)).parent
    machine.job("aaaa0002", "done", sessionId="..")
    transcript = machine.transcript(session_of(JOB))
    agents = transcript.with_suffix("")
    (agents / "subagents").mkdir(parents=True)
    planned = jobs.rm([JOB, "aaaa0002"], with_transcript=True, dry_run=True)
    assert planned[0].paths == (folder, transcript, agents) and not planned[0].removed
    removed = jobs.rm([JOB, "aaaa0002"], with_transcript=True)
    assert [item.paths for item in removed] == [item.paths for item in planned]
    assert list(other.parent.iterdir()) == [other]


def test_a_transcript_in_use_stays(machine):
    machine.job(JOB, "stopped")
    transcript = machine.transcript(session_of(JOB))
    session = machine.register(JOB, machine.process("claude"), "interactive")
    with pytest.warns(jobs.JobWarning, match="keeping the transcript"):
        jobs.rm(JOB, with_transcript=True)
    assert left(machine) == [] and transcript.exists() and session.poll() is None


def test_a_transcript_that_another_job_resumed_stays(machine):
    machine.job(JOB, "done")
    machine.job("aaaa0002", "blocked", resumeSessionId=session_of(JOB))
    transcript = machine.transcript(session_of(JOB))
    with pytest.warns(jobs.JobWarning, match="aaaa0002 also uses it"):
        jobs.clean(with_transcript=True)
    assert left(machine) == ["aaaa0002"] and transcript.exists()


def test_clean_believes_claude_over_a_stale_state(machine):
    machine.claude()
    machine.job(JOB, "done")
    machine.register(JOB, machine.process(), status="idle", state="blocked")
    with pytest.warns(jobs.JobWarning, match="has not finished"):
        assert jobs.clean(dry_run=True) == []


def test_clean_takes_finished_jobs_and_leftovers(machine, run):
    daemon = machine.daemon()
    for job_id, state in enumerate(["done", "failed", "stopped", "working", "blocked", "napping"]):
        machine.job(f"aaaa000{job_id}", state)
    (machine.jobs / "bbbb0000").mkdir()
    daemon.run("bbbb0001", "done", status="idle")
    daemon.run("cccc0000", "done", status="busy")
    daemon.run("cccc0001", "done", status="idle")
    (machine.jobs / "pins.json").write_text('["cccc0001"]')
    daemon.run("cccc0002")
    (machine.jobs / "cccc0002/state.json").unlink()
    machine.job("cccc0003").write_text("{")
    done = run("jobs", "clean", "--yes", "--json")
    assert [(item["id"], item["leftover"]) for item in json_lines(done)] == [
        ("aaaa0000", False),
        ("aaaa0001", False),
        ("aaaa0002", False),
        ("bbbb0000", True),
        ("bbbb0001", False),
    ]
    assert left(machine) == ["aaaa0003", "aaaa0004", "aaaa0005", *(f"cccc000{n}" for n in range(4))]
    assert done.returncode == 0 and "pinned" in done.stderr and "cccc0003" in done.stderr


def test_older_than_goes_by_the_last_update(machine, run):
    machine.job(JOB, "done", createdAt=ago(days=30), updatedAt=ago(days=9))
    machine.job("aaaa0002", "done", createdAt=ago(days=30), updatedAt=ago(days=1))
    for name in ("bbbb0001", "bbbb0002"):
        (machine.jobs / name).mkdir()
    os.utime(machine.jobs / "bbbb0001", (0, 0))
    assert [item.id for item in jobs.clean(older_than="7d")] == [JOB, "bbbb0001"]
    assert run("jobs", "clean", "--older-than", "a while", "--yes").returncode == 2
    assert left(machine) == ["aaaa0002", "bbbb0002"]
