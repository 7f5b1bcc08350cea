"""The reference data: its ground truth, and agreement with another reader."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness_files import chain, did

import agentspoor


def table(folder, row):
    """The rows of the ground truth that comes with the data."""
    return re.findall(row, (folder / "SOURCE.txt").read_text(), re.MULTILINE)


def short(thread):
    return thread and thread.split("-")[1]


def test_codex_threads(shared):
    home = shared / "recorded/codex-threads"
    rows = table(home, r"^([0-9a-f]{4})  .*\s([0-9a-f]{4}|-)\s+(call_\w+|-)\s+(.*)$")
    assert len(rows) == 9
    tasks = [agentspoor.gather(session) for session in agentspoor.sessions(home)]
    threads = {short(task.session_id): ("-", "-") for task in tasks} | {
        short(agent.agent_id): (short(agent.parent_id or task.session_id), agent.spawn.call_id)
        for task in tasks
        for agent in task.agents
    }
    assert threads == {thread: (parent, call) for thread, parent, call, _ in rows}
    for thread, _, call, actions in rows:
        for marker in re.findall(r"MARK_\w+", actions):
            found = did(marker, home)
            assert short(found.agent_id or found.session_id) == thread
            assert (found.chain[0].call_id if found.chain else "-") == call
            assert (found.outcome, found.uncertain) == ("ok", False)
    assert did("cat missing.txt", home).outcome == "failed"
    assert short(did("MARK_inner_cmd", home / "compressed").agent_id) == "4ed2"


def test_lingtai_runs(shared):
    home = shared / "recorded/lingtai"
    rows = table(home, r"^(em-\w{4})\s+(\S+)\s+\w+ *(.*)$")
    assert len(rows) == 9
    runs = {agent.agent_id: agent for agent in agentspoor.gather(rows[0][0], home).agents}
    assert {name: run.agent_type for name, run in runs.items()} == {n: b for n, b, _ in rows}
    for name, _, notes in rows:
        call = runs[name].spawn.call_id
        assert call is not None
        for other in re.findall(r"em-\w{4}", notes):
            assert runs[other].spawn.call_id == call
        for marker in re.findall(r"MARK_\w+", notes):
            assert chain(did(marker, home)) == [(call, name)]
    assert did("MARK_lingtai_codex_edit", home).harness == "codex"
    [legacy] = agentspoor.sessions(home / "old")
    assert [agent.spawn.call_id for agent in agentspoor.gather(legacy).agents] == [None, None]


def is_known_to_differ(path):
    """Where agentminutes 0.8.0 is known not to be an oracle."""
    if path.suffix != ".jsonl" or "samplers" in path.parts:
        return True
    first = json.loads(path.read_bytes().partition(b"\n")[0] or "{}")
    return "instructions" in first and "type" not in first


@pytest.mark.parametrize("harness", ["claude-code", "codex", "copilot", "antigravity"])
def test_tool_calls_agree_with_agentminutes(shared, harness):
    program = shutil.which("agentminutes", path=Path(sys.executable).parent)
    if program is None:
        pytest.skip("agentminutes is not installed")
    compared, refused = 0, []
    for session in agentspoor.sessions(shared / "public", harness=harness):
        for path in (session.path, *session.other_paths, *session.subagent_paths):
            if is_known_to_differ(path):
                continue
            command = [program, "stats", "--permissive", "--harness", harness, path]
            answer = subprocess.run(command, capture_output=True, text=True, timeout=60)
            if answer.returncode:
                refused.append(answer.stderr)
                continue
            expected = json.loads(answer.stdout).get("tool_calls_by_name", {})
            assert agentspoor.stats(path).tool_calls_by_name == expected, path
            compared += 1
    assert compared > 30
    assert all(re.search("empty tool_call_id|after its fold closed", why) for why in refused)
