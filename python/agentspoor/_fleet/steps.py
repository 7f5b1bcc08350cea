"""On a worker: the work of each kind of task, in terms of the local searches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from agentspoor._engine.chunks import read_values
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job
from agentspoor._engine.requests import Job, Shard
from agentspoor._engine.rows import Chunk
from agentspoor._engine.rules import Rules
from agentspoor._engine.scanner import Scanner
from agentspoor._fleet.query import FileCount, Query
from agentspoor._fleet.views import RootId, root_id
from agentspoor._fleet.wire import Reply, SentChunk, paginate
from agentspoor._joins import secrets
from agentspoor._joins.alerts import raise_alerts
from agentspoor._joins.counts import count_hits
from agentspoor._joins.findings import attribute, collect, scan_findings
from agentspoor._joins.hits import scan_hits
from agentspoor._joins.hunting import scan_alerts
from agentspoor._joins.listing import LISTING, list_sessions
from agentspoor._joins.lookup import Finder
from agentspoor._joins.search import Search
from agentspoor._model.account import Account, merge_accounts
from agentspoor._model.records import Alert, Hit, Secret
from agentspoor._model.results import Results

T = TypeVar("T")


def _on_host(record: Any, host: str) -> Any:
    """A record from an archive keeps the host that it was archived from."""
    if isinstance(record, FileCount):
        return record._replace(host=host)
    if isinstance(record, Secret):
        first, *later = (_on_host(each, host) for each in (record.first, *record.later))
        return replace(record, first=first, later=tuple(later))
    if isinstance(record, Alert) and record.related:
        record = replace(record, related=tuple(_on_host(step, host) for step in record.related))
    if isinstance(record, Hit) and (record.before or record.after):
        before = tuple(_on_host(event, host) for event in record.before)
        after = tuple(_on_host(event, host) for event in record.after)
        record = replace(record, before=before, after=after)
    return record if record.host else replace(record, host=host)


def _pooled(shares: Iterable[Reply]) -> dict[str, list[str]]:
    """The credentials of the first pass, in the same order on every worker."""
    return read_values(chunk for share in shares for chunk in share.items())


class Steps:
    """`check` raises once nobody waits for the answer any more."""

    def __init__(self, query: Query, plan: Plan, check: Callable[[], None]) -> None:
        self._query, self._plan, self._check = query, plan, check
        plan.is_part = True
        plan.options["progress"] = lambda _files, _bytes: check()

    def _checked(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self._check()
            yield item

    def _sessions(self, chunks: Iterable[Chunk]) -> Iterator[Any]:
        yield from list_sessions(chunks, Finder(self._plan))

    def _search(self, shard: Shard | None = None) -> Results[Any]:
        query, plan, job = self._query, self._plan, self._query.job
        items: Iterator[Any]
        scanner: Scanner
        if query.kind == "secrets":
            return secrets.follow(plan)
        if job is None:
            items = self._sessions(scanner := Scanner(plan, LISTING))
        elif job["name"] == "hunt":
            items, scanner = scan_alerts(plan, Rules(job["selection"]))
        elif query.kind == "findings":
            items, scanner = scan_findings(plan, job["question"])
        elif query.kind == "hits":
            items, scanner = scan_hits(plan, job, shard)
        else:
            counts, scanner = count_hits(plan, job["question"], job.get("max_count"), shard)
            some = islice(counts, 1 if query.first_only else None)
            items = (FileCount(None, path, count) for path, count in some)
        return Results(items, scanner.account, scanner.close)

    def host(self, name: str, taken: frozenset[RootId]) -> Reply:
        """The whole search of this host, but for roots that another worker here searches."""
        roots = self._plan.roots
        roots.paths = [path for path in roots.paths if root_id(path) not in taken]
        with self._search() as results:
            pages = paginate(_on_host(item, name) for item in self._checked(results))
        account = results.account
        account = replace(
            account,
            errors=tuple(_on_host(problem, name) for problem in account.errors),
            listing=tuple(_on_host(entry, name) for entry in account.listing),
            notes=tuple(f"{name}: {note}" for note in account.notes),
        )
        return Reply(pages, account, [])

    def share(self, shard: Shard) -> Reply:
        """One share of a search whose answers need no join."""
        with self._search(shard) as results:
            pages = paginate(results)
        return Reply(pages, results.account, [])

    def scan(self, shard: Shard, *values: Reply) -> Reply:
        """One share of the chunks for `join`. `secrets` scans twice: for values, then with them."""
        plan, is_listing = self._plan, self._query.kind == "sessions"
        job: Job = self._query.job or (LISTING if is_listing else {"name": "values"})
        if values:
            plan, question = secrets.second_pass(plan, _pooled(values))
            job = search_job(question, "findings")
            if not question["values"]:
                return Reply([], Account(complete=True), [])
        scanner = (Scanner if is_listing else Search)(plan, job, shard=shard)
        pages = paginate(SentChunk(c.path, c.transcript, c.parents, c.json) for c in scanner)
        return Reply(pages, scanner.account(), scanner.handoffs())

    def join(self, earlier: int, *inputs: Reply) -> Reply:
        """The answer from all shares. The `earlier` ones are of the first pass of `secrets`."""
        query, plan = self._query, self._plan
        values, shares = inputs[:earlier], inputs[earlier:]
        chunks = self._checked(chunk for share in shares for chunk in share.items())
        handoffs = [handoff for share in shares for handoff in share.handoffs]
        account = merge_accounts(share.account for share in shares)
        items: Iterable[Any]
        if query.kind == "sessions":
            items = self._sessions(chunks)
        elif query.job and query.job["name"] == "hunt":
            items = raise_alerts(plan, Rules(query.job["selection"]), collect(chunks), handoffs)
        elif query.job:
            items = attribute(plan, query.job["question"], collect(chunks), handoffs)
        else:
            kinds = _pooled(values)
            items = secrets.trace(plan, kinds, collect(chunks), handoffs) if kinds else ()
            account = secrets.both_passes(merge_accounts(each.account for each in values), account)
        return Reply(paginate(self._checked(items)), account, [])
