"""OpenCode: its four stores, its verdicts, and the credentials in its database."""

import shutil
import time
from contextlib import closing

import harness_opencode as code
import pytest
from harness_files import (
    AWKWARD,
    blamed,
    chain,
    did,
    findings,
    snapshot,
    spoken,
    write_json,
    write_text,
)
from harness_opencode import (
    CHILD,
    LEAF,
    PRIVATE,
    SESSION,
    answer,
    bash,
    session,
    task,
    text,
    tool,
    user,
)

import agentspoor
from agentspoor._joins import following

OTHER = f"ses_more{'0' * 22}"
REJECTED = "The user rejected permission to use this specific tool call"
FORMS = {
    "database": code.database,
    "shared tree": code.tree,
    "project's tree": lambda home, *sessions: code.tree(home, *sessions, shared=False),
    "exports": lambda home, *all: [
        write_json(home / f"{i}.json", own) for i, own in enumerate(all)
    ],
}


def store(home, *messages):
    return code.database(home, session(SESSION, *messages))


def ending(words, paths):
    [found] = [own for own in agentspoor.who(words, paths) if own.type == "call"]
    return found.outcome, found.outcome_reason


@pytest.mark.parametrize("form", FORMS)
def test_each_store_gives_the_same_answers(tmp_path, form):
    FORMS[form](tmp_path, *code.family()[:2])
    found = did(AWKWARD, tmp_path)
    assert (found.harness, found.session_id, found.cwd) == ("opencode", SESSION, "/shop")
    assert (chain(found), found.prompt.text) == ([("call_child", CHILD)], "Fix the till")
    [listed] = agentspoor.sessions(tmp_path)
    assert (listed.title, listed.version, listed.model) == ("The till", "1.2.0", "small-1")
    assert spoken(SESSION, tmp_path)[::3] == [("prompt", "Fix the till"), ("message", "Done.")]
    tokens = agentspoor.stats(SESSION, tmp_path).tokens
    assert (tokens.output, tokens.total_input, tokens.reasoning) == (10, 260, 4)


def test_a_session_in_several_stores_counts_once_from_the_newest(tmp_path):
    for shared in (True, False):
        code.tree(tmp_path, *code.family(), shared=shared)
    path = code.build(tmp_path)
    found = did("dig deep", tmp_path)
    assert (found.path, chain(found)) == (path, [("call_leaf", LEAF), ("call_child", CHILD)])
    assert [own.path for own in agentspoor.sessions(tmp_path)] == [path]
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls == 4
    assert sum(event.type == "call" for event in agentspoor.timeline(tmp_path)) == 4


def test_the_tables_of_2x_take_over_and_hide_nothing(tmp_path):
    store(tmp_path, user("Go"), answer(bash("c1", "make ship"), bash("c0", "make old")))
    ran = code.newer_call("c1", "shell", {"command": "make ship"}, metadata={"exit": 7})
    moved = "location-switched", {"location": {"directory": "/yard"}}
    code.newer(tmp_path, SESSION, ("user", {"text": "Go"}), moved, ran)
    found = did("make ship", tmp_path)
    assert (found.exit_code, found.cwd, found.prompt.text) == (7, "/yard", "Go")
    assert agentspoor.stats(SESSION, tmp_path).tool_calls == 1
    assert did("make old", tmp_path).outcome == "ok"


def test_the_older_tables_count_for_the_time_before_the_newer_one(tmp_path):
    code.database(tmp_path, session(SESSION, user("One"), answer(bash("c0", "make old")), at=-60))
    ran = code.newer_call("c1", "shell", {"command": "make ship"}, metadata={"exit": 0})
    code.newer(tmp_path, SESSION, ("user", {"text": "Two"}), ran)
    said = [words for kind, words in spoken(SESSION, tmp_path) if kind in ("prompt", "call")]
    assert said == ["One", "make old", "Two", "make ship"]


def test_a_newer_table_with_only_settings_does_not_take_over(tmp_path):
    store(tmp_path, user("Go"), answer(bash("c1", "make ship")))
    code.newer(tmp_path, SESSION, *[("model-switched", {})] * 5)
    assert agentspoor.stats(SESSION, tmp_path).tool_calls == 1


@pytest.mark.parametrize("form", ["database", "shared tree"])
def test_messages_are_in_the_order_of_their_times(tmp_path, form):
    first, second = user("One", id="msg_ffff"), user("Two", id="msg_0001")
    last = answer(bash("c1", "make ship"), id="msg_0002", parentID=None)
    FORMS[form](tmp_path, session(SESSION, first, second, last))
    assert did("make ship", tmp_path).prompt.text == "Two"


def test_a_call_is_on_the_prompt_that_its_message_answers(tmp_path):
    late = answer(bash("c1", "rm shed"), parentID="msg_first")
    lost = answer(bash("c3", "rm yard"), parentID="msg_gone")
    queued = user("Two"), late, answer(bash("c2", "rm loft"))
    store(tmp_path, user("One", id="msg_first"), *queued, lost)
    prompts = [did(f"rm {name}", tmp_path).prompt for name in ("shed", "loft", "yard")]
    assert [own and own.text for own in prompts] == ["One", "Two", None]


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"metadata": {"exit": 2}}, ("failed", "exit")),
        (
            {
                "metadata": {"exit": None},
                "output": "<bash_metadata>\nbash tool terminated command after exceeding timeout",
            },
            ("failed", "timeout"),
        ),
        (
            {"metadata": {"exit": None}, "output": "<shell_metadata>\nUser aborted the command"},
            ("failed", "interrupted"),
        ),
        ({"metadata": {"timeout": True}}, ("failed", "timeout")),
        ({"metadata": {"signal": "SIGKILL"}}, ("failed", "killed")),
        ({"metadata": {"status": "running", "shellID": "sh_1"}}, ("unknown", "running")),
        ({"status": "error", "error": f"Error: {REJECTED}."}, ("denied", "person")),
        ({"status": "error", "error": "The user has specified a rule which"}, ("denied", "rule")),
        ({"status": "error", "error": {"type": "permission.rejected"}}, ("denied", None)),
        ({"status": "error", "error": "Tool execution aborted"}, ("failed", "interrupted")),
        ({"status": "error", "error": "No shell"}, ("failed", "error")),
        ({"status": "running"}, ("unknown", "no-result")),
    ],
)
def test_verdicts(tmp_path, state, expected):
    store(tmp_path, user("Go"), answer(bash("c1", "make ship", **state)))
    assert ending("make ship", tmp_path) == expected


def test_words_typed_into_a_refusal_are_the_prompt_from_then_on(tmp_path):
    error = f"{REJECTED} with the following feedback: Use the van"
    refused = answer(bash("c1", "make ship", status="error", error=error), bash("c2", "make tea"))
    store(tmp_path, user("Go"), refused, answer(text("Yes")), answer(bash("c3", "make van")))
    prompts = [did(f"make {name}", tmp_path).prompt.text for name in ("ship", "tea", "van")]
    assert prompts == ["Go", "Go", "Use the van"]


def test_a_notice_ends_background_work_and_leads_back_to_its_prompt(tmp_path):
    running = {"status": "running", "shellID": "sh_1"}
    ended = {
        "text": "Shell sh_1 ended",
        "metadata": {"shellID": "sh_1", "state": "completed", "exit": 3},
    }
    code.newer(
        tmp_path,
        SESSION,
        ("user", {"text": "One"}),
        code.newer_call("c1", "shell", {"command": "make ship"}, metadata=running),
        ("user", {"text": "Two"}),
        ("assistant", {"content": [text("Waiting")]}),
        ("synthetic", ended),
        code.newer_call("c2", "shell", {"command": "make again"}, metadata={"exit": 0}),
    )
    assert did("make ship", tmp_path).exit_code == 3
    found = did("make again", tmp_path)
    assert (found.prompt.text, found.trigger.kind) == ("One", "notification")


def test_call_ids_that_recur_are_kept_apart(tmp_path):
    first = user("One"), answer(task("1", CHILD)), answer(bash("2", "rm shed", status="running"))
    second = user("Two"), answer(task("1", LEAF)), answer(bash("2", "rm loft"))
    child = session(LEAF, user("Dig"), answer(bash("2", "dig deep")), parent=OTHER, at=52)
    code.database(tmp_path, session(SESSION, *first), session(OTHER, *second, at=50), child)
    assert [did(f"rm {name}", tmp_path).outcome for name in ("shed", "loft")] == ["unknown", "ok"]
    assert did("dig deep", tmp_path).prompt.text == "Two"


def test_a_child_that_is_carried_on_acts_on_the_later_prompt(tmp_path):
    main = (
        user("One"),
        answer(task("c1", CHILD)),
        user("Two"),
        answer(task("c2", CHILD, task_id=CHILD)),
    )
    later = answer(bash("c4", "dig loft"), time={"created": code.millis(9)})
    child = session(CHILD, user("Dig"), answer(bash("c3", "dig shed")), later, parent=SESSION, at=1)
    code.database(tmp_path, session(SESSION, *main), child)
    first, second = did("dig shed", tmp_path), did("dig loft", tmp_path)
    assert (first.prompt.text, second.prompt.text) == ("One", "Two")
    assert (chain(second), second.chain[0].resumed_by) == ([("c1", CHILD)], "c2")


def test_a_forks_copies_belong_to_its_source(tmp_path):
    history = user("Tidy up"), answer(bash("c1", "rm shed"))
    own = answer(bash("c2", "rm loft"), time={"created": code.millis(60)})
    code.database(tmp_path, session(SESSION, *history), session(OTHER, *history, own, created=50))
    for words in ("rm shed", "Tidy up"):
        [found] = findings(words, tmp_path)
        assert (found.session_id, found.uncertain) == (SESSION, False)
    figures = agentspoor.stats(OTHER, tmp_path)
    assert (figures.tool_calls, figures.tokens.output) == (1, 5)


def test_the_harnesss_words_and_the_persons_own_command_are_no_prompt_and_no_call(tmp_path):
    asked = user("Go", text("Attached", synthetic=True), summary={"diffs": [{"after": "Written"}]})
    own = user(text("The following tool was executed by the user", synthetic=True))
    summary = user({"type": "compaction"}), answer(text("So far"), summary=True)
    last = user(text("Continue", synthetic=True)), answer(bash("c2", "make ship"))
    store(tmp_path, asked, own, answer(bash("c1", "git stash")), *summary, *last)
    assert did("make ship", tmp_path).prompt.text == "Go"
    assert [found.role for found in findings("git stash", tmp_path)] == ["asked"]
    for words in ("Attached", "Written", "So far"):
        assert [hit.role for hit in agentspoor.grep(words, tmp_path)] == ["context"]


def test_patches_are_changes(tmp_path):
    patch = "*** Begin Patch\n*** Delete File: gate\n*** End Patch"
    store(tmp_path, answer(tool("c1", "apply_patch", {"patchText": patch})))
    assert blamed("/shop/gate", tmp_path) == [("apply_patch", "delete", "ok")]


def test_rows_that_are_damaged_or_orphaned_are_still_searched(tmp_path):
    lines = user("One"), user("Two"), answer(bash("c1", "rm shed")), answer(bash("c2", "rm loft"))
    with closing(code.connect(tmp_path)) as connection:
        code.add(connection, session(SESSION, *lines))
        connection.execute("update part set data = substr(data, 1, 29) where data like '%Two%'")
        connection.execute("delete from message where id like '%004'")
        connection.execute("delete from session")
    results = agentspoor.grep("Two", tmp_path)
    assert ([hit.role for hit in results], len(results.account.errors)) == (["fragment"], 1)
    for name in ("shed", "loft"):
        found = did(f"rm {name}", tmp_path)
        assert (found.session_id, found.outcome, found.prompt) == (SESSION, "ok", None)


def test_a_tree_with_files_missing(tmp_path):
    lines = user("Go"), answer(bash("c1", "rm shed")), answer(bash("c2", "rm loft"))
    top = code.tree(tmp_path, session(SESSION, *lines))
    assert did("rm shed", top / "part").prompt.text == "Go"
    shutil.rmtree(top / "session")
    max((top / "message" / SESSION).iterdir()).unlink()
    assert did("rm shed", tmp_path).prompt.text == "Go"
    alone = did("rm loft", tmp_path)
    assert (alone.session_id, alone.prompt, alone.path.name[:4]) == (SESSION, None, "prt_")
    min((top / "part").glob("*/*")).write_text("")
    assert not agentspoor.grep_files("nowhere", tmp_path).account.complete


def test_a_long_output_is_tied_to_its_call(tmp_path):
    spill = write_text(tmp_path / code.ROOT / "tool-output/tool_abc", "the middle of it")
    store(
        tmp_path,
        user("Go"),
        answer(bash("c1", "make ship", output=f"Full output saved to: {spill}")),
    )
    [found] = agentspoor.who("the middle", tmp_path)
    assert (found.call_id, found.session_id, found.prompt.text) == ("c1", SESSION, "Go")


@pytest.mark.parametrize("name", ["opencode.db", "opencode-beta.db", "copy.sqlite"])
def test_no_way_of_asking_shows_the_other_tables(tmp_path, run, name):
    with closing(code.connect(tmp_path, name)) as connection:
        code.add(connection, session(SESSION, user("Still in the log")))
        root = tmp_path / code.ROOT
        write_json(root / "auth.json", {"key": PRIVATE})
        files = sorted(root.iterdir())
        before = snapshot(root)
        assert PRIVATE.encode() in before[root / f"{name}-wal"][0]
        assert len(findings("Still in the log", tmp_path)) == 1
        for paths in (tmp_path, *files):
            for raw in (False, True):
                assert list(agentspoor.grep(PRIVATE, paths, raw=raw)) == []
        shown = [
            run("grep", "-E", ".{9}", "--raw", "--reveal", *files),
            run("timeline", "--json", *files),
        ]
        assert all("Still in" in own.stdout and PRIVATE not in own.stdout for own in shown)
        assert snapshot(root) == before


def test_a_log_without_its_database_makes_a_miss_inconclusive(tmp_path):
    with closing(code.connect(tmp_path)):
        (tmp_path / code.ROOT / "opencode.db").unlink()
        results = agentspoor.grep(PRIVATE, tmp_path, raw=True)
        assert (list(results), results.account.complete) == ([], False)


def test_different_calls_with_one_id_and_time_are_no_copies(tmp_path):
    refused = bash("call_0", "make one", status="error", error=REJECTED)
    sessions = session(SESSION, user("Go"), answer(refused))
    code.database(
        tmp_path, sessions, session(OTHER, user("Go"), answer(bash("call_0", "make two")))
    )
    found = agentspoor.who("make", tmp_path, role="did")
    assert sorted((own.snippet, own.outcome) for own in found) == [
        ("make one", "denied"),
        ("make two", "ok"),
    ]


@pytest.mark.parametrize("moved", [0, 2])
def test_a_session_is_read_from_the_generation_that_has_its_messages(tmp_path, moved):
    messages = [user("Go"), answer(bash("c1", "ls")), user("More"), answer(bash("c2", "pwd"))]
    whole = session(SESSION, *messages)
    whole["info"]["time"]["updated"] += 1000 * moved
    code.database(tmp_path, session(SESSION, *messages[:moved]))
    code.tree(tmp_path, whole)
    assert agentspoor.summary(SESSION, tmp_path).calls == 2


def test_a_state_file_sees_a_new_part_of_a_tree(tmp_path):
    home, state = tmp_path / "home", tmp_path / "state"
    top = code.tree(home, session(SESSION, user("Go"), answer(bash("c1", "ls"))))
    # A file that has only just changed is read again in any case.
    time.sleep(0.05)
    assert list(agentspoor.hunt(home, state=state)) == []
    folder = max((top / "part").iterdir())
    ids = {"id": "prt_z", "sessionID": SESSION, "messageID": folder.name}
    part = write_json(folder / "prt_z.json", ids | bash("c2", "git push --force"))
    assert [alert.call_id for alert in agentspoor.hunt(home, state=state)] == ["c2"]
    (stands_for_it,) = top.glob("session/*/*.json")
    assert following._places([str(part)], [str(top)]) == [str(folder), str(stands_for_it)]


def test_a_damaged_copy_in_the_root_is_not_archived_whole(tmp_path):
    home = tmp_path / "home"
    whole = store(home, user("Go"))
    whole.with_name("backup.db").write_bytes(whole.read_bytes()[:-5000] + PRIVATE.encode())
    result = agentspoor.archive(home, out=tmp_path / "kept")
    assert "backup.db" in {error.path.name for error in result.errors}
    copies = [path for path in (tmp_path / "kept").rglob("*") if path.is_file()]
    assert copies and not any(PRIVATE.encode() in path.read_bytes() for path in copies)


def test_a_summary_keeps_apart_the_results_of_calls_with_one_id(tmp_path):
    said = {
        "git commit -m One": "[main 1111111] One",
        "git commit -m Two": "[main 2222222] Two",
        "git push": "To git.example:app.git",
        "make": "",
    }
    store(tmp_path, user("Go"), *(answer(bash("call_0", own, output=said[own])) for own in said))
    summary = agentspoor.summary(SESSION, tmp_path)
    assert [(own.hash, own.subject) for own in summary.commits] == [
        ("1111111", "One"),
        ("2222222", "Two"),
    ]
    assert [(own.host, own.calls) for own in summary.hosts] == [("git.example", 1)]
