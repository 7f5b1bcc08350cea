"""Pi: the tree, forks, verdicts and the older forms."""

import harness_pi as pi
import pytest
from harness_files import blamed, chain, did, findings, spoken, stamp, uuid, write_lines
from harness_pi import call, message, ran, result, say, session, user

import agentspoor


def test_a_call_is_on_the_prompt_of_its_branch(tmp_path):
    first, left = [user("Tidy up"), say("Which?")], [user("The shed"), *ran("c1", "rm shed")]
    back, done = ran("c2", "rm loft")
    session(tmp_path, *first, *left, back | {"parentId": "e2"}, done)
    assert did("rm shed", tmp_path).prompt.text == "The shed"
    assert did("rm loft", tmp_path).prompt.text == "Tidy up"


@pytest.mark.parametrize(
    ("words", "is_error", "expected"),
    [
        ("Command exited with code 3", False, ("ok", None, None)),
        ("no\n\nCommand exited with code 3", True, ("failed", "exit", 3)),
        ("so far\n\nCommand aborted", True, ("failed", "interrupted", None)),
        ("Command timed out after 5 seconds", True, ("failed", "timeout", None)),
        ("Skipped due to queued user message.", True, ("denied", "cancelled", None)),
        ("Tool execution was blocked", True, ("denied", "hook", None)),
        ("Blocked by user", True, ("denied", "person", None)),
        ("Blocked by user\n\nCommand exited with code 1", True, ("failed", "exit", 1)),
        ("Not on a Friday", True, ("failed", "error", None)),
        ("Command failed\n\nno\nCommand exited with code 2", False, ("failed", "exit", 2)),
    ],
)
def test_verdicts(tmp_path, words, is_error, expected):
    session(tmp_path, user("Go"), *ran("c1", "make ship", words, isError=is_error))
    found = did("make ship", tmp_path)
    assert (found.outcome, found.outcome_reason, found.exit_code) == expected


@pytest.mark.parametrize(
    ("stop", "expected"),
    [
        ("aborted", ("denied", "cancelled")),
        ("error", ("denied", "cancelled")),
        ("toolUse", ("unknown", "no-result")),
    ],
)
def test_a_call_with_no_result_never_ran_only_if_its_message_was_cut_off(tmp_path, stop, expected):
    session(tmp_path, user("Go"), call("c1", "bash", stop, command="make ship"), user("Again"))
    found = did("make ship", tmp_path)
    assert (found.outcome, found.outcome_reason) == expected


def test_a_result_outweighs_a_message_that_was_cut_off(tmp_path):
    session(tmp_path, call("c1", "bash", "aborted", command="make ship"), result("c1", "bash"))
    assert did("make ship", tmp_path).outcome == "ok"


@pytest.mark.parametrize("field", ["parentSession", "branchedFrom"])
def test_a_forks_copies_belong_to_its_source(tmp_path, field):
    lines = [user("Tidy up"), *ran("c1", "rm shed")]
    source = session(tmp_path, *lines)
    stale = f"C:\\Users\\dev\\.pi\\agent\\sessions\\--shop--\\{source.name}"
    header, *_ = pi.entries(uuid(2), [], at=50, **{field: stale})
    _, *copies = pi.entries(uuid(2), lines)
    _, *own = pi.entries(uuid(2), [user("Go on"), *ran("c2", "rm loft")], at=50)
    own = [each | {"id": f"n{i}", "parentId": f"n{i - 1}"} for i, each in enumerate(own)]
    fork = write_lines(pi.place(tmp_path, uuid(2)), [header, *copies, *own])
    for paths in (tmp_path, fork):
        found = did("rm shed", paths)
        assert (found.path, found.session_id, found.uncertain) == (source, pi.SESSION, False)
    assert agentspoor.identity(fork).forked_from == pi.SESSION
    assert (agentspoor.stats(fork).tool_calls, agentspoor.stats(fork).tokens.output) == (1, 5)


def test_version_1_is_read_in_order_and_is_older_than_its_header(tmp_path):
    header = {"type": "session", "id": pi.SESSION, "timestamp": stamp(9), "cwd": "/shop"}
    lines = [user("One"), *ran("c1", "rm shed"), user("Two"), *ran("c2", "rm loft")]
    write_lines(tmp_path / "loose.jsonl", [header, *(e | {"timestamp": stamp(1)} for e in lines)])
    assert [did(f"rm {name}", tmp_path).prompt.text for name in ("shed", "loft")] == ["One", "Two"]
    figures = agentspoor.stats(pi.SESSION, tmp_path)
    assert (figures.harness, figures.tool_calls) == ("pi", 2)


def test_only_a_persons_words_are_a_prompt(tmp_path):
    own = message("bashExecution", command="git stash", output="Saved", exitCode=0)
    note = {"type": "custom_message", "customType": "timer", "content": "Time is up"}
    summary = {"type": "compaction", "summary": "So far: nothing"}
    session(tmp_path, user("Go"), say("Done"), own, summary, note, *ran("c1", "make ship"))
    found = did("make ship", tmp_path)
    assert (found.prompt.text, found.trigger.text) == ("Go", "Time is up")
    assert [f.role for f in findings("git stash", tmp_path)] == ["asked"]
    assert findings("So far", tmp_path) == []
    assert agentspoor.stats(pi.SESSION, tmp_path).user_messages == 1


@pytest.mark.parametrize(
    ("recorded", "typed"),
    [
        ('<file name="/shop/a.md">\nAttached\n</file>\nSum it up', "Sum it up"),
        ('<skill name="ship" location="/s">\nAttached\n</skill>\n\nnow', "/skill:ship now"),
    ],
)
def test_a_prompt_is_what_was_typed(tmp_path, recorded, typed):
    session(tmp_path, user(recorded), *ran("c1", "make ship"))
    assert did("make ship", tmp_path).prompt.text == typed
    assert list(agentspoor.grep("Attached", tmp_path))


def test_both_forms_of_an_edit(tmp_path):
    pair = {"oldText": "shut", "newText": "open"}
    old, new = (
        call("c1", "edit", path="gate", **pair),
        call("c2", "edit", path="@gate", edits=[pair]),
    )
    session(tmp_path, old, result("c1", "edit", "Error: no such text"), new, result("c2", "edit"))
    assert blamed("/shop/gate", tmp_path) == [("edit", "write", "failed"), ("edit", "write", "ok")]
    assert all("+open" in change.diff for change in agentspoor.blame("/shop/gate", tmp_path))


def test_the_subagent_extension_keeps_its_agents_calls(tmp_path):
    pi.build(tmp_path)
    found = did("dig north-field", tmp_path)
    assert (chain(found), found.agent_type) == ([("call_helper", pi.HELPER)], "scout")
    assert (found.prompt.text, found.outcome) == ("Fix the till", "ok")
    assert ("brief", "Task: Dig") in spoken(pi.SESSION, tmp_path)


def test_listing_and_tokens(tmp_path):
    session(tmp_path, user("Go"), say("Done"), {"type": "session_info", "name": "The till"})
    [listed] = agentspoor.sessions(tmp_path)
    assert (listed.title, listed.model, listed.cwd) == ("The till", "small-1", "/shop")
    tokens = agentspoor.stats(listed).tokens
    assert (tokens.input, tokens.total_input, tokens.output) == (10, 130, 5)


@pytest.mark.parametrize(
    ("line", "keep", "prompt"),
    [(3, 0, None), (3, 30, None), (3, -30, None), (4, -10, "Then this")],
)
def test_a_lost_entry_takes_the_prompt_with_it_unless_it_was_none(tmp_path, line, keep, prompt):
    said = user("First"), say("Done."), user("Then this"), say("On it.")
    path = session(tmp_path, *said, *ran("c1", "make ship"))
    lines = path.read_text().splitlines()
    lines[line] = lines[line][:keep]
    path.write_text("\n".join(filter(None, lines)) + "\n")
    found = did("make ship", tmp_path).prompt
    assert (found and found.text) == prompt


def test_a_call_with_no_result_does_not_get_that_of_a_namesake(tmp_path):
    first = call("call_0", "bash", command="make one")
    session(tmp_path, user("Go"), first, user("Again"), *ran("call_0", "make two"))
    assert did("make one", tmp_path).outcome_reason == "no-result"
    assert did("make two", tmp_path).outcome == "ok"


def test_calls_of_one_message_that_share_an_id_get_their_results_in_order(tmp_path):
    both, failure = ran("0", "make one", "Command exited with code 2", isError=True)
    second, success = ran("0", "make two")
    both["message"]["content"] += second["message"]["content"]
    session(tmp_path, user("Go"), both, failure, success)
    found = agentspoor.who("make", tmp_path, role="did")
    assert [(own.snippet, own.outcome) for own in found] == [
        ("make one", "failed"),
        ("make two", "ok"),
    ]
