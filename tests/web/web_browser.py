"""Starting Chromium and a dashboard, for the tests and the benchmarks."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not program:
        pytest.skip("no Chromium is installed")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def dashboard(*args):
    """The process of `agentspoor dashboard`, with the `url` that it printed."""
    pytest.importorskip("bottle", reason="the dashboard extra is not installed")
    command = [sys.executable, "-m", "agentspoor", "dashboard", *map(str, args)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job ignores Ctrl-C, and so would this child.
    heed_interrupt = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, preexec_fn=heed_interrupt, **pipes) as process:
        try:
            process.url = process.stdout.readline().strip()
            assert process.url, process.stderr.read()
            yield process
        finally:
            process.kill()
