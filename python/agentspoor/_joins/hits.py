"""Makes a search's rows into hits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_hits
from agentspoor._engine.plan import Plan
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.search import Search
from agentspoor._joins.spool import Spool
from agentspoor._model.record import finished
from agentspoor._model.records import Hit

if TYPE_CHECKING:
    from agentspoor._engine.requests import SearchJob, Shard


def scan_hits(
    plan: Plan, job: SearchJob, shard: Shard | None = None
) -> tuple[Iterator[Hit], Search]:
    search = Search(plan, job, shard=shard)

    def hits() -> Iterator[Hit]:
        overlay = Overlay(plan)
        for row, source in read_hits(search):
            if overlay.is_wanted(row, source):
                hit, span = overlay.placed(Hit, row, source), row["span"]
                hit.snippet, hit.span = row["snippet"], (span[0], span[1]) if span else None
                hit.target, hit.change = row["target"], row["change"]
                hit.before = tuple([overlay.event(near, source) for near in row.get("before", ())])
                hit.after = tuple([overlay.event(near, source) for near in row.get("after", ())])
                yield finished(hit)

    return hits(), search


def sort_hits(hits: Iterable[Hit]) -> Iterator[Hit]:
    spool: Spool[Hit] = Spool()
    for hit in hits:
        weight = 1500 + sum(1500 + len(near.text) for near in hit.before + hit.after)
        spool.add((hit.host or "", str(hit.path), hit.line or 0), hit, weight)
    for _, hit in spool:
        yield hit
