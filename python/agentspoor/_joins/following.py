"""Waits for transcripts to change."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from agentspoor._model.errors import AgentspoorError

# Milliseconds for which changes are gathered, and after which the roots are looked up again.
_GATHER = 300
_WAKE = 500
# Seconds between looks at everything. A network file system reports no changes.
_SWEEP = 60


def _places(changed: Iterable[str], roots: list[str]) -> list[str]:
    """The folders to look in. A file named outright would count as a transcript whatever it is."""
    places: list[str] = []
    folders = {path if path in roots else os.path.dirname(path) for path in changed}
    for folder in sorted(folders, key=lambda own: own.split(os.sep)):
        if os.path.exists(folder) and not (places and folder.startswith(places[-1] + os.sep)):
            places.append(folder)
    return places


def _watching(roots: list[str], own_file: str | None) -> Iterator[list[str] | None]:
    """An empty list if nothing has changed for a while."""
    from watchfiles import watch

    changes = watch(
        *roots,
        watch_filter=lambda _, path: not (own_file and path.startswith(own_file)),
        debounce=_GATHER,
        rust_timeout=_WAKE,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    swept = None
    with closing(changes):
        # The first look comes once the watch has begun, so that nothing falls between the two.
        for changed in changes:
            if swept is None or time.monotonic() - swept > _SWEEP:
                yield None
                swept = time.monotonic()
            else:
                yield _places((path for _, path in changed), roots)


def changes(roots: Callable[[], list[str]], own_file: str | None) -> Iterator[list[str] | None]:
    """For ever: the places in which something has changed, or None for all of them."""
    while True:
        if not (watched := roots()):
            time.sleep(_WAKE / 1000)
            continue
        try:
            for places in _watching(watched, own_file):
                if places != []:
                    yield places
                if roots() != watched:
                    break
        except FileNotFoundError:
            time.sleep(_WAKE / 1000)
        except (OSError, RuntimeError) as error:
            raise AgentspoorError(
                f"--follow: cannot watch for changes ({error}); raise the system's limit on "
                "watched files, or set WATCHFILES_FORCE_POLLING=1"
            ) from None
