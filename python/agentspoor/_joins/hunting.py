"""One scan of a hunt: of everything, or of what a state file has not seen."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from agentspoor._engine import __version__
from agentspoor._engine.chunks import read_hits
from agentspoor._engine.files import may_read
from agentspoor._engine.plan import Plan
from agentspoor._engine.rules import Rules
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.alerts import raise_alerts
from agentspoor._joins.findings import Hits, collect
from agentspoor._joins.search import Search
from agentspoor._model.json import loads
from agentspoor._model.records import Alert

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawHit
    from agentspoor._engine.requests import HuntJob
    from agentspoor._joins.ledger import Ledger

# Seconds after a transcript's last change for which another file may still end one of its calls.
_OPEN_FOR = 24 * 3600


def scan_alerts(plan: Plan, rules: Rules) -> tuple[Iterator[Alert], Search]:
    search = Search(plan, rules.job)

    def alerts() -> Iterator[Alert]:
        hits = collect(search)
        yield from raise_alerts(plan, rules, hits, search.handoffs())

    return alerts(), search


def _question(plan: Plan, rules: Rules) -> str:
    """All but `since` of what decides which alerts a file gives."""
    selection = rules.job["selection"]
    asked = {**selection, "files": [file["text"] for file in selection["files"]]}
    return repr((__version__, asked, {**plan.filter, "since": None}))


def _new_hits(plan: Plan, rules: Rules, search: Search, ledger: Ledger) -> Iterator[RawHit]:
    read: set[str] = set()
    steps: set[tuple[str, str]] = set()
    for chunk in search:
        if not chunk.json.startswith(b"{"):
            read.add(chunk.path)
            ledger.note_file(chunk.path, loads(chunk.json))
            continue
        for row, source in read_hits([chunk]):
            if row["raised"] and row["raised"]["ties"]:
                steps.add((row["session_id"] or source.path, source.path))
            yield row, source
    # A sequence that ends in a changed file may have begun in one that has not changed.
    folders = tuple(os.path.join(root, "") for root in plan.roots.paths)
    others = [
        path
        for path in sorted(ledger.with_steps(steps) - read)
        if (path.startswith(folders) or path in plan.roots.paths) and may_read(path)
    ]
    if others:
        yield from read_hits(Scanner(plan, rules.job, files=others))


def _keeping_open(alerts: Iterable[Alert], ledger: Ledger) -> Iterator[Alert]:
    """A background command, or a subagent that moves, can get its result in another file."""
    for alert in alerts:
        reason = alert.outcome_reason
        if reason == "running" or (reason == "no-result" and alert.agent_id):
            with suppress(OSError):
                if alert.path.stat().st_mtime > time.time() - _OPEN_FOR:
                    ledger.note_file(str(alert.path), None)
        yield alert


def scan_changes(
    plan: Plan, rules: Rules, ledger: Ledger, places: list[str] | None
) -> tuple[Iterator[Alert], Search]:
    """The alerts of the files that have changed, in `places` or else in the plan's roots."""
    known = ledger.versions(_question(plan, rules), plan.filter.get("since"))
    job: HuntJob = {**rules.job, "known": known}
    search = Search(plan, job, files=places)

    def alerts() -> Iterator[Alert]:
        hits = Hits(_new_hits(plan, rules, search, ledger))
        raised = raise_alerts(plan, rules, hits, search.handoffs(), ledger)
        yield from _keeping_open(raised, ledger)

    return alerts(), search
