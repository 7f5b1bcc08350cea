"""`grep`."""

from collections.abc import Iterable
from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, secret_of, text_question
from agentspoor._joins.hits import scan_hits, sort_hits
from agentspoor._model.options import FleetOptions, Paths, is_for_fleet
from agentspoor._model.records import Hit
from agentspoor._model.results import Results


def grep(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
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
    question = text_question(text, regex=regex, ignore_case=ignore_case, raw=raw)
    job = search_job(question, "hits", max_count=max_count, context=context)
    if is_for_fleet(options):
        from agentspoor._fleet.search import search as on_fleet

        arrange = sort_hits if sort else iter
        return on_fleet(
            "hits", paths, options, arrange, job=job, secret=secret_of(question, secret)
        )
    hits, search = scan_hits(Plan(paths, options, secret_of(question, secret)), job)
    return Results(sort_hits(hits) if sort else hits, search.account, search.close)
