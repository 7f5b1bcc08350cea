"""Turns PATHs, or their absence, into the folders and files to walk."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from agentspoor import _core
from agentspoor._model.errors import MissingPathError, UsageError
from agentspoor._model.options import Options, Paths, as_list

if TYPE_CHECKING:
    from agentspoor._engine.rows import ProblemRow
    from agentspoor._engine.unread import Store

DEMO = os.path.join(os.path.dirname(os.path.dirname(__file__)), "_demo")
# The archive package has this name too, but is not imported unless there is an archive.
_ARCHIVE_MARK = "agentspoor-archive.json"


def unreadable(path: str, reason: str) -> ProblemRow:
    return {"path": path, "offset": None, "reason": reason, "searched": False}


def _variables(names: Iterable[str] = _core.VARIABLES) -> dict[str, str]:
    """The environment says something only about the current user's home."""
    set_here = filter(os.environ.get, names)
    return {name: os.path.abspath(os.environ[name]) for name in set_here}


def roots_of(harness: str, home: str) -> list[str]:
    """The roots that one harness has under a home."""
    return _core.home_roots(home, _variables() if home == _own_home() else {}, harness)["found"]


def _own_home() -> str:
    return os.path.abspath(os.path.expanduser("~"))


class Roots:
    """`problems` are places that should have been searched and cannot be.

    Finding nothing to walk is an error, but with `unread_will_do` not if there is an unread store.
    """

    def __init__(self, paths: Paths, options: Options, *, unread_will_do: bool = False) -> None:
        self.paths: list[str] = []
        self.problems: list[ProblemRow] = []
        self.archives: list[str] = []
        # Each home, or PATH that may be one, with its roots.
        self.homes: dict[str, list[str]] = {}
        self._own: str | None = None
        self._looked: list[str] = []
        given = as_list(paths)
        everyone = options.get("all_users") or options.get("homes") is not None
        if options.get("demo"):
            self.paths.append(DEMO)
        for path in given or ():
            self._add_path(path)
        if given is None and not options.get("demo"):
            self._add_home(_own_home(), own=True)
        if everyone:
            self._add_everyone(options)
        if not (self.paths or self.problems or (unread_will_do and self.unread)):
            raise self._nothing(given)

    @cached_property
    def unread(self) -> dict[Store, str]:
        """The stores of agents that we do not read, each with its home."""
        from agentspoor._engine.unread import VARIABLES, stores_at, stores_in

        return {
            store: home
            for home in self.homes
            for variables in [_variables(VARIABLES) if home == self._own else {}]
            for store in (*stores_in(home, variables), *stores_at(home))
        }

    def remarks_on_unread(self) -> Iterable[str]:
        from agentspoor._engine.unread import remarks

        return remarks(self.unread)

    def _nothing(self, given: list[str] | None) -> UsageError:
        if given == []:
            return UsageError("no paths were given; pass None for the default roots")
        # Of the places that exist on other systems only, none is worth naming.
        foreign = {"darwin": ("AppData",), "win32": ("Library",)}
        others = {*foreign.get(sys.platform, ("AppData", "Library"))}
        others.update(name for harness in _core.HARNESSES for name in harness["minor_roots"])
        likely = [path for path in self._looked if others.isdisjoint(path.split(os.sep))]
        unread = "".join(f"{remark}. " for remark in self.remarks_on_unread())
        return MissingPathError(
            f"no transcripts found; looked in {', '.join(dict.fromkeys(likely))}. "
            f"{unread}Pass a PATH, or try --demo"
        )

    def _add_path(self, given: str) -> None:
        path = os.path.abspath(given)
        try:
            os.stat(given)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise MissingPathError(f"no such file or folder: {given or repr(given)}") from None
        except OSError as error:
            self.problems.append(unreadable(path, error.strerror or str(error)))
            return
        self._note_archive(path)
        if path not in self.archives and _core.is_home(path):
            self._add_home(path, own=False)
            return
        self.paths += [path, *_core.roots_behind(path)]
        # The core knows a home only by the stores that it reads.
        if os.path.isdir(path):
            self.homes.setdefault(path, [path])

    def _note_archive(self, path: str) -> None:
        above = path
        while not os.path.exists(os.path.join(above, _ARCHIVE_MARK)):
            if (parent := os.path.dirname(above)) == above:
                return
            above = parent
        self.archives.append(above)
        from pathlib import Path

        from agentspoor._archive.reading import problems

        for file, reason in problems(Path(above)):
            if file.is_relative_to(path) or file.name.startswith("agentspoor-"):
                self.problems.append(unreadable(str(file), reason))

    def _add_home(self, home: str, *, own: bool) -> None:
        try:
            os.scandir(home).close()
        except FileNotFoundError:
            pass
        except OSError as error:
            if not os.access(home, os.X_OK):
                self.problems.append(unreadable(home, f"cannot read this home: {error.strerror}"))
                return
        roots = _core.home_roots(home, _variables() if own else {})
        self.paths += roots["found"]
        self.homes.setdefault(home, roots["found"])
        if own:
            self._own = home
        self.problems += (unreadable(*each) for each in sorted(roots["refused"].items()))
        self._looked += roots["absent"]

    def _add_everyone(self, options: Options) -> None:
        given = options.get("homes")
        if given is None:
            usual = {"darwin": "/Users", "win32": os.path.dirname(_own_home())}
            folder = usual.get(sys.platform, "/home")
        elif not os.path.isdir(folder := os.path.abspath(given)):
            raise MissingPathError(f"--homes: no such folder: {os.fsdecode(given)}")
        homes = [] if given is not None else _registered_homes()
        try:
            homes += sorted(entry.path for entry in os.scandir(folder) if entry.is_dir())
        except FileNotFoundError:
            pass
        except OSError as error:
            self.problems.append(unreadable(folder, f"cannot list the homes: {error.strerror}"))
        for home in dict.fromkeys(homes):
            self._add_home(home, own=False)


def _registered_homes() -> list[str]:
    """The homes of root, service accounts and others that lie outside the usual folder."""
    if sys.platform == "win32":
        return []
    import pwd

    idle = ("nologin", "false", "sync", "shutdown", "halt")
    homes = {user.pw_dir for user in pwd.getpwall() if not user.pw_shell.endswith(idle)}
    return sorted(home for home in homes if home != "/" and os.path.isdir(home))
