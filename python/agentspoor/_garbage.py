"""Keeps Python's cycle collector out of the way while many records are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """Records have no cycles, yet visiting them again and again takes a quarter of the time.

    The collector still runs, for the sake of other threads. Do not yield to a caller inside.
    """
    before = gc.get_threshold()
    if not 0 < before[0] < _ALLOCATIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
