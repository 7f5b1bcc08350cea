import stat

import pytest

from web.web_store import HOSTILE, TOKEN, Transcript, hostile


@pytest.fixture
def report(run, page, root, tmp_path):
    def report(*args, statuses=(0, 1)):
        out = tmp_path / "report.html"
        done = run(*args, root, "--html", out)
        assert done.returncode in statuses, done.stderr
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


def test_a_miss_claims_no_store_that_was_not_read(report, story, root, expect):
    (root / ".hermes").mkdir()
    (root / ".hermes/state.db").touch()
    page = report("who", "no such text")
    expect(page.locator("main")).to_contain_text("only for the agents that agentspoor reads")
    expect(page.locator("#facts")).to_contain_text("cannot read Hermes's sessions")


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


def test_the_page_starts_with_a_table_of_agents(report, root, expect):
    main = Transcript(root).prompt("Please deploy")
    main.call("call_1", "Bash", {"command": "deploy a"}, "ok")
    main.call("call_2", "Bash", {"command": "deploy b"}, "Exit code 1", error=True)
    refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected."
    child = main.spawn("call_spawn", "a1", "Help out")
    child.call("call_3", "Bash", {"command": "deploy c"}, refusal, error=True)
    main.write()
    page = report("who", "deploy")
    table = page.locator("main > section > :first-child")
    expect(table.locator("th.count")).to_have_text(["ran", "refused", "mentions"])
    expect(table.locator("tbody button")).to_have_text(["Main agent", "general-purpose a1"])
    expect(table.locator("tbody tr")).to_contain_text(["Please deploy"] * 2)
    expect(table.locator("td.count")).to_have_text(list("201" + "010" + "211"))
    table.get_by_role("button", name="a1").click()
    expect(page.locator(".finding")).to_contain_text(["deploy c"])
    table.get_by_role("button", name="a1").click()
    expect(page.locator(".finding")).to_have_count(4)


def test_a_long_table_is_folded(report, root, expect):
    main = Transcript(root).prompt("Go")
    for n in range(15):
        child = main.spawn(f"call_spawn_{n}", f"a{n}", "Help")
        child.call(f"call_{n}", "Write", {"file_path": "/srv/a.txt", "content": "x"}, "ok")
    main.write()
    page = report("blame", "/srv/a.txt")
    expect(page.locator(".tally tbody tr")).to_have_count(12)
    expect(page.locator(".tally tfoot .count")).to_have_text(["15", "0"])
    page.get_by_role("button", name="Show 3 more").click()
    expect(page.locator(".tally tbody tr")).to_have_count(15)


def test_a_compaction_agent_is_named(report, root, expect):
    main = Transcript(root).prompt("Go")
    main.spawn(None, "acompact-5d1e07", "Summarise").say("So far the gateway was probed.")
    main.write()
    page = report("who", "gateway")
    expect(page.locator(".finding > header")).to_contain_text("compaction acompact-5d1e07")
    expect(page.locator(".chain")).to_contain_text("By the harness; no call did")
    expect(page.locator(".chain")).not_to_contain_text("not known")


def test_an_unknown_harness_is_called_that_and_not_hidden(report, story, root, expect):
    (root / "quill.jsonl").write_text('{"quill": 1, "invoke": {"line": "curl gateway now"}}\n')
    page = report("who", "curl gateway", root / "quill.jsonl")
    expect(page.locator(".tally")).to_contain_text("may be calls")
    expect(page.locator(".finding", has_text="Unknown harness")).to_contain_text("gateway now")
    page = report("who", "gateway now", "--role", "did", root / "quill.jsonl", statuses=[3])
    expect(page.locator("main")).to_contain_text("something could not be searched")
    expect(page.locator("#notices")).to_contain_text("unknown harness")
