"""The dashboard's searches, within bounds on their number, their work and their answers."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from agentspoor._api.hunt import hunt
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import text_question
from agentspoor._joins.earliest import earliest
from agentspoor._model.json import dumps
from agentspoor._web.marks import COUNTS
from agentspoor._web.scope import filters_as_typed
from agentspoor._web.tally import Tally

if TYPE_CHECKING:
    from agentspoor._model.options import Options
    from agentspoor._model.records import Alert, Finding, Level
    from agentspoor._web.catalog import Catalog

# Each search uses every core. A second place keeps a long search from holding up all others.
AT_ONCE = 2
MOST_FINDINGS = 10_000
MOST_BYTES = 32 << 20


class AbandonedError(Exception):
    """Nobody waits for the answer any more."""


def _check(is_gone: Callable[[], bool], *_: object) -> None:
    if is_gone():
        raise AbandonedError


def _within_size(rows: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for row in rows:
        yield row
        if (size := size + len(row)) > MOST_BYTES:
            return


class Searches:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._places = threading.Semaphore(AT_ONCE)

    @contextmanager
    def _turn(self, check: Callable[[], None]) -> Iterator[None]:
        while not self._places.acquire(timeout=0.2):
            check()
        try:
            check()
            yield
        finally:
            self._places.release()

    def answer(
        self, text: str, limit: int, options: dict[str, Any], is_gone: Callable[[], bool]
    ) -> bytes:
        """The first findings of `who` as JSON. `options` are those of that function."""
        check = partial(_check, is_gone)
        options = options | {"progress": check}
        how = {name: options.pop(name, False) for name in ("regex", "ignore_case")}
        question, _ = text_question(text, **how)
        limit = min(limit, MOST_FINDINGS)
        with self._turn(check):
            plan = Plan(self._catalog.paths, cast("Options", options))
            found, account = earliest(plan, question, limit + 1, check)
            rest = {"account": account.to_dict(), "filters": filters_as_typed(options)}
            return self._as_json(found, limit, rest)

    def alerts(
        self, level: Level, limit: int, options: dict[str, Any], is_gone: Callable[[], bool]
    ) -> bytes:
        """The most severe alerts of `hunt` as JSON, and a tally of them all."""
        check = partial(_check, is_gone)
        options = options | {"progress": check}
        limit, tally = min(limit, MOST_FINDINGS), Tally()
        found: list[Alert] = []
        with self._turn(check), hunt(self._catalog.paths, level=level, **options) as alerts:
            for alert in tally.counting(alerts):
                check()
                if len(found) <= limit:
                    found.append(alert)
            rest = {"account": alerts.account.to_dict(), "filters": filters_as_typed(options)}
            return self._as_json(found, limit, rest | {"tally": tally.rows()})

    def marks(self, count: str, is_gone: Callable[[], bool]) -> bytes:
        """One of `marks.COUNTS` as JSON."""
        check, catalog = partial(_check, is_gone), self._catalog
        listing = catalog.listing()
        if count not in listing.marks:
            options = cast("Options", {**catalog.options, "progress": check})
            with self._turn(check):
                listing.marks[count] = dumps(COUNTS[count](listing, catalog.paths, options))
        return listing.marks[count]

    def _as_json(self, found: Sequence[Finding], limit: int, rest: dict[str, Any]) -> bytes:
        """`found` holds one more than `limit` if there are more."""
        shown, listing = found[:limit], self._catalog.listing()
        if any(finding.session_id and not listing.key_of(finding) for finding in shown):
            listing = self._catalog.listing(refresh=True)  # A session may be new.
        keyed = (finding.to_dict() | {"key": listing.key_of(finding)} for finding in shown)
        rows = list(_within_size(map(dumps, keyed)))
        more = len(rows) < len(found)
        # A higher limit would give no more.
        full = more and (len(rows) < limit or limit == MOST_FINDINGS)
        tail = dumps({"more": more, "full": full} | rest)
        return b'{"findings":[%b],%b' % (b",".join(rows), tail[1:])
