"""Which files hold a text. No record is built, and little is imported."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job
from agentspoor._joins.search import Search

if TYPE_CHECKING:
    from agentspoor._engine.requests import Question, Shard


def count_hits(
    plan: Plan, question: Question, max_count: int | None, shard: Shard | None = None
) -> tuple[Iterator[tuple[str, int]], Search]:
    """Each file that has hits, with how many, up to `max_count`."""
    if plan.unasked:
        from agentspoor._joins.hits import scan_hits

        hits, search = scan_hits(plan, search_job(question, "hits", max_count=max_count), shard)
        return iter(Counter(str(hit.path) for hit in hits).items()), search
    job = search_job(question, "files" if max_count == 1 else "counts", max_count=max_count)
    search = Search(plan, job, shard=shard)
    return ((chunk.path, int(chunk.json)) for chunk in search), search
