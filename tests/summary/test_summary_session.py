"""Subagents, modes, tokens and cost."""

import pickle

import harness_codex as codex
import pytest
from harness_stores import STORES

import agentspoor


def launch(main, agent):
    call = main.call("Agent", description=f"Task of {agent}", subagent_type="Explore", prompt="Go")
    details = {"isAsync": True, "status": "async_launched", "agentId": agent}
    main.result(call, "Async agent launched successfully.", toolUseResult=details)
    return call


def notify(main, agent, call, status):
    fields = f"<task-id>{agent}</task-id><tool-use-id>{call}</tool-use-id><status>{status}</status>"
    main.user(f"<task-notification>{fields}</task-notification>")


def reply(thread, model="m-1", stop="end_turn", tokens=10, **fields):
    usage = {"input_tokens": 100, "output_tokens": tokens, "cache_read_input_tokens": 5}
    said = {"id": thread.store.new_id(), "model": model, "usage": usage, "stop_reason": stop}
    thread.add("assistant", message=said | {"content": [{"type": "text", "text": "Hm."}]}, **fields)


def statuses(summary):
    return {agent.agent_id: agent.status for agent in summary.agents}


@pytest.mark.parametrize("status", ["completed", "failed", "killed"])
def test_an_agent_whose_transcript_is_gone(status, main, summarise, run, store):
    notify(main, "a1", launch(main, "a1"), status)
    (agent,) = summarise().agents
    assert (agent.agent_id, agent.description) == ("a1", "Task of a1")
    assert (agent.status, agent.path) == (status, None)
    assert [at.line for at in agent.locations] == [2, 4]
    tree = run("show", main.session, store.home, "--tree").stdout.splitlines()[-1]
    assert tree.startswith('└─ Explore agent a1 "Task of a1"')
    assert tree.endswith(f"{status} (its transcript is gone)")


def test_no_agent_is_called_completed_without_a_record(main, summarise):
    launch(main, "a1")
    main.spawn("a2").bash("make")
    main.child("a3", "Nobody is known to have asked this").bash("make")
    main.tool("Agent", "Permission to use Agent has been denied.", True, prompt="Never starts")
    assert statuses(summarise()) == {"a1": "running", "a2": "unknown", "a3": "unknown"}


def test_each_agent_of_a_workflow_ends_in_its_own_way(main, summarise):
    call = main.call("Workflow", script="...")
    folder = "subagents/workflows/wf_1"
    reply(main.child("a1", "One", folder))
    reply(main.child("a2", "Two", folder), isApiErrorMessage=True)
    main.child("a3", "Three", folder).call("Bash", command="make")
    main.result(call, toolUseResult={"runId": "wf_1", "status": "completed"})
    assert statuses(summarise()) == {"a1": "completed", "a2": "failed", "a3": "unknown"}


def test_an_agent_that_was_given_more_to_do_has_not_completed(main, summarise):
    helper = main.spawn("a1")
    reply(helper)
    main.result(helper.spawned_by, toolUseResult={"agentId": "a1", "status": "completed"})
    main.tool("SendMessage", to="a1", message="One more thing")
    helper.user("One more thing")
    helper.call("Bash", command="make")
    assert statuses(summarise()) == {"a1": "unknown"}
    reply(helper)
    assert statuses(summarise()) == {"a1": "completed"}


def test_a_codex_child_ends_by_its_last_turn(tmp_path):
    root = [codex.header(codex.ROOT), *codex.turn("t", "Go"), *codex.spawn("call_s", codex.CHILD)]
    codex.rollout(tmp_path, codex.ROOT, root)
    child = [codex.header(codex.CHILD, codex.ROOT, session_id=codex.ROOT), *codex.turn("u", "Look")]
    codex.rollout(tmp_path, codex.CHILD, [*child, codex.event("turn_aborted")], at=50)
    unasked = [
        codex.header(codex.LEAF, codex.ROOT, session_id=codex.ROOT),
        *codex.turn("v", "Review"),
    ]
    codex.rollout(tmp_path, codex.LEAF, [*unasked, codex.event("task_complete")], at=90)
    summary = agentspoor.summary(codex.ROOT, tmp_path)
    assert statuses(summary) == {codex.CHILD: "killed", codex.LEAF: "completed"}


def test_each_change_of_mode_with_its_calls(main, summarise):
    main.user("Careful", permissionMode="default")
    main.bash("ls")
    main.raw({"type": "permission-mode", "permissionMode": "bypassPermissions"})
    main.user("Go wild")
    helper = main.spawn("a1")
    main.user("Stop", permissionMode="default")
    helper.bash("make")
    modes = summarise().permission_modes
    assert [(own.mode, own.calls, own.bypassed, own.locations[0].line) for own in modes] == [
        ("default", 1, False, 2),
        ("bypassPermissions", 2, True, 5),
        ("default", 0, False, 8),
    ]
    assert modes[0].time < modes[1].time < modes[2].time


def test_tokens_for_each_model(main, summarise):
    reply(main, "big")
    reply(main, "big", tokens=20)
    reply(main.spawn("a1"), "small")
    summary = summarise()
    spent = {model: (own.output, own.total_input) for model, own in summary.tokens_by_model.items()}
    assert spent == {"big": (30, 210), "small": (10, 105)}
    assert summary.cost_usd is None


def test_a_running_cost_counts_once_for_each_start(main, summarise):
    for start, total in ((1, 0.25), (1, 0.5), (1, 0.5), (2, 0.125)):
        main.raw({"type": "cost-state", "totalCostUSD": total, "startTime": start})
    summary = summarise()
    assert (summary.cost_usd, summary.cost_location.line) == (0.625, 5)
    assert summarise(tool="Bash").cost_usd is None


def test_a_cost_that_the_harness_guessed_is_not_given(main, summarise):
    main.raw({"type": "cost-state", "totalCostUSD": 3.5, "hasUnknownModelCost": True})
    assert summarise().cost_usd is None


def test_early_versions_price_each_reply(main, summarise):
    reply(main, costUSD=0.25)
    reply(main, costUSD=0.5)
    assert summarise().cost_usd == 0.75


@pytest.mark.parametrize("harness", STORES)
def test_every_harness_agrees_with_stats(harness, tmp_path):
    build, session, agents = STORES[harness]
    build(tmp_path)
    summary = agentspoor.summary(session, tmp_path)
    stats = agentspoor.stats(session, tmp_path, include_subagents=True)
    assert summary.calls == stats.tool_calls > 0
    assert (len(summary.failed), len(summary.denied)) == (stats.failed_calls, stats.denied_calls)
    assert sum(own.output or 0 for own in summary.tokens_by_model.values()) == (
        stats.tokens.output or 0
    )
    assert agents <= statuses(summary).keys()
    assert pickle.loads(pickle.dumps(summary)) == summary


def test_real_sessions(shared):
    bypass = agentspoor.summary("2f3afc56", shared / "public")
    assert [own.mode for own in bypass.permission_modes if own.bypassed] == ["bypassPermissions"]
    killed = agentspoor.summary("79322395", shared / "public")
    assert [(own.status, own.path) for own in killed.agents] == [("killed", None)] * 3
