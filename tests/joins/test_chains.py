"""Each rule that ties an agent to its spawning call."""

import json
import shutil

import pytest

import agentspoor
from claude_store import Thread


def test_a_nested_agent_is_traced_to_the_prompt_in_force(store, did):
    main = store.session("An earlier prompt.")
    main.user("Fix the deploy.")
    outer = main.spawn("aouter")
    main.user("A later prompt.")
    inner = outer.spawn("ainner")
    call = inner.tool("Edit", file_path="/work/app/x", old_string="a", new_string="allow curl")

    finding = did("allow curl")

    assert (finding.call_id, finding.tool, finding.kind) == (call, "Edit", "edit")
    assert (finding.session_id, finding.agent_id, finding.agent_type) == (
        main.session,
        "ainner",
        "worker",
    )
    assert (finding.path, finding.line, finding.field) == (inner.path, 2, "input.new_string")
    assert (finding.outcome, finding.result.line, finding.target) == ("ok", 3, "/work/app/x")
    assert [
        (link.call_id, link.agent_id, link.path, link.line, link.link) for link in finding.chain
    ] == [
        (inner.spawned_by, "ainner", outer.path, 2, "sidecar"),
        (outer.spawned_by, "aouter", main.path, 3, "sidecar"),
    ]
    assert (finding.prompt.text, finding.prompt.path, finding.prompt.line) == (
        "Fix the deploy.",
        main.path,
        2,
    )


NOTICE = "<task-notification>\n<task-id>a1</task-id>\n<tool-use-id>{}</tool-use-id>"
EVIDENCE = {
    "result": lambda main, call: main.result(call, toolUseResult={"agentId": "a1"}),
    "progress": lambda main, call: main.add(
        "progress", parentToolUseID=call, data={"type": "agent_progress", "agentId": "a1"}
    ),
    "notification": lambda main, call: main.user(NOTICE.format(call)),
    "result-text": lambda main, call: main.result(
        call, "I met agentId: a2.\nagentId: a1 (to resume)"
    ),
}


@pytest.mark.parametrize("folder", ["subagents", None])
@pytest.mark.parametrize("rule", EVIDENCE)
def test_the_rule_that_matched_is_named(store, did, rule, folder):
    main = store.session("Go.")
    main.call("Task", prompt="Same brief.")
    call = main.call("Task", prompt="Same brief.", subagent_type="Plan")
    main.child("a1", "Same brief.", folder).bash("make deploy")
    EVIDENCE[rule](main, call)

    finding = did("make deploy")

    assert [(link.call_id, link.link) for link in finding.chain] == [(call, rule)]
    assert (finding.agent_type, finding.prompt.text) == ("Plan", "Go.")


def test_an_id_in_another_tools_output_is_no_evidence(store, did):
    main = store.session("Go.")
    main.bash("cat notes", "agentId: a1")
    main.child("a1", "Unrelated.").bash("make deploy")
    finding = did("make deploy")
    assert [(link.call_id, link.link, link.agent_id) for link in finding.chain] == [
        (None, None, "a1")
    ]
    assert finding.prompt is None


def test_equal_briefs_are_ambiguous(store, did):
    main = store.session("Go.")
    calls = [main.call("Task", prompt="Same brief.") for _ in range(2)]
    unique = main.call("Task", prompt="Other brief.")
    main.child("a1", "Same brief.").bash("make one")
    main.child("a2", "Other brief.").bash("make two")

    (link,) = did("make one").chain
    assert (link.call_id, link.path, link.candidates) == (None, None, tuple(calls))
    assert [(each.call_id, each.link) for each in did("make two").chain] == [
        (unique, "prompt-match")
    ]


def test_interleaved_inline_agents(store, did):
    main = store.session("Go.")
    calls = [main.call("Task", prompt=f"Brief {n}.") for n in range(2)]
    agents = [Thread(store, main.path, main.session, None, main.cwd) for _ in calls]
    for n, agent in enumerate(agents):
        agent.stamp = {"isSidechain": True}
        agent.user(f"Brief {n}.")
    for n in (1, 0):
        agents[n].bash(f"make part{n}")

    for n, call in enumerate(calls):
        finding = did(f"make part{n}")
        assert ([link.call_id for link in finding.chain], finding.prompt.text) == ([call], "Go.")


def test_workflow_agents(store, did):
    main = store.session("Review it.")
    call = main.call("Workflow", script="agent('look')")
    main.result(call, toolUseResult={"runId": "wf_1"})
    agent = main.child("w1", "look", "subagents/workflows/wf_1", {"agentType": "workflow-subagent"})
    agent.bash("make deploy")
    assert [(link.call_id, link.link) for link in did("make deploy").chain] == [(call, "workflow")]


@pytest.mark.parametrize("top_level", [False, True])
def test_teammates(store, did, top_level):
    main = store.session("Form a team.")
    call = main.call("Agent", name="ops", team_name="red", prompt="Deploy.")
    main.result(
        call, toolUseResult={"status": "teammate_spawned", "name": "ops", "team_name": "red"}
    )
    brief = '<teammate-message teammate_id="lead">Over to you.</teammate-message>'
    if top_level:
        mate = store.session()
        mate.stamp |= {"teamName": "red", "agentName": "ops"}
        mate.user(brief)
    else:
        mate = main.child("aops-12ab", brief, sidecar={"name": "ops", "teamName": "red"})
    mate.bash("make deploy")

    finding = did("make deploy")

    assert [(link.call_id, link.link) for link in finding.chain] == [(call, "teammate")]
    assert (finding.session_id, finding.prompt.text) == (main.session, "Form a team.")


def test_a_resumed_agent_names_the_later_call(store, did):
    main = store.session("Go.")
    agent = main.spawn("a1")
    agent.bash("make first")
    resume = main.tool("SendMessage", to="a1", message="Once more.")
    agent.bash("make second")
    assert did("make first").chain[0].resumed_by is None
    link = did("make second").chain[0]
    assert (link.call_id, link.resumed_by) == (agent.spawned_by, resume)


def test_an_orphan_is_found_with_what_is_known(store, did):
    main = store.session("Go.")
    agent = main.spawn("a1")
    agent.bash("make deploy")
    main.path.unlink()
    finding = did("make deploy")
    assert [(link.call_id, link.path) for link in finding.chain] == [(agent.spawned_by, None)]
    assert finding.prompt is None
    assert [session.orphan for session in agentspoor.sessions(store.home)] == [True]


def test_a_lost_middle_agent_does_not_break_the_chain(store, did):
    main = store.session("Go.")
    outer = main.spawn("aouter")
    inner = outer.spawn("ainner")
    inner.sidecar.write_text(json.dumps({"toolUseId": inner.spawned_by, "parentAgentId": "aouter"}))
    inner.bash("make deploy")
    main.result(outer.spawned_by, toolUseResult={"agentId": "aouter"})
    outer.path.unlink()
    finding = did("make deploy")
    assert [link.call_id for link in finding.chain] == [inner.spawned_by, outer.spawned_by]
    assert finding.prompt.text == "Go."


def test_a_session_folder_under_another_slug(store, did):
    main = store.session("Go.")
    main.spawn("a1").bash("make deploy")
    shutil.move(main.path.with_suffix(""), store.projects / "-work-app--worktree" / main.session)
    assert did("make deploy").prompt.path == main.path


def test_short_agent_ids_do_not_mix_sessions(store, did):
    for name in ("one", "two"):
        main = store.session(f"Prompt {name}.")
        call = main.call("Task", prompt="x")
        main.child("a1", "y").bash(f"make {name}")
        main.result(call, toolUseResult={"agentId": "a1"})
    assert [did(f"make {name}").prompt.text for name in ("one", "two")] == [
        "Prompt one.",
        "Prompt two.",
    ]


def test_agents_that_name_each_other_do_not_loop(store, did):
    main = store.session("Go.")
    main.child("a1", "x", sidecar={"parentAgentId": "a2"}).bash("make deploy")
    main.child("a2", "y", sidecar={"parentAgentId": "a1"})
    assert [link.agent_id for link in did("make deploy").chain] == ["a1", "a2"]


def test_joins_read_beyond_the_path_but_the_search_does_not(store):
    main = store.session("Run make deploy.")
    agent = main.spawn("a1")
    agent.bash("make deploy")
    (finding,) = agentspoor.who("make deploy", agent.path)
    assert finding.prompt.text == "Run make deploy."


def test_a_finding_names_its_job(store, did):
    main = store.session("Go.")
    main.spawn("a1").bash("make deploy")
    job = store.home / ".claude/jobs/0badc0de"
    job.mkdir(parents=True)
    (job / "state.json").write_text(json.dumps({"sessionId": main.session}))
    assert did("make deploy").job == "0badc0de"


def test_an_id_that_an_agent_quotes_does_not_outweigh_the_result(store, did):
    main = store.session("Go.")
    call = main.call("Task", prompt="x")
    main.child("a1", "y")
    main.child("a2", "z").bash("make deploy")
    main.result(call, "The log says agentId: a2", toolUseResult={"agentId": "a1"})
    assert [link.call_id for link in did("make deploy").chain] == [None]


def test_the_same_brief_given_long_afterwards_is_another_agents(store, did):
    main = store.session("Go.")
    main.child("a1", "Same brief.").bash("make deploy")
    for _ in range(3600):
        store.tick()
    main.call("Task", prompt="Same brief.")
    assert [link.call_id for link in did("make deploy").chain] == [None]


@pytest.mark.parametrize(("cut", "prompt"), [("Now deploy", None), ("Just look", "Just look.")])
def test_a_cut_prompt_ends_the_one_before_unless_it_repeats_it(store, did, cut, prompt):
    main = store.session("Just look.")
    main.user(f"{cut} LOST")
    main.path.write_text(main.path.read_text().partition(" LOST")[0] + "\n")
    main.bash("make one")
    main.spawn("a1").bash("make two")
    found = [did(text).prompt for text in ("make one", "make two")]
    assert [each and each.text for each in found] == [prompt] * 2


def test_an_outcome_is_sought_where_the_agent_went_on(store, did):
    main = store.session("Go.")
    agent = main.spawn("a1")
    call = agent.call("Bash", command="make deploy")
    place = store.projects / "-work-app--worktree" / main.session / "subagents" / agent.path.name
    Thread(store, place, main.session, "a1", main.cwd).result(call, "Exit code 1", error=True)
    assert did("make deploy").outcome == "failed"
