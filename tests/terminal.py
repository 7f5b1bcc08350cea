"""Runs the command line on a pseudo-terminal of a given size."""

import os
import re
import select
import signal
import subprocess
import sys
import time
import unicodedata

import pytest

termios = pytest.importorskip("termios", reason="there are no pseudo-terminals here")

# A shell's background job ignores Ctrl-C, and only a controlling terminal sends it.
START = """
import fcntl, signal, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
{setup}
from agentspoor._cli import main
main()
"""


def width(line):
    """Counted apart from the product's own way."""
    plain = [char for char in line if not unicodedata.combining(char)]
    return len(plain) + sum(unicodedata.east_asian_width(char) in "WF" for char in plain)


class Terminal:
    def __init__(self, *args, columns=80, rows=24, setup="", stderr=None, cwd=None, **variables):
        self._ours, self._theirs = os.openpty()
        termios.tcsetwinsize(self._theirs, (rows, columns))
        self._modes, self.raw = termios.tcgetattr(self._theirs), b""
        self.process = subprocess.Popen(
            [sys.executable, "-c", START.format(setup=setup), *map(str, args)],
            stdin=self._theirs,
            stdout=self._theirs,
            stderr=stderr or self._theirs,
            start_new_session=True,
            cwd=cwd,
            env={**os.environ, "TERM": "xterm", "PYTHONUTF8": "1", **variables},
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        os.close(self._ours)
        os.close(self._theirs)

    @property
    def text(self):
        return re.sub(r"\x1b\[[\d;]*m|\r", "", self.raw.decode(errors="replace"))

    @property
    def is_sane(self):
        return termios.tcgetattr(self._ours) == self._modes

    def _read(self, patience):
        if ready := select.select([self._ours], [], [], patience)[0]:
            self.raw += os.read(self._ours, 1 << 16)
        return ready

    def until(self, is_so):
        deadline = time.monotonic() + 60
        while not is_so():
            assert time.monotonic() < deadline, self.text
            self._read(0.02)

    def expect(self, text):
        self.until(lambda: text in self.text)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def finish(self):
        """Returns the exit status."""
        self.until(lambda: self.process.poll() is not None)
        while self._read(0.05):
            pass
        return self.process.returncode


def screen(*args, columns=80, status=0, **options):
    """What a command shows without a pager or its account. Every line must fit."""
    with Terminal(*args, columns=columns, stderr=subprocess.DEVNULL, PAGER="", **options) as shown:
        assert shown.finish() == status, shown.text
    assert shown.text.strip()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", shown.text)
    assert [line for line in shown.text.split("\n") if width(line) > columns] == []
    return shown.text
