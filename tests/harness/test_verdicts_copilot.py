"""How a Copilot call ended, who let it run, and on whose prompt."""

import json

import pytest
from harness_copilot import SESSION, complete, line, request, session
from harness_files import did, uuid, write_lines

import agentspoor

SHIP = request("c1", "bash", {"command": "make ship"})
RUNNING = complete("c1", content="<command with shellId: 3 is still running after 30 seconds.>")


def verdict(record):
    return record.outcome, record.outcome_reason, record.exit_code


def later(tool, said):
    return [*request("c2", tool, {"shellId": "3"}), complete("c2", content=said)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], ("unknown", "running", None)),
        (later("read_bash", "no\n<shellId: 3 completed with exit code 1>"), ("failed", "exit", 1)),
        (
            later("read_bash", "<shellId: 4 completed with exit code 0>"),
            ("unknown", "running", None),
        ),
        (later("read_bash", "<exited with exit code 2>"), ("failed", "exit", 2)),
        (later("stop_bash", "<command with id: 3 stopped>"), ("failed", "killed", None)),
        ([line("system.notification", kind={"shellId": "3", "exitCode": 0})], ("ok", None, 0)),
    ],
)
def test_a_command_that_outlasts_its_call(tmp_path, lines, expected):
    session(tmp_path, *SHIP, RUNNING, *lines)
    assert verdict(did("make ship", tmp_path)) == expected


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("denied-interactively-by-user", "person"),
        ("denied-by-rules", "rule"),
        ("denied-by-permission-request-hook", "hook"),
        ("cancelled", "cancelled"),
    ],
)
def test_a_decision_says_who_refused(tmp_path, kind, reason):
    decided = line("permission.completed", toolCallId="c1", result={"kind": kind})
    path = session(tmp_path, *SHIP, decided, complete("c1", success=False))
    own = [verdict(event) for event in agentspoor.events(path) if event.call_id]
    assert own == [("denied", reason, None)] * 2


def test_words_typed_into_a_refusal_are_the_prompt(tmp_path):
    result = {"kind": "denied-interactively-by-user", "feedback": "Use the script"}
    decided = line("permission.completed", toolCallId="c1", result=result)
    session(tmp_path, *SHIP, decided, *request("c2", "bash", {"command": "./go.sh"}))
    assert did("./go.sh", tmp_path).prompt.text == "Use the script"


def test_allowing_everything_is_a_bypass(tmp_path):
    allowed = line("session.permissions_changed", allowAllPermissions=True)
    session(tmp_path, allowed, *SHIP, complete("c1", content="<exited with exit code 0>"))
    found = did("make ship", tmp_path)
    assert (found.allowed_by, found.permission_mode) == ("mode", "allow-all")
    assert agentspoor.gather(SESSION, tmp_path).bypassed


def test_a_commands_message_is_not_on_the_prompt_before(tmp_path):
    session(tmp_path, line("user.message", content="Open it", source="command-7"), *SHIP)
    assert did("make ship", tmp_path).prompt is None


def test_a_schedule_is_on_the_prompt_that_made_it(tmp_path):
    fired = line("user.message", content="Ship again", source="schedule-1")
    other = line("user.message", content="Unrelated")
    session(tmp_path, line("session.schedule_created", id=1), other, fired, *SHIP)
    found = did("make ship", tmp_path)
    assert (found.prompt.text, found.trigger.kind) == ("Fix the till", "schedule")


def test_a_forks_copies_belong_to_its_source(tmp_path):
    path, fork = session(tmp_path, *SHIP), uuid(1)
    start, *copied = map(json.loads, path.read_text().splitlines())
    start["data"]["sessionId"], start["timestamp"] = fork, "2026-04-01T00:00:00Z"
    note = line("session.info", infoType="fork", message=f"Forked from {SESSION} as {fork}.")
    copy = write_lines(path.parents[1] / fork / "events.jsonl", [start, *copied, note])
    for paths in (tmp_path, copy):
        found = did("make ship", paths)
        assert (found.session_id, found.uncertain) == (SESSION, False)
    assert agentspoor.stats(all=True, paths=tmp_path).tool_calls == 1
    assert [own.forked_from for own in agentspoor.sessions(tmp_path)] == [None, SESSION]
