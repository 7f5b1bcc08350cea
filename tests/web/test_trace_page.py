import stat

import pytest

from trace_project import Project, TimedStore
from web.web_store import HOSTILE, TOKEN

SUM = "amount = sum(item.price for item in basket)\n"
TAX = "amount += amount * TAX_RATE_OF_REGION\n"
BY_HAND = "print(amount, file=receipt_printer)\n"


@pytest.fixture
def store(tmp_path):
    return TimedStore(tmp_path / "home")


@pytest.fixture
def shop(store, tmp_path):
    return Project(tmp_path.resolve() / "shop", store).init()


@pytest.fixture
def traced(run, page, shop, tmp_path):
    def traced(*args):
        out = tmp_path / "trace.html"
        done = run("trace", *args, shop.store.home, "--html", out, cwd=shop.folder)
        assert done.returncode in (0, 1), done.stderr
        assert stat.S_IMODE(out.stat().st_mode) == 0o600
        page.goto(out.as_uri())
        return page

    return traced


@pytest.fixture
def till(shop):
    """Lines 1 and 3 by a subagent's one call, 2 by a later edit, and 4 by hand."""
    main = shop.agent("Build the till.")
    last = "amount = round(amount, CURRENCY_DIGITS)\n"
    wrote = main.spawn("a1").write("till.py", SUM + last)
    main.thread.user("Charge the tax.")
    edited = main.edit("till.py", SUM, SUM + TAX)
    shop.save("till.py", SUM + TAX + last + BY_HAND)
    return wrote, edited, *main.commit("Open the shop")


def test_the_margin_and_the_chains(traced, till, expect):
    wrote, edited, committed, commit = till
    page = traced("till.py")
    lines, detail = page.locator("#code .line"), page.locator("#detail")
    for part in (commit[:8], "[1] worker", "2026-03-01 09:00", "Build the till.", SUM):
        expect(lines.first).to_contain_text(part)
    expect(page.locator("#facts")).to_contain_text("3 of 4 lines (75%)")
    expect(page.locator("#facts")).to_contain_text("does not mean that a person wrote them")
    steps = ["Build the till.", "Task of a1", wrote, "Charge the tax.", committed]
    expect(detail.locator(".chain > li")).to_contain_text(steps)
    expect(page.locator(".line.related .number")).to_have_text(["1", "3"])

    page.keyboard.press("j")
    expect(detail).to_contain_text(edited)
    expect(page.locator(".line.chosen")).to_contain_text(TAX)
    lines.last.click()
    expect(lines.last).to_contain_text("unknown")
    expect(detail).to_contain_text("does not mean that a person wrote them")
    expect(detail.locator(".finding")).to_contain_text([committed])


def test_each_call_is_once_in_the_file_and_once_on_paper(traced, till, tmp_path, expect):
    page = traced("till.py")
    text = (tmp_path / "trace.html").read_text()
    assert [text.count(call) for call in till[:3]] == [1, 1, 1]
    page.emulate_media(media="print")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".line:visible")).to_have_count(4)
    assert [page.inner_text("body").count(call) for call in till[:3]] == [1, 1, 1]


def test_an_ambiguous_line_shows_each_candidate(traced, shop, tmp_path, expect):
    shop.commit(files={"till.py": SUM})
    clones = [shop.clone(tmp_path / name / "shop") for name in ("one", "two")]
    calls = [clone.agent().edit("till.py", SUM, SUM + TAX) for clone in clones]
    shop.commit(files={"till.py": SUM + TAX})
    page = traced("--commit", "HEAD")
    expect(page.locator(".margin")).to_contain_text("ambiguous: [1] or [2]")
    for call in calls:
        expect(page.locator("#detail .finding", has_text=call)).to_have_count(1)
    expect(page.locator("#detail")).to_contain_text("No call that made it was found")
    expect(page.locator("#facts")).to_contain_text("0 of 1 line (0%)")


def test_many_lines_can_all_be_reached_and_filtered(traced, shop, expect):
    shop.agent("Charge the tax.").write("tax.py", TAX)
    shop.commit(files={"prices.txt": "".join(f"price {n}.\n" for n in range(30_000))})
    page = traced("--commit", "HEAD")
    lines = page.locator("#code .line")
    expect(page.locator("#facts")).to_contain_text("1 of 30,001 lines (<1%)")
    page.locator("#code").press("End")
    expect(lines.last).to_contain_text(TAX)
    assert lines.count() < 1000
    expect(page.locator("#where")).to_have_text("prices.txt")
    expect(page.locator(".verdict").last).to_be_in_viewport()
    page.fill("#search", "price 20000.")
    expect(lines.locator(".number")).to_have_text(["20001"])
    page.fill("#search", "charge the")
    expect(lines).to_contain_text([TAX])
    page.fill("#search", "")
    page.select_option("#file", "prices.txt")
    expect(page.get_by_role("status")).to_have_text("30,000 of 30,001 lines")
    page.locator(".chip", has_text="unknown").click()
    expect(page.locator("#code")).to_have_text("No line fits these filters.")


def test_a_very_long_line_is_folded(traced, shop, expect):
    shop.agent()
    shop.save("bundle.js", "pad();" * 1000 + "last();\n")
    page = traced("bundle.js")
    expect(page.locator(".line")).not_to_contain_text("last()")
    page.get_by_text("Show all 6,007 characters").click()
    expect(page.locator(".line")).to_contain_text("last()")


def test_text_stays_text_and_a_secret_is_nowhere(traced, shop, tmp_path, expect):
    name = "<img src=x>.py"
    shop.agent(HOSTILE).write(name, f'{HOSTILE}\nKEY = "{TOKEN}"\nring("\x1b[2J\u202e")\n')
    page = traced(name)
    expect(page.locator(".line pre")).to_contain_text([HOSTILE, "KEY", "\\x1b[2J\\u{202e}"])
    expect(page.locator(".chain > li").first).to_contain_text(HOSTILE)
    expect(page.locator(".file")).to_have_text(name)
    assert (page.evaluate("window.pwned"), page.locator("img, a").count()) == (None, 0)
    assert TOKEN not in (tmp_path / "trace.html").read_text()
    expect(traced(name, "--reveal").locator("#notices")).to_contain_text("not masked")


def test_no_line_to_trace(traced, shop, expect):
    shop.agent()
    shop.save("blank.py", "")
    expect(traced("blank.py").locator("main")).to_have_text("There is no line to trace.")


def test_a_command_that_writes_and_commits_is_shown_as_each(traced, shop, expect):
    shop.save("till.py", TAX)
    shop.agent().commit("Tax", f"cat > till.py <<'EOF'\n{TAX}EOF\ngit add . && git commit -m Tax")
    blocks = traced("till.py").locator("#detail pre")
    expect(blocks).to_contain_text([TAX, "git commit"])
    expect(blocks.first).to_have_text(TAX)
