"""`grep`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._joins.hits import scan_hits, sort_hits
from agentspoor._model.options import FleetOptions, Paths, is_for_fleet
from agentspoor._model.records import Hit
from agentspoor._model.results import Results

if TYPE_CHECKING:
    from agentspoor._engine.requests import Patterns, SearchJob


def matches(
    job: SearchJob, secret: Patterns | None, paths: Paths, options: FleetOptions, *, sort: bool
) -> Results[Hit]:
    if is_for_fleet(options):
        from agentspoor._fleet.search import search as on_fleet

        return on_fleet("hits", paths, options, sort_hits if sort else iter, job=job, secret=secret)
    hits, search = scan_hits(Plan(paths, options, secret), job)
    return Results(search.watch(sort_hits(hits) if sort else hits), search.account, search.close)


def grep(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
    loose: bool = False,
    secret: bool = False,
    max_count: int | None = None,
    context: int = 0,
    sort: bool = False,
    **options: Unpack[FleetOptions],
) -> Results[Hit]:
    """Where `text` (or any of several texts) occurs: one hit for each event that holds it.

    Hits stream in no set order, unless `sort` orders them by file and line. `max_count` is for
    each file, and `context` adds that many events on each side of a hit.
    """
    question, hidden = text_question(
        text, regex=regex, ignore_case=ignore_case, raw=raw, loose=loose, secret=secret
    )
    job = search_job(question, "hits", max_count=max_count, context=context)
    return matches(job, hidden, paths, options, sort=sort)
