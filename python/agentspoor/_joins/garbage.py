"""Keeps Python's cycle collector from going over a join's rows again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_SELDOM = 200_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For work that makes very many objects and no cycles. It must not yield to the caller.

    The collector would take a third of its time. It is not turned off, for other threads' sake.
    """
    usual = gc.get_threshold()
    # It is off, or another thread's join has seen to it and will put it back.
    if not 0 < usual[0] < _SELDOM:
        yield
        return
    gc.set_threshold(_SELDOM)
    try:
        yield
    finally:
        gc.set_threshold(usual[0])
