import pytest
from harness_antigravity import (
    NEWER,
    OLDER,
    PARENT,
    ROOT,
    build,
    command,
    conversation,
    created,
    message_from,
    prompt,
    response,
    result,
    system,
)
from harness_files import blamed, chain, did, findings, spoken, write_lines, write_text

import agentspoor


def alone(home, *steps, **options):
    return conversation(home, PARENT, prompt("Do it"), *steps, **options)


def test_children_are_joined_through_the_result_step(tmp_path):
    build(tmp_path)
    for text, child, task in [('wc -l "ducks"', OLDER, "ducks"), ("wc -l geese", NEWER, "geese")]:
        found = did(text, tmp_path)
        assert (found.session_id, chain(found)) == (PARENT, [(f"{PARENT}:1:1", child)])
        assert (found.chain[0].link, found.prompt.text) == ("content", "Count the birds")
        assert f"Count the {task}" in found.chain[0].description
    assert {found.role for found in findings("Count the ducks", tmp_path)} == {"said"}
    [session] = agentspoor.sessions(tmp_path)
    assert (session.session_id, len(session.subagent_paths)) == (PARENT, 2)


def test_steps_are_put_in_order(tmp_path):
    build(tmp_path)
    kinds = [kind for kind, _ in spoken(PARENT, tmp_path)]
    assert kinds == ["prompt", "call", "call", "result", "result", "brief", "message"]


def test_ids_in_checkpoints_and_read_files_join_nothing(tmp_path):
    read = response(("view_file", {"AbsolutePath": "/notes"}))
    alone(tmp_path, system(created(OLDER), "CHECKPOINT"), read, result(created(OLDER)))
    conversation(tmp_path, OLDER, prompt("Unrelated"), response(command("make it")))
    found = did("make it", tmp_path)
    assert (found.session_id, found.chain, found.prompt.text) == (OLDER, (), "Unrelated")


def test_first_step_names_a_parent_that_is_gone(tmp_path):
    conversation(tmp_path, NEWER, message_from(PARENT), response(command("make it")))
    found = did("make it", tmp_path)
    assert (found.session_id, chain(found), found.prompt) == (PARENT, [(None, NEWER)], None)
    assert [session.orphan for session in agentspoor.sessions(tmp_path)] == [True]


def test_a_childs_report_in_a_file_that_starts_late_is_no_parent(tmp_path):
    conversation(tmp_path, PARENT, message_from(NEWER), response(command("make it")), first=9)
    assert did("make it", tmp_path).agent_id is None


def test_results_pair_in_order_and_unanswered_calls_are_dropped(tmp_path):
    failure = result("Command exited with code 1.")
    alone(tmp_path, response(command("one"), command("two")), system("Note"), failure,
          response(command("three")), result(exit_code=0))  # fmt: skip
    outcomes = [did(text, tmp_path).outcome for text in ("one", "two", "three")]
    assert outcomes == ["failed", "unknown", "ok"]


def test_a_missing_result_does_not_shift_the_next(tmp_path):
    calls = response(("view_file", {"AbsolutePath": "/pelican"}), command("make it"))
    alone(tmp_path, calls, None, result("The command failed with exit code: 2", "RUN_COMMAND"))
    assert did("pelican", tmp_path).outcome == "unknown"
    assert did("make it", tmp_path).outcome == "failed"


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        (result(error="no such folder"), "failed"),
        (result(error="User denied this command"), "denied"),
        (result(exit_code=3), "failed"),
        (result("The command completed successfully.\nStdout:\nthe test exited with code 1"), "ok"),
        (result(status="RUNNING"), "unknown"),
    ],
)
def test_outcomes(tmp_path, step, outcome):
    alone(tmp_path, response(command("make it")), step)
    assert did("make it", tmp_path).outcome == outcome


def test_file_name_decides_whether_arguments_are_encoded(tmp_path):
    arguments = {"Subagents": [{"Prompt": "Dig"}]}
    short = alone(tmp_path / "a", response(("invoke_subagent", arguments)), short=True)
    full = alone(tmp_path / "b", response(command('"quoted"')))
    inputs = [e.input for path in (short, full) for e in agentspoor.events(path) if e.input]
    assert inputs == [arguments, {"CommandLine": '"quoted"'}]


def test_a_miss_in_a_truncated_transcript_is_not_complete(tmp_path, run):
    cut = response(content="pel<truncated 900 bytes>can", truncated_fields=["content"])
    alone(tmp_path, cut, short=True)
    assert not agentspoor.grep_files("pelican", tmp_path).account.complete
    assert run("grep", "pelican", tmp_path).returncode == 3
    full = alone(tmp_path, response(content="pelican"))
    write_text(full.parent / "chunks/transcript_full/0.jsonl", full.read_text())
    files = agentspoor.grep_files("pelican", tmp_path)
    assert (files, files.account.complete) == ([full], True)
    assert sum(files.account.skipped.values()) == 2


def test_fetched_page_belongs_to_its_call(tmp_path):
    fetch = response(("read_url_content", {"Url": "https://example.com"}))
    path = alone(
        tmp_path, fetch, result("The page was saved to: /old/.system_generated/steps/2/content.md")
    )
    page = write_text(path.parent.parent / "steps/2/content.md", "A pelican")
    [found] = findings("pelican", tmp_path)
    assert (found.role, found.path, found.call_id) == ("saw", page, f"{PARENT}:1:0")


def test_cwd_comes_from_the_prompt_history(tmp_path):
    alone(tmp_path, response(command("make it", Cwd="/tmp")))
    entry = {"display": "Do it", "workspace": "/farm", "conversationId": PARENT}
    write_lines(tmp_path / ROOT / "history.jsonl", [entry])
    assert agentspoor.locate(PARENT, tmp_path).cwd == "/farm"
    assert did("make it", tmp_path, cwd="/farm").cwd == "/farm"


@pytest.mark.parametrize("short", [False, True])
def test_blame(tmp_path, short):
    file = "/farm/hens.txt"
    calls = [
        ("write_to_file", {"TargetFile": file, "CodeContent": "a"}),
        ("write_file", {"Path": file, "Content": "b"}),
        ("replace_file_content", {"TargetFile": file, "ReplacementContent": "c"}),
        ("read_file", {"Path": file}),
        command("rm hens.txt", Cwd="/farm"),
    ]
    alone(tmp_path, response(*calls), result(), result(error="read-only"), short=short)
    assert blamed(file, tmp_path) == [
        ("write_to_file", "write", "ok"),
        ("write_file", "write", "failed"),
        ("replace_file_content", "write", "unknown"),
        ("run_command", "delete", "unknown"),
    ]


def test_tokens_are_null_until_recorded_and_input_excludes_the_cache(tmp_path):
    assert agentspoor.stats(alone(tmp_path, response(content="Hi"))).tokens.input is None
    counted = response(input_tokens=10, cache_read_tokens=90, output_tokens=3)
    tokens = agentspoor.stats(alone(tmp_path, counted, counted)).tokens
    assert (tokens.input, tokens.total_input, tokens.output) == (20, 200, 6)


def test_tree_shows_a_child_whose_transcript_is_gone(tmp_path, run):
    path = alone(tmp_path, response(("invoke_subagent", {})), result(created(OLDER)))
    [line] = [line for line in run("show", path, "--tree").stdout.splitlines() if OLDER in line]
    assert line.endswith("(its transcript is gone)")


def test_a_twin_or_chunk_is_read_if_the_full_transcript_is_torn_or_gone(tmp_path):
    step = response(command("feed pelican"))
    short, full = alone(tmp_path, step, short=True), alone(tmp_path, step)
    chunk = write_text(full.parent / "chunks/transcript_full/0.jsonl", full.read_text())
    full.write_text(full.read_text().partition("feed")[0])
    assert agentspoor.grep_files("pelican", tmp_path) == [short]
    assert agentspoor.stats(PARENT, tmp_path).tool_calls == 1
    full.unlink()
    short.unlink()
    assert agentspoor.grep_files("pelican", tmp_path) == [chunk]


def test_a_twin_is_read_if_it_has_later_steps(tmp_path):
    short = alone(tmp_path, response(command("feed pelican")), short=True)
    alone(tmp_path)
    assert agentspoor.grep_files("pelican", tmp_path) == [short]


def test_a_result_after_a_missing_step_is_not_guessed(tmp_path):
    alone(tmp_path, response(command("rm first"), command("rm second")), None, result())
    assert [did(f"rm {name}", tmp_path).outcome for name in ("first", "second")] == ["unknown"] * 2
