"""Standard streams that can close or fill up without hiding how the command went."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TextIO

from agentspoor._model.errors import AgentspoorError

if TYPE_CHECKING:
    from agentspoor._cli.pager import Pager

# Windows reports a closed pipe as EINVAL.
_CLOSED = (errno.EPIPE, errno.ECONNRESET, *[errno.EINVAL] * (os.name == "nt"))

_stops_early = False
_pager: "Pager | None" = None


class ReaderGone(BaseException):
    """Nobody reads stdout any more. As an OSError, click would turn it into status 1."""


def stop_with_reader(*, stops: bool = True) -> None:
    """Raise `ReaderGone` if stdout closes. Otherwise the command goes on to its end unheard."""
    global _stops_early
    _stops_early = stops


class _Outlet(io.RawIOBase):
    """After one failure it drops everything, so that the flush at exit cannot fail as well."""

    def __init__(self, raw: Any, *, is_output: bool) -> None:
        self._raw, self._is_output, self._failed = raw, is_output, False
        self.send = raw.write

    def bypass_pager(self) -> None:
        self.send = self._raw.write

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: Any) -> Any:
        if self._failed:
            return len(data)
        try:
            return self.send(data)
        except OSError as error:
            self._failed = True
            if self._is_output and error.errno not in _CLOSED:
                raise AgentspoorError(f"cannot write the output: {error.strerror}") from None
            if self._is_output and _stops_early:
                raise ReaderGone from None
            return len(data)


# Those of stdout (True) and stderr (False).
_outlets: dict[bool, _Outlet] = {}


def _guarded(stream: Any, *, is_output: bool) -> TextIO:
    if stream is None:  # It was closed before the program started.
        return open(os.devnull, "w", encoding="utf-8", errors="backslashreplace")
    outlet = _Outlet(getattr(stream.buffer, "raw", stream.buffer), is_output=is_output)
    _outlets[is_output] = outlet
    return io.TextIOWrapper(
        io.BufferedWriter(outlet),
        encoding=stream.encoding,
        errors="backslashreplace",
        line_buffering=stream.line_buffering or stream.write_through,
    )


def guard() -> None:
    """Replace the process's own stdout and stderr. Those that a caller put there are left."""
    if sys.stdout is sys.__stdout__:
        sys.stdout = _guarded(sys.stdout, is_output=True)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _guarded(sys.stderr, is_output=False)


def page() -> None:
    """From here on, output that is too long for a terminal goes through the user's pager."""
    global _pager
    if len(_outlets) < 2 or not _outlets[True].isatty():
        return
    from agentspoor._cli.pager import Pager, chosen

    if command := chosen():
        out, err = _outlets[True], _outlets[False]
        _pager = Pager(command, out.send, err.send)
        out.send = _pager.write
        if err.isatty():
            err.send = _pager.write_message


def is_paged() -> bool:
    return _pager is not None


def _flush() -> None:
    # A command that failed may have left output behind. Its status stands.
    with suppress(ReaderGone, AgentspoorError):
        sys.stdout.flush()


def stop_paging() -> None:
    """Sends what is left. A command that follows, serves or asks calls this before it prints."""
    global _pager
    if _pager is None:
        _flush()
        return
    _pager.close(_flush)
    _pager = None
    for outlet in _outlets.values():
        outlet.bypass_pager()
