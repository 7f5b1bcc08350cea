"""`events` and `timeline`."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Unpack

from agentspoor._joins.backends import backend_session
from agentspoor._joins.copies import ORIGIN_RANK, Raw
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.rows import read_rows, weight
from agentspoor._lookup import SessionLike
from agentspoor._options import Options, Paths
from agentspoor._plan import Plan
from agentspoor._records import Event
from agentspoor._results import Results
from agentspoor._scanner import Scanner
from agentspoor._selection import Selection, select
from agentspoor._spool import Spool


def _merged(rows: Iterable[Raw], chosen: Selection) -> Iterator[Raw]:
    """Merges the pieces of each agent by time. The order within a piece stays as it is."""
    spool: Spool[Raw] = Spool()
    latest: dict[str, int] = {}
    for row, place in rows:
        time = latest[place.path] = max(latest.get(place.path, 0), row["time"] or 0)
        spool.add((chosen.turns[place.path], time), (row, place), weight(row))
    return (hit for _, hit in spool)


def events(
    session: SessionLike,
    paths: Paths = None,
    *,
    include_subagents: bool = False,
    full_output: bool = False,
    **options: Unpack[Options],
) -> Results[Event]:
    """The events of a session (an id, a prefix, a file or a `Session`), agent by agent, in order.

    Subagents that have files of their own are read only with `include_subagents`. With
    `full_output`, a result that was spilled to a file has that file's text.
    """
    chosen = select(session, paths, options, subagents=include_subagents)
    job = {"events": {"bookkeeping": True, "full_output": full_output}}
    scanner = Scanner(chosen.plan, job, files=chosen.files, threads=1)
    scanner.notes += chosen.notes

    def made() -> Iterator[Event]:
        overlay = Overlay(chosen.plan)
        rows = (
            (row, place)
            for row, place in read_rows(scanner)
            if chosen.takes(place.path, row["session_id"], row["agent_id"])
        )
        for row, place in _merged(rows, chosen) if chosen.has_pieces else rows:
            yield Event(**overlay.fields(row, place))

    return Results(made(), scanner.account, scanner.close)


def _in_time_order(hits: Iterable[Raw]) -> Iterator[Raw]:
    spool: Spool[Raw] = Spool()
    in_database, with_calls = set(), set()
    backend_of = cache(lambda log: backend_session(Path(log).parent.parent))
    for row, place in hits:
        if row["type"] in ("call", "result") and place.harness != "lingtai":
            with_calls.add(row["session_id"] or "")
        if row["line"] is None and row["type"] != "context":
            in_database.add((row["session_id"], row["agent_id"]))
        time = float("inf") if row["time"] is None else row["time"]
        key = (time, ORIGIN_RANK[row["clues"]["origin"]], place.path)
        spool.add(key, (row, place), weight(row))
    now, seen = None, dict[Any, str]()
    for _, (row, place) in spool:
        clues = row["clues"]
        # Cursor's transcript repeats its database, and a LingTai run previews its backend's calls.
        if clues["origin"] == "mirror" and (
            (row["session_id"], row["agent_id"]) in in_database
            or (place.harness == "lingtai" and backend_of(place.path) in with_calls)
        ):
            continue
        # A fork or a second copy of a file repeats a record with its time unchanged.
        if row["time"] != now:
            now, seen = row["time"], {}
        name = clues["record"] or (row["session_id"], row["agent_id"], row["line"], row["call_id"])
        if (
            now is None
            or seen.setdefault((name, row["type"], row["text"][:200]), place.path) == place.path
        ):
            yield row, place


def timeline(paths: Paths = None, **options: Unpack[Options]) -> Results[Event]:
    """The events of all agents and harnesses in time order; those with no time come last."""
    plan = Plan(paths, options)
    scanner = Scanner(plan, {"events": {}})

    def made() -> Iterator[Event]:
        overlay = Overlay(plan)
        for row, place in _in_time_order(
            hit for hit in read_rows(scanner) if overlay.is_wanted(*hit)
        ):
            yield Event(**overlay.fields(row, place))

    return Results(made(), scanner.account, scanner.close)
