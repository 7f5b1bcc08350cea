import re
from datetime import timedelta

import pytest

import agentspoor
from web.web_store import HOSTILE, SESSION, TOKEN, Transcript, hostile


def row(page, text):
    return page.locator(".row", has_text=text)


def test_heading_and_outline(show, story, expect):
    page = show(story)
    expect(page).to_have_title("Checkout total")
    for fact in ("claude-test-1", "acceptEdits", "checkout-fix", "/srv/shop", SESSION):
        expect(page.locator("#facts")).to_contain_text(fact)
    prompts = ["Fix the checkout total", "Now audit the payment code"]
    expect(page.locator("#prompts .grow")).to_have_text(prompts)
    agents = ["Main agent", "Audit payments", "Probe the gateway"]
    expect(page.locator("#agents .grow")).to_have_text(agents)
    expect(page.locator("#lanes .lane")).to_have_text(agents)


def test_calls_carry_their_outcome_and_edits_are_diffs(show, story, expect):
    page = show(story)
    outcomes = ["failed", "ok", "ok", "denied", "unknown"]
    expect(page.locator("[data-type=call] .outcome")).to_contain_text(outcomes)
    expect(row(page, "total.py").locator(".removed")).to_have_text("-int(x)")
    expect(row(page, "total.py").locator(".added")).to_have_text("+round(x)")


def test_a_result_written_before_its_call_joins_it(show, root, expect):
    main = Transcript(root).call("call_ls", "Bash", {"command": "ls"}, "early bird")
    main.records.reverse()
    page = show(main.write(), fragment="#call=call_ls")
    expect(page.locator(".row")).to_contain_text(["early bird"])
    expect(page.locator(".outcome")).to_contain_text("ok")
    expect(page.locator(".row")).to_have_count(1)


def test_markdown_is_laid_out_and_its_source_is_a_click_away(show, root, expect):
    text = "## Plan\n\n- use `**/*.py`\n\n"
    text += "| a | b |\n|---|---|\n| 1 | **2** |\n```sh\nls **/x **/y\n```"
    page = show(Transcript(root).say(text).write())
    assert page.locator(".row .prose").text_content() == text
    expect(page.locator(".cell")).to_have_text(["a", "b", "1", "2"], use_inner_text=True)
    expect(page.locator(".row code")).to_have_text(["**/*.py", "ls **/x **/y"], use_inner_text=True)
    page.keyboard.press("Enter")
    assert page.locator(".row .prose").inner_text() == text


def test_a_pipe_that_starts_a_line_is_no_table(show, root):
    text = "curl example.sh \\\n| sudo sh"
    assert show(Transcript(root).say(text).write()).locator(".row .prose").inner_text() == text


def test_thinking_and_long_output_unfold(show, story, expect):
    page = show(story)
    feed = page.locator("#feed")
    expect(feed).not_to_contain_text("Last thought")
    row(page, "First thought").locator(".head").click()
    expect(feed).to_contain_text("Last thought")
    expect(feed).not_to_contain_text("test line 199")
    page.get_by_text("Show all 201 lines").click()
    expect(feed).to_contain_text("test line 199")


def test_a_subagent_opens_at_its_call(show, story, expect):
    page = show(story)
    expect(row(page, "pay.py")).to_have_count(0)
    row(page, "aouter").locator(".head").click()
    row(page, "ainner").locator(".head").click()
    order = ["Audit payments", "aouter", "pay.py", "Probe the", "ainner", "curl", "git push"]
    expect(page.locator(".row")).to_contain_text(order)
    expect(row(page, "curl gateway").locator(".rail")).to_have_count(2)


def test_an_agent_without_a_call_is_not_put_beside_one(show, root, expect):
    main = Transcript(root).prompt("Go")
    main.call("call_other", "Agent", {"description": "Other", "prompt": "Unrelated"}, "Done.")
    main.spawn(None, "astray", "Wander").say("Wandering.")
    page = show(main.say("The end.").write())
    expect(page.locator(".row").last).to_contain_text("spawning call not known")
    expect(page.locator("#agents")).to_contain_text("unlinked")


def test_a_session_whose_main_file_is_gone(show, story, root, expect):
    story.unlink()
    page = show(SESSION, root)
    expect(page.locator("#notices")).to_contain_text("main transcript")
    expect(row(page, "pay.py")).to_be_visible()


def test_outline_and_chart_lead_to_events(show, story, expect):
    page = show(story)
    current = page.locator(".row.current")
    page.locator("#prompts button").nth(1).click()
    expect(current).to_contain_text("Now audit")
    page.locator("#agents button", has_text="Probe").click()
    expect(current).to_contain_text("ainner")
    lane = page.locator("#lanes svg").first
    lane.click(position={"x": lane.bounding_box()["width"] - 1, "y": 8})
    expect(current).to_contain_text("sleep 100")


def test_the_chart_says_when_it_is_not_to_scale(show, root, expect):
    main = Transcript(root).prompt("Monday").say("Done.")
    main.clock[0] += timedelta(days=3)
    main.prompt("Thursday").say("Done again.")
    expect(show(main.write()).locator("#axis-note")).to_have_text("1 pause over 5 min shortened")
    for record in main.records:
        del record["timestamp"]
    page = show(main.write())
    expect(page.locator("#axis-note")).to_contain_text("no times are recorded")
    expect(page.locator(".row")).to_have_count(4)


def test_search_reaches_closed_agents_folds_and_filtered_events(show, story, expect):
    page = show(story)
    page.keyboard.press("/")
    page.keyboard.type("PONG")
    expect(page.locator(".row.current mark")).to_have_text("pong")
    expect(page.locator("#match-count")).to_have_text("1 of 1 matching event")
    page.fill("#search", "test line 187")
    expect(page.locator(".row.current mark")).to_have_text("test line 187")
    expect(page.locator(".row.current mark")).to_be_in_viewport()
    page.fill("#search", "zebras")
    page.get_by_text("Show 1 that the filters hide").click()
    expect(page.locator(".row.current")).to_contain_text("Harness reminder")


def test_search_steps_wraps_and_marks_across_formatting(show, story, expect):
    page = show(story)
    page.fill("#search", "pytest")
    for place in (1, 2, 1):
        expect(page.locator("#match-count")).to_have_text(f"{place} of 2 matching events")
        page.press("#search", "Enter")
    page.fill("#search", "run **the")
    expect(page.locator("mark")).to_have_text(["run ", "**", "the"])
    page.check("#only-matches")
    expect(page.locator(".row")).to_have_count(1)


def test_filters(show, story, expect):
    page = show(story)
    page.get_by_role("button", name="Only failed").click()
    expect(page.locator(".row .head .clip")).to_have_text(["pytest -x", "git push"])
    page.click("#reset")
    page.locator("#tool").select_option(label=page.locator("#tool option").nth(1).inner_text())
    expect(page.locator("[data-type=call]")).to_contain_text(["pytest", "curl", "push", "sleep"])
    page.click("#reset")
    page.get_by_role("button", name="Tools").click()
    expect(page.locator("[data-type=call]")).to_have_count(0)
    expect(page.locator("[data-type=prompt]")).to_have_count(2)


def test_keys(show, story, expect):
    page = show(story)
    steps = [
        ("j", "Fix the checkout"),
        ("j", "First thought"),
        ("Enter", "Last thought"),
        ("k", "Fix the checkout"),
        ("f", "pytest -x"),
        ("J", "Now audit"),
        ("f", "git push"),
        ("G", "sleep 100"),
        ("g", "Fix the checkout"),
    ]
    for key, text in steps:
        page.keyboard.press(key)
        expect(page.locator(".row.current")).to_contain_text(text)
    page.keyboard.press("a")
    expect(row(page, "curl gateway")).to_have_count(1)
    page.keyboard.press("?")
    page.get_by_role("button", name="Close", exact=True).click()
    expect(page.locator("#keys")).to_be_hidden()


def test_play_runs_through_subagents_to_the_end(show, story, expect):
    page = show(story)
    page.select_option("#speed", "16")
    page.click("#play")
    expect(page.locator(".row.current")).to_contain_text("sleep 100")
    expect(page.locator("#play")).to_have_text("Play")
    expect(row(page, "curl gateway")).to_have_count(1)


def test_every_event_has_a_link_that_outlives_growth(show, root, expect):
    main = Transcript(root).prompt("Start")
    main.add("assistant", [{"type": "text", "text": text} for text in ("Same line", "Next block")])
    main.spawn("call_spawn", "achild", "Look").call("call_ls", "Bash", {"command": "ls -la"}, "ok")
    page = show(main.write())
    page.keyboard.press("a")
    links = {}
    for text in ("Next block", "ls -la", "achild"):
        row(page, text).locator(".when").click()
        links[text] = "#" + page.url.partition("#")[2]
    main.prompt("More").write()
    for text, link in links.items():
        expect(show(main.path, fragment=link).locator(".row.current")).to_contain_text(text)


def test_a_link_to_nothing_says_so(show, story, expect):
    page = show(story, fragment="#call=absent")
    expect(page.locator("#toast")).to_have_text("The linked event is not in this replay.")
    expect(page.locator(".row.current")).to_have_count(0)


def test_theme_follows_the_system_until_switched(show, story, expect):
    page = show(story)
    body = page.locator("body")
    white = "rgb(255, 255, 255)"
    expect(body).to_have_css("background-color", white)
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", white)
    page.click("#theme")
    page.reload()
    expect(body).to_have_css("background-color", white)


def test_hostile_text_stays_text(show, root, expect):
    page = show(hostile(root).write())
    page.keyboard.press("a")
    page.fill("#search", "<img src=x")
    for _ in range(8):
        page.press("#search", "Enter")
    expect(page.locator("#title")).to_contain_text("</script><script>")
    for kind in ("prompt", "thinking", "message", "call", "brief"):
        expect(page.locator(f"[data-type={kind}]").first).to_contain_text(HOSTILE)
    assert page.evaluate("window.pwned") is None
    assert page.locator("img, a[href]:not([href^='#'])").count() == 0


def test_the_policy_stops_markup_and_requests(show, story):
    page = show(story)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x</b>'")
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    assert all(re.search("Trusted|Content Security Policy", fault) for fault in page.faults)
    page.faults.clear()


def test_invisible_characters_are_spelled_out(show, root, expect):
    page = show(Transcript(root).prompt("a\u202eb\x07c\U000e0041").write())
    expect(page.locator(".row .prose")).to_have_text(r"a\u{202e}b\x07c\u{e0041}")


def test_revealed_credentials_are_announced(show, story, expect):
    page = show(story, fragment="#agent=aouter&call=call_read", reveal=True)
    expect(page.locator(".row.current")).to_contain_text(TOKEN)
    expect(page.locator("#notices")).to_contain_text("not masked")


def test_a_long_session_is_all_reachable_but_not_all_drawn(show, root, expect):
    main = Transcript(root)
    for turn in range(600):
        main.prompt(f"Question {turn}.").say(f"Answer {turn}.\n" * (turn % 9 + 1))
    page = show(main.write())
    page.locator("#prompts button").nth(300).click()
    expect(row(page, "Question 300.")).to_be_in_viewport()
    page.keyboard.press("k")
    expect(page.locator(".row.current")).to_contain_text("Answer 299.")
    page.eval_on_selector("#feed", "feed => feed.scrollTop = feed.scrollHeight")
    expect(row(page, "Answer 599.")).to_be_in_viewport()
    assert page.locator(".row").count() < 200


def test_the_demo(show, expect):
    finding = next(agentspoor.who("Bash(curl:*)", demo=True))
    link = f"#agent={finding.agent_id}&call={finding.call_id}"
    page = show(finding.session_id, fragment=link, demo=True)
    expect(page.locator(".row.current .added")).to_contain_text(["Bash(curl:*)"])


def test_recorded_sessions_of_every_harness_draw_every_call(shared, show, expect):
    largest = {}
    for session in agentspoor.sessions([shared / "recorded", shared / "public"]):
        calls = sum(e.type == "call" for e in agentspoor.events(session, include_subagents=True))
        if calls > largest.get(session.harness, (0,))[0]:
            largest[session.harness] = calls, session
    assert {"claude-code", "codex", "copilot"} <= set(largest)
    for calls, session in largest.values():
        page = show(session)
        page.keyboard.press("a")
        page.keyboard.press("G")
        expect(page.locator(".row.current")).to_be_in_viewport()
        tools = page.locator("#tool option").all_inner_texts()[1:]
        assert sum(int(re.sub(r"\D", "", tool.rpartition("(")[2])) for tool in tools) == calls
