import uuid

import pytest
from jobs_machine import TOKEN, ago, json_lines, session_of

from agentspoor import jobs

JOB = "aaaa0001"
INTENT = "Make the invoice tests pass."
TITLE = {"type": "ai-title", "aiTitle": "invoice tests"}


def turn(role, content, **age):
    return {
        "type": role,
        "uuid": str(uuid.uuid4()),
        "timestamp": ago(**(age or {"hours": 1})),
        "cwd": "/srv/invoices",
        "message": {"role": role, "content": content},
    }


def exchange(reply, **age):
    return turn("user", INTENT, **age), turn("assistant", [{"type": "text", "text": reply}], **age)


def test_the_last_messages(machine, run):
    machine.job(JOB)
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "pytest -x"}}
    path = machine.transcript(
        session_of(JOB),
        *exchange("I will run them."),
        turn("assistant", [call]),
        turn("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "12 passed"}]),
        turn("assistant", [{"type": "text", "text": "They pass.\nAll twelve."}]),
        TITLE,
    )
    path.write_text(path.read_text() + '{"type":"assis')
    assert [(m.type, m.text, m.line) for m in jobs.tail(JOB)] == [
        ("prompt", INTENT, 1),
        ("message", "I will run them.", 2),
        ("call", "pytest -x", 3),
        ("message", "They pass.\nAll twelve.", 5),
    ]
    lines = run("jobs", "tail", "aaaa", "-n", "2").stdout.splitlines()
    assert lines[0].startswith("Bash call") and lines[3].startswith("assistant")
    assert lines[1:3] + lines[4:] == ["  pytest -x", "", "  They pass.", "  All twelve."]
    assert run("jobs", "tail", JOB, "-n", "0").returncode == 2


def test_messages_are_masked_and_inert(machine, run):
    machine.job(JOB)
    machine.transcript(session_of(JOB), *exchange(f"\x1b[2J {TOKEN}"))
    out = run("jobs", "tail", JOB).stdout
    assert "\\x1b[2J" in out and TOKEN not in out
    assert TOKEN in jobs.tail(JOB, reveal=True)[-1].text


def test_a_resumed_session_is_found_by_its_recorded_name(machine):
    machine.job(JOB, linkScanPath=f"/moved/projects/x/{session_of('bbbb0001')}.jsonl")
    machine.transcript(session_of(JOB), *exchange("Earlier.", hours=2))
    machine.transcript(session_of("bbbb0001"), *exchange("Later."))
    assert jobs.tail(JOB)[-1].text == "Later."


def test_only_titles_falls_back_to_the_intent(machine, run):
    machine.job(JOB)
    machine.transcript(session_of(JOB), TITLE)
    machine.transcript(session_of("bbbb0001"), *exchange("Older.", days=9))
    wanted = machine.transcript(session_of("bbbb0002"), *exchange("Newest.", days=1), project="-b")
    machine.transcript(session_of("bbbb0003"), turn("user", "Quote it"), exchange(INTENT)[1])
    machine.job("cccc0001")
    machine.transcript(session_of("cccc0001"), *exchange("Another job's."))
    done = run("jobs", "tail", JOB, "-n", "1", "--json")
    assert [(m["text"], m["link"]) for m in json_lines(done)] == [("Newest.", "intent")]
    assert str(wanted) in done.stderr


@pytest.mark.parametrize("has_file", [False, True])
def test_a_young_job_has_only_its_detail(machine, has_file):
    machine.job(JOB, createdAt=ago(seconds=1), detail=f"Starting {TOKEN}")
    machine.transcript(session_of("bbbb0001"), *exchange("The same prompt, last week.", days=7))
    if has_file:
        machine.transcript(session_of(JOB), {"type": "mode", "mode": "normal"})
    [message] = jobs.tail(JOB)
    assert (message.type, message.link) == ("detail", "state")
    assert message.text.startswith("Starting") and TOKEN not in message.text


def test_recorded_conversation(machine, shared):
    messages = jobs.tail("e0a8", config_dir=shared / "recorded/home/.claude")
    assert [(message.type, message.tool) for message in messages] == [
        ("prompt", None),
        ("call", "Bash"),
        ("message", None),
    ]


def test_extreme_counts_and_dates(machine):
    machine.job("aaaa0001", createdAt="0001-01-01T00:00:00Z")
    machine.transcript(
        "other", {"type": "user", "message": {"content": "Make the invoice tests pass."}}
    )
    assert [message.link for message in jobs.tail("aaaa0001", n=10**30)] == ["intent"]
