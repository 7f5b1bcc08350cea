"""How fast the pages are in Chromium. docs/performance.md has the figures.

There is no peer to take a ratio to, so the times are reported and never judged.
"""

import os
import random
import statistics
import time
from datetime import datetime, timedelta

import pytest

import agentspoor
from web import web_browser
from web.web_store import Transcript

EVENTS, PROMPTS, SUBAGENTS = 20_000, 125, 40
SESSIONS = 50_000
ROUNDS = 5
WORDS = ["total", "<div>", "return", "if", "order.items", '"price"', "=", "None", "assert", "=>"]

# Two frames, because the first callback runs before its frame is painted.
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
SHOWN = f"""async (selector) => {{
    while (!document.querySelector(selector)) {{
        if (performance.now() > 120000) throw new Error(`${{selector}} never appeared`);
        await new Promise(requestAnimationFrame);
    }}
    await ({PAINTED})();
}}"""
TIMED = f"""async (action) => {{
    const start = performance.now();
    await action();
    await ({PAINTED})();
    return performance.now() - start;
}}"""


@pytest.fixture(scope="module")
def browser():
    with web_browser.chromium() as browser:
        yield browser


def long_session(root):
    rng = random.Random(0)

    def lines(count):
        return "\n".join(" ".join(rng.choices(WORDS, k=9)) for _ in range(count))

    main = Transcript(root)
    for turn in range(PROMPTS):
        agent, left = main.prompt(f"Task {turn}: {lines(2)}"), EVENTS // PROMPTS - 1
        if turn < SUBAGENTS:
            agent, left = main.spawn(f"spawn_{turn}", f"a{turn:04}", f"Part {turn}"), left - 3
        for step in range(left // 6):
            edit = {"file_path": "/srv/shop/a.py", "old_string": lines(6), "new_string": lines(8)}
            agent.think(lines(8)).say(lines(4))
            agent.call(f"edit_{turn}_{step}", "Edit", edit, "Updated.")
            agent.call(f"run_{turn}_{step}", "Bash", {"command": lines(1)}, lines(60))
        for _ in range(left % 6):
            main.say(lines(3))
    return main.write()


def many_sessions(root):
    for n in range(SESSIONS):
        start = datetime(2025, 1, 1) + timedelta(minutes=10 * n)
        name = f"{n:08x}-0000-4000-8000-000000000000"
        session = Transcript(root, name, cwd=f"/srv/app-{n % 500}", start=start.isoformat())
        session.prompt(f"Look into ticket {n} and tell me why the nightly import fails again")
        session.call(f"call_{n}", "Bash", {"command": f"import --ticket {n}."}, "ok").write()
    return root


def open_page(benchmark, browser, url, selector):
    """Time a new profile from navigation until `selector` is painted, and return the last page."""
    pages = []

    def fresh():
        if pages:
            pages.pop().close()
        pages.append(browser.new_page(viewport={"width": 1400, "height": 900}))

    def load():
        pages[0].goto(url)
        pages[0].evaluate(SHOWN, selector)

    benchmark.pedantic(load, setup=fresh, rounds=ROUNDS)
    # Unlike the clock, processor time hardly depends on what else the machine is doing.
    devtools = pages[0].context.new_cdp_session(pages[0])
    devtools.send("Performance.enable")
    metrics = {m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]}
    benchmark.extra_info.update(cpu_s=metrics["ProcessTime"], load=round(os.getloadavg()[0], 1))
    if not benchmark.disabled:
        benchmark.extra_info["open_s"] = round(benchmark.stats["median"], 2)
    return pages[0]


def response_times(page, actions):
    """Median milliseconds from each action to its painted frame. `n` counts the rounds."""
    return {
        name: round(
            statistics.median(
                page.evaluate(f"(n) => ({TIMED})(() => {{ {action} }})", n) for n in range(ROUNDS)
            )
        )
        for name, action in actions.items()
    }


def enter(field, value):
    return f"$('{field}').value = {value}; $('{field}').dispatchEvent(new Event('input'));"


def press(target, key):
    event = f"new KeyboardEvent('keydown', {{key: '{key}', bubbles: true}})"
    return f"$('{target}').dispatchEvent({event});"


SCROLL = "$('feed').scrollTop = $('feed').scrollHeight * (n + 1) / 7;"


def test_a_replay_of_20000_events_opens(benchmark, browser, tmp_path):
    session = long_session(tmp_path / ".claude")
    assert sum(1 for _ in agentspoor.events(session, include_subagents=True)) >= EVENTS
    start = time.perf_counter()
    out = agentspoor.replay(session, out=tmp_path / "replay.html")
    written = time.perf_counter() - start

    page = open_page(benchmark, browser, out.as_uri(), ".row")
    actions = {
        "step": press("feed", "j"),
        "scroll": SCROLL,
        "toggle every subagent": press("feed", "a"),
        "search": "$('search').value = `Task 10${n}:`;" + press("search", "Enter"),
    }
    times = response_times(page, actions)
    assert "Task 104:" in page.inner_text(".row.current")
    page.close()
    benchmark.extra_info.update(ms=times, write_s=round(written, 2), bytes=out.stat().st_size)
    print(benchmark.extra_info)


def test_a_dashboard_of_50000_sessions_stays_responsive(benchmark, browser, tmp_path):
    root = many_sessions(tmp_path / ".claude")
    first = browser.new_page()
    first.set_default_timeout(120_000)
    start = time.perf_counter()
    with web_browser.dashboard(root) as server:
        first.goto(server.url)
        first.wait_for_selector("a.session")
        started = time.perf_counter() - start
        first.close()

        page = open_page(benchmark, browser, server.url, "a.session")
        assert page.inner_text("#count") == f"{SESSIONS:,} sessions"
        actions = {
            "scroll": SCROLL,
            "sort by title": "$('columns').firstChild.click();",
            "filter, all fit": enter("filter", "'nightly'.slice(0, n + 1)"),
            "filter, few fit": enter("filter", "`ticket 4321${n}`"),
        }
        times = response_times(page, actions)

        page.fill("#text", "--ticket 43210.")
        start = time.perf_counter()
        page.press("#text", "Enter")
        page.wait_for_selector(".finding")
        searched = time.perf_counter() - start
        assert "43210" in page.inner_text(".finding")
        page.close()
    benchmark.extra_info.update(ms=times, start_s=round(started, 2), who_s=round(searched, 2))
    print(benchmark.extra_info)
