import json

import pytest
import zstandard
from harness_codex import (
    CHILD,
    LEAF,
    ROOT,
    build,
    call,
    completed,
    custom,
    event,
    header,
    item,
    message,
    output,
    patch,
    rollout,
    shell,
    spawn,
    tokens,
    turn,
)
from harness_files import (
    AWKWARD,
    blamed,
    chain,
    did,
    findings,
    spoken,
    stamp,
    uuid,
    write_json,
    write_lines,
)

import agentspoor

FORK = uuid(0xF0)
PAST = [header(ROOT), *turn("turn-1", "First job"), *shell("call_1", "make first")]


def alone(home, *lines):
    return rollout(home, ROOT, [header(ROOT), *turn("turn-1", "Do it"), *lines])


def test_chain_leads_from_a_grandchild_to_the_prompt(tmp_path):
    build(tmp_path)
    found = did("tidy-leaf", tmp_path)
    assert (found.session_id, found.agent_id, found.agent_type) == (ROOT, LEAF, "explorer")
    assert chain(found) == [("call_spawn_leaf", LEAF), ("call_spawn_child", CHILD)]
    assert (found.prompt.text, found.outcome) == ("Tidy the shop", "failed")


def test_inherited_history_belongs_to_the_parent(tmp_path):
    build(tmp_path)
    child = agentspoor.locate(CHILD, tmp_path).path
    for place in (tmp_path, child):
        found = did("tidy-root", place)
        assert (found.agent_id, found.uncertain) == (None, False)
        assert ROOT in found.path.name
        assert [copy.path for copy in found.copies] == [child]
    figures = agentspoor.stats(CHILD, tmp_path)
    assert (figures.tool_calls, figures.user_messages, figures.tokens.input) == (2, 0, 40)


def test_turn_ids_end_the_copy_in_a_users_fork(tmp_path):
    rollout(tmp_path, ROOT, PAST)
    own = [*turn("turn-2", "Second job"), *shell("call_2", "make second")]
    rollout(tmp_path, FORK, [header(FORK, forked_from_id=ROOT), *PAST, *own], at=50)
    assert did("make first", tmp_path).session_id == ROOT
    found = did("make second", tmp_path)
    assert (found.session_id, found.agent_id, found.prompt.text) == (FORK, None, "Second job")
    assert [s.session_id for s in agentspoor.sessions(tmp_path)] == [ROOT, FORK]


def test_fork_of_a_fork_owns_only_its_own_turns(tmp_path):
    rollout(tmp_path, ROOT, PAST)
    middle = [header(FORK, forked_from_id=ROOT), *PAST, *turn("turn-2", "Second job")]
    middle += shell("call_2", "make second")
    rollout(tmp_path, FORK, middle, at=50)
    own = [*turn("turn-3", "Third job"), *shell("call_3", "make third")]
    last = rollout(tmp_path, LEAF, [header(LEAF, forked_from_id=FORK), *middle, *own], at=100)
    assert did("make second", tmp_path).session_id == FORK
    assert [text for kind, text in spoken(last) if kind == "call"] == ["make third"]


def test_fork_without_turn_ids_keeps_its_own_prompt(tmp_path):
    past = [header(ROOT), message("user", "First job"), *shell("call_1", "make first")]
    rollout(tmp_path, ROOT, past)
    own = [message("user", "Second job"), *shell("call_2", "make second")]
    rollout(tmp_path, FORK, [header(FORK), *past, *own], at=50)
    [asked] = findings("Second job", tmp_path)
    assert (asked.session_id, asked.uncertain) == (FORK, False)
    assert [found.session_id for found in findings("First job", tmp_path)] == [ROOT]


@pytest.mark.parametrize("past", [PAST, [header(ROOT), *shell("call_1", "make first")]])
def test_owner_is_uncertain_when_the_parent_is_gone(tmp_path, past):
    path = rollout(tmp_path, FORK, [header(FORK), *past, *shell("call_2", "make second")])
    assert did("make first", tmp_path).uncertain
    assert ("call", "make second") in spoken(path)


def test_history_by_reference_copies_nothing(tmp_path):
    base = {"thread_id": ROOT, "end_ordinal_exclusive": 7}
    opening = header(FORK, forked_from_id=ROOT, history_base=base)
    rollout(tmp_path, FORK, [opening, *turn("turn-2", "Next"), *shell("call_2", "make second")])
    found = did("make second", tmp_path)
    assert (found.session_id, found.uncertain) == (FORK, False)


def test_old_children_without_a_session_id_are_walked_to_the_root(tmp_path):
    alone(tmp_path, *spawn("call_a", CHILD))
    rollout(tmp_path, CHILD, [header(CHILD, ROOT), *spawn("call_b", LEAF)], at=50)
    rollout(tmp_path, LEAF, [header(LEAF, CHILD), *shell("call_c", "make deep")], at=100)
    assert did("make deep", tmp_path).session_id == ROOT
    assert [a.parent_id for a in agentspoor.gather(LEAF, tmp_path).agents] == [None, CHILD]


@pytest.mark.parametrize(
    "evidence",
    [
        completed("SubAgentActivity", id="call_s", kind="started", agent_thread_id=CHILD),
        event("sub_agent_activity", event_id="call_s", kind="started", agent_thread_id=CHILD),
        completed(
            "CollabAgentToolCall", id="call_s", tool="spawn_agent", receiver_thread_ids=[CHILD]
        ),
        event("collab_agent_spawn_end", call_id="call_s", new_thread_id=CHILD),
        output("call_s", json.dumps({"task_name": "/root/helper"})),
    ],
)
def test_each_record_of_a_spawn_joins(tmp_path, evidence):
    refused = [call("call_r", "spawn_agent", message="Help"), output("call_r", "Too many agents")]
    ended = completed("SubAgentActivity", id="other", kind="completed", agent_thread_id=CHILD)
    alone(tmp_path, *refused, call("call_s", "spawn_agent", message="Help"), evidence, ended)
    lines = [header(CHILD, ROOT, path="/root/helper"), *shell("call_c", "make help")]
    rollout(tmp_path, CHILD, lines, at=50)
    assert chain(did("make help", tmp_path)) == [("call_s", CHILD)]


def test_spawn_inside_a_script_is_that_scripts_call(tmp_path):
    inner = completed(
        "CollabAgentToolCall", id="exec-1", tool="spawn_agent", receiver_thread_ids=[CHILD]
    )
    script = custom("call_js", "exec", "await tools.spawn_agent({message: 'Help'})")
    alone(tmp_path, script, inner, output("call_js", "Script completed"))
    rollout(tmp_path, CHILD, [header(CHILD, ROOT), *shell("call_c", "make help")], at=50)
    assert chain(did("make help", tmp_path)) == [("call_js", CHILD)]


@pytest.mark.parametrize(("source", "name"), [("review", "review"), ({"other": "guard"}, "guard")])
def test_subagent_that_names_no_parent_gets_no_guessed_one(tmp_path, source, name):
    alone(tmp_path, *spawn("call_s", LEAF))
    lines = [header(CHILD, source={"subagent": source}), *shell("call_c", "git diff")]
    rollout(tmp_path, CHILD, lines, at=50)
    found = did("git diff", tmp_path)
    assert (chain(found), found.agent_type, found.prompt) == ([(None, CHILD)], name, None)


def test_text_is_found_as_typed(tmp_path):
    build(tmp_path)
    assert did(AWKWARD, tmp_path).call_id == "call_script"
    assert did("git push --force", tmp_path).call_id == "call_argv"


def test_command_that_a_script_computed_is_the_scripts_call(tmp_path):
    ran = completed(
        "CommandExecution",
        id="exec-1",
        command=["bash", "-lc", "rm old.log"],
        cwd="file:///work/my%20shop",
        exit_code=1,
    )
    script = custom("call_js", "exec", "await tools.exec_command({cmd: 'rm ' + name})")
    path = alone(tmp_path, script, ran, output("call_js", "Script completed\nOutput:\n"))
    found = did("rm old.log", tmp_path)
    assert (found.call_id, found.outcome) == ("call_js", "failed")
    assert blamed("/work/my shop/old.log", tmp_path) == [("exec", "delete", "failed")]
    assert agentspoor.stats(path).tool_calls_by_name == {"exec": 1}


@pytest.mark.parametrize(
    ("printed", "outcome"),
    [
        (json.dumps({"output": "", "metadata": {"exit_code": 3}}), "failed"),
        ("Exit code: 1\nOutput:\n", "failed"),
        ("Wall time: 3.2 seconds\naborted by user", "failed"),
        ("Exit code: 0\nOutput:\nProcess exited with code 9", "ok"),
        ([{"text": "Script completed\nOutput:\n"}, {"text": '{"exit_code": 1}'}], "failed"),
        ("exec command rejected by user", "denied"),
        ("Script failed\nOutput:\nScript error:\nRejected(no escalation)", "denied"),
        ("Script failed\nOutput:\nScript error:\nReferenceError", "failed"),
        ("Process running with session ID 7\nOutput:\n", "unknown"),
    ],
)
def test_outcomes(tmp_path, printed, outcome):
    alone(tmp_path, call("call_1", "shell_command", command="make it"), output("call_1", printed))
    assert did("make it", tmp_path).outcome == outcome


def test_poll_that_sees_a_process_end_settles_its_call(tmp_path):
    alone(
        tmp_path,
        call("call_1", "exec_command", cmd="make slow"),
        output("call_1", "Process running with session ID 7\nOutput:\n"),
        call("call_2", "write_stdin", session_id=7, chars=""),
        output("call_2", "Process exited with code 2\nOutput:\n"),
    )
    assert did("make slow", tmp_path).outcome == "failed"


def test_blame_merges_a_patch_with_its_record(tmp_path):
    text = patch("*** Add File: src/new.py", "+x = 1", "*** Delete File: old.py")
    changes = {"/work/shop/src/new.py": {"type": "add", "content": "x = 1\n"}}
    alone(
        tmp_path,
        custom("call_p", "apply_patch", text),
        completed("FileChange", id="call_p", changes=changes, status="completed"),
        output("call_p", "Success."),
        item("local_shell_call", call_id="call_l", action={"command": ["rm", "src/new.py"]}),
    )
    assert blamed("/work/shop/src/new.py", tmp_path) == [
        ("apply_patch", "write", "ok"),
        ("local_shell", "delete", "unknown"),
    ]
    assert blamed("old.py", tmp_path) == [("apply_patch", "delete", "ok")]
    assert blamed("/elsewhere/src/new.py", tmp_path) == []


def test_only_a_persons_words_are_asked(tmp_path):
    path = alone(
        tmp_path,
        message("user", "<subagent_notification>pelican</subagent_notification>"),
        message("user", "<user_instructions>pelican</user_instructions>"),
        ("compacted", {"replacement_history": [message("user", "pelican")[1]]}),
        message("user", "<user_shell_command><command>ls pelican</command></user_shell_command>"),
    )
    assert [(found.role, found.tool) for found in findings("pelican", path)] == [("asked", "shell")]
    assert len(findings("Do it", path)) == 1


def test_repeated_token_counts_and_a_forks_total_count_once(tmp_path):
    repeats = [tokens(1100, 100), tokens(1100, 100), event("token_count", info=None)]
    record = ("token_usage_record", {"input_tokens": 100})
    counted = agentspoor.stats(alone(tmp_path, *repeats, record, tokens(1300, 200))).tokens
    assert (counted.input, counted.total_input, counted.cache_read) == (300, 300, 2)


def test_compressed_archived_and_twin_rollouts_count_once(tmp_path):
    plain = alone(tmp_path, *shell("call_1", "make once"))
    packed = zstandard.compress(plain.read_bytes())
    plain.with_suffix(".jsonl.zst").write_bytes(packed)
    archived = tmp_path / ".codex/archived_sessions" / f"{plain.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(packed)
    assert agentspoor.grep_files("make once", tmp_path) == [archived, plain]
    assert len(did("make once", tmp_path).copies) == 1
    assert [s.path for s in agentspoor.sessions(tmp_path)] == [plain]
    assert agentspoor.stats(ROOT, tmp_path).tool_calls == 1
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls == 1


def test_reverted_thread_owns_several_files(tmp_path):
    alone(tmp_path, *shell("call_1", "make first"))
    lines = [header(ROOT, history_base={"thread_id": ROOT}), *shell("call_2", "make second")]
    later = rollout(tmp_path, ROOT, lines, at=50, suffix=f"_{FORK}")
    assert agentspoor.locate(ROOT, tmp_path).other_paths == (later,)
    calls = [text for kind, text in spoken(ROOT, tmp_path) if kind == "call"]
    assert calls == ["make first", "make second"]


BARE = [
    message("user", "<environment_context>\n<cwd>/work/old</cwd>\n</environment_context>")[1],
    message("user", "List them")[1],
    call("call_1", "shell", command=["ls", "-la"])[1],
    output("call_1", json.dumps({"output": "", "metadata": {"exit_code": 0}}))[1],
]
OLD_HEADER = {"id": ROOT, "timestamp": stamp(0), "instructions": None}


@pytest.mark.parametrize("one_object", [False, True])
def test_forms_without_an_envelope(tmp_path, one_object):
    if one_object:
        path = tmp_path / f".codex/sessions/rollout-2025-04-20-{ROOT}.json"
        write_json(path, {"session": OLD_HEADER, "items": BARE})
    else:
        path = write_lines(tmp_path / "saved.jsonl", [OLD_HEADER, {"record_type": "state"}, *BARE])
    found = did("ls -la", tmp_path)
    assert (found.harness, found.session_id, found.cwd) == ("codex", ROOT, "/work/old")
    assert (found.time, found.outcome, found.prompt.text) == (None, "ok", "List them")
    assert agentspoor.stats(path).tokens.input is None
    assert agentspoor.locate(ROOT, tmp_path).path == path


def test_a_cut_header_still_names_its_thread(tmp_path):
    build(tmp_path)
    path = agentspoor.locate(CHILD, tmp_path).path
    first, rest = path.read_text().split("\n", 1)
    path.write_text(f'{first.removesuffix("}}")},"base_instructions":"You are\n{rest}')
    assert chain(did("tidy-child", tmp_path)) == [("call_spawn_child", CHILD)]
    assert did("tidy-root", tmp_path).agent_id is None


def test_a_copied_header_is_not_taken_for_a_lost_one(tmp_path):
    build(tmp_path)
    path = agentspoor.locate(CHILD, tmp_path).path
    path.write_text(path.read_text()[30:])
    assert (did("tidy-child", tmp_path).session_id, did("tidy-root", tmp_path).session_id) == (
        CHILD,
        ROOT,
    )


@pytest.mark.parametrize(
    ("tool", "printed", "outcome"),
    [
        ("shell", json.dumps({"output": "Exit code: 0", "metadata": {"exit_code": 2}}), "failed"),
        ("shell", json.dumps({"output": "Exit code: 3", "metadata": {"exit_code": 0}}), "ok"),
        ("mcp__logs__read", "09:00 command rejected by the gateway", "unknown"),
        ("list_dir", "Absolute path: /shop\nerrors.py", "ok"),
    ],
)
def test_what_a_program_prints_is_not_its_outcome(tmp_path, tool, printed, outcome):
    alone(tmp_path, call("c", tool, what="pelican"), output("c", printed))
    assert did("pelican", tmp_path).outcome == outcome


def test_an_emptied_rollout_does_not_hide_its_compressed_twin(tmp_path):
    path = alone(tmp_path, *shell("c", "make pelican"))
    path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
    path.write_bytes(b"")
    assert did("make pelican", tmp_path).path.suffix == ".zst"


def test_script_that_spawns_and_also_acts_is_an_action(tmp_path):
    text = "await tools.mcp__db__drop({table: 'orders'}); await tools.spawn_agent({message: 'Hi'})"
    alone(tmp_path, custom("call_js", "exec", text))
    assert did("orders", tmp_path).call_id == "call_js"


def test_command_after_a_cut_script_is_not_the_script_befores(tmp_path):
    ran = completed("CommandExecution", id="exec-1", command=["rm", "old.log"], exit_code=0)
    first = [custom("call_1", "exec", "text(1)"), output("call_1", "Script completed\nOutput:\n")]
    path = alone(tmp_path, *first, custom("call_2", "exec", "LOST"), ran)
    path.write_text(path.read_text().replace('LOST"}}', ""))
    assert did("rm old.log", tmp_path).call_id == "exec-1"


def script(call_id, *commands):
    calls = (f"await tools.exec_command({json.dumps({'cmd': own})});" for own in commands)
    return custom(call_id, "exec", "".join(calls))


def ended(command, **fields):
    return completed(
        "CommandExecution", id=f"exec-{command}", command=["sh", "-c", command], **fields
    )


def test_script_that_was_refused_in_part_did_run(tmp_path):
    ran = [ended("rm a.db", exit_code=0), ended("git push", status="declined")]
    refused = output("call_a", "Script failed\nOutput:\nScript error: rejected by user")
    alone(tmp_path, script("call_a", "rm a.db", "git push"), *ran, refused)
    assert did("rm a.db", tmp_path).outcome == "failed"


@pytest.mark.parametrize("in_cell", [False, True])
def test_command_that_ends_late_stays_with_its_script(tmp_path, in_cell):
    done, slow = "Script completed\nOutput:\n", 'sleep 60; rm "a.db"'
    process = [{"text": done}, {"text": json.dumps({"chunk_id": "c", "session_id": 7})}]
    alone(
        tmp_path,
        script("call_a", slow),
        output("call_a", "Script running with cell ID 1\nOutput:\n" if in_cell else process),
        *turn("turn-2", "Something else"),
        script("call_b", "echo hi"),
        ended("echo hi", exit_code=0),
        ended(slow, exit_code=1),
        output("call_b", done),
        *[call("call_w", "wait", cell_id="1"), output("call_w", done)] * in_cell,
    )
    found = did(slow, tmp_path)
    assert (found.call_id, found.outcome, found.prompt.text) == ("call_a", "failed", "Do it")
    assert did("echo hi", tmp_path).outcome == "ok"


def test_later_input_to_a_child_is_named(tmp_path):
    alone(tmp_path, *spawn("call_s", CHILD), call("call_r", "send_input", target=CHILD))
    rollout(tmp_path, CHILD, [header(CHILD, ROOT), *shell("call_c", "make help")], at=50)
    assert did("make help", tmp_path).chain[0].resumed_by == "call_r"
