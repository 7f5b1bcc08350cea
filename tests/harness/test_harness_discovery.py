"""`sessions`, `identity`, `locate` and `gather`."""

import json
import pickle

import harness_claude as claude
import harness_codex as codex
import pytest
from harness_files import moment, spoken, uuid, write_text
from harness_stores import STORES, build_all

import agentspoor


def ids(paths, **options):
    return [session.session_id for session in agentspoor.sessions(paths, **options)]


@pytest.mark.parametrize("harness", STORES)
def test_locate_gather_and_identity_agree_with_the_listing(tmp_path, harness):
    _, name, agents = STORES[harness]
    [listed] = agentspoor.sessions(build_all(tmp_path), session_id=name)
    found, task = agentspoor.locate(name, tmp_path), agentspoor.gather(name, tmp_path)
    assert (listed.harness, found.path, task.path) == (harness, listed.path, listed.path)
    assert task.subagent_paths == listed.subagent_paths
    assert found.subagent_paths == (() if harness == "codex" else listed.subagent_paths)
    assert {agent.agent_id for agent in task.agents} == agents
    assert all(agent.spawn.call_id for agent in task.agents)
    assert agentspoor.gather(pickle.loads(pickle.dumps(found))).agents == task.agents
    for path in (listed.path, *listed.other_paths, *listed.subagent_paths):
        own = agentspoor.identity(path)
        assert (own.harness, own.session_id, own.path) == (harness, name, path)
        assert (own.agent_id in agents) == (path in listed.subagent_paths)


def test_codex_child_thread_is_accepted_for_a_session(tmp_path):
    codex.build(tmp_path)
    assert ids(tmp_path, session_id=codex.LEAF[:8]) == [codex.ROOT]
    thread = agentspoor.locate(codex.LEAF[:8], tmp_path)
    assert (thread.session_id, thread.agent_id, thread.orphan) == (codex.ROOT, codex.LEAF, False)
    assert codex.LEAF in thread.path.name
    agentspoor.locate(codex.ROOT, tmp_path).path.unlink()
    assert agentspoor.locate(codex.LEAF, tmp_path).orphan


def test_ambiguous_prefix_lists_the_candidates(tmp_path, run):
    build_all(tmp_path)
    wanted = [claude.CODE, claude.DESKTOP, claude.COWORK]
    with pytest.raises(agentspoor.AmbiguousIdError) as raised:
        agentspoor.locate("000000d", tmp_path)
    assert list(raised.value.candidates) == wanted
    shown = run("show", "000000d", tmp_path)
    assert (shown.returncode, shown.stdout) == (2, "")
    assert all(name in shown.stderr for name in wanted)


def test_unknown_id_and_file_that_is_no_transcript(tmp_path):
    build_all(tmp_path)
    for look_up in (agentspoor.locate, agentspoor.gather, agentspoor.events, agentspoor.stats):
        with pytest.raises(FileNotFoundError, match="ffff"):
            look_up("ffff", tmp_path)
    with pytest.raises(agentspoor.AgentspoorError, match="not a transcript"):
        agentspoor.identity(write_text(tmp_path / "notes.txt", "Hello"))


def test_reference_stays_valid_as_the_session_grows(tmp_path):
    claude.build_code(tmp_path)
    reference = agentspoor.locate(claude.CODE, tmp_path)
    with reference.path.open("a") as file:
        print(json.dumps(claude.user("And again", sessionId=claude.CODE)), file=file)
    claude.transcript(tmp_path, claude.CODE, [claude.user("Late")], agent="a9", at=90)
    assert spoken(reference)[-1] == ("prompt", "And again")
    assert ("brief", "Late") in spoken(reference, include_subagents=True)


def test_listing_reads_only_the_head_and_the_tail(tmp_path):
    bulk = [claude.say(f"{i} " + "x" * 10_000) for i in range(400)]
    title = {"type": "custom-title", "customTitle": "Named late"}
    path = claude.transcript(tmp_path, claude.CODE, [claude.user("Go"), *bulk, title])
    found = agentspoor.sessions(tmp_path)
    assert [(s.title, s.updated) for s in found] == [("Named late", moment(401))]
    assert found.account.bytes < path.stat().st_size / 10


def test_filters_use_recorded_time_and_cwd(tmp_path):
    claude.transcript(tmp_path, uuid(1), [claude.user("Go")], cwd="/shop/front")
    claude.transcript(tmp_path, uuid(2), [claude.user("Go")], cwd="/shopping", at=100)
    assert ids(tmp_path) == [uuid(1), uuid(2)]
    assert ids(tmp_path, cwd="/shop") == ids(tmp_path, until=moment(50)) == [uuid(1)]
    assert ids(tmp_path, since=moment(50)) == [uuid(2)]


def test_unreadable_file_does_not_end_the_scan_and_is_listed(tmp_path, run):
    codex.build(tmp_path)
    broken = tmp_path / f".codex/sessions/rollout-2026-03-02T11-00-00-{uuid(9)}.jsonl"
    broken.symlink_to("gone.jsonl")
    write_text(tmp_path / ".codex/config.toml", "")
    found = agentspoor.sessions(tmp_path)
    assert [session.session_id for session in found] == [codex.ROOT]
    assert [error.path for error in found.account.errors] == [broken]
    account = run("sessions", tmp_path, "-v").stderr
    assert broken.name in account
    assert "config.toml" in account


def test_command_prints_the_fields_or_the_paths(tmp_path, run):
    codex.build(tmp_path)
    fields = json.loads(run("sessions", tmp_path, "--json").stdout)
    assert (fields["harness"], fields["cwd"], fields["orphan"]) == ("codex", "/work/shop", False)
    assert (fields["version"], fields["title"]) == ("0.150.0", None)
    paths = run("sessions", tmp_path, "-l").stdout.splitlines()
    assert paths == [fields["path"], *fields["subagent_paths"]]
    assert len(paths) == 3
