"""On a worker: the work of each kind of task, in terms of the local searches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from agentspoor import _search, _secrets
from agentspoor._account import Account, merge_accounts
from agentspoor._files import count_hits, search_job
from agentspoor._fleet.query import Query
from agentspoor._fleet.views import RootId, root_id
from agentspoor._fleet.wire import Reply, paginate
from agentspoor._joins.findings import collect
from agentspoor._joins.listing import LISTING, list_sessions
from agentspoor._json import loads
from agentspoor._lookup import Finder
from agentspoor._plan import Plan
from agentspoor._records import Hit, Secret
from agentspoor._results import Results
from agentspoor._scanner import Chunk, Scanner

T = TypeVar("T")
Shard = tuple[int, int]


def _on_host(record: Any, host: str) -> Any:
    """A record from an archive keeps the host that it was archived from."""
    if isinstance(record, tuple):
        return host, *record[1:]
    if isinstance(record, Secret):
        first, *later = (_on_host(each, host) for each in (record.first, *record.later))
        return replace(record, first=first, later=tuple(later))
    if isinstance(record, Hit) and (record.before or record.after):
        before = tuple(_on_host(event, host) for event in record.before)
        after = tuple(_on_host(event, host) for event in record.after)
        record = replace(record, before=before, after=after)
    return record if record.host else replace(record, host=host)


def _pooled(shares: Iterable[Reply]) -> dict[str, list[str]]:
    """The credentials of the first pass, in the same order on every worker."""
    kinds: dict[str, list[str]] = {}
    for _, _, data in (chunk for share in shares for chunk in share.items()):
        for value, found in loads(data).items():
            kinds.setdefault(value, []).extend(found)
    return dict(sorted(kinds.items()))


class Steps:
    """`check` raises once nobody waits for the answer any more."""

    def __init__(self, query: Query, plan: Plan, check: Callable[[], None]) -> None:
        self._query, self._plan, self._check = query, plan, check
        plan.options["progress"] = lambda _files, _bytes: check()

    def _checked(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self._check()
            yield item

    def _sessions(self, chunks: Iterable[Chunk]) -> Iterator[Any]:
        yield from list_sessions(chunks, Finder(self._plan))

    def _search(self, shard: Shard | None = None) -> Results[Any]:
        query, plan = self._query, self._plan
        items: Iterator[Any]
        if query.kind == "secrets":
            return _secrets.follow(plan)
        if query.kind == "findings":
            items, scanner = _search.scan_findings(plan, query.question)
        elif query.kind == "sessions":
            items = self._sessions(scanner := Scanner(plan, LISTING))
        elif query.kind == "hits":
            items, scanner = _search.scan_hits(plan, query.question, shard, **query.settings)
        else:
            counts, scanner = count_hits(plan, query.question, query.settings["max_count"], shard)
            limit = 1 if query.settings["first_only"] else None
            items = ((None, path, count) for path, count in islice(counts, limit))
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
        plan, job = self._plan, self._job()
        if values:
            plan, question = _secrets.second_pass(plan, _pooled(values))
            job = search_job(question, "findings")
            if not question["values"]:
                return Reply([], Account(complete=True), [])
        scanner = Scanner(plan, job, shard=shard)
        return Reply(paginate(scanner), scanner.account(), scanner.landmarks)

    def _job(self) -> Any:
        if self._query.kind == "findings":
            return search_job(self._query.question, "findings")
        return LISTING if self._query.kind == "sessions" else "values"

    def join(self, earlier: int, *inputs: Reply) -> Reply:
        """The answer from all shares. The `earlier` ones are of the first pass of `secrets`."""
        query, plan = self._query, self._plan
        values, shares = inputs[:earlier], inputs[earlier:]
        chunks = self._checked(chunk for share in shares for chunk in share.items())
        landmarks = [path for share in shares for path in share.landmarks]
        account = merge_accounts(share.account for share in shares)
        items: Iterable[Any]
        if query.kind == "sessions":
            items = self._sessions(chunks)
        elif query.kind == "findings":
            items = _search.attribute(plan, query.question, collect(chunks), landmarks)
        else:
            kinds = _pooled(values)
            items = _secrets.trace(plan, kinds, collect(chunks), landmarks) if kinds else ()
            account = _secrets.both_passes(merge_accounts(each.account for each in values), account)
        return Reply(paginate(self._checked(items)), account, [])
