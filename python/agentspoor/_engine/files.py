"""Reads the files beside a transcript, under the same rules as a scan."""

import io
import os
from typing import Any

from agentspoor import _core
from agentspoor._model.json import loads


def may_read(path: str) -> bool:
    """Whether a join may open this: as in a walk, a link's target must have the link's owner."""
    try:
        return os.lstat(path).st_uid == os.stat(path).st_uid and os.path.isfile(path)
    except (OSError, ValueError):
        return False


def read_object(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read a small JSON object, never opening a pipe or a refused link.

    Raises OSError if the file cannot be read and ValueError if it is not an object.
    """
    data = _core.read_small(path)
    if not data.strip():
        raise ValueError("the file is empty")
    value = loads(data)
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


class _Decoded(io.RawIOBase):
    def __init__(self, path: str) -> None:
        self._file = _core.Decoded(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def open_text(path: str) -> io.TextIOWrapper:
    """A file of any size, decompressed, and decoded as its byte-order mark says."""
    return io.TextIOWrapper(io.BufferedReader(_Decoded(path)), "utf-8-sig", "replace", newline="\n")
