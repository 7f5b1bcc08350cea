"""OpenClaw: children, messages that are no person's, and work that ends late."""

import sqlite3
from contextlib import closing

import harness_openclaw as claw
import pytest
from harness_files import AWKWARD, chain, did, uuid, write_json, write_text
from harness_openclaw import CHILD, LEAF, SESSION, brief, index, key, ran, session, spawn
from harness_pi import call, result, say, user

import agentspoor

RETIRED = ".2026-03-02T11-00-00.000Z"
APPROVAL = uuid(0xA9)


def ending(text, paths):
    [found] = [own for own in agentspoor.who(text, paths) if own.type == "call"]
    return found.outcome, found.outcome_reason


def test_a_chain_crosses_agents_and_starts_from_one_file(tmp_path):
    claw.build(tmp_path)
    found = did("dig deep", claw.folder(tmp_path, "helper") / f"{LEAF}.jsonl")
    assert chain(found) == [("call_leaf", LEAF), ("call_child", CHILD)]
    assert (found.session_id, found.prompt.text) == (SESSION, "Fix the till")
    assert [link.link for link in found.chain] == ["result", "result"]


def test_after_a_reset_the_parent_is_the_retired_session(tmp_path):
    lines = user("Fix the till"), *spawn("call_1", CHILD, "Dig")
    session(tmp_path, SESSION, *lines, suffix=f".reset{RETIRED}")
    session(tmp_path, uuid(9), user("Something else"), at=99)
    session(tmp_path, CHILD, brief("Dig"), *ran("c1", AWKWARD), at=3)
    index(tmp_path, [CHILD], current=uuid(9))
    found = did(AWKWARD, tmp_path)
    assert (found.session_id, found.prompt.text) == (SESSION, "Fix the till")


@pytest.mark.parametrize("opening", [brief("Dig"), user("Dig")], ids=["marked", "bare"])
def test_a_child_that_the_index_has_dropped_is_joined_by_its_task(tmp_path, opening):
    session(tmp_path, uuid(8), user("Last week"), *spawn("call_0", LEAF, "Dig"), at=-600_000)
    session(tmp_path, SESSION, user("Fix the till"), *spawn("call_1", CHILD, "Dig"))
    session(tmp_path, CHILD, opening, *ran("c1", AWKWARD), suffix=f".deleted{RETIRED}", at=3)
    found = did(AWKWARD, tmp_path)
    assert (chain(found), found.chain[0].link) == ([("call_1", CHILD)], "prompt-match")
    assert (found.session_id, found.prompt.text) == (SESSION, "Fix the till")


def test_a_child_of_no_known_call_has_no_prompt(tmp_path):
    for name in (SESSION, uuid(8)):
        session(tmp_path, name, user(f"In {name}"), *spawn(f"call_{name}", name, "Dig"))
    session(tmp_path, CHILD, brief("Dig"), *ran("c1", AWKWARD), at=3)
    found = did(AWKWARD, tmp_path)
    assert (found.agent_id, found.prompt, chain(found)) == (CHILD, None, [(None, CHILD)])


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"status": "completed", "exitCode": 2}, ("failed", "exit")),
        ({"status": "failed", "exitCode": None, "timedOut": True}, ("failed", "timeout")),
        ({"status": "failed", "exitCode": None, "exitSignal": "SIGKILL"}, ("failed", "killed")),
        ({"status": "running", "sessionId": "calm-reef"}, ("unknown", "running")),
        ({"status": "approval-pending", "approvalId": APPROVAL}, ("unknown", "no-result")),
        ({"status": "approval-unavailable"}, ("denied", "rule")),
        ({"status": "blocked", "deniedReason": "plugin-before-tool-call"}, ("denied", "hook")),
        ({"status": "error", "error": "exec denied: allowlist miss"}, ("denied", "rule")),
        (
            {"status": "error", "error": "exec denied:\n\nCommand exited with code 1"},
            ("failed", "exit"),
        ),
        ({"status": "error", "error": "No shell"}, ("failed", "error")),
        ({"cwd": "/shop"}, ("unknown", "unrecognised")),
    ],
)
def test_details_outweigh_a_flag_that_says_no_error(tmp_path, details, expected):
    session(tmp_path, SESSION, user("Go"), *ran("c1", "make ship", **details))
    assert ending("make ship", tmp_path) == expected


def test_a_made_up_result_is_no_result(tmp_path):
    words = "[openclaw] missing tool result in session history; inserted synthetic error result."
    asked = call("c1", "exec", command="make ship")
    session(tmp_path, SESSION, asked, result("c1", "exec", words, isError=True))
    assert ending("make ship", tmp_path) == ("unknown", "no-result")


def polled(**details):
    details |= {"sessionId": "calm-reef"}
    return [call("c2", "process", action="poll"), result("c2", "process", details=details)]


def noticed(line):
    return [user(f"System: [2026-03-02 10:01:00 UTC] {line}\n\nRead HEARTBEAT.md if it exists.")]


RUNNING = {"status": "running", "sessionId": "calm-reef"}
PENDING = {"status": "approval-pending", "approvalId": APPROVAL}


@pytest.mark.parametrize(
    ("details", "later", "expected"),
    [
        (RUNNING, polled(status="failed", exitCode=1), ("failed", "exit")),
        (RUNNING, polled(status="running"), ("unknown", "running")),
        (RUNNING, noticed("Exec completed (calm-ree, code 0) :: done"), ("ok", None)),
        (RUNNING, noticed("Exec failed (calm-ree, signal SIGKILL)"), ("failed", "killed")),
        (RUNNING, [user("Exec completed (calm-ree, code 0)")], ("unknown", "running")),
        (
            PENDING,
            noticed(f"Exec denied (gateway id={APPROVAL}, user-denied): x"),
            ("denied", "person"),
        ),
        (PENDING, noticed(f"Exec finished (gateway id={APPROVAL}, code 0)"), ("ok", None)),
    ],
)
def test_a_later_record_settles_a_command(tmp_path, details, later, expected):
    session(tmp_path, SESSION, user("Go"), *ran("c1", "make ship", **details), *later)
    assert ending("make ship", tmp_path) == expected


@pytest.mark.parametrize(
    ("status", "expected"), [("done", ("ok", None)), ("running", ("unknown", "running"))]
)
def test_the_index_says_how_a_child_ended(tmp_path, status, expected):
    session(tmp_path, SESSION, user("Go"), *spawn("call_1", CHILD, "Dig here"))
    index(tmp_path, [CHILD], status=status)
    assert ending("Dig here", tmp_path) == expected


def test_what_follows_a_childs_report_is_on_the_prompt_that_started_it(tmp_path):
    fields = f"session_key: {key(CHILD)}\nstatus: timed out\n\nResult:\nstatus: completed"
    report = user(
        f"[Internal task completion event]\n{fields}",
        provenance={"kind": "inter_session", "sourceTool": "subagent_announce"},
    )
    before = user("Fix the till"), *spawn("call_1", CHILD, "Dig here"), user("Hello"), say("Hello")
    session(tmp_path, SESSION, *before, report, *ran("c1", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.prompt.text, found.trigger.kind) == ("Fix the till", "notification")
    assert ending("Dig here", tmp_path) == ("failed", "timeout")


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (user("Read HEARTBEAT.md if it exists."), "schedule"),
        (user("[Mon 2026-03-02 10:00 UTC] [cron:7 nightly] Ship it"), "schedule"),
        (user("Ship it", provenance={"kind": "inter_session"}), "peer"),
        (user("Ship it", provenance={"kind": "internal_system"}), "notification"),
    ],
)
def test_a_machines_turn_names_no_person(tmp_path, message, kind):
    session(tmp_path, SESSION, user("Hello"), say("Hello"), message, *ran("c1", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.prompt, found.trigger.kind) == (None, kind)


def test_a_prompt_is_shown_without_its_envelope(tmp_path):
    sender = 'Sender (untrusted metadata):\n```json\n{"id": "sender-7"}\n```'
    words = f"System: [10:00] Model switched\n\n{sender}\n\n[Mon 2026-03-02 10:00 UTC] Ship it"
    session(tmp_path, SESSION, user(words), *ran("c1", "make ship"))
    assert did("make ship", tmp_path).prompt.text == "Ship it"
    assert [hit.role for hit in agentspoor.grep("sender-7", tmp_path)] == ["context"]


def test_the_sum_at_the_end_of_a_run_counts_only_if_it_is_all_there_is(tmp_path):
    total = say("Done", api="cli", usage={"output": 900})
    session(tmp_path, SESSION, user("Go"), say("Done"), total, user("Again"), total)
    figures = agentspoor.stats(SESSION, tmp_path)
    assert (figures.tokens.output, figures.event_counts["message"]) == (905, 2)


def test_a_branch_that_is_written_again_counts_once(tmp_path):
    lines = [user("Go"), *ran("c1", "make ship")]
    for own in lines:
        own["message"]["timestamp"] = 1_772_445_600_000
    session(tmp_path, SESSION, *lines, *lines)
    assert agentspoor.stats(SESSION, tmp_path).tool_calls == 1
    assert did("make ship", tmp_path).outcome == "ok"


def test_a_loose_file_is_known_by_its_workspace_and_is_judged_either_way(tmp_path):
    lines = ran("c1", "make ship", status="completed", exitCode=1)
    for name, cwd in (("openclaw", "/home/dev/.openclaw/workspace"), ("pi", "/shop")):
        path = session(tmp_path, SESSION, *lines, cwd=cwd).rename(tmp_path / "loose.jsonl")
        found = did("make ship", path)
        assert (found.harness, found.outcome) == (name, "failed")


def test_credentials_are_never_opened(tmp_path):
    claw.build(tmp_path)
    agent = claw.folder(tmp_path).with_name("agent")
    profiles = write_json(agent / "auth-profiles.json", {"key": "private-words"})
    with closing(sqlite3.connect(agent / "openclaw-agent.sqlite")) as connection:
        connection.execute("create table auth as select 'private-words'")
    log = write_text(agent / "openclaw-agent.sqlite-wal", "private-words")
    for paths in (tmp_path, [profiles, agent / "openclaw-agent.sqlite", log]):
        assert list(agentspoor.grep("private-words", paths, raw=True)) == []
