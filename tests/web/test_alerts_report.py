"""The page of `hunt --html`, on rules of the tests' own."""

import json

import pytest

from web.web_store import HOSTILE, TOKEN, Transcript, hostile

REFUSAL = "The user doesn't want to proceed with this tool use."


def rule(program, level, **fields):
    return {
        "title": f"Ran {program}",
        "name": program,
        "level": level,
        "tags": ["agentspoor.destructive"],
        "logsource": {"category": "process_creation"},
        "detection": {"it": {"program": program}, "condition": "it"},
    } | fields


def sequence(*programs):
    steps = {"type": "temporal_ordered", "rules": programs, "timespan": "1h"}
    return {"title": "One, then the other", "name": "pair", "level": "high", "correlation": steps}


RULES = [rule("wipe", "critical"), rule("sweep", "medium"), rule("dust", "low")]


@pytest.fixture
def report(run, page, root, tmp_path):
    def report(*args, rules=RULES):
        out, file = tmp_path / "report.html", tmp_path / "rules.yml"
        file.write_text("\n---\n".join(map(json.dumps, rules)))
        done = run("hunt", "--no-default-rules", "--rules", file, *args, root, "--html", out)
        assert f"wrote {out}" in done.stderr
        page.goto(out.as_uri())
        return page

    return report


@pytest.fixture
def day(root):
    main = Transcript(root).prompt("Tidy up")
    main.call("c1", "Bash", {"command": "sweep floor"}, "ok")
    main.call("c2", "Bash", {"command": "wipe all"}, REFUSAL, error=True)
    main.call("c3", "Bash", {"command": "sweep attic"}, "Exit code 1", error=True)
    main.call("c4", "Bash", {"command": "dust shelf"}, "ok")
    helper = main.spawn("c5", "ahelper", "Do the cellar")
    helper.call("c6", "Bash", {"command": f"wipe cellar {TOKEN}"})
    return main.write()


def cells(page):
    return [row.locator("td").all_text_contents() for row in page.locator(".tally tbody tr").all()]


def test_the_table_counts_by_level_rule_and_outcome(report, day):
    page = report()
    assert page.locator("th").all_text_contents()[3:] == ["ran", "refused", "outcome unknown"]
    assert cells(page) == [
        ["critical", "Ran wipe wipe", "destructive", "0", "1", "1"],
        ["medium", "Ran sweep sweep", "destructive", "2", "0", "0"],
    ]
    assert page.locator("tfoot .count").all_text_contents() == ["2", "1", "1"]


def test_what_was_refused_comes_apart_and_last(report, day, expect):
    order = ["Ran, or may", "wipe cellar", "sweep floor", "sweep attic", "Refused", "wipe all"]
    expect(report().locator(".part, .alert")).to_contain_text(order)


def test_an_alert_has_its_rule_chain_outcome_and_authority(report, day, tmp_path, expect):
    card = report().locator(".alert").first
    expect(card.locator(".rule > *")).to_contain_text(["critical", "Ran wipe", "destructive"])
    expect(card.locator(".chain > li")).to_contain_text(["Tidy up", "Do the cellar", "wipe cellar"])
    expect(card.locator(".outcome")).to_contain_text("unknown")
    expect(card).to_contain_text("mode acceptEdits")
    assert TOKEN not in (tmp_path / "report.html").read_text()


def test_a_rule_a_chip_and_a_text_each_narrow_the_list(report, day, expect):
    page = report("--level", "low")
    cards = page.locator(".alert pre:has(mark)")
    page.get_by_role("button", name="Ran sweep").click()
    expect(cards).to_have_text(["sweep floor", "sweep attic"])
    page.get_by_role("button", name="Ran wipe").click()
    page.locator(".chip", has_text="unknown").click()
    expect(cards).to_have_text(["wipe all"])
    expect(page.locator(".part")).to_contain_text(["Refused"])
    page.get_by_role("button", name="Ran wipe").click()
    expect(page.get_by_role("status")).to_have_text("4 of 5 alerts")
    page.fill(".findings input", "shelf")
    expect(cards).to_have_text(["dust shelf"])


def test_an_earlier_step_opens_to_its_own_chain(report, root, expect):
    main = Transcript(root).prompt("Tidy up")
    main.spawn("c1", "ahelper", "Do the attic").call("c2", "Bash", {"command": "dust attic"}, "ok")
    main.call("c3", "Bash", {"command": "sweep floor"}, "ok")
    main.call("c4", "Bash", {"command": "wipe floor"}, "ok").write()
    page = report(rules=[*RULES, sequence("dust", "sweep")])
    page.fill(".findings input", "dust attic")
    expect(page.get_by_role("status")).to_have_text("1 of 2 alerts")
    step = page.locator(".earlier summary")
    expect(step).to_contain_text("ahelper")
    step.click()
    expect(page.locator(".earlier .chain > li")).to_contain_text(["Tidy", "Do the", "dust attic"])


def test_a_prompt_is_not_counted_as_a_call_that_ran(report, day, expect):
    found = {"it": {"event_type": "user_input", "content|contains": "tidy"}, "condition": "it"}
    page = report(rules=[rule("tidy", "high", logsource={"product": "ai_agent"}, detection=found)])
    assert cells(page)[0][3:] == ["0", "0", "0", "1"]
    expect(page.locator(".part")).to_have_text(["Not calls"])


def test_no_alerts(report, day, root, tmp_path, expect):
    page = report("--level", "high", rules=RULES[1:])
    clean = "No alerts at level high or above, and everything was searched."
    expect(page.locator("main")).to_have_text(clean)
    expect(page.locator("#facts")).to_contain_text("--no-default-rules --rules")
    gate = report("--fail-on", "low", rules=[rule("absent", "high")])
    expect(gate.locator("main")).to_contain_text("No alerts at level low")
    narrowed = report("--category", "destructive", rules=[rule("absent", "high")])
    expect(narrowed.locator("main")).to_contain_text("with the filters --category destructive")
    expect(report("--state", tmp_path / "state").locator("#facts")).to_contain_text("4 new alerts")
    expect(report("--state", tmp_path / "state").locator("main")).to_contain_text("No new alerts")


def test_no_alerts_in_an_incomplete_search(report, day, expect):
    day.with_name("torn.jsonl.gz").write_bytes(b"\x1f\x8b\x08 not gzip")
    page = report(rules=[rule("absent", "high")])
    expect(page.locator("main")).to_contain_text("but something could not be searched")
    expect(page.locator("#notices")).to_contain_text("torn.jsonl.gz")


def test_thousands_are_drawn_a_page_at_a_time(report, root, expect):
    main = Transcript(root).prompt("Go")
    for n in range(3000):
        main.call(f"call_{n}", "Bash", {"command": f"sweep node-{n}."}, "ok")
    main.write()
    page = report()
    assert cells(page)[0][3] == "3,000"
    expect(page.locator(".alert")).to_have_count(50)
    page.locator(".findings > .button").scroll_into_view_if_needed()
    expect(page.locator(".alert").nth(50)).to_contain_text("node-50.")
    expect(page.locator(".part")).to_have_count(1)


def test_hostile_text_stays_text(report, root, expect):
    main = hostile(root)
    main.call("call_sweep", "Bash", {"command": "sweep"}, "ok").write()
    found = {"it": {"command|startswith": "marker"}, "condition": "it"}
    marker = rule("marker", "low", logsource={"product": "ai_agent"}, detection=found)
    page = report(rules=[marker, RULES[1], sequence("marker", "sweep") | {"title": HOSTILE}])
    expect(page.locator(".tally button")).to_have_text(HOSTILE)
    expect(page.locator("h3")).to_have_text(HOSTILE)
    page.locator(".earlier summary", has_text="<a href=").click()
    expect(page.locator(".earlier .chain")).to_contain_text(HOSTILE)
    assert page.evaluate("window.pwned") is None
    assert page.locator("img, a").count() == 0
