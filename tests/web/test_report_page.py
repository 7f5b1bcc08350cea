import stat

import pytest

from web.web_store import HOSTILE, TOKEN, Transcript, hostile


@pytest.fixture
def report(run, page, root, tmp_path):
    def report(*args):
        out = tmp_path / "report.html"
        done = run(*args, root, "--html", out)
        assert done.returncode in (0, 1), done.stderr
        assert stat.S_IMODE(out.stat().st_mode) == 0o600
        page.goto(out.as_uri())
        return page

    return report


def test_a_chain_runs_from_the_prompt_down_to_the_action(report, story, expect):
    page = report("who", "curl gateway")
    expect(page.locator("h1")).to_contain_text("curl gateway")
    steps = ["Now audit the payment code", "Audit payments", "Probe the gateway", "call_curl"]
    expect(page.locator(".chain > li")).to_contain_text(steps)
    expect(page.locator(".outcome")).to_contain_text("ok")
    # Characters beyond 16 bits come before the match.
    assert page.locator("mark").text_content() == "curl gateway"


def test_blame_shows_the_diff(report, story, expect):
    page = report("blame", "/srv/shop/total.py")
    expect(page.locator(".chain > li")).to_contain_text(["Fix the checkout total", "write"])
    expect(page.locator(".added")).to_have_text("+round(x)")


def test_what_is_not_known_is_said(report, root, expect):
    main = Transcript(root).prompt("Go")
    main.spawn(None, "astray", "Wander").call("call_rm", "Bash", {"command": "rm -r build"})
    main.write()
    page = report("who", "rm -r build")
    expect(page.locator(".chain")).to_contain_text("The spawning call is not known")
    expect(page.locator(".outcome")).to_contain_text("unknown")


def test_nothing_found(report, story, expect):
    page = report("who", "no such text")
    expect(page.locator("main")).to_have_text("Not found, and everything was searched.")


def test_a_miss_names_its_filters_and_roots(report, story, root, expect):
    page = report("who", "curl gateway", "--role", "asked")
    expect(page.locator("main")).to_contain_text("Not found with the filters --role asked")
    expect(page.locator("#facts")).to_contain_text(str(root))


def test_many_findings_can_all_be_reached_and_filtered(report, root, expect):
    main = Transcript(root).prompt("Please deploy")
    for n in range(70):
        main.call(f"call_{n}", "Bash", {"command": f"deploy node-{n}."}, "ok")
    main.write()
    page = report("who", "deploy")
    page.locator(".findings > .button").scroll_into_view_if_needed()
    expect(page.locator(".finding")).to_have_count(71)
    page.fill(".findings input", "node-69.")
    expect(page.locator(".finding")).to_have_count(1)
    page.fill(".findings input", "")
    page.locator(".chip", has_text="did").click()
    expect(page.get_by_role("status")).to_have_text("1 of 71 findings")


def test_hostile_text_stays_text(report, root, expect):
    hostile(root).write()
    page = report("who", "marker </script><script>")
    expect(page.locator(".chain > li").first).to_contain_text(HOSTILE)
    expect(page.locator("mark")).to_have_text("marker </script><script>")
    assert page.evaluate("window.pwned") is None
    assert page.locator("img, a").count() == 0


def test_a_secret_is_nowhere_in_the_file(report, story, tmp_path, expect):
    expect(report("who", TOKEN).locator(".finding")).to_have_count(1)
    assert TOKEN not in (tmp_path / "report.html").read_text()
