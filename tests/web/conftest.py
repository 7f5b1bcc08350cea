from contextlib import ExitStack

import pytest

import agentspoor
from web import web_browser, web_store


# Per module, because playwright keeps an event loop running that would upset other tests.
@pytest.fixture(scope="module")
def browser():
    with web_browser.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a policy violation or a request elsewhere."""
    context = browser.new_context(viewport={"width": 1300, "height": 900}, timezone_id="UTC")
    page = context.new_page()
    page.faults = []

    def on_console(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            page.faults.append(message.text)

    def on_request(request):
        if not (request.url.startswith("http://127.0.0.1:") or request.is_navigation_request()):
            page.faults.append(request.url)

    page.on("pageerror", lambda error: page.faults.append(error.stack))
    page.on("console", on_console)
    page.on("request", on_request)
    yield page
    context.close()
    assert page.faults == []


@pytest.fixture
def expect():
    expect = pytest.importorskip("playwright.sync_api").expect
    expect.set_options(timeout=10_000)
    return expect


@pytest.fixture
def root(tmp_path):
    return tmp_path / ".claude"


@pytest.fixture
def story(root):
    return web_store.story(root).write()


@pytest.fixture
def show(page, tmp_path):
    """Write a replay and open it."""

    def show(session, paths=None, fragment="", **options):
        out = agentspoor.replay(session, paths, out=tmp_path / "replay.html", **options)
        page.goto("about:blank")
        page.goto(out.as_uri() + fragment)
        return page

    return show


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *args: stack.enter_context(web_browser.dashboard(*args))
