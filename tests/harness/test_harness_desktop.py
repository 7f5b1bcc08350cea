"""Claude Desktop's Code tab, and Cowork."""

import pytest
from harness_claude import (
    APP,
    CODE,
    COWORK,
    DESKTOP,
    INNER,
    LINUX,
    audit,
    build_code,
    build_cowork,
    build_desktop,
    cowork,
    desktop,
    say,
    transcript,
    turn_end,
    use,
    user,
)
from harness_files import AWKWARD, blamed, chain, did, findings, spoken, uuid

import agentspoor


def listed(paths, **options):
    return [(s.harness, s.session_id) for s in agentspoor.sessions(paths, **options)]


def test_metadata_is_laid_over_the_transcript(tmp_path):
    build_desktop(tmp_path)
    [found] = agentspoor.sessions(tmp_path)
    assert (found.harness, found.path.name) == ("claude-desktop", f"{DESKTOP}.jsonl")
    laid_over = (found.title, found.model, found.permission_mode, found.branch)
    assert laid_over == ("Stock the shelves", "claude-app", "plan", "shelves")
    assert did(AWKWARD, tmp_path).harness == "claude-desktop"


def test_claude_code_includes_desktop_but_not_the_reverse(tmp_path):
    build_desktop(tmp_path)
    build_code(tmp_path)
    assert {name for _, name in listed(tmp_path, harness="claude-code")} == {CODE, DESKTOP}
    assert listed(tmp_path, harness="claude-desktop") == [("claude-desktop", DESKTOP)]
    assert did(AWKWARD, tmp_path, harness="claude-desktop").session_id == DESKTOP
    assert agentspoor.stats(paths=tmp_path, all=True, harness="claude-desktop").tool_calls == 1


def test_metadata_leads_to_its_transcript(tmp_path):
    meta = build_desktop(tmp_path)
    assert did(AWKWARD, tmp_path / LINUX).session_id == DESKTOP
    assert agentspoor.identity(meta).path.name == f"{DESKTOP}.jsonl"
    assert spoken(meta)[0] == ("prompt", "Stock up")
    assert agentspoor.locate(f"local_{APP}", tmp_path).path.name == f"{DESKTOP}.jsonl"


def test_expired_transcript_stays_visible(tmp_path):
    meta = desktop(tmp_path)
    [found] = agentspoor.sessions(tmp_path)
    assert (found.expired, found.path, found.title) == (True, meta, "Stock the shelves")
    for session in (DESKTOP, found):
        with pytest.raises(FileNotFoundError, match="only the metadata"):
            agentspoor.events(session, tmp_path)


def test_dot_claude_is_read_though_the_config_is_elsewhere(scratch_home, tmp_path, monkeypatch):
    build_desktop(scratch_home)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert did(AWKWARD, None).harness == "claude-desktop"


def test_coworks_two_copies_are_one_conversation(tmp_path):
    folder = build_cowork(tmp_path)
    assert listed(tmp_path) == [("claude-cowork", COWORK)]
    found = did(AWKWARD, tmp_path)
    assert (found.session_id, found.path.name) == (COWORK, f"{INNER}.jsonl")
    assert (found.tool, found.canonical_tool) == ("mcp__workspace__bash", "Bash")
    assert [copy.path.name for copy in found.copies] == ["audit.jsonl"]
    assert [len(findings(text, tmp_path)) for text in ("Sort them", "Sorted.")] == [1, 1]
    figures = agentspoor.stats(COWORK, tmp_path)
    assert (figures.user_messages, figures.tool_calls, figures.tokens.output) == (1, 2, 3)
    assert spoken(folder / "audit.jsonl") == spoken(COWORK, tmp_path)
    assert agentspoor.identity(folder.with_suffix(".json")).title == "Sort the receipts"


def test_subagent_in_both_copies_is_one_agent(tmp_path):
    build_cowork(tmp_path)
    assert chain(did("sum receipts", tmp_path)) == [("toolu_a2", "a2")]
    assert [found.type for found in findings("Add them up", tmp_path)] == ["call", "brief"]
    assert [agent.agent_id for agent in agentspoor.gather(COWORK, tmp_path).agents] == ["a2"]


def test_key_and_user_files_are_not_read(tmp_path):
    build_cowork(tmp_path)
    names = {path.name for path in agentspoor.grep_files("sum receipts", tmp_path)}
    assert names == {"audit.jsonl", "agent-a2.jsonl"}


@pytest.mark.parametrize(
    "place", [{}, {"below": "agent"}, {"name": COWORK}, {"name": COWORK[:8]}], ids=str
)
def test_identity_is_the_metadatas_whatever_the_lines_say(tmp_path, place):
    restarted = use("toolu_1", "Bash", {"command": "make it"}, session_id=uuid(7))
    audit(cowork(tmp_path, **place), [user("Go"), *restarted])
    assert listed(tmp_path) == [("claude-cowork", COWORK)]
    assert did("make it", tmp_path).session_id == COWORK


def test_replayed_prompts_count_once_and_retyped_ones_twice(tmp_path):
    lines = [
        user("Again", uuid=uuid(1)),
        user([{"type": "text", "text": "Again, wrapped"}], uuid=uuid(1), isReplay=True),
        user("Again", uuid=uuid(2)),
        user("Again", uuid=uuid(3), isReplay=True),
        user("Lost original", isReplay=True),
        user("Lost original", isReplay=True),
    ]
    path = audit(cowork(tmp_path), lines)
    assert [text for _, text in spoken(path)] == ["Again"] * 2 + ["Lost original"] * 2


def test_audit_log_alone_gives_nested_chains_and_the_results_tokens(tmp_path):
    lines = [
        {"type": "system", "subtype": "init", "tools": ["Pelican"], "cwd": "/sessions/calm"},
        user("Go"),
        *use("toolu_1", "Agent", {"prompt": "Outer"}),
        *use("toolu_2", "Agent", {"prompt": "Inner"}, parent_tool_use_id="toolu_1"),
        *use("toolu_3", "Bash", {"command": "make it"}, parent_tool_use_id="toolu_2"),
        say("Done.", 29),
        turn_end(75) | {"result": "Done."},
    ]
    path = audit(cowork(tmp_path), lines)
    assert chain(did("make it", path)) == [("toolu_2", "toolu_2"), ("toolu_1", "toolu_1")]
    assert agentspoor.stats(path).tokens.output == 75
    assert [found.role for found in agentspoor.who("Pelican", path)] == ["context"]
    assert len(findings("Done.", path)) == 1


def test_audit_log_fills_in_the_turns_that_the_nested_copy_lacks(tmp_path):
    folder = cowork(tmp_path)
    kept = [user("Yes"), say("First.", 5)]
    transcript(folder, INNER, kept)
    audit(folder, [*kept, turn_end(5), user("Yes"), say("Second.", 1), turn_end(40)])
    assert [text for _, text in spoken(COWORK, tmp_path)] == ["Yes", "First.", "Yes", "Second."]
    assert agentspoor.stats(COWORK, tmp_path).tokens.output == 45


def test_history_that_a_restart_repeats_counts_once(tmp_path):
    folder = cowork(tmp_path)
    before = [user("Go"), *use("toolu_1", "Bash", {"command": "make first"})]
    transcript(folder, INNER, before)
    transcript(folder, uuid(7), [*before, *use("toolu_2", "Bash", {"command": "make second"})])
    calls = [text for kind, text in spoken(COWORK, tmp_path) if kind == "call"]
    assert calls == ["make first", "make second"]
    assert agentspoor.stats(COWORK, tmp_path).tool_calls == 2
    assert len(did("make first", tmp_path).copies) == 1


def test_blame_sees_through_the_virtual_machines_mounts(tmp_path):
    written = {"file_path": "/sessions/calm/mnt/taxes/sum.csv", "content": "1"}
    removed = {"command": "rm mnt/taxes/sum.csv"}
    lines = [*use("toolu_1", "Write", written), *use("toolu_2", "mcp__workspace__bash", removed)]
    audit(cowork(tmp_path), lines)
    assert blamed("/Users/someone/taxes/sum.csv", tmp_path) == [
        ("Write", "write", "ok"),
        ("mcp__workspace__bash", "delete", "ok"),
    ]
    assert blamed("/Users/someone/games/sum.csv", tmp_path) == []


def test_one_id_in_several_stores_is_listed_once_as_cowork(tmp_path):
    audit(cowork(tmp_path), [user("Go")])
    transcript(tmp_path, COWORK, [user("Go")])
    assert listed(tmp_path) == [("claude-cowork", COWORK)]


def test_a_home_named_like_a_cowork_folder_is_not_one(tmp_path):
    build_code(tmp_path / "local_admin")
    assert listed(tmp_path) == [("claude-code", CODE)]


def test_an_apps_own_id_filters_a_search(tmp_path):
    build_desktop(tmp_path)
    build_cowork(tmp_path)
    for own, recorded in ((APP, DESKTOP), (COWORK, COWORK)):
        assert did(AWKWARD, tmp_path, session_id=f"local_{own[:8]}").session_id == recorded


def test_a_moved_config_folder_keeps_its_desktop_sessions(scratch_home, tmp_path, monkeypatch):
    build_desktop(scratch_home)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str((scratch_home / ".claude").rename(tmp_path / "c")))
    assert did(AWKWARD, None, harness="claude-desktop").session_id == DESKTOP


@pytest.mark.parametrize(("so_far", "usd", "total"), [(7, 0.75, 0.75), (4, 0.5, 0.75)])
def test_a_turns_cost_is_a_running_one_if_its_tokens_are(tmp_path, so_far, usd, total):
    def end(output, so_far, usd):
        spent = {"total_cost_usd": usd, "modelUsage": {"small-1": {"outputTokens": so_far}}}
        return turn_end(output) | spent

    lines = [
        user("Go"),
        say("One."),
        end(3, 3, 0.25),
        user("More"),
        say("Two."),
        end(4, so_far, usd),
    ]
    audit(cowork(tmp_path), lines)
    assert agentspoor.summary(COWORK, tmp_path).cost_usd == total
