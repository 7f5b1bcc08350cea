"""The user's pager, started only once the output has outgrown the screen.

click's pager starts before the length is known, and is killed by an error in the command.
"""

import errno
import os
import shlex
import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import Popen

Send = Callable[[Any], int]

# Output is held back this long, so that what goes to the pager is not also left above it.
_HOLD_SECONDS = 0.3
# A command gets this long after the pager is quit to reach its end, and so its account.
_GRACE_SECONDS = 2.0
# Ctrl-C is the pager's to handle. A shell that died of it would leave the pager on the screen.
_SHELTER = "" if os.name == "nt" else "trap : INT; "


def chosen() -> str | None:
    """The pager's command, unless paging is off or there is no such program."""
    command = os.environ.get("PAGER", "less").strip()
    if command in ("", "cat") or os.environ.get("TERM") == "dumb":
        return None
    try:
        program = shlex.split(command, posix=os.name != "nt")[0].strip('"')
    except ValueError:
        return None
    return command if shutil.which(os.path.expanduser(program)) else None


def _send_all(send: Send, data: bytes | bytearray) -> None:
    while data:
        data = data[send(data) :]


class Pager:
    """Stands between the standard streams and the terminal, which `out` and `err` write to."""

    def __init__(self, command: str, out: Send, err: Send) -> None:
        self._command, self._out, self._err = command, out, err
        self._columns, self._rows_left = shutil.get_terminal_size()
        # All output until the pager starts, and how much of that is on the screen already.
        self._start, self._shown = bytearray(), 0
        self._messages = bytearray()
        self._lock = threading.Lock()
        self._process: Popen[bytes] | None = None
        self._quit_at: float | None = None

    def write(self, data: Any) -> int:
        """For stdout. Raises `BrokenPipeError` if the pager was quit a while ago."""
        if self._process:
            self._feed(bytes(data))
        else:
            with self._lock:
                if self._shown == len(self._start):
                    timer = threading.Timer(_HOLD_SECONDS, self._show)
                    timer.daemon = True
                    timer.start()
                self._start += data
                self._rows_left -= self._rows(bytes(data))
                # The prompt needs a row too.
                if self._rows_left < 1:
                    self._open()
        return len(data)

    def write_message(self, data: Any) -> int:
        """For stderr, which the pager would paint over, so it waits until that is quit."""
        self._messages += data
        if not self._process or self._process.poll() is not None:
            self._release()
        return len(data)

    def close(self, flush: Callable[[], None]) -> None:
        """Waits until the reader has quit the pager. `flush` sends the last of the output."""
        # The last of the output may block on the pager, or be what starts it.
        before = signal.signal(signal.SIGINT, lambda *_: None)
        flush()
        if self._process:
            self._process.communicate()
        signal.signal(signal.SIGINT, before)
        with suppress(OSError):
            self._release()

    def _rows(self, data: bytes) -> int:
        from agentspoor._report.fit import columns

        lines = data.decode(errors="replace").removesuffix("\n").split("\n")
        return sum(max(1, -(-columns(line) // self._columns)) for line in lines)

    def _show(self) -> None:
        # If the terminal has gone, there is nobody to tell.
        with self._lock, suppress(OSError):
            held, self._shown = self._start[self._shown :], len(self._start)
            _send_all(self._out, held)

    def _release(self) -> None:
        self._show()
        messages, self._messages = self._messages, bytearray()
        _send_all(self._err, messages)

    def _open(self) -> None:
        from subprocess import PIPE, Popen

        settings = {"LESS": "FRX", **os.environ}
        self._process = Popen(_SHELTER + self._command, 0, stdin=PIPE, shell=True, env=settings)
        self._shown = len(self._start)
        self._feed(bytes(self._start))

    def _feed(self, data: bytes) -> None:
        assert self._process and self._process.stdin
        if self._quit_at is None:
            try:
                _send_all(self._process.stdin.write, data)
            except OSError:
                self._quit_at = time.monotonic()
        elif time.monotonic() - self._quit_at > _GRACE_SECONDS:
            raise BrokenPipeError(errno.EPIPE, "the pager was quit")
