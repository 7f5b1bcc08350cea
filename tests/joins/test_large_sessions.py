"""The answers stay right where a session is large along one axis. benches/ has the times."""

import sys

import pytest

import agentspoor
import shapes
from agentspoor._joins import spool
from agentspoor._report.sessions import tree_lines
from agentspoor._report.style import Style
from claude_store import Store


def test_each_spill_file_goes_to_its_own_agent(tmp_path):
    shapes.spills(tmp_path, 30)
    owners = {found.path.stem: found.agent_id for found in agentspoor.who(shapes.MARK, tmp_path)}
    assert owners == {f"b{i:06}": f"a{i}" for i in range(30)}


@pytest.mark.parametrize("shape", [shapes.deep, shapes.codex_deep, shapes.antigravity_deep])
def test_a_chain_of_any_depth_reaches_its_prompt(tmp_path, shape):
    session = shape(tmp_path, 1100)
    (found,) = agentspoor.who(shapes.MARK, tmp_path, role="did")
    assert (found.session_id, len(found.chain), found.prompt.text) == (session, 1100, "Go")


def test_a_deep_tree_names_its_levels_instead_of_indenting_them(tmp_path):
    summary = agentspoor.summary(shapes.deep(tmp_path, 40), tmp_path)
    lines = list(tree_lines(summary.session, summary.agents, Style(sys.stdout, "never")))
    assert "depth" not in lines[32]
    assert lines[40].startswith(f"{'   ' * 31}└─ (depth 40, under a38) ")


@pytest.mark.parametrize("memory", [spool.MEMORY, 20_000])
def test_findings_share_a_long_prompt_and_each_has_its_own(tmp_path, monkeypatch, memory):
    monkeypatch.setattr(spool, "MEMORY", memory)
    main, prompts = Store(tmp_path).session(), [f"{i} {shapes.LONG_PROMPT}" for i in range(2)]
    for prompt in prompts:
        main.user(prompt)
        for _ in range(600):
            main.bash(shapes.COMMAND)
    texts = [found.prompt.text for found in agentspoor.who(shapes.MARK, tmp_path)]
    assert texts == [prompts[0]] * 600 + [prompts[1]] * 600
    assert len(set(map(id, texts))) == 2


def test_doctor_says_the_same_from_its_temporary_file(tmp_path, monkeypatch):
    store = Store(tmp_path)
    for i in range(9):
        main = store.session("Go")
        child = main.spawn(f"a{i}")
        [main.path, child.path, child.sidecar][i % 3].unlink()
    (whole,) = agentspoor.doctor(tmp_path)
    faults = whole.orphans, whole.spawns_without_transcript, whole.missing_sidecars
    assert list(map(len, faults)) == [3, 3, 3]
    monkeypatch.setattr(spool, "MEMORY", 3000)
    assert agentspoor.doctor(tmp_path) == [whole]
