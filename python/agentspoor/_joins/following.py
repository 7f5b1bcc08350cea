"""Waits for transcripts to change."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from agentspoor._engine import roots_behind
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
    # A piece of a session is read only with the file that stands for it.
    behind = {path for place in places for path in roots_behind(place)}
    return places + sorted(behind)


def _identities(roots: list[str]) -> dict[str, int]:
    """A watch is on a file, not on its name, so it is lost when another takes the file's place."""
    found = {}
    for root in roots:
        with suppress(OSError):
            found[root] = os.stat(root).st_ino
    return found


def _watching(roots: Callable[[], list[str]], own_file: str | None) -> Iterator[list[str] | None]:
    """Ends when the roots are no longer those that it began with."""
    from watchfiles import Change, watch

    if not (watched := _identities(roots())):
        return
    events = watch(
        *watched,
        watch_filter=lambda _, path: path.removesuffix("-journal") != own_file,
        debounce=_GATHER,
        rust_timeout=_WAKE,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    swept = None
    with closing(events):
        # The first look comes once the watch has begun, so that nothing falls between the two.
        for changed in events:
            is_gone = any((Change.deleted, root) in changed for root in watched)
            if is_gone or _identities(roots()) != watched:
                return
            if swept is None or time.monotonic() - swept > _SWEEP:
                yield None
                swept = time.monotonic()
            elif places := _places((path for _, path in changed), list(watched)):
                yield places


def changes(roots: Callable[[], list[str]], own_file: str | None) -> Iterator[list[str] | None]:
    """For ever: the places in which something has changed, or None for all of them."""
    while True:
        try:
            yield from _watching(roots, own_file)
        except FileNotFoundError:
            pass
        except RuntimeError:
            # The watcher gives up at a file name that is not UTF-8.
            yield None
        except OSError as error:
            raise AgentspoorError(
                f"--follow: cannot watch for changes ({error}); raise the system's limit on "
                "watched files, or set WATCHFILES_FORCE_POLLING=1"
            ) from None
        time.sleep(_GATHER / 1000)
