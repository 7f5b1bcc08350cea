"""Turns PATHs, or their absence, into the folders and files to walk."""

import os
import sys

from agentspoor import _core
from agentspoor._errors import MissingPathError, UsageError
from agentspoor._options import Options, Paths

DEMO = os.path.join(os.path.dirname(__file__), "_demo")
ARCHIVE_MARK = "agentspoor-archive.json"
DESKTOP_STORE = "claude-code-sessions"
COWORK_STORE = "local-agent-mode-sessions"
_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "CURSOR_CONFIG_DIR",
    "XDG_CONFIG_HOME",
    "APPDATA",
    "LOCALAPPDATA",
)


def as_list(paths: Paths) -> list[str] | None:
    if paths is None:
        return None
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.fsdecode(path) for path in several]


def _own_home() -> str:
    return os.path.abspath(os.path.expanduser("~"))


class Roots:
    """`problems` are places that should have been searched and cannot be."""

    def __init__(self, paths: Paths, options: Options) -> None:
        self.paths: list[str] = []
        self.problems: list[tuple[str, str]] = []
        self.archives: list[str] = []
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
        if not self.paths and not self.problems:
            raise self._nothing(given)

    def _nothing(self, given: list[str] | None) -> UsageError:
        if given == []:
            return UsageError("no paths were given; pass None for the default roots")
        # Of the places that exist on other systems only, none is worth naming.
        foreign = {"darwin": ("AppData",), "win32": ("Library",)}
        others = (
            *foreign.get(sys.platform, ("AppData", "Library")),
            "Claude-3p",
            "workspaceStorage",
        )
        likely = [path for path in self._looked if not set(others) & set(path.split(os.sep))]
        return MissingPathError(
            f"no transcripts found; looked in {', '.join(dict.fromkeys(likely))}. "
            "Pass a PATH, or try --demo"
        )

    def _add_path(self, given: str) -> None:
        path = os.path.abspath(given)
        try:
            os.stat(given)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise MissingPathError(f"no such file or folder: {given or repr(given)}") from None
        except OSError as error:
            self.problems.append((path, error.strerror or str(error)))
            return
        self._note_archive(path)
        if path not in self.archives and _core.is_home(path):
            self._add_home(path, own=False)
            return
        self.paths.append(path)
        if DESKTOP_STORE in path or os.path.isdir(os.path.join(path, DESKTOP_STORE)):
            # Desktop's folder holds only metadata; a search of it alone could find nothing.
            from agentspoor._joins.desktop import transcripts_behind

            self.paths.extend(transcripts_behind(path))

    def _note_archive(self, path: str) -> None:
        above = path
        while not os.path.exists(os.path.join(above, ARCHIVE_MARK)):
            if (parent := os.path.dirname(above)) == above:
                return
            above = parent
        self.archives.append(above)
        from pathlib import Path

        from agentspoor._archive.reading import problems

        for file, reason in problems(Path(above)):
            if file.is_relative_to(path) or file.name.startswith("agentspoor-"):
                self.problems.append((str(file), reason))

    def _add_home(self, home: str, *, own: bool) -> None:
        names = _VARIABLES if own else ()
        variables = {
            name: os.path.abspath(os.environ[name]) for name in names if os.environ.get(name)
        }
        try:
            os.scandir(home).close()
        except FileNotFoundError:
            pass
        except OSError as error:
            if not os.access(home, os.X_OK):
                self.problems.append((home, f"cannot read this home: {error.strerror}"))
                return
        found, absent, refused = _core.home_roots(home, variables)
        self.paths += found + _core.lingtai_folders(home)
        self.problems += refused
        self._looked += absent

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
            self.problems.append((folder, f"cannot list the homes: {error.strerror}"))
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
