"""Finding run folders. LingTai has no global store, so the folders given are walked."""

import os
import re
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from agentspoor._archive import reading
from agentspoor._archive.layout import MANIFEST, STAGING
from agentspoor._model.account import Problem
from agentspoor._model.errors import AmbiguousIdError, MissingPathError, NotFoundError
from agentspoor.runs._folder import EVENTS, STATE, Folder
from agentspoor.runs._values import text

_LEGACY = re.compile(r"(.+)-\d{8}-\d{6}-[0-9a-f]{6}")
# Folders that the walk skips, unless one is given as a PATH. They are large and hold no agents.
_PRUNED = frozenset({".git", "node_modules", "__pycache__"})


def handle_of(name: str) -> str:
    """The short handle in a legacy folder name. A current name is its own handle."""
    legacy = _LEGACY.fullmatch(name)
    return legacy[1] if legacy else name


def is_run(path: Path) -> bool:
    """A run that lost its daemon.json counts; Docker's file of that name does not."""
    folder = Folder(path)
    named = path.name.startswith("em-")
    if not folder.has(STATE):
        return named and path.is_dir() and (path.parent.name == "daemons" or folder.has(EVENTS))
    if named or path.parent.name == "daemons" or folder.has(EVENTS):
        return True
    return "run_id" in (folder.read_object(STATE) or {})


def enclosing_run(path: Path) -> Path | None:
    """The run that a path is, or lies in."""
    return next((folder for folder in [path, *path.parents][:3] if is_run(folder)), None)


class Walk:
    """The run folders below some paths, each once, and the places that could not be walked."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.runs: list[Path] = []
        self.errors: list[Problem] = []
        self._seen: set[tuple[int, int]] = set()
        self._queue: deque[Path] = deque()
        self.roots = [Path(os.path.abspath(path)) for path in paths]
        for root in self.roots:
            try:
                root.stat()
            except (FileNotFoundError, NotADirectoryError, ValueError):
                raise MissingPathError(f"{root}: no such file or folder") from None
            except OSError as error:
                self._note(root, error.strerror)
                continue
            self._queue.append(enclosing_run(root) or root)
        while self._queue:
            folder = self._queue.popleft()
            try:
                self._visit(folder)
            except FileNotFoundError:
                continue  # Removed since it was listed.
            except OSError as error:
                self._note(folder, error.strerror)

    def _note(self, path: Path, reason: str | None) -> None:
        self.errors.append(Problem(path=path, offset=None, reason=reason or "cannot be read"))

    def _visit(self, folder: Path) -> None:
        status = folder.stat()
        if (status.st_dev, status.st_ino) in self._seen:
            return
        self._seen.add((status.st_dev, status.st_ino))
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if (STATE in entries or folder.name.startswith("em-")) and is_run(folder):
            self.runs.append(folder)
            return
        if MANIFEST in entries:
            for path, reason in reading.problems(folder):
                self._note(path, reason)
            entries.pop(STAGING, None)
        for name, entry in sorted(entries.items(), reverse=True):
            if name in _PRUNED or not os.path.isdir(entry):
                continue
            if not entry.is_symlink():
                self._queue.appendleft(folder / name)
            elif entry.stat().st_uid == entry.stat(follow_symlinks=False).st_uid:
                # Links are followed last, so that a run is found by its real path first.
                self._queue.append(folder / name)
            else:
                self._note(folder / name, "a link to another user's folder; not followed")

    def select(self, wanted: str) -> Path:
        """The one run with this id or, failing that, with this handle."""
        exact, by_handle = [], []
        for path in self.runs:
            state = Folder(path).read_object(STATE) or {}
            if wanted in (path.name, state.get("run_id")):
                exact.append(path)
            elif wanted == (text(state.get("handle")) or handle_of(path.name)):
                by_handle.append(path)
        found = exact or by_handle
        if len(found) == 1:
            return found[0]
        if found:
            names = [path.name for path in found]
            by_name = not exact and len(set(names)) == len(names)
            raise AmbiguousIdError(
                f"{wanted} fits {len(found)} runs; give one of these instead:",
                names if by_name else map(str, found),
            )
        where = ", ".join(map(str, self.roots))
        gaps = "".join(f"; {error.path}: {error.reason}" for error in self.errors[:3])
        raise NotFoundError(f"no run {wanted} among the {len(self.runs):,} below {where}{gaps}")
