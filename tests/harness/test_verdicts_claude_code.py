"""How a Claude Code call ended, and who let it run."""

import gzip
import json

import pytest

import agentspoor

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
NOTICE = "[Request interrupted by user for tool use]"


def verdict(record):
    return record.outcome, record.outcome_reason, record.exit_code


def decision(verb, source, reason=None):
    return {"permissionDecision": {"decision": verb, "source": source, "reasonType": reason}}


def notification(call, task, status, summary="It ended"):
    return (
        f"<task-notification>\n<task-id>{task}</task-id>\n<tool-use-id>{call}</tool-use-id>\n"
        f"<status>{status}</status>\n<summary>{summary}</summary>\n</task-notification>"
    )


def background(thread, command="make ship"):
    call = thread.call("Bash", command=command, run_in_background=True)
    said = "Command running in background with ID: b1"
    thread.result(call, said, toolUseResult={"backgroundTaskId": "b1"})
    return call


@pytest.mark.parametrize(
    ("said", "fields", "expected"),
    [
        ("Exit code 4\nno luck", {}, ("failed", "exit", 4)),
        (f"Exit code 4\n{REFUSED}", {}, ("failed", "exit", 4)),
        ("Exit code 143\nCommand timed out after 2m 0s", {}, ("failed", "timeout", 143)),
        (f"Exit code 137\n{NOTICE}", {}, ("failed", "interrupted", 137)),
        ("<tool_use_error>No such file</tool_use_error>", {}, ("failed", "error", None)),
        (REFUSED, {}, ("denied", "person", None)),
        (REFUSED, {"toolCallEnded": "stopped_during_run"}, ("failed", "interrupted", None)),
        (REFUSED, {"toolDenialKind": "interrupted"}, ("failed", "interrupted", None)),
        (REFUSED, decision("accept", "config", "rule"), ("failed", "interrupted", None)),
        ("PreToolUse:Bash hook error: [guard]: no", {}, ("denied", "hook", None)),
        (
            "PreToolUse:Bash hook error: no",
            {"toolDenialKind": "permission-rule"},
            ("denied", "hook", None),
        ),
        ("Not here.", decision("reject", "hook", "hook"), ("denied", "hook", None)),
        ("Not here.", decision("reject", "user_reject", "rule"), ("denied", "rule", None)),
        ("Not here.", decision("reject", "user_reject"), ("denied", "person", None)),
        ("Not here.", {"toolDenialKind": "automode-blocked"}, ("denied", "reviewer", None)),
        ("Permission to use Bash has been denied.", {}, ("denied", "rule", None)),
        (
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
            {},
            ("denied", "cancelled", None),
        ),
        ("Permission to use this API has been revoked", {}, ("failed", "error", None)),
        ("Blocked: 2 of 3 files were written", {}, ("failed", "error", None)),
        ("<tool_use_error>Blocked: sleep 9</tool_use_error>", {}, ("denied", "rule", None)),
        ("[Tool call interrupted: the session ended]", {}, ("unknown", "no-result", None)),
    ],
)
def test_an_error_is_read_by_its_fields_and_then_by_its_words(store, did, said, fields, expected):
    main = store.session("Ship it")
    main.result(main.call("Bash", command="make ship"), said, error=True, **fields)
    assert verdict(did("make ship")) == expected


def test_a_refusals_words_in_a_programs_output_are_no_refusal(store, did):
    store.session("Ship it").bash("make ship", REFUSED)
    assert verdict(did("make ship")) == ("ok", None, None)


def test_a_call_with_no_result_says_so(store, did):
    store.session("Ship it").call("Bash", command="make ship")
    assert verdict(did("make ship")) == ("unknown", "no-result", None)


@pytest.mark.parametrize(
    ("progress", "expected"),
    [("bash_progress", ("failed", "interrupted")), ("hook_progress", ("denied", "person"))],
)
def test_only_the_commands_own_progress_shows_that_it_ran(store, did, progress, expected):
    main = store.session("Ship it")
    call = main.call("Bash", command="make ship")
    main.add("progress", parentToolUseID=call, data={"type": progress})
    main.result(call, REFUSED, error=True)
    assert verdict(did("make ship"))[:2] == expected


@pytest.mark.parametrize(
    ("tool", "marks", "notice", "expected"),
    [
        ("Bash", {}, {}, ("unknown", "unrecognised")),
        ("Bash", {"toolDenialKind": "user-rejected"}, {}, ("denied", "person")),
        ("Bash", {}, {"interruptedMessageId": "msg_1"}, ("failed", "interrupted")),
        ("Bash", decision("reject", "user_reject"), {}, ("denied", "person")),
        ("Write", {}, {}, ("denied", "person")),
    ],
)
def test_a_refusal_before_an_interruption_needs_a_mark(store, did, tool, marks, notice, expected):
    main = store.session("Ship it")
    main.result(main.call(tool, command="make ship"), REFUSED, error=True, **marks)
    main.user(NOTICE, **notice)
    assert verdict(did("make ship"))[:2] == expected
    figures = agentspoor.stats(main.path)
    outcome = expected[0]
    assert (figures.failed_calls, figures.denied_calls) == (
        outcome == "failed",
        outcome == "denied",
    )


@pytest.mark.parametrize(
    ("status", "summary", "expected"),
    [
        ("completed", 'Background command "Ship" completed (exit code 0)', ("ok", None, 0)),
        (
            "failed",
            'Background command "exit code 3" failed with exit code 7',
            ("failed", "exit", 7),
        ),
        ("killed", 'Background command "Ship" was stopped', ("failed", "killed", None)),
        ("paused", "Who knows", ("unknown", "running", None)),
    ],
)
def test_a_notice_has_the_last_word_on_a_background_command(store, did, status, summary, expected):
    main = store.session("Ship it")
    call = background(main)
    for number in range(100):
        main.bash(f"echo {number}")
    main.raw({"type": "queue-operation", "content": notification(call, "b1", status, summary)})
    assert verdict(did("make ship")) == expected
    own = [event for event in agentspoor.events(main.path) if event.call_id == call]
    assert [verdict(event) for event in own] == [expected, expected]


def test_a_notice_is_tied_to_its_task_when_an_export_has_removed_the_calls_id(store, did):
    main = store.session("Ship it")
    background(main)
    main.user(notification("REDACTED", "b1", "killed"))
    found = did("make ship")
    assert verdict(found) == ("failed", "killed", None)


@pytest.mark.parametrize(
    ("tool", "details", "expected"),
    [
        (
            "TaskStop",
            {"message": "Successfully stopped task: b1", "task_id": "b1"},
            ("failed", "killed", None),
        ),
        ("BashOutput", {"shellId": "b1", "status": "failed", "exitCode": 2}, ("failed", "exit", 2)),
        ("BashOutput", {"shellId": "b1", "status": "running"}, ("unknown", "running", None)),
        (
            "TaskOutput",
            {"task": {"task_id": "b1", "status": "completed", "exitCode": 0}},
            ("ok", None, 0),
        ),
        (
            "TaskOutput",
            {"task": {"task_id": "other", "status": "completed"}},
            ("unknown", "running", None),
        ),
    ],
)
def test_a_poll_or_a_kill_settles_a_background_command(store, did, tool, details, expected):
    main = store.session("Ship it")
    background(main)
    main.result(main.call(tool, task_id="b1"), "seen", toolUseResult=details)
    assert verdict(did("make ship")) == expected


def test_a_background_start_is_known_by_its_words_where_there_are_no_details(store, did):
    store.session("Ship it").bash("make ship", "Command running in background with ID: b1.")
    assert verdict(did("make ship")) == ("unknown", "running", None)


def test_a_late_verdict_reaches_its_call_past_more_rows_than_wait_in_memory(store):
    main = store.session("Ship it")
    call = background(main)
    for number in range(60):
        main.bash(f"echo {number}", "x" * 100_000, error=number == 50)
    main.user(notification(call, "b1", "failed", "failed with exit code 7"))
    calls = [verdict(event) for event in agentspoor.events(main.path, role="did")]
    everything = [verdict(e) for e in agentspoor.events(main.path) if e.type == "call"]
    assert calls == everything
    assert (calls[0], calls[51]) == (("failed", "exit", 7), ("failed", "error", None))
    assert calls.count(("ok", None, None)) == 59


def spawn_verdict(main):
    (call,) = [event for event in agentspoor.events(main.path) if event.type == "call"]
    return verdict(call)[:2]


def die(child):
    said = {"content": [{"type": "text", "text": "API Error: Connection closed"}]}
    child.add("assistant", message=said, isApiErrorMessage=True)


def test_a_childs_fatal_error_fails_its_spawn(store):
    main = store.session("Migrate")
    die(child := main.spawn("a1", "Apply step 42"))
    main.result(child.spawned_by, "Done", toolUseResult={"status": "completed", "agentId": "a1"})
    assert spawn_verdict(main) == ("failed", "error")
    (found,) = [f for f in agentspoor.who("step 42", store.home) if f.kind == "spawn"]
    assert found.error == "API Error: Connection closed"
    assert agentspoor.stats(main.path).failed_calls == 1


@pytest.mark.parametrize("how", ["renamed", "packed", "sidecar"])
def test_the_child_is_found_however_the_files_were_kept(store, how):
    main = store.session("Migrate")
    die(child := main.spawn("a1"))
    main.result(child.spawned_by, toolUseResult={} if how == "sidecar" else {"agentId": "a1"})
    if how == "renamed":
        main.path = main.path.rename(main.path.with_name("full.jsonl"))
    elif how == "packed":
        child.path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(child.path.read_bytes()))
        child.path.unlink()
    assert spawn_verdict(main) == ("failed", "error")


def test_a_spawn_whose_agent_exists_was_not_refused(store):
    main = store.session("Migrate")
    child = main.spawn("a1")
    main.result(child.spawned_by, REFUSED, error=True, toolDenialKind="user-rejected")
    assert spawn_verdict(main) == ("failed", "interrupted")


def test_a_poll_with_no_details_is_tied_to_its_task_by_its_input(store, did):
    main = store.session("Ship it")
    background(main)
    main.tool("BashOutput", "<status>failed</status>\n<exit_code>2</exit_code>", bash_id="b1")
    assert verdict(did("make ship")) == ("failed", "exit", 2)


def test_an_error_long_after_the_childs_answer_does_not(store):
    main = store.session("Migrate")
    child = main.spawn("a1")
    main.result(child.spawned_by, "Done", toolUseResult={"status": "completed", "agentId": "a1"})
    for _ in range(10):
        child.say("More, since I was resumed")
    die(child)
    assert spawn_verdict(main) == ("ok", None)


def test_a_background_agent_is_running_until_something_ends_it(store):
    main = store.session("Migrate")
    child = main.spawn("a1")
    launched = {"status": "async_launched", "agentId": "a1"}
    main.result(child.spawned_by, "Async agent launched", toolUseResult=launched)
    assert spawn_verdict(main) == ("unknown", "running")
    child.add("assistant", message={"content": "Done", "stop_reason": "end_turn"})
    assert spawn_verdict(main) == ("ok", None)
    main.user(notification(child.spawned_by, "a1", "killed"))
    assert spawn_verdict(main) == ("failed", "killed")


def rewrite(main, asked, ran):
    call = main.call("Bash", command=asked)
    reply = {"permissionDecision": "allow", "updatedInput": {"command": ran}}
    hook = {"type": "hook_success", "hookName": "PreToolUse:Bash", "toolUseID": call}
    main.add("attachment", attachment=hook | {"stdout": json.dumps({"hookSpecificOutput": reply})})
    main.result(call, executedInput={"sources": ["settings-hook"]})


def test_a_call_that_a_hook_rewrote_is_found_by_both_texts_and_counted_once(store, did):
    main = store.session("Tidy")
    rewrite(main, "rm wanted.txt", 'touch "other.txt"')
    for text in ("rm wanted.txt", 'touch "other.txt"', ".txt"):
        found = did(text)
        assert (found.outcome, found.allowed_by) == ("ok", "hook")
        assert found.ran_instead == 'touch "other.txt"'
    assert agentspoor.stats(main.path).tool_calls == 1
    assert len(list(agentspoor.timeline(store.home, role="did"))) == 1


def test_an_input_that_a_hook_hands_back_unchanged_is_no_rewrite(store, did):
    rewrite(store.session("Tidy"), "rm wanted.txt", "rm wanted.txt")
    assert (did("wanted.txt").ran_instead, did("wanted.txt").allowed_by) == (None, "hook")


def test_a_rewrite_whose_record_is_gone_proves_no_change(store, did, run):
    main = store.session("Tidy")
    main.result(main.call("Bash", command="rm wanted.txt"), executedInput={"sources": ["hook"]})
    assert did("wanted.txt").ran_instead == ""
    assert [own.outcome for own in agentspoor.blame("wanted.txt", store.home)] == ["unknown"]
    assert "what ran is not recorded" in run("who", "wanted.txt", store.home).stdout


def test_two_terminals_keep_their_own_modes(store, did):
    main = store.session()
    main.user("Careful now", permissionMode="default")
    careful = main.last
    main.user("Anything goes", permissionMode="bypassPermissions")
    bold, main.last = main.last, careful
    main.bash("make check")
    main.last = bold
    main.bash("make ship")
    found = [(own.permission_mode, own.allowed_by) for own in map(did, ("make check", "make ship"))]
    assert found == [("default", None), ("bypassPermissions", "mode")]


def test_blame_follows_the_command_that_ran(store):
    main = store.session("Tidy")
    rewrite(main, "rm wanted.txt", "touch other.txt")
    rewrite(main, "rm both.txt", "rm -v both.txt")
    blamed = {
        name: [verdict(c)[:2] for c in agentspoor.blame(f"/work/app/{name}.txt", store.home)]
        for name in ("wanted", "other", "both")
    }
    assert blamed == {
        "wanted": [("denied", "hook")],
        "other": [("ok", None)],
        "both": [("ok", None)],
    }


@pytest.mark.parametrize(
    ("mode", "fields", "allowed_by"),
    [
        ("default", decision("accept", "user_temporary"), "person"),
        ("default", decision("accept", "config", "rule"), "rule"),
        ("auto", decision("accept", "config", "classifier"), "reviewer"),
        ("acceptEdits", decision("accept", "config", "mode"), "mode"),
        ("bypassPermissions", {}, "mode"),
        ("default", {}, None),
    ],
)
def test_a_call_says_who_let_it_run(store, did, mode, fields, allowed_by):
    main = store.session()
    main.user("Ship it", permissionMode=mode)
    block = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "make ship"}}
    main.add("assistant", message={"content": [block], "model": "claude-test"})
    main.result("toolu_1", **fields)
    found = did("make ship")
    assert (found.allowed_by, found.permission_mode, found.model) == (
        allowed_by,
        mode,
        "claude-test",
    )


def test_nobody_allowed_a_call_that_was_refused_under_a_bypass(store, did):
    main = store.session()
    main.user("Ship it", permissionMode="bypassPermissions")
    main.bash("make ship", "PreToolUse:Bash hook error: no", error=True)
    assert (did("make ship").outcome, did("make ship").allowed_by) == ("denied", None)


def test_plan_mode_is_not_named_for_calls_after_the_plan_was_approved(store, did):
    main = store.session()
    main.user("Plan it", permissionMode="plan")
    main.bash("ls before")
    approved, beside = main.call("ExitPlanMode", plan="Do it"), main.call("Read")
    asked = main.last
    main.result(approved)
    main.last = asked
    main.result(beside)
    main.bash("ls after")
    assert (did("ls before").permission_mode, did("ls after").permission_mode) == ("plan", None)


@pytest.mark.parametrize(("mode", "passed"), [("bypassPermissions", True), ("default", False)])
def test_a_subagent_has_the_modes_that_it_cannot_change(store, did, mode, passed):
    main = store.session()
    main.user("Ship it", permissionMode=mode)
    main.spawn("a1").bash("make ship")
    assert did("make ship").permission_mode == (mode if passed else None)
