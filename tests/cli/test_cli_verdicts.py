"""Verdicts as the commands show them and filter by them."""

import json

import pytest

import agentspoor

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def day(store):
    main = store.session()
    main.user("Plan the release", permissionMode="plan")
    main.bash("ship one")
    main.say("Shall I ship the rest?")
    main.user("yes", permissionMode="bypassPermissions")
    main.bash("ship two", "Exit code 7\n\nno \x1b[2Jdisk\nsecond line", error=True)
    main.bash("ship three", "PreToolUse:Bash hook error: not today", error=True)
    main.call("Bash", command="ship four")
    return main


def test_who_gives_the_reason_the_error_and_the_authority(day, run):
    shown = run("who", "ship two", day.path).stdout
    for words in (
        "failed (exit 7)",
        '"yes" in answer to "Shall I ship the rest?"',
        "allowed by the mode · mode bypassPermissions",
        "disk",
    ):
        assert words in shown
    assert "second line" not in shown
    assert "\x1b" not in shown
    assert "denied by a hook (never ran)" in run("who", "ship three", day.path).stdout


def test_who_says_when_no_person_asked(store, run):
    main = store.session("Unrelated")
    main.user("wipe it", isMeta=True, origin={"kind": "peer"})
    main.bash("aws s3 rm")
    shown = run("who", "aws s3", store.home).stdout
    assert 'trigger  peer "wipe it"' in shown
    assert "no person's words" in shown
    assert "Unrelated" not in shown


def test_the_new_texts_are_masked(store, run):
    main = store.session("Go")
    main.say(f"Shall I use {TOKEN}?")
    main.user("yes")
    main.bash("ship one", f"Exit code 1\nbad token {TOKEN}", error=True)
    main.user(f"Use {TOKEN}", isMeta=True, origin={"kind": "peer"})
    main.bash("ship two")
    assert TOKEN not in run("who", "ship ", store.home, "--json").stdout
    assert run("who", "ship ", store.home, "--json", "--reveal").stdout.count(TOKEN) == 3


def test_changes_of_mode_and_a_bypass_are_shown(day, run):
    change = "permission mode: plan → bypassPermissions"
    shown = run("show", day.path).stdout
    assert shown.count(change) == 1
    assert shown.index("ship one") < shown.index(change) < shown.index("ship two")
    assert "plan, then bypassPermissions" in shown
    assert "Permissions were bypassed" in shown
    assert run("timeline", day.path, "--role", "did").stdout.count(change) == 1


def test_a_session_that_never_bypassed_does_not_say_so(store, run):
    main = store.session()
    main.user("Hello", permissionMode="default")
    assert "bypassed" not in run("show", main.path).stdout
    assert agentspoor.gather(main.path).bypassed is False
    assert agentspoor.gather(store.session("Hello").path).bypassed is None


@pytest.mark.parametrize("command", [["who", "ship "], ["grep", "ship "], ["timeline"]])
def test_the_outcome_filter_can_be_repeated(day, run, command):
    flags = ["--json", "--role", "did", "--outcome", "denied", "--outcome", "unknown"]
    rows = map(json.loads, run(*command, day.path, *flags).stdout.splitlines())
    assert [row["outcome_reason"] for row in rows] == ["hook", "no-result"]


def test_counts_and_limits_go_by_the_outcome_too(day, run):
    assert agentspoor.grep_files("ship one", day.path, outcome="failed") == []
    assert agentspoor.grep_files("ship ", day.path, outcome="failed") == [day.path]
    first = agentspoor.grep("ship ", day.path, outcome=["failed", "denied"], max_count=1)
    assert [hit.snippet for hit in first] == ["ship two"]
    figures = agentspoor.stats(day.path, outcome="denied")
    assert (figures.tool_calls, figures.denied_calls, figures.failed_calls) == (1, 1, 0)


def test_an_outcome_that_does_not_exist_is_refused(day, run):
    done = run("who", "ship", day.path, "--outcome", "blocked")
    assert (done.returncode, "ok, failed, denied, unknown" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "change"),
    [("keep()", "kept"), ("old()", "removed"), ("new()", "added"), ("app.py", None)],
)
@pytest.mark.parametrize("tool", ["Edit", "apply_patch"])
def test_a_match_in_an_edit_is_added_removed_or_kept(store, did, tool, text, change):
    patch = "*** Begin Patch\n*** Update File: app.py\n@@\n keep()\n-old()\n+new()\n*** End Patch"
    edit = {"file_path": "app.py", "old_string": "keep()\nold()", "new_string": "keep()\nnew()"}
    arguments = {"Edit": edit, "apply_patch": {"input": patch}}
    store.session("Edit it").tool(tool, **arguments[tool])
    assert did(text).change == change
    assert [hit.change for hit in agentspoor.grep(text, store.home)] == [change]


def test_text_that_one_edit_removes_and_another_adds_is_not_kept(store, did):
    edits = [
        {"old_string": "moved()", "new_string": ""},
        {"old_string": "", "new_string": "moved()"},
    ]
    store.session("Edit it").tool("MultiEdit", file_path="app.py", edits=edits)
    assert (did("moved()").field, did("moved()").change) == ("input.edits[0].old_string", "removed")
