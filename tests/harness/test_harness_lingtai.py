import shutil

import harness_claude as claude
import harness_codex as codex
import pytest
from harness_files import AWKWARD, blamed, chain, did, findings, spoken, stamp, write_text
from harness_lingtai import (
    AGENT,
    FOLDER,
    build,
    daemon,
    dispatch,
    lead,
    native,
    preview,
    stages,
)

import agentspoor


def test_chain_leads_to_the_daemon_call(tmp_path):
    build(tmp_path)
    found = did(AWKWARD, tmp_path)
    assert (found.harness, found.session_id, found.call_id) == ("lingtai", AGENT, "call_sh")
    assert (chain(found), found.outcome) == ([("call_both", "em-0a0a")], "failed")
    assert found.chain[0].description == "Task of em-0a0a"
    assert found.prompt.text == "Prompt before call_both"


def test_whole_calls_replace_previews_and_stages(tmp_path):
    build(tmp_path)
    assert did("x tail", tmp_path).call_id == "call_w"
    assert agentspoor.stats("em-0a0a", tmp_path).tool_calls_by_name == {"file": 1, "shell": 1}
    assert agentspoor.grep_files("nowhere", tmp_path).account.complete


def test_history_and_calls_are_merged_by_time(tmp_path):
    build(tmp_path)
    kinds = [kind for kind, _ in spoken("em-0a0a", tmp_path)]
    assert kinds == ["message", "call", "result", "call", "result", "message"]
    assert len(findings("Written down.", tmp_path)) == 1
    assert [found.role for found in agentspoor.who("careful pelican", tmp_path)] == ["context"]


def test_blame(tmp_path):
    build(tmp_path)
    assert blamed("a.txt", tmp_path) == [("file", "write", "ok")]
    assert blamed("out file.txt", tmp_path) == [("shell", "write", "failed")]


@pytest.mark.parametrize("below", [FOLDER, "copied/lead"])
def test_an_agent_with_its_runs_is_one_session(tmp_path, below):
    build(tmp_path, below)
    [session] = agentspoor.sessions(tmp_path)
    assert (session.session_id, session.orphan) == (AGENT, False)
    runs = agentspoor.gather("em-0b0b", tmp_path).agents
    assert [agent.agent_id for agent in runs] == ["em-0a0a", "em-0b0b"]


def test_same_ids_in_two_agent_folders_stay_apart(tmp_path):
    for project in ("one", "two"):
        daemon(tmp_path / project / ".lingtai/lead", "em-0a0a")
    assert len(list(agentspoor.sessions(tmp_path))) == 2
    with pytest.raises(agentspoor.AmbiguousIdError, match="fits 2"):
        agentspoor.locate("em-0a0a", tmp_path)


def test_copied_run_is_read_without_its_parent(tmp_path):
    copy = shutil.copytree(build(tmp_path) / "daemons/em-0a0a", tmp_path / "kept/here/em-0a0a")
    found = did(AWKWARD, copy)
    assert (chain(found), found.prompt) == ([(None, "em-0a0a")], None)


def test_ledgers_and_cli_tokens_are_never_added(tmp_path):
    folder = build(tmp_path)
    zeros = {"input": 0, "output": 0}
    daemon(folder, "em-0c0c", backend="codex", tokens=zeros, cli_tokens={"input": 999})
    assert agentspoor.stats(AGENT, tmp_path, include_subagents=True).tokens.input == 60
    assert agentspoor.stats("em-0c0c", tmp_path).tokens.input is None


@pytest.mark.parametrize("shell", ["shell", "bash"])
def test_preview_proves_neither_success_nor_a_miss(tmp_path, shell):
    daemon(tmp_path / FOLDER, "em-0a0a", *preview(shell, {"command": 'echo "hi" ' + "x" * 600}))
    assert did('echo "hi"', tmp_path).outcome == "unknown"
    assert not agentspoor.grep_files("nowhere", tmp_path).account.complete


@pytest.mark.parametrize(("groups", "rule"), [(["dg-1", "dg-2"], "result"), ([None] * 2, "time")])
def test_legacy_handle_is_narrowed_by_its_dispatch_or_its_time(tmp_path, groups, rule):
    folder, names = tmp_path / FOLDER, [f"em-1-20260302-10000{i}-00000{i}" for i in range(2)]
    lead(folder, *(x for i in (0, 1) for x in dispatch(f"call_{i}", ["em-1"], i * 60, groups[i])))
    for i, name in enumerate(names):
        calls = preview("bash", {"command": f"make part{i}"})
        daemon(folder, name, *calls, at=i * 60, handle="em-1", group_id=groups[i])
    for i, name in enumerate(names):
        found = did(f"make part{i}", tmp_path)
        assert (chain(found), found.chain[0].link) == ([(f"call_{i}", name)], rule)
    with pytest.raises(agentspoor.AmbiguousIdError) as raised:
        agentspoor.locate("em-1", tmp_path)
    assert list(raised.value.candidates) == names


def test_run_inside_the_parents_process_has_its_calls_in_the_parents_log(tmp_path):
    folder, given = tmp_path / FOLDER, {"command": "make it"}
    whole = stages("call_in", "shell", "run", given, exit_code=0)
    above = [(5, kind, fields | {"run_id": "em-0a0a"}) for kind, fields in whole]
    lead(folder, *dispatch("call_1", ["em-0a0a"], 0), *above)
    daemon(folder, "em-0a0a", *preview("shell", {"action": "run", "input": given}), at=2)
    found = did("make it", tmp_path)
    assert (found.call_id, chain(found)) == ("call_in", [("call_1", "em-0a0a")])
    assert [text for kind, text in spoken("em-0a0a", tmp_path) if kind == "call"] == ["make it"]


def backed_by_codex(home, at=5, **state):
    folder = home / FOLDER
    lead(folder, *dispatch("call_cli", ["em-0c0c"], 0))
    lines = [
        ("cli_output", {"stream": "stderr", "text": "Reading stdin"}),
        ("daemon_codex_session", {"session_id": codex.ROOT}),
    ]
    run = daemon(folder, "em-0c0c", *lines, backend="codex", codex_session_id=codex.ROOT, **state)
    opening = codex.header(codex.ROOT, cwd="/home/someone/shop/.lingtai/lead")
    own = [opening, codex.message("user", "Brief for Codex"), *codex.shell("call_x", "touch b.txt")]
    return run, codex.rollout(home, codex.ROOT, own, at=at)


def test_codex_rollout_leads_up_to_the_run(tmp_path):
    _, rollout = backed_by_codex(tmp_path)
    for place in (tmp_path, rollout):
        found = did("touch b.txt", place)
        assert (found.harness, chain(found)) == ("codex", [("call_cli", "em-0c0c")])
        assert found.prompt.text == "Prompt before call_cli"
    assert [chain(c) for c in agentspoor.blame("b.txt", tmp_path)] == [[("call_cli", "em-0c0c")]]
    assert [found.role for found in findings("Brief for Codex", tmp_path)] == ["said"]


@pytest.mark.parametrize(("at", "links"), [(5, 1), (3600, 0)])
def test_a_session_resumed_after_its_run_ended_is_not_the_runs(tmp_path, at, links):
    backed_by_codex(tmp_path, at, finished_at=stamp(60))
    assert len(did("touch b.txt", tmp_path).chain) == links


def test_a_miss_is_inconclusive_without_a_runs_rollout(tmp_path):
    run, _ = backed_by_codex(tmp_path)
    assert agentspoor.grep_files("nowhere", tmp_path).account.complete
    by_id = [(tmp_path, {"session_id": own}) for own in ("em-0c0c", AGENT)]
    for place, options in [(tmp_path / "shop", {}), *by_id]:
        account = agentspoor.grep_files("touch b.txt", place, **options).account
        [problem] = account.errors
        assert (account.complete, problem.path, codex.ROOT in problem.reason) == (False, run, True)


def test_join_survives_a_half_written_state(tmp_path):
    run, _ = backed_by_codex(tmp_path)
    write_text(run / "daemon.json", '{"run_id": "em-')
    assert chain(did("touch b.txt", tmp_path)) == [("call_cli", "em-0c0c")]


def test_show_names_a_runs_task_and_its_backends_session(tmp_path, run):
    backed_by_codex(tmp_path)
    for options in ([], ["--tree"]):
        shown = run("show", "em-0c0c", tmp_path, *options).stdout
        assert "Task of em-0c0c" in shown
        assert f"session {codex.ROOT}" in shown
        assert "Reading stdin" not in shown


def test_preview_is_a_copy_of_the_call_in_claude_codes_transcript(tmp_path):
    folder = tmp_path / FOLDER
    lead(folder, *dispatch("call_cli", ["em-0d0d"], 0))
    previews = preview("Bash", {"command": AWKWARD})
    run = daemon(folder, "em-0d0d", *previews, backend="claude-p", claude_session_id=claude.CODE)
    assert did(AWKWARD, tmp_path).harness == "lingtai"
    claude.build_code(tmp_path)
    found = did(AWKWARD, tmp_path)
    assert chain(found) == [("toolu_a1", "a1"), ("call_cli", "em-0d0d")]
    assert [copy.path for copy in found.copies] == [run / "logs/events.jsonl"]
    assert agentspoor.stats(paths=tmp_path, all=True).tool_calls_by_name["Bash"] == 1
    for place, harness in ((tmp_path, "claude-code"), (run, "lingtai")):
        assert [e.harness for e in agentspoor.timeline(place, tool="Bash", role="did")] == [harness]


def test_call_of_a_running_run_has_no_outcome_yet(tmp_path):
    started = native("call_1", "shell", "run", {"command": "sleep 99"})[:3]
    daemon(tmp_path / FOLDER, "em-0a0a", *started, state="running")
    assert did("sleep 99", tmp_path).outcome == "unknown"
