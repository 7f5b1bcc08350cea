import pytest

from web.web_store import HOSTILE, Transcript, cursor_database, hostile


@pytest.fixture
def home(page, serve, root, story, expect):
    docs = Transcript(root, "d0c5d0c5", cwd="/srv/docs", start="2026-03-05T12:00:00")
    docs.prompt("Write the manual").call("call_make", "Bash", {"command": "make pytest"}).write()
    page.goto(serve(root).url)
    expect(page.locator(".name")).to_have_text(["Write the manual", "Checkout total"])
    return page


def who(page, text):
    page.fill("#text", text)
    page.press("#text", "Enter")


def test_filters_and_order(home, expect):
    names = home.locator(".name")
    home.fill("#filter", "CHECKOUT total")
    expect(names).to_have_text(["Checkout total"])
    expect(home.locator("#count")).to_have_text("1 of 2 sessions")
    home.click("#reset")
    home.select_option("#cwd", "/srv/docs")
    expect(names).to_have_text(["Write the manual"])
    home.click("#reset")
    home.get_by_role("button", name="Session", exact=True).click()
    expect(names).to_have_text(["Checkout total", "Write the manual"])


def test_a_bar_of_the_chart_picks_its_day(home, expect):
    home.get_by_title("2026-03-02 09:00: 1 session").click()
    expect(home.locator("#since")).to_have_value("2026-03-02")
    expect(home.locator(".name")).to_have_text(["Checkout total"])


def test_a_session_opens_its_replay_and_back_keeps_the_filter(home, expect):
    home.fill("#filter", "manual")
    home.click("a.session")
    expect(home.locator(".row").first).to_contain_text("Write the manual")
    home.go_back()
    expect(home.locator(".name")).to_have_text(["Write the manual"])


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("curl gateway", "call_curl"),
        ("test line 187", "call_test"),
        ("audit is done", "The audit is done."),
        ("Now audit", "Prompt 2"),
        ("zebras", "Harness reminder"),
    ],
)
def test_a_finding_opens_the_replay_at_its_event(home, expect, text, event):
    who(home, text)
    home.get_by_text("Open in replay").click()
    expect(home.locator(".row.current")).to_contain_text(event)
    expect(home.locator(".row.current mark").last).to_have_text(text)
    expect(home.locator(".row.current mark").last).to_be_in_viewport()
    home.go_back()
    expect(home.locator(".finding mark")).to_have_text(text)


def test_a_finding_in_a_database_has_no_line_and_is_still_found(page, serve, tmp_path, expect):
    chats = {
        "one": ["Hello", "Hi"],
        "two": ["Rename it", "Looking.", "Go on", "Renamed to walrus."],
    }
    page.goto(serve(cursor_database(tmp_path, chats)).url)
    expect(page.locator("a.session")).to_have_count(2)
    who(page, "walrus")
    page.get_by_text("Open in replay").click()
    expect(page.locator(".row.current")).to_contain_text("Renamed to walrus.")
    expect(page.locator(".row")).to_have_count(4)


def test_each_step_of_a_chain_is_a_link(home, expect):
    who(home, "curl gateway")
    for step, event in enumerate(["Now audit", "aouter", "ainner"]):
        home.locator(".chain a").nth(step).click()
        expect(home.locator(".row.current")).to_contain_text(event)
        home.click("#back")
        expect(home.locator("#text")).to_have_value("curl gateway")


def test_search_options_filters_and_errors(home, expect):
    home.check("#regex")
    home.check("#ignore-case")
    who(home, "PYTEST( -x|$)")
    expect(home.locator(".finding")).to_have_count(2)
    home.select_option("#cwd", "/srv/docs")
    expect(home.locator(".finding")).to_have_count(1)
    who(home, "(unclosed")
    expect(home.get_by_role("alert")).to_contain_text("unclosed")
    who(home, "no such text")
    expect(home.locator("#results")).to_contain_text("Not found with the filters --cwd /srv/docs")
    home.click("#close-findings")
    expect(home.locator("a.session")).to_be_visible()


def test_new_sessions_appear(home, root, expect):
    Transcript(root, "11111111", start="2026-04-01T00:00:00").prompt("Brand new").write()
    home.click("#refresh")
    expect(home.locator(".name").first).to_have_text("Brand new")
    Transcript(root, "22222222").prompt("Newer still").write()
    who(home, "Newer still")
    home.get_by_text("Open in replay").click()
    expect(home.locator(".row.current")).to_contain_text("Newer still")


def test_findings_beyond_the_first_thousand_are_announced(page, serve, root, expect):
    main = Transcript(root).prompt("Go")
    for n in range(1001):
        main.call(f"call_{n}", "Bash", {"command": "tick-tock"}, "ok")
    page.goto(serve(main.write()).url)
    who(page, "tick-tock")
    page.get_by_text("Load up to 10,000").click()
    expect(page.locator(".findings [role=status]")).to_have_text("1,001 findings")


def test_hostile_text_stays_text(page, serve, root, expect):
    hostile(root).write()
    page.goto(serve(root).url)
    expect(page.locator(".name")).to_contain_text("</script><script>")
    who(page, "marker </script>")
    expect(page.locator(".finding")).to_contain_text(HOSTILE)
    assert page.evaluate("window.pwned") is None
    assert page.locator("img, a[href]:not([href^='replay?'])").count() == 0
    page.get_by_text("Open in replay").click()
    expect(page.locator(".row.current")).to_contain_text(HOSTILE)
    assert page.evaluate("window.pwned") is None


def test_a_stopped_server_is_explained(page, serve, story, expect):
    server = serve(story)
    page.goto(server.url)
    expect(page.locator(".name")).to_have_count(1)
    server.kill()
    server.wait()
    who(page, "anything")
    expect(page.get_by_role("alert")).to_contain_text("still running")
