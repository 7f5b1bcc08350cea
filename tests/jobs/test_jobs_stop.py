import os
import signal
import time
from dataclasses import replace

import psutil
import pytest
from jobs_machine import json_lines

from agentspoor import jobs
from agentspoor.jobs import _process

JOB = "aaaa0001"


def failure(job_id=JOB, **options):
    with pytest.raises(jobs.JobError) as caught:
        jobs.stop(job_id, **options)
    return caught.value


@pytest.mark.parametrize(
    "behaviour", [{}, {"delivery": "pieces"}, {"on_kill": "slow"}, {"on_kill": "exit"}], ids=str
)
def test_stop_is_verified(machine, run, behaviour):
    machine.claude()
    daemon = machine.daemon(**behaviour)
    worker, bystander = daemon.run(JOB), daemon.run("bbbb0001")
    done = run("jobs", "stop", "aaaa", "--json")
    assert json_lines(done) == [
        {
            "id": JOB,
            "via": "socket",
            "settled": True,
            "state": "stopped",
            "alive": False,
            "worker_gone": True,
        }
    ]
    assert (done.returncode, done.stderr) == (0, "")
    assert daemon.kills() == [{"proto": 1, "op": "kill", "short": JOB, "signal": "SIGTERM"}]
    assert (worker.poll(), bystander.poll()) == (-signal.SIGTERM, None)


def test_a_job_that_ignores_term_needs_kill(machine, run):
    machine.daemon().run(JOB, ignore_term=True)
    assert failure(timeout=0.5).reason == "still-running"
    machine.daemons[0].run("bbbb0001", ignore_term=True)
    done = run("jobs", "stop", "bbbb0001", "--signal", "kill")
    assert done.stdout.startswith("Stopped bbbb0001 through the daemon.")


@pytest.mark.parametrize("option", [("--signal", "HUP"), ("--timeout", "0"), ("--timeout", "nan")])
def test_wrong_options(machine, run, option):
    daemon = machine.daemon()
    daemon.run(JOB)
    done = run("jobs", "stop", JOB, *option)
    assert done.returncode == 2 and option[0] in done.stderr and not daemon.requests


def test_the_protocol_is_negotiated_once(machine):
    daemon = machine.daemon(proto=4)
    daemon.run(JOB)
    assert jobs.stop(JOB).settled
    first, *rest = (request["proto"] for request in daemon.requests)
    assert (first, set(rest)) == (1, {4})


def test_a_protocol_that_cannot_be_met(machine):
    daemon = machine.daemon(proto="2-beta")
    daemon.run(JOB)
    error = failure()
    assert error.reason == "refused" and "EPROTO" in str(error)


def test_enojob(machine, run):
    machine.daemon()
    machine.job(JOB, "stopped")
    known, unknown = (run("jobs", "stop", name, "--json") for name in (JOB, "ffff0000"))
    assert [json_lines(done)[0]["error"] for done in (known, unknown)] == [
        "not-running",
        "not-found",
    ]
    assert all(done.returncode == 1 and "ENOJOB" in done.stderr for done in (known, unknown))


def test_a_job_that_only_the_daemon_knows(machine):
    daemon = machine.daemon()
    daemon.workers[JOB] = machine.process()
    stopped = jobs.stop(JOB)
    assert (stopped.alive, stopped.worker_gone) == (False, None)


@pytest.mark.parametrize("delivery", ["never", "trickle", "hangup", "garbage"])
def test_no_answer(machine, delivery):
    machine.claude()
    worker = machine.daemon(delivery=delivery).run(JOB)
    assert failure(timeout=0.3).reason == "no-answer"
    assert worker.poll() is None


def test_no_daemon(machine):
    machine.job(JOB)
    missing = failure()
    machine.daemon().close()
    stale = failure()
    assert missing.reason == stale.reason == "no-daemon"
    assert "no socket" in str(missing) and "stale" in str(stale)


@pytest.mark.parametrize("stale", [False, True])
def test_claude_stop_serves_without_a_socket(machine, stale):
    machine.claude()
    machine.job(JOB)
    machine.register(JOB, machine.process())
    if stale:
        machine.daemon().close()
    stopped = jobs.stop(JOB)
    assert (stopped.via, stopped.settled, stopped.worker_gone) == ("claude", True, True)
    assert {call["command"] for call in machine.claude_calls()} == {"agents", "stop"}


def test_claude_stop_is_not_taken_at_its_word(machine):
    machine.claude(stop={"out": "stopped"})
    machine.job(JOB)
    machine.register(JOB, machine.process())
    assert failure(timeout=0.3).reason == "still-running"


def test_the_refusal_of_claude_stop_is_passed_on(machine):
    machine.claude()
    machine.job(JOB)
    assert "No job matching" in str(failure())


def test_only_the_config_folders_socket_is_used(machine):
    other = machine.daemon(machine.socket_path("/elsewhere/.claude"))
    other.run(JOB)
    assert failure().reason == "no-daemon" and not other.requests
    assert jobs.stop(JOB, socket=other.path).settled


def test_a_chosen_socket_has_no_fallback(machine):
    machine.claude()
    worker = machine.daemon().run(JOB)
    assert failure(socket=machine.sockets / "typo.sock").reason == "no-daemon"
    assert worker.poll() is None


def test_another_users_socket_is_refused(machine, monkeypatch):
    daemon = machine.daemon()
    daemon.run(JOB)
    uid = os.getuid()
    monkeypatch.setattr(os, "getuid", lambda: uid + 1)
    daemon.path.parents[1].rename(machine.socket_path().parents[1])
    for error in (failure(), failure(socket=machine.socket_path())):
        assert error.reason == "unsafe" and f"uid {uid}" in str(error)
    assert not daemon.requests


def test_a_linked_socket_folder_is_refused(machine):
    daemon = machine.daemon(machine.socket_path("/elsewhere/.claude"))
    daemon.run(JOB)
    machine.socket_path().parent.symlink_to(daemon.path.parent)
    assert failure().reason == "unsafe" and not daemon.requests


def test_a_job_that_respawns(machine, run):
    machine.claude()
    machine.daemon(on_kill="respawn").run(JOB)
    machine.log(f"bg settled {JOB} (killed)")
    done = run("jobs", "stop", JOB, "--timeout", "1", "--json")
    assert (done.returncode, json_lines(done)[0]["error"]) == (1, "respawned")


def test_a_job_that_comes_back_after_settling(machine, monkeypatch):
    daemon = machine.daemon()
    daemon.run(JOB)
    answer = daemon.answer

    def come_back(request):
        daemon.wait()
        reply = answer(request)
        if reply.get("alive") is False:
            daemon.run(JOB)
        return reply

    monkeypatch.setattr(daemon, "answer", come_back)
    assert failure().reason == "respawned"


def test_a_job_held_between_workers_has_not_stopped(machine, monkeypatch):
    machine.job(JOB)
    reply = {"ok": True, "alive": False, "present": True, "ready": False}
    monkeypatch.setattr(machine.daemon(), "answer", lambda request: reply)
    assert failure(timeout=0.3).reason == "still-running"


def test_an_old_settled_line_does_not_count(machine, monkeypatch):
    machine.daemon().run(JOB)
    machine.log(f"bg settled {JOB} (killed)")
    monkeypatch.setattr(machine, "log", lambda text: None)
    with pytest.warns(jobs.JobWarning, match="does not say that it settled"):
        assert not jobs.stop(JOB).settled


def test_a_worker_that_outlives_its_job(machine):
    machine.daemon(on_kill="orphan").run(JOB)
    assert "worker has not exited" in str(failure(timeout=1))


@pytest.mark.parametrize("command", [["stop"], ["stop", "--force"], ["rm", "--yes"]])
def test_interactive_sessions_are_never_stopped(machine, run, command):
    machine.claude()
    daemon = machine.daemon()
    session = machine.register(JOB, machine.process("claude"), "interactive")
    done = run("jobs", *command, JOB)
    assert done.returncode == 1 and "interactive session" in done.stderr
    assert session.poll() is None and not daemon.kills()


def test_force_asks_the_daemon_first(machine):
    machine.daemon().run(JOB)
    assert jobs.stop(JOB, force=True).via == "socket"


def test_force_signals_the_worker_with_a_warning(machine, run):
    worker = machine.daemon(delivery="never").run(JOB)
    done = run("jobs", "stop", JOB, "--force", "--timeout", "0.3", "--json")
    [stopped] = json_lines(done)
    assert (stopped["via"], stopped["worker_gone"], stopped["alive"]) == ("signal", True, None)
    assert "may respawn" in done.stderr and worker.wait() == -signal.SIGTERM


@pytest.mark.parametrize(
    ("title", "age", "why"),
    [
        ("editor", 0, "is not Claude Code"),
        ("claude daemon run", 0, "is the daemon itself"),
        ("claude bg-spare", 3600, "the pid was reused"),
    ],
)
def test_force_spares_a_pid_that_is_not_the_worker(machine, title, age, why):
    machine.claude()
    machine.daemon(delivery="hangup")
    machine.job(JOB)
    process = machine.register(JOB, machine.process(title), startedAt=(time.time() - age) * 1000)
    assert why in str(failure(force=True))
    assert process.poll() is None


def test_a_process_is_known_by_its_owner_start_and_title(machine):
    process = _process.inspect(machine.process().pid)
    assert (process.owner, process.words[:3]) == (os.getuid(), ("claude", "bg-spare", "-c"))
    assert process.started == pytest.approx(time.time(), abs=10)
    assert process.running()
    assert not replace(process, started=process.started - 60).running()


def test_a_zombie_has_ended(machine):
    child = machine.process()
    process = _process.inspect(child.pid)
    child.kill()
    deadline = time.monotonic() + 10
    while psutil.Process(child.pid).status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert not process.running()
    child.wait()
    assert not process.running()


@pytest.mark.parametrize("pid", [-1, 0, 1, 2**31 - 1, 10**30])
def test_a_pid_that_no_worker_can_have(pid):
    assert _process.inspect(pid) is None


def test_a_process_with_hidden_arguments_is_not_trusted(machine, monkeypatch):
    def refuse(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "cmdline", refuse)
    assert _process.inspect(machine.process().pid).doubt(None) == "is not Claude Code"


def test_a_claude_that_hangs_is_no_answer(machine, monkeypatch):
    machine.job(JOB)
    machine.claude()
    script = '#!/bin/sh\n[ "$1" = stop ] && exec /bin/sleep 30\necho []\n'
    (machine.programs / "claude").write_text(script)
    monkeypatch.setattr("agentspoor.jobs._stop.TIMEOUT", 0.2)
    assert failure(timeout=0.2).reason == "no-answer"
