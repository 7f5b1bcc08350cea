"""Finds the call that made a commit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from agentspoor._model.records import Finding
from agentspoor._tracing.lines import Commit
from agentspoor._tracing.writers import SLACK

# Seconds from a call to its commit. A person may have to approve it, and hooks may run tests.
_LONGEST_CALL = 15 * 60
# The same for a call in a folder that is not known to hold this repository.
_LONGEST_ELSEWHERE = 2 * 60


class Committer(NamedTuple):
    """A call that ran `git commit` or the like, with the hashes that git then announced."""

    finding: Finding
    command: str
    hashes: list[str]


def _delay(call: Committer, time: int) -> float:
    delay = time - call.finding.time.timestamp() if call.finding.time else float("inf")
    return delay if delay >= -SLACK else float("inf")


def has_subject(command: str, subject: str) -> bool:
    """Whether a message in the command starts with this line, and no longer one."""
    command = command.replace("\\n", "\n") + "\n"
    command, subject = (own.replace("\\", "").replace("'''", "'") for own in (command, subject))
    if not subject or subject not in command:
        return False
    whole = re.escape(subject)
    return bool(re.search(rf"""['"\n]\s*{whole}[ \t]*['"\r\n]|m[ =]?{whole}[\s;&]""", command))


def committed_by(
    commit: Commit, calls: Iterable[Committer], folders: Iterable[str]
) -> Finding | None:
    """By its hash. After a rebase or a quiet commit, by its subject and the time."""
    ran = [call for call in calls if call.finding.outcome != "denied"]
    if named := [call for call in ran if any(map(commit.hash.startswith, call.hashes))]:
        return min(named, key=lambda call: _delay(call, commit.committed)).finding
    # A call that failed has made no commit, unless git announced one before it did.
    ran = [call for call in ran if call.finding.outcome != "failed" or call.hashes]
    alike = [call for call in ran if has_subject(call.command, commit.subject)]
    ours = tuple(f"{folder}/" for folder in folders)

    def patience(call: Committer) -> int:
        cwd = call.finding.cwd
        is_ours = not cwd or f"{cwd}/".replace("\\", "/").startswith(ours)
        return _LONGEST_CALL if is_ours else _LONGEST_ELSEWHERE

    for time in (commit.authored, commit.committed):
        if near := [call for call in alike if _delay(call, time) <= patience(call)]:
            return min(near, key=lambda call: _delay(call, time)).finding
    return None
