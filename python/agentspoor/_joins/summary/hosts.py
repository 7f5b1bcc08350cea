"""The hosts that a session's calls named, or that git said it reached."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentspoor._joins.summary.deeds import Deeds
from agentspoor._model.summary import ContactedHost

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawDeed


def contacted_hosts(deeds: Deeds) -> tuple[ContactedHost, ...]:
    """In the order of first contact. A call that failed may still have reached its host."""
    calls: dict[str, list[RawDeed]] = {}
    proven: set[str] = set()
    for row, source in deeds.rows:
        if row["type"] == "result" or row["outcome"] == "denied" or not row["tool"]:
            continue
        results = deeds.results_of(row)
        answered = [host["name"] for result, _ in results for host in result["hosts"]]
        checked = (host["name"] for host in row["hosts"] if not host["unchecked"])
        proven.update(answered, checked if row["outcome"] == "ok" else ())
        for host in dict.fromkeys([*(host["name"] for host in row["hosts"]), *answered]):
            calls.setdefault(host, []).append((row, source))
    return tuple(
        ContactedHost(
            host=host,
            calls=len(own),
            uncertain=host not in proven,
            locations=tuple(map(deeds.location, own)),
        )
        for host, own in calls.items()
    )
