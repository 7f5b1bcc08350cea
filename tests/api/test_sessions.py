"""Sessions whose records lie in several files."""

import shutil

import pytest

import agentspoor


@pytest.mark.parametrize("step", [1, -1])
def test_a_backup_is_not_counted_twice(store, step):
    main = store.session("Go.")
    main.spawn("a1").bash("ls")
    backup = shutil.copytree(store.projects, store.home / ".claude/backup/projects")
    main.bash("pwd", error=True)
    for figures in (
        agentspoor.stats(main.session, store.home, include_subagents=True),
        agentspoor.stats(all=True, paths=[backup, store.projects][::step], threads=1),
    ):
        assert (figures.tool_calls_by_name, figures.failed_calls) == ({"Bash": 2, "Agent": 1}, 1)
    events = agentspoor.events(main.session, store.home)
    assert [event.tool for event in events if event.type == "call"] == ["Agent", "Bash"]


@pytest.mark.parametrize("folder", ["subagents", "subagents/workflows/wf_1"])
def test_since_sees_an_agent_that_outlasts_its_session(store, folder):
    agent = store.session("Go.").child("a1", "Keep watch.", folder)
    store.session("Earlier.").spawn("a2")
    since = store.tick()
    agent.bash("ls")
    assert [found.subagent_paths for found in agentspoor.sessions(store.home, since=since)] == [
        (agent.path,)
    ]


def test_copies_that_went_separate_ways_are_both_shown(store):
    main = store.session("Go.")
    backup = shutil.copytree(store.projects, store.home / ".claude/backup/projects")
    main.say("In the first, at length.")
    main.path = backup / main.path.relative_to(store.projects)
    main.say("In the second.")
    events = agentspoor.events(main.session, store.home)
    assert [event.text for event in events if event.type == "message"] == [
        "In the first, at length.",
        "In the second.",
    ]
