"""The commits that a session made."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentspoor._joins.summary.deeds import CallKey, Deeds, call_key
from agentspoor._model.summary import Commit
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawDeed
    from agentspoor._engine.rows import Made

# A message's first line: in a here-document, in either kind of quotes, or as one word.
_SUBJECT = re.compile(
    r"""\bcommit\b[^\n]{0,200}?(?:<<-? ?['"]?\w+['"]?[^\n]*\n\s*([^\n]+)"""
    r"""|\s(?:-[a-z]*m|--message)[ =]?(?:"(?!\$\()([^"\n]+)|'([^'\n]+)|([^\s"';&|]+)))"""
)
# A background command's output comes in a later call's result, this many commits later at most.
_PATIENCE = 8


def _subject(command: str) -> str | None:
    found = _SUBJECT.search(command)
    return found[found.lastindex or 0].strip() if found else None


def _announcements(deeds: Deeds) -> dict[CallKey, list[tuple[Made, RawDeed]]]:
    """By the call that made each commit. Any output can quote such a line, as a log does."""
    made: dict[CallKey, list[tuple[Made, RawDeed]]] = {}
    recent: deque[tuple[CallKey, str]] = deque(maxlen=_PATIENCE)
    seen: set[str] = set()
    for row, source in deeds.rows:
        key = call_key(row)
        if row["git"] and row["outcome"] != "denied":
            made[key] = []
            recent.appendleft((key, row["command"] or ""))
        for commit in row["made"]:
            late = (own for own, text in recent if not made[own] and commit["subject"] in text)
            owner = key if key in made else next(late, None)
            if owner and commit["hash"] not in seen:
                seen.add(commit["hash"])
                made[owner].append((commit, (row, source)))
    return made


def commits(deeds: Deeds) -> Iterator[Commit]:
    announced = _announcements(deeds)
    for call in (deed for deed in deeds.rows if deed[0]["git"]):
        row, key = call[0], call_key(call[0])
        found: list[tuple[str | None, str | None, list[RawDeed]]] = [
            (made["hash"], made["subject"], [call, result])
            for made, result in announced.pop(key, ())
        ]
        is_empty = any(result["made_nothing"] for result, _ in deeds.results.get(key, ()))
        if not found and row["git"] == "commit" and row["outcome"] == "ok" and not is_empty:
            found = [(None, _subject(row["ran_instead"] or row["command"] or ""), [call])]
        for hash, subject, evidence in found:
            yield Commit(
                hash=hash,
                subject=subject,
                time=from_micros(row["time"]),
                agent_id=row["agent_id"],
                locations=tuple(map(deeds.location, evidence)),
            )
