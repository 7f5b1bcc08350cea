"""How a Codex call ended, who let it run, and on whose prompt."""

import json

import pytest
from harness_codex import (
    CHILD,
    ROOT,
    call,
    completed,
    event,
    header,
    message,
    output,
    rollout,
    shell,
    spawn,
    turn,
)
from harness_files import did

import agentspoor


def verdict(record):
    return record.outcome, record.outcome_reason, record.exit_code


def session(home, *lines):
    return rollout(home, ROOT, [header(ROOT), *turn("t1", "Ship it"), *lines])


def rejected(reason):
    inner = json.dumps(f"Rejected({json.dumps(reason)})")
    return f"exec_command failed for `cd app\nmake ship`: CreateProcess {{ message: {inner} }}"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Process exited with code 5\nOutput:\nrejected by user", ("failed", "exit", 5)),
        ("Process exited with code 0\nOutput:\npatch rejected", ("ok", None, 0)),
        ("Exit code: 124\nOutput:\ncommand timed out after 10 ms", ("failed", "timeout", 124)),
        ("aborted by user after 3.0s", ("failed", "interrupted", None)),
        ("Command blocked by PreToolUse hook: no. Command: make", ("denied", "hook", None)),
        ("This action was rejected due to unacceptable risk.\nWhy", ("denied", "reviewer", None)),
        (rejected("rejected by user"), ("denied", "person", None)),
        (rejected("`make ship` rejected: blocked by policy"), ("denied", "rule", None)),
        ("patch rejected: outside; rejected by user approval settings", ("denied", "rule", None)),
        (rejected("Failed to create the process"), ("failed", "error", None)),
        (
            "exec_command failed: Sandbox(Denied { exit_code: 128, Rejected(rejected by user",
            ("failed", "exit", 128),
        ),
        ("Process running with session ID 7\nOutput:\n", ("unknown", "running", None)),
        ("All good!", ("unknown", "unrecognised", None)),
    ],
)
def test_a_commands_output(tmp_path, said, expected):
    session(tmp_path, call("c1", "exec_command", cmd="make ship"), output("c1", said))
    assert verdict(did("make ship", tmp_path)) == expected


@pytest.mark.parametrize(
    ("tool", "said", "outcome"),
    [
        ("update_plan", "Plan updated", "ok"),
        ("update_plan", "the plan has no steps", "failed"),
        ("list_mcp_resources", '{"resources": []}', "ok"),
        ("list_mcp_resources", "resources/list failed: unknown server", "failed"),
        ("spawn_agent", '{"error": "too many threads"}', "failed"),
        ("read_file", "L1: hello", "ok"),
        ("read_file", "Limit must be greater than zero", "failed"),
        (
            "mcp__files__put",
            'Wall time: 0\nOutput:\n[{"text":"user rejected MCP tool call"}]',
            "denied",
        ),
        ("mcp__files__put", "Exit code: 0", "unknown"),
    ],
)
def test_a_tool_with_no_exit_code(tmp_path, tool, said, outcome):
    session(tmp_path, call("c1", tool, about="make ship"), output("c1", said))
    assert [own.outcome for own in agentspoor.who("make ship", tmp_path)] == [outcome]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"Ok": {"content": []}}, ("ok", None, None)),
        ({"Ok": {"isError": True}}, ("failed", "error", None)),
        ({"Err": "user rejected MCP tool call"}, ("denied", "person", None)),
    ],
)
def test_an_mcp_call_goes_by_its_end_event(tmp_path, result, expected):
    ended = event("mcp_tool_call_end", call_id="c1", invocation={"tool": "put"}, result=result)
    answer = output("c1", "Wall time: 0.0 seconds\nOutput:\n[]")
    session(tmp_path, call("c1", "mcp__files__put", about="make ship"), ended, answer)
    assert verdict(did("make ship", tmp_path)) == expected


@pytest.mark.parametrize("status", ["declined", None])
def test_the_output_says_who_declined_a_command(tmp_path, status):
    declined = completed("CommandExecution", id="c1", status=status, exit_code=-1)
    said = output("c1", "exec command rejected by user")
    session(tmp_path, call("c1", "exec_command", cmd="make ship"), declined, said)
    assert verdict(did("make ship", tmp_path)) == ("denied", "person", None)


def test_a_poll_that_fails_says_nothing_of_its_process(tmp_path):
    lines = [
        call("c1", "exec_command", cmd="make ship"),
        output("c1", "Process running with session ID 7\nOutput:\n"),
        call("c2", "write_stdin", session_id=7, chars="q"),
        output("c2", "write_stdin failed: stdin is closed"),
    ]
    session(tmp_path, *lines)
    assert verdict(did("make ship", tmp_path)) == ("unknown", "running", None)
    ended = output("c3", "Process exited with code 5\nOutput:\nno disk")
    session(tmp_path, *lines, call("c3", "write_stdin", session_id=7), ended)
    found = did("make ship", tmp_path)
    assert (verdict(found), found.error) == (("failed", "exit", 5), "no disk")


def notice(status):
    said = json.dumps({"agent_path": CHILD, "status": status})
    return [message("user", f"<subagent_notification>\n{said}\n</subagent_notification>")]


@pytest.mark.parametrize(
    ("later", "childs_end", "expected"),
    [
        ([], [], ("unknown", "running")),
        (notice({"completed": "Fine"}), [], ("ok", None)),
        (notice({"errored": "Out of quota"}), [], ("failed", "error")),
        (
            [
                call("c2", "close_agent", target=CHILD),
                output("c2", '{"previous_status":"running"}'),
            ],
            [],
            ("failed", "killed"),
        ),
        ([], [event("task_complete")], ("ok", None)),
        ([], [event("turn_aborted")], ("failed", "interrupted")),
    ],
)
def test_a_spawn_ends_as_its_agent_does(tmp_path, later, childs_end, expected):
    path = session(tmp_path, *spawn("c1", CHILD), *later)
    rollout(tmp_path, CHILD, [header(CHILD, ROOT), *turn("t2", "Look into it"), *childs_end])
    first = next(own for own in agentspoor.events(path) if own.type == "call")
    assert verdict(first)[:2] == expected


@pytest.mark.parametrize(
    ("policy", "sandbox", "allowed_by", "bypassed"),
    [
        ("never", "danger-full-access", "mode", True),
        ("never", "workspace-write", "mode", False),
        ("on-request", "workspace-write", None, False),
    ],
)
def test_authority(tmp_path, policy, sandbox, allowed_by, bypassed):
    settings = {"approval_policy": policy, "sandbox_policy": {"type": sandbox}, "model": "gpt-b"}
    session(tmp_path, ("turn_context", settings), *shell("c1", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.allowed_by, found.permission_mode, found.model) == (allowed_by, policy, "gpt-b")
    assert agentspoor.gather(ROOT, tmp_path).bypassed is bypassed


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        ('<hook_prompt hook_run_id="stop">Go on</hook_prompt>', None),
        ("Warning: apply_patch was requested via exec_command.", None),
        ('<codex_internal_context source="goal">\nKeep at it.\n</codex_internal_context>', "goal"),
    ],
)
def test_harness_text_is_no_prompt(tmp_path, text, trigger):
    session(tmp_path, message("user", text), *shell("c1", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.prompt.text, found.trigger and found.trigger.kind) == ("Ship it", trigger)


@pytest.mark.parametrize(
    ("text", "prompt", "trigger"),
    [
        ("PLEASE IMPLEMENT THIS PLAN:\n# Ship", "Ship it", "plan"),
        ("A previous agent produced the plan below.\n# Ship", None, "plan"),
        ("Automation: Nightly\nAutomation ID: nightly\nShip", None, "schedule"),
    ],
)
def test_words_that_codex_sends_for_a_person_are_a_trigger(tmp_path, text, prompt, trigger):
    session(tmp_path, *turn("t2", text), *shell("c1", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.prompt and found.prompt.text, found.trigger.kind) == (prompt, trigger)


def test_an_editors_notes_are_cut_off_but_still_searched(tmp_path):
    typed = "# Context from my IDE setup:\n## Open tabs:\n- till.ts\n## My request for Codex:\nPush"
    session(tmp_path, *turn("t2", typed), *shell("c1", "git push"))
    assert did("git push", tmp_path).prompt.text == "Push"
    assert {found.role for found in agentspoor.who("till.ts", tmp_path)} == {"context"}


@pytest.mark.parametrize(("asked", "prompt"), [("Restart it.", "Ship it"), ("Other words", None)])
def test_a_heartbeat_is_on_the_prompt_that_set_it_up(tmp_path, asked, prompt):
    beat = "<heartbeat>\n<instructions>\nRestart it.\n</instructions>\n</heartbeat>"
    made = [call("c1", "automation_update", prompt=asked), output("c1", "ok")]
    session(tmp_path, *made, *turn("t2", "Unrelated"), *turn("t3", beat), *shell("c2", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.trigger.kind, found.trigger.text) == ("schedule", "Restart it.")
    assert (found.prompt and found.prompt.text) == prompt


def test_a_parent_is_found_by_its_id_whatever_its_file_is_called(tmp_path):
    files = [
        session(tmp_path / "home", *spawn("c1", CHILD)),
        rollout(tmp_path / "home", CHILD, [header(CHILD, ROOT), *shell("c2", "make ship")]),
    ]
    for number, path in enumerate(files):
        (folder := tmp_path / "export" / str(number)).mkdir(parents=True)
        path.rename(folder / "full.jsonl")
    found = did("make ship", tmp_path / "export")
    assert (found.prompt.text, found.chain[0].call_id) == ("Ship it", "c1")


def test_a_fork_names_its_source(tmp_path):
    session(tmp_path)
    rollout(tmp_path, CHILD, [header(CHILD, forked_from_id=ROOT)], at=50)
    assert [own.forked_from for own in agentspoor.sessions(tmp_path)] == [None, ROOT]
