import json

import pytest
from harness_copilot import SESSION, build, complete, line, request, session
from harness_files import blamed, chain, did, findings, stamp, write_json

import agentspoor


def test_a_lines_agent_id_decides_not_its_position(tmp_path):
    build(tmp_path)
    assert chain(did("north-field", tmp_path)) == [("call_north", "north")]
    assert chain(did("main-field", tmp_path)) == []
    found = did("deep-field", tmp_path)
    assert chain(found) == [("call_deep", "deep"), ("call_north", "north")]
    assert (found.agent_type, found.prompt.text) == ("explore", "Fix the till")
    assert {found.role for found in findings("Dig", tmp_path)} == {"said"}


def test_title_tree_and_final_answer(tmp_path):
    build(tmp_path)
    task = agentspoor.gather(SESSION, tmp_path)
    assert (task.title, task.cwd, task.version) == ("The till's fix", "/shop", "1.0.90")
    parents = [(agent.agent_id, agent.parent_id) for agent in task.agents]
    assert parents == [("north", None), ("south", None), ("deep", "north")]
    figures = agentspoor.stats(SESSION, tmp_path, include_subagents=True)
    assert (figures.final_answer, figures.user_messages) == ("The till works.", 1)
    assert {a.agent_id: a.tool_calls for a in figures.agents} == {
        None: 3,
        "north": 2,
        "south": 1,
        "deep": 1,
    }


def test_parent_call_stands_in_for_a_missing_agent_id(tmp_path):
    own = request("call_c", "bash", {"command": "make old"}, parentToolCallId="call_t")
    session(tmp_path, *request("call_t", "search_code_subagent", {"query": "x"}), *own)
    assert chain(did("make old", tmp_path)) == [("call_t", "call_t")]


def test_child_that_failed_at_once_is_listed_and_a_persona_is_not(tmp_path):
    session(
        tmp_path,
        line("subagent.selected", agentName="reviewer"),
        *request("call_t", "task", {"prompt": "Dig"}),
        line("subagent.started", "call_t", toolCallId="call_t", agentName="explore"),
        line("subagent.failed", "call_t", toolCallId="call_t", error="No model"),
    )
    assert [agent.agent_id for agent in agentspoor.gather(SESSION, tmp_path).agents] == ["call_t"]


def test_a_persons_own_command_is_asked(tmp_path):
    ran = {"toolCallId": "call_u", "toolName": "local_shell", "arguments": {"command": "rm a.txt"}}
    path = session(
        tmp_path,
        line("tool.user_requested", **ran),
        line("tool.user_requested", **ran | {"toolCallId": "call_v", "arguments": "ls"}),
        line("tool.execution_start", **ran),
        complete("call_u"),
        *request("call_1", "bash", {"command": "make next"}),
    )
    assert [found.role for found in findings("rm a.txt", path)] == ["asked"]
    assert [change.role for change in agentspoor.blame("a.txt", path)] == ["asked"]
    assert agentspoor.stats(path).tool_calls == 1
    assert did("make next", path).prompt.text == "Fix the till"


def test_harness_text_is_not_a_person(tmp_path):
    path = session(
        tmp_path,
        line("system.message", content="pelican"),
        line("user.message", content="pelican", source="skill-birds"),
        line("user.message", content="pelican", isAutopilotContinuation=True),
        line("hook.start", input={"prompt": "pelican"}),
        line("novel.kind", note="pelican"),
        *request("call_1", "bash", {"command": "make it"}),
    )
    assert [found.role for found in agentspoor.who("pelican", path)] == ["context"] * 5
    assert did("make it", path).prompt.text == "Fix the till"


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        (complete("c", shellExecution={"exitCode": 2}), "failed"),
        (complete("c", content="no\n<shellId: 0 completed with exit code 1>"), "failed"),
        (complete("c", content="exit code 1\n<shellId: 0 completed with exit code 0>"), "ok"),
        (complete("c", result={"content": "…", "detailedContent": "<with exit code 1>"}), "failed"),
        (complete("c", success=False, result=None, error={"code": "denied"}), "denied"),
        (complete("c", success=False, result=None, error={"code": "failure"}), "failed"),
        (
            line("permission.completed", toolCallId="c", result={"kind": "denied-by-rules"}),
            "denied",
        ),
        (line("permission.completed", toolCallId="c", result={"kind": "approved"}), "unknown"),
    ],
)
def test_outcomes(tmp_path, ending, outcome):
    session(tmp_path, *request("c", "bash", {"command": "make it"}), ending)
    assert did("make it", tmp_path).outcome == outcome


def test_detailed_content_is_searched(tmp_path):
    result = {"content": "shortened", "detailedContent": "the whole pelican"}
    session(tmp_path, *request("c", "view", {"path": "a"}), complete("c", result=result))
    assert [(f.role, f.tool) for f in findings("pelican", tmp_path)] == [("saw", "view")]


def test_blame_follows_the_moving_cwd(tmp_path):
    text = "*** Begin Patch\n*** Update File: till.py\n@@\n-a\n+b\n*** End Patch"
    session(
        tmp_path,
        *request("c1", "create", {"path": "/shop/till.py", "file_text": "a"}),
        complete("c1"),
        *request("c2", "apply_patch", text),
        line("session.context_changed", cwd="/other"),
        *request("c3", "edit", {"path": "till.py", "old_str": "a", "new_str": "b"}),
    )
    assert blamed("/shop/till.py", tmp_path) == [
        ("create", "write", "ok"),
        ("apply_patch", "write", "unknown"),
    ]
    assert blamed("/other/till.py", tmp_path) == [("edit", "write", "unknown")]


def shutdown(count):
    usage = {"inputTokens": count, "outputTokens": 20, "cacheReadTokens": 5}
    return line("session.shutdown", modelMetrics={"m": {"usage": usage}})


PART = line("assistant.message", content="Hm", outputTokens=9, apiCallId="api-1")
RECORD = line("session.usage_record", usage={"inputTokens": 40, "outputTokens": 9})


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], (None, None)),
        ([PART, PART], (None, 9)),
        ([PART, shutdown(100), line("session.resume"), shutdown(250)], (250, 20)),
        ([RECORD, PART, RECORD, shutdown(80)], (80, 18)),
    ],
)
def test_overlapping_token_records_count_once(tmp_path, lines, expected):
    tokens = agentspoor.stats(session(tmp_path, *lines)).tokens
    assert (tokens.total_input, tokens.output) == expected


def test_line_separators_and_trailing_nuls(tmp_path):
    path = session(tmp_path, *request("c", "bash", {"command": "echo one\u2028two"}))
    path.write_bytes(path.read_bytes() + bytes(300))
    assert did("one\u2028two", path).line == 3


def test_flat_form_beside_its_folder_counts_once(tmp_path):
    lines = request("c", "bash", {"command": "make it"})
    flat = session(tmp_path, *lines, name=f"{SESSION}.jsonl")
    assert agentspoor.locate(SESSION, tmp_path).path == flat
    current = session(tmp_path, *lines, *request("d", "bash", {"command": "make more"}))
    assert [s.path for s in agentspoor.sessions(tmp_path)] == [current]
    assert agentspoor.stats(SESSION, tmp_path).tool_calls == 2
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls == 2


def test_oldest_form(tmp_path):
    function = {"name": "bash", "arguments": json.dumps({"command": 'echo "old"'})}
    messages = [
        {"role": "user", "content": "Say it"},
        {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": "old"},
    ]
    path = tmp_path / f".copilot/history-session-state/session_{SESSION}_1.json"
    write_json(path, {"sessionId": SESSION, "startTime": stamp(0), "chatMessages": messages})
    found = did('echo "old"', tmp_path)
    assert (found.session_id, found.outcome, found.prompt.text) == (SESSION, "unknown", "Say it")


def test_record_broken_by_raw_newlines_is_still_found(tmp_path):
    lines = [*request("c", "view", {"path": "a"}), complete("c", content="one\npelican\ntwo")]
    path = session(tmp_path, *lines, *request("d", "bash", {"command": "make it"}))
    path.write_text(path.read_text().replace("\\n", "\n"))
    assert [found.session_id for found in findings("pelican", path)] == [SESSION]
    assert did("make it", path).line == 8


def test_output_after_the_last_shutdown_is_added(tmp_path):
    totals = line("session.shutdown", modelMetrics={"m": {"usage": {"outputTokens": 10}}})
    said = [line("assistant.message", content="Hi", outputTokens=count) for count in (10, 500)]
    assert agentspoor.stats(session(tmp_path, said[0], totals, said[1])).tokens.output == 510
