"""Telling whether a pid is still the Claude Code process that was recorded."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

# Start times come from different clocks, and `ps` gives whole seconds.
_SLACK = 3.0
_CLAUDE = re.compile(r"(^|/)claude(-code)?(\.exe)?(/|$)")


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    uid: int
    started: float
    words: tuple[str, ...]

    def running(self) -> bool:
        now = inspect(self.pid)
        return now is not None and abs(now.started - self.started) < _SLACK

    def doubt(self, session_started: datetime | None) -> str | None:
        """Why this is not the process of a session that began then, or None if it is.

        A worker is started ahead of its job, so its arguments do not name the job.
        """
        if self.uid != os.getuid():
            return "belongs to another user"
        if not any(map(_CLAUDE.search, self.words[:2])) and "--bg-spare" not in self.words:
            return "is not Claude Code"
        if "daemon" in self.words[1:3]:
            return "is the daemon itself"
        if session_started is None:
            return "has no recorded start time to check"
        if self.started > session_started.timestamp() + _SLACK:
            return "started after the session did, so the pid was reused"
        return None


def inspect(pid: int) -> Process | None:
    """The running process with this pid. A zombie has ended."""
    if pid <= 1 or sys.platform == "win32":
        return None
    try:
        return _from_proc(pid) if sys.platform == "linux" else _from_ps(pid)
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        return None


def _from_proc(pid: int) -> Process | None:
    folder = Path("/proc", str(pid))
    # The name in parentheses can hold spaces and parentheses of its own.
    fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
    if fields[0] in (b"Z", b"X"):
        return None
    uptime = float(Path("/proc/uptime").read_text().split()[0])
    age = uptime - int(fields[19]) / os.sysconf("SC_CLK_TCK")
    program, *arguments = os.fsdecode((folder / "cmdline").read_bytes()).split("\0")
    # Claude Code rewrites its title, which folds the subcommand into the first argument.
    title = [program] if program.startswith("/") else program.split()
    return Process(pid, folder.stat().st_uid, time.time() - age, (*title, *arguments))


def _from_ps(pid: int) -> Process | None:
    command = ["ps", "-ww", "-o", "uid=,stat=,etime=,args=", "-p", str(pid)]
    line = subprocess.run(command, capture_output=True, timeout=5).stdout
    uid, state, elapsed, *words = os.fsdecode(line).split()
    parts = reversed(re.split("[-:]", elapsed))
    age = sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
    # For a process that has only just started, procps can wrap a negative age around.
    age = 0 if age > time.time() else age
    return None if state[0] == "Z" else Process(pid, int(uid), time.time() - age, tuple(words))
