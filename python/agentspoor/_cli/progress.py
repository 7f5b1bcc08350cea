"""A progress bar on stderr for scans that take a while."""

import sys
import time
from collections.abc import Callable

import click

from agentspoor._cli import output
from agentspoor._model.text import plural, size

_QUIET_SECONDS = 0.5
_WIDTH = 20


def start_bar() -> Callable[[int, int], None]:
    """The walk and the scan are one pass, so the total is unknown and the bar only shows life."""
    start = drawn = time.monotonic()
    if context := click.get_current_context(silent=True):
        context.call_on_close(output.clear_status)

    def draw(files: int, count: int) -> None:
        nonlocal drawn
        now = time.monotonic()
        if now - start < _QUIET_SECONDS or now - drawn < 0.1:
            return
        drawn = now
        at = abs(int((now - start) * 10) % (2 * _WIDTH - 8) - (_WIDTH - 4))
        bar = ("-" * at + "====").ljust(_WIDTH, "-")
        sys.stdout.flush()
        output.show_status(
            f"[{bar}] {plural(files, 'file')}, {size(count)}, {size(count / (now - start))}/s"
        )

    return draw
