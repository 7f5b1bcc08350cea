"""A config folder: where its jobs, transcripts and log are, and what may be followed."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from agentspoor._model.errors import UsageError
from agentspoor.jobs._errors import JobError, cause

AnyPath = str | os.PathLike[str]

# Ids come from users and from files that an agent can write. None may hold a dot or a separator.
_ID = re.compile(r"[0-9A-Za-z][0-9A-Za-z_-]{0,127}")


def is_id(text: object) -> bool:
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def existing_folder(path: AnyPath, option: str) -> Path:
    # Links stay unresolved: the daemon names its socket after the path as it was given.
    folder = os.path.abspath(os.path.expanduser(path))
    if not os.fspath(path) or not os.path.isdir(folder):
        raise UsageError(f"{option}: {os.fspath(path)!r} is not a folder")
    return Path(folder)


class Store:
    def __init__(self, config_dir: AnyPath | None) -> None:
        if config_dir is None:
            default = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
            self.root = Path(os.path.abspath(default))
        else:
            self.root = existing_folder(config_dir, "--config-dir")
        self.jobs = self.root / "jobs"
        self.projects = self.root / "projects"
        self.log = self.root / "daemon.log"

    def job_folders(self) -> list[Path]:
        """The folders under jobs/, and the links that stand where one would."""
        try:
            with os.scandir(self.jobs) as entries:
                found = [e for e in entries if is_id(e.name) and (e.is_symlink() or e.is_dir())]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise JobError(f"cannot read {self.jobs}: {cause(error)}") from None
        return sorted(Path(entry.path) for entry in found)

    def transcripts(self, session_ids: Iterable[str]) -> dict[str, list[Path]]:
        """Each session's main transcripts. One that entered a worktree can have several."""
        found: dict[str, list[Path]] = {session_id: [] for session_id in session_ids}
        for entry in self._project_entries() if found else ():
            stem, extension = os.path.splitext(entry.name)
            if extension == ".jsonl" and stem in found and entry.is_file(follow_symlinks=False):
                found[stem].append(Path(entry.path))
        return found

    def session_files(self, session_ids: Iterable[str]) -> dict[str, list[Path]]:
        """Each session's transcripts, and its folders of subagents and spilled output."""
        found = self.transcripts(session_ids)
        for entry in self._project_entries() if found else ():
            if entry.name in found and entry.is_dir(follow_symlinks=False):
                found[entry.name].append(Path(entry.path))
        return found

    def _project_entries(self) -> Iterator[os.DirEntry[str]]:
        for project in _entries(self.projects):
            if project.is_dir(follow_symlinks=False):
                yield from _entries(project.path)


def _entries(folder: AnyPath) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []
