"""The events of one session, agent by agent."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_events
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.selection import Selection
from agentspoor._joins.spool import Spool

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawEvent
    from agentspoor._engine.requests import EventsJob
    from agentspoor._engine.rows import EventRow


def _weight(row: EventRow) -> int:
    return 2000 + 2 * len(row["text"])


def _merged(events: Iterable[RawEvent], chosen: Selection) -> Iterator[RawEvent]:
    """Merges the pieces of each agent by time. The order within a piece stays as it is."""
    spool: Spool[RawEvent] = Spool()
    latest: dict[str, int] = {}
    for row, source in events:
        time = latest[source.path] = max(latest.get(source.path, 0), row["time"] or 0)
        spool.add((chosen.turns[source.path], time), (row, source), _weight(row))
    for _, event in spool:
        yield event


def scan_session(chosen: Selection, job: EventsJob) -> tuple[Iterator[RawEvent], Scanner]:
    scanner = Scanner(chosen.plan, job, files=chosen.files, threads=1)
    scanner.notes += chosen.notes
    events = (
        (row, source)
        for row, source in read_events(scanner)
        if chosen.takes(source.path, row["session_id"], row["agent_id"])
    )
    return _merged(events, chosen) if chosen.has_pieces else events, scanner
