"""What went wrong in each of the dashboard's sessions. Each count takes a reading of the store."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentspoor._api.hunt import hunt
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.selection import Selection
from agentspoor._joins.tallies import counted
from agentspoor._model.options import LEVELS

if TYPE_CHECKING:
    from agentspoor._model.options import Options, Paths
    from agentspoor._web.catalog import Listing


def outcomes(listing: Listing, paths: Paths, options: Options) -> dict[str, Any]:
    """A session that could not be read is absent, and `bypassed` is None if it has no mode."""
    plan = Plan(paths, options)
    scanner = Scanner(plan, {"name": "stats", "answers": False})
    found: dict[str, dict[str, Any]] = {}
    for part in counted(scanner, Selection(plan)):
        tally = part.tally
        if key := listing.key_at(tally["session_id"], Path(part.path)):
            own = found.setdefault(key, {"failed": 0, "denied": 0, "bypassed": None})
            own["failed"] += tally["failed"]
            own["denied"] += tally["denied"]
            if tally["bypassed"] is not None:
                own["bypassed"] = own["bypassed"] or tally["bypassed"]
    return {"sessions": found, "account": scanner.account().to_dict()}


def alerts(listing: Listing, paths: Paths, options: Options) -> dict[str, Any]:
    """Of the sessions that have any: how many, and the level of the worst."""
    counts: Counter[str] = Counter()
    worst: dict[str, str] = {}
    with hunt(paths, **options) as found:
        for alert in found:
            if key := listing.key_of(alert):
                counts[key] += 1
                worst[key] = max(worst.get(key, alert.level), alert.level, key=LEVELS.index)
        sessions = {key: {"alerts": count, "level": worst[key]} for key, count in counts.items()}
        return {"sessions": sessions, "account": found.account.to_dict()}


COUNTS = {"outcomes": outcomes, "alerts": alerts}
