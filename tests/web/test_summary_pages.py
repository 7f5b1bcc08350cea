"""The summary that opens a replay, and the dashboard's counts."""

import re

import harness_opencode as code
import pytest

from web.web_store import HOSTILE

DENIED = "Permission to use Bash has been denied."


def test_a_replay_opens_with_the_summary_and_its_items_lead_to_events(show, run, expect):
    page = show("5f3a", demo=True)
    text = run("summary", "5f3a", "--demo").stdout.splitlines()
    headings = page.locator("#summary h2").all_text_contents()
    assert len(headings) >= 8 and set(headings) <= set(text)
    page.locator("#summary button", has_text="rates.example").last.click()
    expect(page.locator("#summary-sections")).to_be_hidden()
    expect(page.locator(".row.current")).to_contain_text("rates.example")
    page.keyboard.press("s")
    expect(page.locator("#summary-sections")).to_be_visible()


def test_a_link_to_an_event_leaves_the_summary_closed(show, expect):
    page = show("5f3a", fragment="#line=1", demo=True)
    expect(page.locator(".row.current")).to_be_visible()
    expect(page.locator("#summary-sections")).to_be_hidden()


def test_the_summary_shows_markup_as_text(show, store, expect):
    main = store.session(HOSTILE)
    page = show(main.path)
    expect(page.locator("#summary .recorded").first).to_contain_text(HOSTILE[:8])
    expect(page.locator("#summary :is(img, script, a)")).to_have_count(0)


def test_an_item_of_a_database_leads_to_its_call(show, tmp_path, expect):
    failed = code.bash("c2", "make ship", metadata={"exit": 2})
    whole = code.session(code.SESSION, code.user("Go"), code.answer(code.bash("c1", "ls"), failed))
    code.database(tmp_path / "home", whole)
    page = show(code.SESSION, tmp_path / "home")
    page.locator("#summary button", has_text="make ship").click()
    expect(page.locator(".row.current")).to_contain_text("make ship")


def test_a_compaction_agent_is_no_unknown_spawn(show, store, expect):
    main = store.session("Go")
    main.child("acompact-5d1e07", "Summarise").say("So far, so good.")
    body = show(main.path).locator("body")
    expect(body).to_contain_text("started by the harness")
    expect(body).not_to_contain_text(
        re.compile("unlinked|spawning call not known"), use_inner_text=True
    )


@pytest.fixture
def week(store):
    store.session("Quiet").bash("ls")
    broken = store.session("Broken")
    broken.bash("make", "Exit code 2", error=True)
    broken.spawn("a1").bash("make", "Exit code 2", error=True)
    wild = store.session("Wild")
    wild.user("Careful", permissionMode="default")
    wild.bash("git push --force", DENIED, error=True)
    wild.bash("make", "Exit code 2", error=True)
    wild.user("Go", permissionMode="bypassPermissions")
    return store.home


def test_sessions_are_sorted_and_filtered_by_what_went_wrong(page, serve, week, expect):
    page.goto(serve(week).url)
    names = page.locator("a.session .name")
    expect(page.locator("a.session .mark")).to_have_text(
        [*("1", "1", "1", "yes"), *("2", "", "", "?"), *("", "", "", "?")]
    )
    page.locator("#columns button", has_text="Failed").click()
    expect(names).to_have_text(["Broken", "Wild", "Quiet"])
    page.get_by_text("With failures").click()
    expect(names).to_have_text(["Broken", "Wild"])
    for only in ("With refusals", "With alerts", "Permissions bypassed"):
        page.click("#reset")
        expect(names).to_have_count(3)
        page.get_by_text(only).click()
        expect(names).to_have_text(["Wild"])
    names.click()
    page.click("#back")
    expect(names).to_have_text(["Wild"])


def test_the_list_does_not_wait_for_the_counts(page, serve, week, expect):
    held = []
    page.route("**/api/marks?*count=outcomes", lambda route: held.append(route))
    page.goto(serve(week).url)
    expect(page.locator("a.session .mark")).to_have_text(["…"] * 12)
    page.get_by_text("With failures").click()
    expect(page.locator("#feed")).to_have_text("Counting…")
    held[0].continue_()
    expect(page.locator("a.session")).to_have_count(2)


def test_a_count_that_fails_is_not_shown_as_none(page, serve, week, expect):
    page.route("**/api/marks?*", lambda route: route.fulfill(status=500, body="No room."))
    page.goto(serve(week).url)
    expect(page.locator("#marks")).to_contain_text("Counting failed: No room.")
    expect(page.locator("a.session .mark")).to_have_text(["?"] * 12)
