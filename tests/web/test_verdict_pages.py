"""Verdicts, triggers and modes in the report and the replay."""

import pytest


@pytest.fixture
def day(store):
    main = store.session()
    main.user("Plan the release", permissionMode="plan")
    main.say("Shall I ship <b>it</b>?")
    main.user("yes", permissionMode="bypassPermissions")
    main.bash("make ship", "Exit code 7\nno <i>disk</i>", error=True)
    main.user("wipe <u>it</u>", isMeta=True, origin={"kind": "peer"})
    main.bash("make wipe")
    return main


def test_a_report_gives_the_reason_the_error_and_the_cause(day, run, page, expect, tmp_path):
    out = tmp_path / "report.html"
    assert run("who", "make ", day.path, "--html", out).returncode == 0
    page.goto(out.as_uri())
    shipped, wiped = page.locator(".finding").all()
    expect(shipped.locator(".outcome")).to_contain_text("failed · exit 7")
    for words in ("In answer to: Shall I ship <b>it</b>?", "no <i>disk</i>", "Allowed by the mode"):
        expect(shipped).to_contain_text(words)
    steps = ["No person's words", "wipe <u>it</u>", "make wipe"]
    expect(wiped.locator(".chain > li")).to_contain_text(steps)


def test_a_replay_marks_the_change_of_mode_and_the_bypass(day, show, expect):
    page = show(day.path)
    expect(page.locator("#notices")).to_contain_text("Permissions were bypassed")
    expect(page.locator("#facts")).to_contain_text("plan, then bypassPermissions")
    mark = page.locator('.row[data-type="mode"]')
    expect(mark).to_contain_text("permission mode: plan → bypassPermissions")
    expect(page.locator(".outcome").first).to_contain_text("failed · exit 7")
