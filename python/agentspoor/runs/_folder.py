"""Reading the files of one folder without leaving it, noting each that is damaged."""

import io
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentspoor._engine.files import open_text, read_object
from agentspoor._model.account import Problem
from agentspoor._model.json import loads

STATE = "daemon.json"
EVENTS = "logs/events.jsonl"

_LONGEST_LINE = 256 << 20
_MOST_BAD_LINES = 20


class Folder:
    """A run's or an agent's folder. No read raises: what went wrong is kept in `errors`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sizes: dict[str, int] = {}
        self._real = os.path.realpath(path)
        self._errors: dict[Problem, None] = {}

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(self._errors)

    def note(self, name: str, reason: str | OSError, offset: int | None = None) -> None:
        if isinstance(reason, FileNotFoundError):
            reason = "the file is missing"
        elif isinstance(reason, OSError):
            reason = reason.strerror or str(reason)
        self._errors[Problem(path=self.path / name, offset=offset, reason=reason)] = None

    def has(self, name: str) -> bool:
        return os.path.lexists(self.path / name)

    def stored_as(self, name: str) -> str | None:
        """The name under which a log is here, since people compress them."""
        return next(filter(self.has, (name, f"{name}.gz", f"{name}.zst")), None)

    def holds(self, name: str) -> bool:
        """Whether the name, with its links followed, stays inside the folder."""
        try:
            return Path(os.path.realpath(self.path / name)).is_relative_to(self._real)
        except ValueError:  # A NUL or a lone surrogate: no file has such a name.
            return False

    def stat(self, name: str) -> os.stat_result:
        """Raises OSError unless the name is a regular file inside the folder."""
        if not self.holds(name):
            raise OSError("a link that leads out of the folder; not followed")
        status = os.stat(self.path / name)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("not a regular file")
        return status

    def read_object(self, name: str) -> dict[str, Any] | None:
        try:
            self.sizes[name] = self.stat(name).st_size
            return read_object(os.path.realpath(self.path / name))
        except OSError as error:
            self.note(name, error)
        except ValueError as error:
            self.note(name, f"half-written or damaged: {error}")
        return None

    def read_text(self, name: str, limit: int) -> str | None:
        try:
            with self._open(name) as file:
                return file.read(limit)
        except OSError as error:
            self.note(name, error)
            return None

    def records(self, name: str, containing: str = "") -> Iterator[tuple[int, dict[str, Any]]]:
        """The numbered objects of a JSON Lines file. Lines without `containing` are not parsed."""
        bad = 0
        try:
            with self._open(name) as file:
                for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                    if len(line) == _LONGEST_LINE:
                        raise OSError(f"line {number} is too long; the rest was not read")
                    if containing not in line or line.isspace():
                        continue
                    if (record := _parse(line)) is not None:
                        yield number, record
                    elif (bad := bad + 1) <= _MOST_BAD_LINES:
                        how = "damaged" if line.endswith("\n") else "half-written"
                        self.note(name, f"line {number} is {how}")
        except OSError as error:
            self.note(name, error)
        if bad > _MOST_BAD_LINES:
            self.note(name, f"{bad:,} lines are damaged in all")

    def _open(self, name: str) -> io.TextIOWrapper:
        stored = self.stored_as(name) or name
        self.sizes[stored] = self.stat(stored).st_size
        return open_text(os.path.realpath(self.path / stored))


def _parse(line: str) -> dict[str, Any] | None:
    try:
        value = loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
