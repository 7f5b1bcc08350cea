"""Puts the events of several files in order, without those that only repeat another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_events
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.copies import ORIGIN_RANK
from agentspoor._joins.overlay import Overlay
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
    """The events of a session, agent by agent."""
    scanner = Scanner(chosen.plan, job, files=chosen.files, threads=1)
    scanner.notes += chosen.notes
    events = (
        (row, source)
        for row, source in read_events(scanner)
        if chosen.takes(source.path, row["session_id"], row["agent_id"])
    )
    return _merged(events, chosen) if chosen.has_pieces else events, scanner


def in_time_order(events: Iterable[RawEvent], overlay: Overlay) -> Iterator[RawEvent]:
    spool: Spool[RawEvent] = Spool()
    in_database, with_calls = set(), set()
    for row, source in events:
        if row["type"] in ("call", "result") and row["origin"] != "mirror":
            with_calls.add(row["session_id"])
        if source.kind == "database" and row["type"] != "context":
            in_database.add((row["session_id"], row["agent_id"]))
        time = float("inf") if row["time"] is None else row["time"]
        spool.add((time, ORIGIN_RANK[row["origin"]], source.path), (row, source), _weight(row))
    now, seen = None, dict[tuple[object, ...], str]()
    for _, (row, source) in spool:
        # A mirror gives way to a database, or to the session that its work was handed to.
        if row["origin"] == "mirror":
            handed_to = overlay.harnesses[source.harness].handed_to(source.path)
            if (row["session_id"], row["agent_id"]) in in_database or (
                handed_to and handed_to in with_calls
            ):
                continue
        # A fork or a second copy of a file repeats a record with its time unchanged.
        if row["time"] != now:
            now, seen = row["time"], {}
        if row["record_id"]:
            name: tuple[object, ...] = (row["record_id"], row["part"])
        else:
            name = (row["session_id"], row["agent_id"], row["line"], row["call_id"])
        key = (name, row["type"], row["text"][:200])
        if now is None or seen.setdefault(key, source.path) == source.path:
            yield row, source
