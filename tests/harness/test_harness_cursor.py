import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from harness_claude import CODE, build_code
from harness_cursor import (
    CHAT,
    COMPOSER,
    HELPER,
    LINUX,
    PLAIN,
    TRANSCRIPTS,
    WORKER,
    answered,
    build,
    chat,
    composer,
    database,
    ide,
    query,
    ran,
    tool,
    transcript,
    typed,
)
from harness_files import (
    AWKWARD,
    blamed,
    chain,
    did,
    findings,
    moment,
    snapshot,
    spoken,
    write_json,
    write_text,
)

import agentspoor


def test_stores_of_one_session_merge_and_the_database_speaks(tmp_path):
    build(tmp_path)
    assert sorted(s.session_id for s in agentspoor.sessions(tmp_path)) == [CHAT, COMPOSER, PLAIN]
    found = did(AWKWARD, tmp_path)
    assert (found.call_id, found.line, found.outcome, found.cwd) == ("c1", None, "ok", "/work/shop")
    assert [copy.line for copy in found.copies] == [2]
    assert len(findings("Do the laundry", tmp_path)) == 1
    assert agentspoor.stats(CHAT, tmp_path).tool_calls == 2
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls == 6
    assert agentspoor.stats(CHAT, tmp_path).tokens.input is None


def test_databases_name_the_spawning_call(tmp_path):
    build(tmp_path)
    found = did("fold towels", tmp_path)
    assert (chain(found), found.prompt.text) == ([("call_task", HELPER)], "Do the laundry")
    found = did('weigh "flour"', tmp_path)
    assert (chain(found), found.prompt.text) == ([("tool_task", WORKER)], "Bake bread")
    assert (found.session_id, found.outcome) == (COMPOSER, "failed")
    assert spoken(WORKER, tmp_path)[0] == ("brief", "Weigh it")
    assert [agent.agent_id for agent in agentspoor.gather(COMPOSER, tmp_path).agents] == [WORKER]


def test_child_that_also_lies_at_the_top_level_is_one_agent(tmp_path):
    build(tmp_path)
    transcript(tmp_path, HELPER, query("Fold it"), tool("Shell", command="fold towels"))
    assert HELPER not in [session.session_id for session in agentspoor.sessions(tmp_path)]
    assert chain(did("fold towels", tmp_path)) == [("call_task", HELPER)]
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls == 6
    assert agentspoor.stats(CHAT, tmp_path, include_subagents=True).tool_calls == 3


def test_child_under_two_parents_is_one_uncertain_finding(tmp_path):
    for parent in (CHAT, PLAIN):
        transcript(tmp_path, f"{parent}/subagents/{HELPER}", tool("Shell", command="make it"))
    assert did("make it", tmp_path).uncertain


@pytest.mark.parametrize(("in_log", "padding"), [(False, 0), (True, 0), (True, 33 << 20)])
def test_nothing_is_written_beside_the_evidence_or_lost_in_the_log(tmp_path, in_log, padding):
    store = chat(tmp_path, CHAT, query("pelican one"), in_log=in_log)
    ide(tmp_path, composer(COMPOSER, typed("pelican two")), in_log=in_log, padding=padding)
    assert (b"pelican" not in store.read_bytes()) == in_log
    before = snapshot(tmp_path)
    assert len(findings("pelican", tmp_path)) == len(list(agentspoor.sessions(tmp_path))) == 2
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("padding", [0, 33 << 20])
def test_database_that_cursor_has_open_is_read_and_left_alone(tmp_path, run, padding):
    path = ide(tmp_path, [], padding=padding)
    with closing(sqlite3.connect(path, isolation_level=None)) as editor:
        rows = [(key, json.dumps(value)) for key, value in composer(COMPOSER, typed("pelican"))]
        editor.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", rows)
        before = snapshot(tmp_path)
        assert COMPOSER in run("who", "pelican", tmp_path, "--json").stdout
        assert snapshot(tmp_path) == before


def test_listing_has_both_ends_of_a_long_conversation(tmp_path):
    ide(tmp_path, composer(COMPOSER, *(typed(f"Prompt {i}") for i in range(30))))
    [found] = agentspoor.sessions(tmp_path)
    assert (found.first_prompt, found.started, found.updated) == ("Prompt 0", moment(0), moment(29))
    assert agentspoor.stats(found).user_messages == 30


def test_damaged_database_is_an_error_not_a_miss(tmp_path):
    path = chat(tmp_path, CHAT, query("pelican"))
    path.write_bytes(path.read_bytes()[:5000])
    account = agentspoor.grep_files("pelican", tmp_path).account
    assert (account.complete, [error.path for error in account.errors]) == (False, [path])


def test_keys_are_never_output(tmp_path):
    chat(tmp_path, CHAT, query("Go"), blobEncryptionKey="hidden-pelican")
    ide(tmp_path, composer(COMPOSER, typed("Go"), inner={"otherEncryptionKey": "hidden-pelican"}))
    assert list(agentspoor.grep("hidden-pelican", tmp_path, reveal=True)) == []


def test_transcript_call_is_an_attempt_with_a_made_up_id_and_an_estimated_time(tmp_path):
    asked = query("Go", "Monday, Mar 2, 2026, 3:04 PM (UTC+5:30)")
    transcript(tmp_path, CHAT, asked, tool("Shell", command="make it"))
    found = did("make it", tmp_path)
    assert (found.call_id, found.outcome, found.cwd) == (f"{CHAT}:2:0", "unknown", None)
    assert (found.time, found.time_estimated) == (datetime(2026, 3, 2, 9, 34, tzinfo=UTC), True)
    transcript(tmp_path, CHAT, query("Go"), tool("Shell", command="make it"))
    assert did("make it", tmp_path).time is None


@pytest.mark.parametrize("calls", [1, 2])
def test_transcript_child_is_joined_by_its_prompt_unless_that_repeats(tmp_path, calls):
    transcript(tmp_path, f"{CHAT}/{CHAT}", query("Go"), *[tool("Task", prompt="Dig")] * calls)
    transcript(tmp_path, f"{CHAT}/subagents/{HELPER}", query("Dig"), tool("Shell", command="spade"))
    found = did("spade", tmp_path)
    [link] = found.chain
    assert (found.session_id, link.link, found.prompt.text) == (CHAT, "prompt-match", "Go")
    ids = [f"{CHAT}:{2 + i}:0" for i in range(calls)]
    assert (link.call_id, sorted(link.candidates)) == ((ids[0], []) if calls == 1 else (None, ids))


def test_text_transcript_gives_way_to_jsonl(tmp_path):
    build(tmp_path)
    kinds = [kind for kind, _ in spoken(PLAIN, tmp_path)]
    assert kinds == ["prompt", "thinking", "call", "result", "message"]
    assert did("pour water", tmp_path).line == 5
    path = transcript(tmp_path, f"{PLAIN}/{PLAIN}", tool("Shell", command="pour water"))
    assert agentspoor.grep_files("pour water", tmp_path) == [path]


def test_an_emptied_store_gives_way_to_the_other(tmp_path):
    ide(tmp_path, composer(COMPOSER) + composer(CHAT, typed("In the database")))
    transcript(tmp_path, COMPOSER, query("In the transcript"))
    write_text(tmp_path / TRANSCRIPTS / f"{CHAT}.jsonl", "")
    assert spoken(COMPOSER, tmp_path) == [("prompt", "In the transcript")]
    assert spoken(CHAT, tmp_path) == [("prompt", "In the database")]


def test_tool_output_is_searched(tmp_path):
    path = write_text(tmp_path / ".cursor/projects/work-shop/agent-tools/1.txt", "A pelican")
    assert [(f.role, f.path, f.call_id) for f in findings("pelican", tmp_path)] == [
        ("saw", path, None)
    ]


@pytest.mark.parametrize("chunked", [False, True])
def test_bubbles_follow_their_headers_and_may_be_missing(tmp_path, chunked):
    late = typed("<timestamp>Mar 9, 2026, 3:04 PM (UTC)</timestamp><user_query>three</user_query>")
    ide(tmp_path, composer(COMPOSER, typed("one"), None, typed("two"), late, chunked=chunked))
    assert [text for _, text in spoken(COMPOSER, tmp_path)] == ["one", "two", "three"]
    assert findings("three", tmp_path)[0].time == moment(3)


def test_prompt_of_one_composer_is_not_lent_to_the_next(tmp_path):
    bare = composer(WORKER, ran("t", "run_terminal_cmd", {"command": "make it"}))
    ide(tmp_path, composer(COMPOSER, typed("Unrelated")) + bare)
    assert did("make it", tmp_path).prompt is None


def test_composers_folder_comes_from_its_header_or_its_workspace(tmp_path):
    header = json.dumps({"workspaceIdentifier": {"uri": {"fsPath": "/work/shop"}}})
    rows = composer(COMPOSER, typed("Go")) + composer(WORKER, typed("Go"))
    ide(tmp_path, rows, headers=[(COMPOSER, header)])
    workspace = tmp_path / LINUX / "workspaceStorage/0a1b"
    write_json(workspace / "workspace.json", {"folder": "file:///c%3A/my%20shop"})
    listed = ("composer.composerData", json.dumps({"allComposers": [{"composerId": WORKER}]}))
    database(workspace / "state.vscdb", {"ItemTable(key, value)": [listed]})
    folders = {session.session_id: session.cwd for session in agentspoor.sessions(tmp_path)}
    assert folders == {COMPOSER: "/work/shop", WORKER: "c:/my shop"}


def test_blame_in_every_store(tmp_path):
    transcript(tmp_path, PLAIN, tool("StrReplace", path="/work/shop/a.py", new_string="x"))
    chat(tmp_path, CHAT, *answered("c1", "Shell", {"command": "rm a.py"}, "Exit code: 1"))
    edits = [
        ran(
            "t1",
            "edit_file_v2",
            {"relativeWorkspacePath": "a.py"},
            {"fine": True},
            status="completed",
        ),
        ran("t2", "search_replace", {"targetFile": "a.py"}, userDecision="rejected"),
        ran("t3", "read_file_v2", {"targetFile": "a.py"}),
    ]
    ide(tmp_path, composer(COMPOSER, *edits))
    assert sorted(blamed("/work/shop/a.py", tmp_path)) == [
        ("Shell", "delete", "failed"),
        ("StrReplace", "write", "unknown"),
        ("edit_file_v2", "write", "ok"),
        ("search_replace", "write", "denied"),
    ]


def test_a_folder_that_is_only_named_like_cursors_is_not_taken_for_it(tmp_path):
    build_code(tmp_path)
    kept = tmp_path / "kept/agent-transcripts"
    kept.parent.mkdir()
    (tmp_path / ".claude/projects/-shop").rename(kept)
    assert [(s.harness, s.session_id) for s in agentspoor.sessions(kept)] == [("claude-code", CODE)]


def test_the_log_of_a_linked_database_lies_beside_its_target(tmp_path):
    real = ide(tmp_path / "real", composer(COMPOSER, typed("pelican")), in_log=True)
    link = tmp_path / "home" / real.relative_to(tmp_path / "real")
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    assert [found.path for found in findings("pelican", tmp_path / "home")] == [link]


@pytest.mark.parametrize("damage", ["torn", "zeroed", "alone"])
def test_a_log_that_sqlite_ignores_makes_a_miss_inconclusive(tmp_path, damage):
    path = ide(tmp_path, composer(COMPOSER, typed("pelican")), in_log=True)
    log = path.with_name(f"{path.name}-wal")
    data = log.read_bytes()
    log.write_bytes({"torn": data[:-10], "zeroed": bytes(32) + data[32:], "alone": data}[damage])
    if damage == "alone":
        path.unlink()
    (error,) = agentspoor.grep_files("absent", tmp_path).account.errors
    assert "write-ahead log" in error.reason and not error.searched


def test_a_cut_row_loses_only_its_key(tmp_path):
    row = (f"bubbleId:{COMPOSER}:b1", '{"blobEncryptionKey": "c2VhbGVk", "text": "pelican and')
    path = tmp_path / LINUX / "globalStorage/state.vscdb"
    database(path, {"cursorDiskKV(key TEXT UNIQUE, value BLOB)": [row]})
    assert agentspoor.grep_files("pelican", tmp_path) == [path]
    assert agentspoor.grep_files("c2VhbGVk", tmp_path) == []


@pytest.mark.parametrize(("kind", "prompt"), [(1, None), (2, "Just look")])
def test_a_missing_prompt_bubble_ends_the_prompt_before(tmp_path, kind, prompt):
    call = ran("t", "run_terminal_cmd", {"command": "make it"})
    rows = composer(COMPOSER, typed("Just look"), None, call)
    rows[-1][1]["fullConversationHeadersOnly"][1]["type"] = kind
    ide(tmp_path, rows)
    found = did("make it", tmp_path).prompt
    assert (found and found.text) == prompt


def test_child_that_only_a_result_names_is_joined_and_shares_the_folder(tmp_path):
    spawn = ran("tool_task", "task_v2", {"description": "Weigh"}, {"agentId": WORKER})
    call = ran("t", "run_terminal_cmd", {"command": "make it"})
    rows = composer(COMPOSER, typed("Bake"), spawn) + composer(WORKER, typed("Weigh it"), call)
    header = json.dumps({"workspaceIdentifier": {"uri": {"fsPath": "/work/shop"}}})
    ide(tmp_path, rows, headers=[(COMPOSER, header)])
    found = did("make it", tmp_path)
    assert (chain(found), found.prompt.text) == ([("tool_task", WORKER)], "Bake")
    assert (found.session_id, found.cwd) == (COMPOSER, "/work/shop")


def test_a_top_level_twin_is_a_child_without_a_database_too(tmp_path):
    transcript(tmp_path, f"{CHAT}/{CHAT}", query("Tidy"), tool("Task", prompt="Fold it"))
    for name in (f"{CHAT}/subagents/{HELPER}", f"{HELPER}/{HELPER}", HELPER):
        transcript(tmp_path, name, query("Fold it"), tool("Shell", command="fold towels"))
    found = did("fold towels", tmp_path)
    assert (found.session_id, found.agent_id, found.prompt.text) == (CHAT, HELPER, "Tidy")
    assert [session.session_id for session in agentspoor.sessions(tmp_path)] == [CHAT]


def test_a_prompt_typed_again_is_in_force_again(tmp_path):
    prompts = ["yes", "only read", "yes", "only read"]
    first, second, third, last = map(query, prompts)
    chat(tmp_path, CHAT, first, second, third, *answered("c", "Shell", {"command": "rm a"}), last)
    assert did("rm a", tmp_path).prompt.text == "yes"
    assert [text for kind, text in spoken(CHAT, tmp_path) if kind == "prompt"] == prompts


def test_a_chats_grandchild_belongs_to_the_root(tmp_path):
    build(tmp_path)
    call = answered("c9", "Shell", {"command": "iron shirts"})
    chat(tmp_path, "leaf", query("Iron"), *call, subagentInfo={"parentAgentId": HELPER})
    assert did("iron shirts", tmp_path).session_id == CHAT
    assert "leaf" in [agent.agent_id for agent in agentspoor.gather(CHAT, tmp_path).agents]


@pytest.mark.parametrize("indent", ["", "  "])
def test_a_text_calls_lines_are_found_as_written(tmp_path, indent):
    lines = ["command: rm old.log; git commit -m 'Tidy", "fix: the thing'"]
    call = "".join(f"{indent}{line}\n" for line in lines)
    write_text(
        tmp_path / TRANSCRIPTS / "a.txt", f"user:\nGo\nassistant:\n[Tool call] Shell\n{call}"
    )
    assert did("fix: the thing", tmp_path).call_id == did("rm old.log", tmp_path).call_id


def test_a_flipped_bit_in_the_log_is_no_conclusive_miss(tmp_path):
    log = chat(tmp_path, CHAT, query("pelican"), in_log=True).with_name("store.db-wal")
    assert agentspoor.grep_files("absent", tmp_path).account.complete
    data = bytearray(log.read_bytes())
    data[200] ^= 1
    log.write_bytes(data)
    assert not agentspoor.grep_files("pelican", tmp_path).account.complete
