"""One writer at a time. The system drops the lock when its process dies, so none goes stale."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentspoor._archive import disk
from agentspoor._archive.layout import LOCK
from agentspoor._model.errors import AgentspoorError

_PATIENCE_S = 60.0


@contextmanager
def locked(root: Path, *, writing: bool) -> Iterator[None]:
    """Hold the archive still. A reader writes nothing, and does without a lock that is absent."""
    try:
        descriptor = disk.open_private(
            root / LOCK, os.O_RDWR | os.O_CREAT if writing else os.O_RDONLY
        )
    except OSError:
        if writing:
            raise
        descriptor = None
    try:
        deadline = time.monotonic() + _PATIENCE_S
        while descriptor is not None and not _try(descriptor, writing):
            if time.monotonic() >= deadline:
                raise AgentspoorError(f"{root} is in use by another archive or verify; try later")
            time.sleep(0.1)
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _try(descriptor: int, writing: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, (fcntl.LOCK_EX if writing else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        if writing:
            raise
    return True
