"""Gemini CLI: repeats, rewinds, prompts, verdicts and the older forms."""

import os
import shutil

import harness_gemini as gemini
import pytest
from harness_files import blamed, chain, did, findings, spoken, stamp, write_json, write_text
from harness_gemini import CHILD, LEAF, SESSION, answer, call, session, shell, spawn, user

import agentspoor

OLD = "Command: x\nDirectory: (root)\nOutput: {}\nError: (none)\nExit Code: {}\nSignal: {}\n"
OLD += "Background PIDs: (none)\nProcess Group PGID: 7"
CANCELLED = "[Operation Cancelled] "


def ending(home, **fields):
    session(home, user("Go"), answer(shell("c1", "make ship", **fields)))
    found = did("make ship", home)
    return found.outcome, found.outcome_reason


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (gemini.DONE, ("ok", None)),
        ("Output: no\nExit Code: 2\nProcess Group PGID: 7", ("failed", "exit")),
        ("Output: Exit Code: 2\nmore\nProcess Group PGID: 7", ("ok", None)),
        ("Output: no\nSignal: 9\nProcess Group PGID: 7", ("failed", "killed")),
        ("<untrusted_context>\nOutput: no\nExit Code: 2\n</untrusted_context>", ("failed", "exit")),
        (
            "Output: no\nExit Code: 2\nProcess Group PGID: 7\n\n<hook_context>Hm</hook_context>",
            ("failed", "exit"),
        ),
        (OLD.format("yes", 0, "(none)"), ("ok", None)),
        (OLD.format("no", 1, 0), ("failed", "exit")),
        (OLD.format("no", "(none)", "SIGTERM"), ("failed", "killed")),
        ("Command was automatically cancelled because it exceeded", ("failed", "timeout")),
        ("Command was cancelled by user before it could complete.", ("failed", "interrupted")),
        ("Command was cancelled by user before it could start.", ("denied", "cancelled")),
        ("Command injection detected: command substitution syntax", ("denied", "rule")),
        ("Command moved to background (PID: 7).", ("unknown", "running")),
    ],
)
def test_a_commands_status_is_success_however_it_ended(tmp_path, output, expected):
    assert ending(tmp_path, output=output) == expected


@pytest.mark.parametrize(
    ("after", "expected"), [("", ("ok", None)), ("\nExit Code: 1", ("failed", "exit"))]
)
def test_a_command_can_print_an_exit_code_itself(tmp_path, after, expected):
    output = f"Output: a\nExit Code: 1{after}\nProcess Group PGID: 7"
    screen = [[{"text": "a  "}], [{"text": "Exit Code: 1  "}], [{"text": " "}]]
    assert ending(tmp_path, output=output, resultDisplay=screen) == expected


@pytest.mark.parametrize(
    ("status", "error", "expected"),
    [
        ("error", "No such folder", ("failed", "error")),
        ("error", "Tool execution denied by policy.", ("denied", "rule")),
        (
            "error",
            'Tool execution for "Shell" requires user confirmation, which',
            ("denied", "rule"),
        ),
        ("error", "Tool execution blocked: not today", ("denied", "hook")),
        ("cancelled", CANCELLED + "Reason: User denied execution.", ("denied", "person")),
        ("cancelled", CANCELLED + "Reason: User cancelled operation", ("denied", "cancelled")),
        ("cancelled", CANCELLED + "User cancelled tool execution.", ("failed", "interrupted")),
        (
            "cancelled",
            CANCELLED + "Reason: Operation cancelled by user",
            ("unknown", "unrecognised"),
        ),
    ],
)
def test_errors_and_cancellations(tmp_path, status, error, expected):
    assert ending(tmp_path, status=status, error=error) == expected


def test_a_command_that_was_asked_to_start_in_the_background_is_ok_once_started(tmp_path):
    arguments = {"command": "make ship", "is_background": True}
    started = call("c1", "run_shell_command", arguments, output="Command moved to background")
    session(tmp_path, answer(started))
    assert did("make ship", tmp_path).outcome == "ok"


def test_what_is_written_again_counts_once_and_what_was_rewound_still_counts(tmp_path):
    messages = [user("One"), answer(shell("c1", "rm shed", "Output: gone"), words="On it")]
    history = gemini.numbered(SESSION, messages)
    again = {"$set": {"messages": history, "lastUpdated": stamp(40)}}
    undone = user("Two"), answer(shell("c2", "rm loft")), {"$rewindTo": "unknown"}
    session(tmp_path, *messages, *undone, again, user("Three"))
    figures = agentspoor.stats(SESSION, tmp_path)
    assert (figures.user_messages, figures.tool_calls, figures.tokens.output) == (3, 2, 10)
    assert (figures.tokens.total_input, figures.tokens.reasoning) == (200, 14)
    assert [did(f"rm {name}", tmp_path).prompt.text for name in ("shed", "loft")] == ["One", "Two"]
    for text in ("gone", "On it", "One"):
        assert len(list(agentspoor.who(text, tmp_path))) == 1


def test_a_compaction_starts_no_prompt_but_a_history_that_no_line_has_does(tmp_path):
    def history(time, *messages):
        made = [
            {"id": f"new-{time}-{i}", "timestamp": stamp(time)} | m for i, m in enumerate(messages)
        ]
        return {"$set": {"messages": made, "lastUpdated": stamp(30)}}

    kept = history(30, user("A summary"), user("One"), answer(words="Noted"))
    session(tmp_path, history(5, user("One")), user("Two"), kept, answer(shell("c1", "make ship")))
    assert did("make ship", tmp_path).prompt.text == "Two"
    assert [text for kind, text in spoken(SESSION, tmp_path) if kind == "prompt"] == ["One", "Two"]


def test_a_history_that_is_written_again_a_line_at_a_time_starts_no_prompt(tmp_path):
    now = {"timestamp": stamp(35)}
    retold = [
        user("<state_snapshot>So far</state_snapshot>") | now,
        {"type": "gemini", "content": [{"text": "Noted"}]} | now,
        user("One") | now,
        {"$patch": {"removeIds": ["gone"]}},
    ]
    session(tmp_path, user("One"), user("Two"), *retold, answer(shell("c1", "make")), user("One"))
    assert did("make", tmp_path).prompt.text == "Two"
    figures = agentspoor.stats(SESSION, tmp_path)
    assert (figures.user_messages, figures.event_counts.get("message")) == (3, None)
    assert agentspoor.doctor(tmp_path)[0].unknown_record_types == {}


@pytest.mark.parametrize(
    "words",
    [
        "Please continue.",
        "<hook_context>Be brief</hook_context>",
        "System: Potential loop detected. Details",
        "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:",
    ],
)
def test_these_are_no_prompts(tmp_path, words):
    session(tmp_path, user("Go"), user(words), answer(shell("c1", "make ship")))
    assert did("make ship", tmp_path).prompt.text == "Go"


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (user("Read @a.md", "\n--- Content from referenced files ---", "Attached"), "Read @a.md"),
        (user("Attached", displayContent=[{"text": "/review now"}]), "/review now"),
        (user("Read it", "<hook_context>Attached</hook_context>"), "Read it"),
        (
            user(
                "User steering update:\n<user_input>\nStop\n</user_input>\nAttached",
                {"functionResponse": {}},
            ),
            "Stop",
        ),
    ],
)
def test_a_prompt_is_what_was_typed(tmp_path, message, typed):
    session(tmp_path, message, answer(shell("c1", "make ship")))
    assert did("make ship", tmp_path).prompt.text == typed
    assert [hit.role for hit in agentspoor.grep("Attached", tmp_path)] == ["context"]


def test_a_persons_own_command(tmp_path):
    fenced = "```sh\necho \\`date\\`\n```\n\nThis produced the following result:\n```\nMonday\n```"
    session(tmp_path, user(f"I ran the following shell command:\n{fenced}"))
    assert spoken(SESSION, tmp_path) == [("prompt", "echo `date`")]
    assert [own.role for own in findings("echo `date`", tmp_path)] == ["asked"]
    assert findings("Monday", tmp_path) == []


def test_the_one_object_form_has_lines_and_gives_way_to_its_twin(tmp_path):
    messages = {"type": "user", "content": "Go"}, answer(shell("c1", "make ship"))
    older = gemini.one_object(tmp_path, *messages)
    write_json(tmp_path / ".gemini/projects.json", {"projects": {"/srv/shop": "shop"}})
    found = did("make ship", tmp_path)
    assert (found.prompt.text, found.cwd) == ("Go", "/srv/shop")
    assert '"type": "gemini"' in older.read_text().splitlines()[found.line + 2]
    newer = session(tmp_path, *messages, user("More"))
    shutil.copytree(gemini.project(tmp_path), gemini.project(tmp_path, "z" * 64))
    assert did("make ship", tmp_path).path == newer
    assert [own.path for own in agentspoor.sessions(tmp_path)] == [newer]
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls == 1


def test_a_session_that_goes_on_in_a_second_file(tmp_path):
    session(tmp_path, user("One"))
    session(tmp_path, user("Two") | {"id": "later", "timestamp": stamp(300)}, minute=5)
    assert spoken(SESSION, tmp_path) == [("prompt", "One"), ("prompt", "Two")]


def test_a_nested_agent_and_one_whose_call_never_ended(tmp_path):
    main = gemini.build(tmp_path)
    found = did("dig deep", main.with_name(SESSION) / f"{LEAF}.jsonl")
    assert chain(found) == [("c_leaf", LEAF), ("m_child", CHILD)]
    assert (found.prompt.text, found.agent_type) == ("Fix the till", "generalist")
    session(tmp_path, user("Fix the till"))
    found = did("dig deep", tmp_path)
    assert (found.session_id, chain(found)[-1], found.prompt) == (SESSION, (None, CHILD), None)


@pytest.mark.parametrize(("reason", "outcome"), [("GOAL", "ok"), ("MAX_TURNS", "failed")])
def test_a_spawn_ends_as_its_agent_did_and_does_none_of_its_calls(tmp_path, reason, outcome):
    activity = {"recentActivity": [{"type": "tool_call", "args": '{"command": "dig deep"}'}]}
    session(tmp_path, answer(spawn("c1", CHILD, reason) | {"resultDisplay": activity}))
    assert [own.outcome for own in findings("Dig for c1", tmp_path)] == [outcome]
    assert findings("dig deep", tmp_path) == []


def test_paths_start_in_the_workspace_or_the_commands_folder(tmp_path):
    moved = call(
        "c1", "run_shell_command", {"command": "rm gate", "dir_path": "yard"}, output=gemini.DONE
    )
    written = call("c2", "write_file", {"file_path": "yard/gate", "content": "open"})
    session(tmp_path, answer(moved, written))
    expected = [("run_shell_command", "delete", "ok"), ("write_file", "write", "ok")]
    assert blamed("/shop/yard/gate", tmp_path) == expected


def test_a_long_output_is_tied_to_its_call(tmp_path):
    name = "run_shell_command__abc123"
    spill = gemini.project(tmp_path) / f"tool-outputs/session-{SESSION}/{name}.txt"
    said = f"Output too large. For full output see: /gone/{spill.parent.name}/{spill.name}\n"
    session(tmp_path, user("Go"), answer(shell(name, "make ship", said + gemini.DONE)))
    write_text(spill, "the middle of it")
    [found] = agentspoor.who("the middle", tmp_path)
    assert (found.call_id, found.role, found.prompt.text) == (name, "saw", "Go")
    assert ("result", "the middle of it") in spoken(SESSION, tmp_path, full_output=True)


@pytest.mark.parametrize(
    ("setting", "days", "expiring"),
    [({}, 30, 1), ({"maxAge": "10w"}, 70, 0), ({"enabled": False}, None, 0)],
)
def test_doctor_follows_the_clean_up_setting(tmp_path, setting, days, expiring):
    path = session(tmp_path, user("Go"))
    os.utime(path, (0, path.stat().st_mtime - 29 * 86400))
    write_json(tmp_path / ".gemini/settings.json", {"general": {"sessionRetention": setting}})
    [health] = agentspoor.doctor(tmp_path)
    assert (health.retention_days, len(health.expiring)) == (days, expiring)


def test_credentials_are_never_opened(tmp_path):
    gemini.build(tmp_path)
    keys = write_json(tmp_path / ".gemini/oauth_creds.json", {"access_token": "private-words"})
    assert list(agentspoor.grep("private-words", [tmp_path / ".gemini", keys])) == []


@pytest.mark.parametrize(("words", "prompt"), [("Then this", None), ("On it.", "Then this")])
def test_a_line_that_is_cut_before_its_words_may_have_been_a_prompt(tmp_path, words, prompt):
    said = user("First"), user("Then this"), answer(words="On it.")
    path = session(tmp_path, *said, answer(shell("c1", "make ship")))
    lines = path.read_text().splitlines()
    cut = (line[: line.index('"content"') + 10] if words in line else line for line in lines)
    path.write_text("\n".join(cut) + "\n")
    found = did("make ship", tmp_path).prompt
    assert (found and found.text) == prompt


def test_the_start_of_a_background_command_confirms_none_of_its_effects(tmp_path):
    command = "curl -o page https://a.example && git commit -m Page"
    arguments = {"command": command, "is_background": True}
    started = call("c1", "run_shell_command", arguments, output="Command moved to background")
    session(tmp_path, user("Go"), answer(started))
    summary = agentspoor.summary(SESSION, tmp_path)
    assert [own.uncertain for own in (*summary.files, *summary.hosts, *summary.commits)] == [
        True
    ] * 3
