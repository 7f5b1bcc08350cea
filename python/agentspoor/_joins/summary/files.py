"""The files that a session changed. They are found as `blame` finds them, so the two agree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from agentspoor._engine.chunks import read_hits
from agentspoor._engine.questions import search_job
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.findings import Attribution, Hits, time_order
from agentspoor._joins.selection import Selection
from agentspoor._joins.summary.deeds import Deeds
from agentspoor._model.records import Change
from agentspoor._model.summary import ChangedFile, Citation

if TYPE_CHECKING:
    from agentspoor._engine.requests import BlameQuestion
    from agentspoor._engine.rows import HitRow, Lines

_EVERY_FILE: BlameQuestion = {
    "kind": "blame",
    "paths": ["*"],
    "reads": False,
    "possible": False,
    "counts": True,
}
_HOME = re.compile(r"(?:/home|/Users|[A-Z]:/Users)/[^/]+|/root\b")


class _Counted(NamedTuple):
    change: Change
    path: str
    lines: Lines | None
    is_proven: bool


def _lines(row: HitRow, deeds: Deeds) -> Lines | None:
    """The result knows what a write replaced, and in how many places an edit applied."""
    assert row["blamed"]
    asked = row["blamed"]["lines"]
    for result, _ in deeds.results_of(row):
        if written := result["written"]:
            return written["lines"] or (asked and {**asked, "is_exact": True})
    return asked


def _may_have_worked(change: Change) -> bool:
    """A command that failed may have written its files first."""
    return change.outcome != "denied" and (change.outcome != "failed" or change.inferred)


def _changes(chosen: Selection, deeds: Deeds) -> Iterator[_Counted]:
    job = search_job(_EVERY_FILE, "findings")
    hits = Hits(
        (row, source)
        for row, source in read_hits(Scanner(chosen.plan, job, files=chosen.files))
        if row["origin"] not in ("forked", "inherited")
        and chosen.takes(source.path, row["session_id"], row["agent_id"])
    )
    for finding, group in Attribution(chosen.plan, job, []).groups(hits):
        change, blamed = cast("Change", finding), group.row["blamed"]
        assert blamed
        if _may_have_worked(change):
            path = "~/" * blamed["in_home"] + (change.target or "")
            is_proven = change.outcome == "ok" and not blamed["unchecked"]
            yield _Counted(change, path, _lines(group.row, deeds), is_proven)


def _file(path: str, changes: list[_Counted]) -> ChangedFile:
    counted = [own for own in changes if own.change.outcome == "ok"] or changes
    effect = changes[-1].change.effect
    shown = [own.lines for own in counted if own.lines]
    return ChangedFile(
        path=path,
        effect=effect,
        calls=len(changes),
        added=sum(lines["added"] for lines in shown) if shown else None,
        removed=sum(lines["removed"] for lines in shown) if shown else None,
        estimated=len(shown) < len(changes) or not all(lines["is_exact"] for lines in shown),
        inferred=all(own.change.inferred for own in counted),
        uncertain=not any(own.is_proven and own.change.effect == effect for own in changes),
        locations=tuple(
            Citation(path=own.path, line=own.line, call_id=own.call_id) for own, *_ in changes
        ),
    )


def changed_files(chosen: Selection, deeds: Deeds) -> tuple[ChangedFile, ...]:
    """In the order of their first changes."""
    by_path: dict[str, list[_Counted]] = {}
    changes = sorted(_changes(chosen, deeds), key=lambda own: (time_order(own.change), own.path))
    spelled = {own.path for own in changes}
    for own in changes:
        # A transcript does not say where `~` is, but another call may spell the same file out.
        home = own.path.startswith("~/") and _HOME.match((own.change.cwd or "").replace("\\", "/"))
        whole = home[0] + own.path[1:] if home else own.path
        by_path.setdefault(whole if whole in spelled else own.path, []).append(own)
    return tuple(_file(path, own) for path, own in by_path.items())
