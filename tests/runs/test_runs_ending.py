"""Why a run ended: each cause needs its evidence."""

import pytest
from run_folders import event, failure, make_run

from agentspoor import runs

RECEIPT = {"reason": "agent_stop", "signal": "SIGTERM", "returncode": 143}
EXIT_143 = failure("claude CLI exited with code 143: ")
REFUSED = "daemon completion MCP contract did not permit success: "


def verdict(status, **fields):
    return {"daemon_completion.json": {"status": status, **fields}}


def reclaim(status):
    request = {"control/reclaim-a1.json": {"kind": "reclaim", "submitted_at": 1772359260}}
    return request | ({"control/reclaim-a1.done.json": {"status": status}} if status else {})


CASES = {
    "done": ({}, "completed", "the state is done"),
    "done despite a later signal": ({"cli_termination": RECEIPT}, "completed", "done"),
    "gave up": (
        failure(REFUSED) | {"files": verdict("failed", reason="no access")},
        "reported-failure",
        "failed: no access",
    ),
    "incomplete": (
        failure(REFUSED) | {"files": verdict("incomplete")},
        "reported-failure",
        "incomplete",
    ),
    "verdict only in the log": (
        failure("x") | {"events": [event("daemon_completion_contract_failed", status="failed")]},
        "reported-failure",
        "verdict: failed",
    ),
    "verdict only in the error": (
        failure(REFUSED + "finish status was 'failed'"),
        "reported-failure",
        "verdict: failed",
    ),
    "no verdict": (failure(REFUSED + "missing signal"), "unknown", "verdict: none"),
    "another run's verdict": (
        failure("x") | {"files": verdict("failed", run_id="em-ffff")},
        "unknown",
        "RuntimeError",
    ),
    "provider error": (failure("overloaded", "APIError"), "unknown", "APIError"),
    "timeout": ({"state": "timeout", "elapsed_s": 600.4}, "timeout", "600.4 s of the 600 s"),
    "timeout with a receipt": (
        {"state": "timeout", "cli_termination": RECEIPT | {"reason": "timeout"}},
        "timeout",
        "reason timeout",
    ),
    "reclaimed": ({"state": "cancelled", "files": reclaim("accepted")}, "cancelled", "accepted"),
    "signalled": (EXIT_143 | {"cli_termination": RECEIPT}, "terminated", "agent_stop"),
    "receipt only in the log": (
        EXIT_143 | {"events": [event("daemon_cli_terminate", **RECEIPT)]},
        "terminated",
        "SIGTERM",
    ),
    "exit 143": (EXIT_143, "unknown", "no cli_termination receipt"),
    "exit -15": (failure("codex CLI exited with code -15: "), "unknown", "code -15"),
    "exit 143 after a verdict": (EXIT_143 | {"files": verdict("failed")}, "unknown", "143"),
    "exit 143 after a request": (EXIT_143 | {"files": reclaim(None)}, "unknown", "has no receipt"),
    "a CLI that only prints a receipt": (
        failure("claude CLI exited with code 1: terminated by LingTai (reclaim)"),
        "unknown",
        "RuntimeError",
    ),
    "orphaned": (failure("owner gone", "DaemonOrphaned"), "orphaned", "DaemonOrphaned"),
    "rebuilt as done": ({"migration": {}}, "unknown", "rebuilt"),
    "rebuilt and confirmed": (
        {"migration": {}, "events": [event("daemon_done")]},
        "completed",
        "rebuilt",
    ),
    "a state from the future": ({"state": "paused"}, "unknown", "paused"),
}


@pytest.mark.parametrize(("fields", "cause", "fact"), CASES.values(), ids=CASES)
def test_cause(tmp_path, fields, cause, fact):
    termination = runs.check(make_run(tmp_path, **fields)).termination
    assert termination.cause == cause
    assert any(fact in evidence.text for evidence in termination.evidence)
    assert all(evidence.path.exists() for evidence in termination.evidence)
    assert runs.list(tmp_path)[0].termination == termination


def test_a_running_run_has_no_termination(tmp_path):
    report = runs.check(make_run(tmp_path, state="running"))
    assert report.to_dict()["termination"] is None
    assert report.errors == ()


@pytest.mark.parametrize("status", [None, "rejected"])
def test_a_cancel_without_an_accepted_request_is_not_attributed(tmp_path, status):
    folder = make_run(tmp_path, state="cancelled", files=reclaim(status))
    assert "No receipt" in runs.check(folder).termination.summary


def test_the_first_ending_in_the_log_stands_in_for_a_torn_state_file(tmp_path):
    endings = [event("daemon_timeout", elapsed_s=7), event("daemon_error", message="late")]
    report = runs.check(make_run(tmp_path, events=endings, files={"daemon.json": '{"state": "ti'}))
    assert (report.state, report.elapsed_s, report.error) == ("timeout", 7, None)
    assert report.termination.cause == "timeout"
    assert report.termination.evidence[0].line == 2


def test_with_no_state_and_no_ending_nothing_is_claimed(tmp_path):
    report = runs.check(make_run(tmp_path, files={"daemon.json": None, "result.txt": "ok"}))
    assert (report.state, report.termination.cause, report.result) == ("unknown", "unknown", "ok")


def test_a_log_that_contradicts_running_is_named(tmp_path):
    report = runs.check(make_run(tmp_path, state="running", events=[event("daemon_done")]))
    assert report.state == "running"
    assert "line 2 of the log is daemon_done" in report.errors[0].reason
