"""Telling whether a pid is still the Claude Code process that was recorded."""

import os
import re
import sys
from dataclasses import dataclass
from datetime import datetime

# Seconds by which two start times may differ and still be the same. The system works a process's
# out from the time of boot, which Linux gives to the second only.
_SLACK = 3.0
_CLAUDE = re.compile(r"(^|[/\\])claude(-code)?(\.exe|\.EXE)?([/\\]|$)")


@dataclass(frozen=True, slots=True)
class Process:
    pid: int
    # A uid, or on Windows an account's name.
    owner: int | str
    started: float
    words: tuple[str, ...]

    def running(self) -> bool:
        now = inspect(self.pid)
        return now is not None and abs(now.started - self.started) < _SLACK

    def doubt(self, session_started: datetime | None) -> str | None:
        """Why this is not the process of a session that began then, or None if it is.

        A worker is started ahead of its job, so its arguments do not name the job.
        """
        if self.owner != user():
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


def user() -> int | str:
    """Who runs this program, in the form of `Process.owner`."""
    if sys.platform == "win32":
        import psutil

        return psutil.Process().username()
    return os.getuid()


def inspect(pid: int) -> Process | None:
    """The running process with this pid. A zombie has ended."""
    if pid <= 1:
        return None
    import psutil  # Late, because most commands look at no process.

    try:
        process = psutil.Process(pid)
        if process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
            return None
        if sys.platform == "win32":
            owner = process.username()
        else:
            owner = process.uids().effective
        started = process.create_time()
        try:
            command = process.cmdline()
        except psutil.AccessDenied:  # macOS hides the arguments of another user's process.
            command = []
    except (psutil.Error, OSError):
        return None
    program, *arguments = command or [""]
    # Claude Code renames its process, so that the first argument reads "claude bg-spare".
    title = [program] if program.startswith("/") or program[1:2] == ":" else program.split()
    return Process(pid, owner, started, (*title, *arguments))
