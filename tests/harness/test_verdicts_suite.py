"""What must hold for the verdicts of every harness."""

import harness_antigravity as antigravity
import harness_claude as claude
import harness_codex as codex
import harness_copilot as copilot
import harness_cursor as cursor
import harness_gemini as gemini
import harness_lingtai as lingtai
import harness_openclaw as openclaw
import harness_opencode as opencode
import harness_pi as pi
import pytest
from harness_files import did
from harness_stores import STORES

import agentspoor

COMMAND = "make ship"
ODD = "A shape that no version has written"
REASONS = {
    "ok": {None},
    "failed": {"exit", "error", "interrupted", "killed", "timeout"},
    "denied": {"person", "rule", "hook", "reviewer", "cancelled", None},
    "unknown": {"running", "no-result", "unrecognised"},
}


def claude_lines(is_marked):
    """This format marks success by an `is_error` that is false or absent."""
    call, result = claude.use("toolu_1", "Bash", {"command": COMMAND})
    result["message"]["content"][0] |= {"content": ODD} | ({} if is_marked else {"is_error": "hm"})
    return [claude.user("Ship it"), call, result]


def claude_code(home, is_marked):
    claude.transcript(home, claude.CODE, claude_lines(is_marked))


def claude_desktop(home, is_marked):
    claude.transcript(home, claude.DESKTOP, claude_lines(is_marked))
    claude.desktop(home)


def claude_cowork(home, is_marked):
    claude.audit(claude.cowork(home), claude_lines(is_marked))


def in_codex(home, is_marked):
    ran = [codex.completed("CommandExecution", id="c1", status="completed")] * is_marked
    lines = [codex.call("c1", "exec_command", cmd=COMMAND), *ran, codex.output("c1", ODD)]
    codex.rollout(home, codex.ROOT, [codex.header(codex.ROOT), *lines])


def in_copilot(home, is_marked):
    mark = {"shellExecution": {"exitCode": 0}} if is_marked else {}
    asked = copilot.request("c1", "bash", {"command": COMMAND})
    copilot.session(home, *asked, copilot.complete("c1", content=ODD, **mark))


def in_cursor(home, is_marked):
    asked, (role, result) = cursor.answered("c1", "Shell", {"command": COMMAND}, ODD)
    cursor.chat(
        home, cursor.CHAT, asked, (role, result | ({"isError": False} if is_marked else {}))
    )


def in_antigravity(home, is_marked):
    result = antigravity.result(ODD, **({"exit_code": 0} if is_marked else {}))
    asked = antigravity.response(antigravity.command(COMMAND))
    antigravity.conversation(home, antigravity.PARENT, antigravity.prompt("Go"), asked, result)


def in_lingtai(home, is_marked):
    *asked, (kind, result) = lingtai.stages("c1", "shell", "run", {"command": COMMAND}, said=ODD)
    folder = home / lingtai.FOLDER
    lingtai.lead(folder, *lingtai.dispatch("call_1", ["em-0a0a"], 0))
    answered = kind, result | {"status": "ok" if is_marked else "pondering"}
    lingtai.daemon(folder, "em-0a0a", *asked, answered)


def in_gemini(home, is_marked):
    output = ODD + "\nExit Code: 0" * is_marked
    gemini.session(home, gemini.user("Go"), gemini.answer(gemini.shell("c1", COMMAND, output)))


def in_openclaw(home, is_marked):
    details = {"status": "completed", "exitCode": 0} if is_marked else {"status": "pondering"}
    openclaw.session(home, openclaw.SESSION, *openclaw.ran("c1", COMMAND, **details))


def in_opencode(home, is_marked):
    part = opencode.bash("c1", COMMAND, output=ODD, metadata={"exit": 0} if is_marked else {})
    opencode.database(home, opencode.session(opencode.SESSION, opencode.answer(part)))


def in_pi(home, is_marked):
    pi.session(home, *pi.ran("c1", COMMAND, ODD, isError=False if is_marked else None))


ODD_RESULTS = {
    "antigravity": in_antigravity,
    "claude-code": claude_code,
    "claude-cowork": claude_cowork,
    "claude-desktop": claude_desktop,
    "codex": in_codex,
    "copilot": in_copilot,
    "cursor": in_cursor,
    "gemini-cli": in_gemini,
    "lingtai": in_lingtai,
    "openclaw": in_openclaw,
    "opencode": in_opencode,
    "pi": in_pi,
}


@pytest.mark.parametrize("harness", STORES)
@pytest.mark.parametrize("is_marked", [False, True])
def test_a_result_in_an_unknown_shape_is_ok_only_if_the_format_says_so(
    tmp_path, harness, is_marked
):
    ODD_RESULTS[harness](tmp_path, is_marked)
    found = did(COMMAND, tmp_path)
    expected = ("ok", None) if is_marked else ("unknown", "unrecognised")
    assert (found.harness, found.outcome, found.outcome_reason) == (harness, *expected)


@pytest.mark.parametrize("name", ["public", "bad-day", "more-harnesses"])
def test_real_calls_have_fitting_reasons_and_are_seldom_unknown(shared, name):
    calls = [e for e in agentspoor.timeline(shared.parent / "data" / name) if e.type == "call"]
    assert [call for call in calls if call.outcome_reason not in REASONS[call.outcome]] == []
    answered = [call for call in calls if call.outcome_reason != "no-result"]
    assert sum(call.outcome == "unknown" for call in answered) < 0.02 * len(answered)


def test_the_cursor_command_line_marks_failures_and_summaries_on_the_message(tmp_path):
    def marked(role, block, **notes):
        return {"role": role, "content": [block], "providerOptions": {"cursor": notes}}

    asked, answer = cursor.answered("c1", "StrReplace", {"path": "gate.conf"}, "No such text.")
    summary = marked("user", {"type": "text", "text": "So far: nothing"}, isSummary=True)
    failure = marked(*answer, highLevelToolCallResult={"isError": True})
    cursor.chat(tmp_path, cursor.CHAT, cursor.query("Tidy it"), summary, asked, failure)
    found = did("gate.conf", tmp_path)
    assert (found.outcome, found.error, found.prompt.text) == ("failed", "No such text.", "Tidy it")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Created At: now\nEncountered error in step execution: no file", ("failed", "error")),
        ("The command completed successfully.", ("ok", None)),
        ("Background command ID: 7", ("unknown", "running")),
    ],
)
def test_an_antigravity_step_that_is_done_may_not_have_worked(tmp_path, said, expected):
    steps = antigravity.response(antigravity.command(COMMAND)), antigravity.result(said)
    antigravity.conversation(tmp_path, antigravity.PARENT, antigravity.prompt("Go"), *steps)
    found = did(COMMAND, tmp_path)
    assert (found.outcome, found.outcome_reason) == expected


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("done", ("ok", None)),
        ("timeout", ("failed", "timeout")),
        ("running", ("unknown", "running")),
    ],
)
def test_a_lingtai_dispatch_ends_as_its_worst_run_does(tmp_path, second, expected):
    folder = tmp_path / lingtai.FOLDER
    lingtai.lead(folder, *lingtai.dispatch("call_1", ["em-0a0a", "em-0b0b"], 0))
    lingtai.daemon(folder, "em-0a0a", state="done")
    lingtai.daemon(folder, "em-0b0b", state=second)
    (call,) = [event for event in agentspoor.timeline(tmp_path) if event.type == "call"]
    assert (call.outcome, call.outcome_reason) == expected
