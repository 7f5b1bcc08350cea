"""Two snapshots. The wait is replaced by whatever is to happen during it."""

import os
import sys
from pathlib import Path

import pytest
from run_folders import event, make_run, update, write

from agentspoor import UsageError, runs


@pytest.fixture
def live(tmp_path):
    return make_run(tmp_path, state="running", files={".heartbeat": ""})


@pytest.fixture
def watch(live, monkeypatch):
    def watch(meanwhile):
        monkeypatch.setattr("time.sleep", lambda seconds: meanwhile())
        return runs.check(live, watch=30)

    return watch


def moves(report):
    return {move.field: (move.before, move.after) for move in report.watch.moved}


def test_what_moved_is_named(live, watch):
    def work():
        update(live, current_tool="shell", tool_call_count=2, last_output_at="2026-03-01T10:02:00Z")
        write(live / "logs/events.jsonl", [event("daemon_start"), event("tool_call")])

    report = watch(work)
    moved = moves(report)
    assert (report.watch.status, report.current_tool) == ("moved", "shell")
    assert moved.pop("last_output_at")[1].minute == 2
    assert moved == {
        "current_tool": (None, "shell"),
        "tool_call_count": (1, 2),
        "event_count": (1, 2),
    }


def test_a_heartbeat_counts_as_movement(live, watch):
    assert list(moves(watch(lambda: os.utime(live / ".heartbeat", (5, 5))))) == ["heartbeat_at"]


def test_an_ending_during_the_wait_is_reported(live, watch):
    report = watch(lambda: update(live, state="timeout"))
    assert (report.watch.status, report.termination.cause) == ("ended", "timeout")
    assert moves(report) == {"state": ("running", "timeout")}


def test_a_state_file_that_breaks_is_not_progress(live, watch):
    assert watch(lambda: write(live / "daemon.json", "{")).watch.status == "quiet"


def test_quiet_is_never_called_a_stall(live, run):
    os.utime(live / ".heartbeat", (0, 0))
    shown = run("runs", "check", live, "--watch", "0.01").stdout
    assert "Nothing moved" in shown
    assert "stall" not in shown.replace(str(live), "")


def test_a_finished_run_is_not_waited_for(live, watch):
    update(live, state="done")
    assert watch(lambda: pytest.fail("waited")).watch.seconds == 0


def test_a_follow_up_is_waited_for(live, watch):
    update(live, state="done", resume_state="running")
    report = watch(lambda: update(live, resume_state="done", followup_status="done"))
    assert moves(report) == {"followup_status": (None, "done")}


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "5"])
def test_a_bad_wait_is_refused(live, seconds):
    with pytest.raises(UsageError, match="watch"):
        runs.check(live, watch=seconds)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_pid_counts_only_with_its_start_identity(live):
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    start = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
    update(live, supervisor_pid=os.getpid(), supervisor_start_identity=f"linux:{boot}:{start}")
    assert runs.check(live).supervisor_alive is True
    update(live, supervisor_start_identity=f"linux:{boot}:{start}0")
    assert runs.check(live).supervisor_alive is None
