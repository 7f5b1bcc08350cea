"""The commits that a session made."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._joins.summary.deeds import Deeds
from agentspoor._model.summary import Commit
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawDeed
    from agentspoor._engine.rows import DeedRow, Made

# A message's first line: in a here-document, in either kind of quotes, or as one word.
_SUBJECT = re.compile(
    r"""\b(commit|merge)\b[^\n;&|]{0,200}?(?:<<-? ?['"]?\w+['"]?[^\n]*\n\s*([^\n]+)"""
    r"""|\s(?:-[a-z]*m|--message)[ =]?(?:"(?!\$\()([^"\n]+)|'([^'\n]+)|([^\s"';&|]+)))"""
)
# A background command's output comes in a later call's result, this many commits later at most.
_PATIENCE = 8


class _Found(NamedTuple):
    hash: str | None
    subject: str | None
    # The result that shows it, if one does.
    result: RawDeed | None
    uncertain: bool = False


def _command(row: DeedRow) -> str:
    return row["ran_instead"] or row["command"] or ""


def _subjects(row: DeedRow, verb: str) -> Iterator[str | None]:
    """Those that its commands with this verb give, and then None for ever."""
    worded = (found for found in _SUBJECT.finditer(_command(row)) if found[1] == verb)
    return chain((found[found.lastindex or 0].strip() for found in worded), repeat(None))


def _may_be_from(made: Made, result: DeedRow, call: DeedRow) -> bool:
    """Whether another call's result can hold what this call printed in the background."""
    ends_here = result["line"] is not None and result["line"] == call["result_line"]
    return ends_here or made["subject"] in _command(call)


def _commits(row: DeedRow) -> bool:
    return bool(row["git"]) and row["outcome"] != "denied"


def _announcements(deeds: Deeds) -> dict[int, list[_Found]]:
    """By the `id` of the row that made each commit. Any output can quote one, as a log does."""
    made: dict[int, list[_Found]] = {}
    makers: dict[int, int] = {}
    recent: deque[DeedRow] = deque(maxlen=_PATIENCE)
    seen: set[str] = set()
    for row, source in deeds.rows:
        if _commits(row):
            made[id(row)] = []
            makers.update((id(result), id(row)) for result, _ in deeds.results_of(row))
            recent.appendleft(row)
        for commit in row["made"]:
            late = (id(own) for own in recent if _may_be_from(commit, row, own))
            owner = makers.get(id(row)) or next((own for own in late if not made[own]), None)
            if owner and commit["hash"] not in seen:
                seen.add(commit["hash"])
                made[owner].append(_Found(commit["hash"], commit["subject"], (row, source)))
    return made


def _without_quoted(row: DeedRow, announced: list[_Found]) -> list[_Found]:
    """More announcements than commands: those that the command does not word were only shown."""
    if len(announced) <= len(row["git"]) or any(own["verb"] != "commit" for own in row["git"]):
        return announced
    return [own for own in announced if own.subject and own.subject in _command(row)] or announced


def _unannounced(
    row: DeedRow, announced: list[_Found], results: list[RawDeed], known: set[str | None]
) -> Iterator[_Found]:
    """`known` are the hashes of earlier commits, which a log shows too."""
    asked = [own for own in row["git"] if own["verb"] == "commit"]
    said = {own.subject for own in announced}
    worded = zip(asked, _subjects(row, "commit"), strict=False)
    left = [(own, subject) for own, subject in worded if subject not in said]
    logged = {
        made["subject"]: _Found(made["hash"], made["subject"], result)
        for result in results
        for made in reversed(result[0]["logged"])
        if made["hash"] not in known
    }
    is_empty = any(result["made_nothing"] for result, _ in results)
    for own, subject in left[: max(len(asked) - len(announced), 0)]:
        is_checked, outcome = not own["unchecked"], row["outcome"]
        if is_empty or (outcome == "failed" and is_checked and own["is_last"]):
            continue
        if subject in logged:
            yield logged[subject]
        elif outcome == "ok" and is_checked:
            yield _Found(None, subject, None)
        # Where git could be heard, its silence means that it made none.
        elif own["is_muffled"] or outcome not in ("ok", "failed"):
            yield _Found(None, subject, None, uncertain=True)


def _merges(row: DeedRow, results: list[RawDeed]) -> list[_Found]:
    result = max(results, key=lambda own: own[0]["merges"], default=None)
    subjects = islice(_subjects(row, "merge"), result[0]["merges"] if result else 0)
    return [_Found(None, subject, result) for subject in subjects]


def commits(deeds: Deeds) -> Iterator[Commit]:
    announced, known = _announcements(deeds), set[str | None]()
    for call in (own for own in deeds.rows if _commits(own[0])):
        row, results = call[0], deeds.results_of(call[0])
        found = _without_quoted(row, announced[id(row)])
        found = [*found, *_unannounced(row, found, results, known), *_merges(row, results)]
        for own in found:
            known.add(own.hash)
            yield Commit(
                hash=own.hash,
                subject=own.subject,
                time=from_micros(row["time"]),
                agent_id=row["agent_id"],
                uncertain=own.uncertain,
                locations=tuple(map(deeds.location, filter(None, (call, own.result)))),
            )
