"""`events`, `show` and `stats`."""

import json

import harness_claude as claude
import harness_codex as codex
import harness_copilot as copilot
import pytest
from harness_files import spoken
from harness_stores import STORES, build_all

import agentspoor


@pytest.mark.parametrize("harness", STORES)
def test_stats_count_the_events_and_agents_add_up(tmp_path, harness):
    build, name, _ = STORES[harness]
    build(tmp_path)
    events = list(agentspoor.events(name, tmp_path, include_subagents=True))
    figures = agentspoor.stats(name, tmp_path, include_subagents=True)
    assert (figures.harness, figures.session_id) == (harness, name)
    assert figures.user_messages == sum(event.type == "prompt" for event in events) == 1
    assert figures.tool_calls == sum(event.type == "call" for event in events) > 0
    assert figures.tool_calls == sum(agent.tool_calls for agent in figures.agents)
    assert (figures.tokens.output or 0) == sum(a.tokens.output or 0 for a in figures.agents)


@pytest.mark.parametrize("harness", STORES)
def test_show_gives_the_conversation_and_the_tree(tmp_path, run, harness):
    build, name, agents = STORES[harness]
    build(tmp_path)
    shown, tree = run("show", name, tmp_path, "--tools"), run("show", name, tmp_path, "--tree")
    assert (shown.returncode, tree.returncode) == (0, 0)
    assert f"person    {spoken(name, tmp_path)[0][1]}" in shown.stdout
    assert all(f"agent {agent}" in tree.stdout for agent in agents)


def test_whole_store_is_the_sum_of_its_sessions(tmp_path):
    found = list(agentspoor.sessions(build_all(tmp_path)))
    parts = [agentspoor.stats(session, include_subagents=True) for session in found]
    whole = agentspoor.stats(paths=tmp_path, all=True)
    assert (whole.sessions, whole.tool_calls) == (len(found), sum(p.tool_calls for p in parts))
    assert whole.tokens.output == sum(part.tokens.output or 0 for part in parts)


def test_subagents_are_included_only_on_request(tmp_path):
    codex.build(tmp_path)

    def agents(session, **options):
        return {event.agent_id for event in agentspoor.events(session, tmp_path, **options)}

    assert agents(codex.ROOT) == {None}
    assert agents(codex.CHILD) == {codex.CHILD}
    assert agents(codex.CHILD, include_subagents=True) == {codex.CHILD, codex.LEAF}
    figures = agentspoor.stats(codex.ROOT, tmp_path, include_subagents=True)
    assert [agent.tokens.input for agent in figures.agents] == [100, 40, None]
    assert (figures.final_answer, figures.failed_calls) == ("All tidy.", 1)


def test_reply_over_several_lines_counts_its_tokens_once(tmp_path):
    text = {"type": "text", "text": "Hm"}
    lines = [claude.user("Go"), *(claude.assistant(text, "one", count) for count in (2, 9))]
    tokens = agentspoor.stats(claude.transcript(tmp_path, claude.CODE, lines)).tokens
    assert (tokens.input, tokens.output, tokens.cache_read) == (10, 9, None)


def test_stats_command(tmp_path, run):
    copilot.build(tmp_path)
    fields = json.loads(run("stats", copilot.SESSION[:8], tmp_path, "--json").stdout)
    assert (fields["user_messages"], fields["tool_calls"]) == (1, 7)
    assert fields["tool_calls_by_name"] == {"bash": 4, "task": 3}
    assert (fields["event_counts"]["call"], fields["final_answer"]) == (7, "The till works.")
    assert (fields["tokens"]["input"], fields["tokens"]["output"]) == (None, 10)
    assert "The till works." in run("stats", copilot.SESSION, tmp_path).stdout
    assert run("stats").returncode == 2


def test_show_tail_tools_and_agent(tmp_path, run):
    codex.build(tmp_path)

    def show(*options):
        return run("show", codex.ROOT, tmp_path, *options)

    assert "Process exited" not in show().stdout
    assert "Process exited" in show("--tools").stdout
    last = [json.loads(line)["text"] for line in show("--tail", 2, "--json").stdout.splitlines()]
    assert last == ["git push --force", "All tidy."]
    leaf = show("--agent", codex.LEAF[:8]).stdout
    assert "make tidy-leaf  failed" in leaf
    assert "tidy-child" not in leaf
    assert (show("--agent", "0000").returncode, show("--agent", "zz").returncode) == (2, 1)
    tree = [line for line in show("--tree").stdout.splitlines() if "└─" in line]
    assert [line.index("└─") for line in tree] == [0, 3]


def test_show_marks_a_new_day(tmp_path, run):
    later = claude.user("Back again", timestamp="2026-03-05T08:00:00.000Z")
    path = claude.transcript(tmp_path, claude.CODE, [claude.user("Go"), later])
    assert "── 2026-03-05 ──" in run("show", path).stdout
