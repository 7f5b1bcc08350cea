"""The dashboard's searches, within bounds on their number, their work and their answers."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import text_question
from agentspoor._joins.earliest import earliest
from agentspoor._model.json import dumps
from agentspoor._web.scope import filters_as_typed

if TYPE_CHECKING:
    from agentspoor._model.options import Options
    from agentspoor._web.catalog import Catalog

# Each search uses every core. A second place keeps a long search from holding up all others.
AT_ONCE = 2
MOST_FINDINGS = 10_000
MOST_BYTES = 32 << 20


class AbandonedError(Exception):
    """Nobody waits for the answer any more."""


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

        def check(*_: object) -> None:
            if is_gone():
                raise AbandonedError

        options = options | {"progress": check}
        how = {name: options.pop(name, False) for name in ("regex", "ignore_case")}
        question, _ = text_question(text, **how)
        limit = min(limit, MOST_FINDINGS)
        with self._turn(check):
            plan = Plan(self._catalog.paths, cast("Options", options))
            found, account = earliest(plan, question, limit + 1, check)
            shown, listing = found[:limit], self._catalog.listing()
            if any(finding.session_id and not listing.key_of(finding) for finding in shown):
                listing = self._catalog.listing(refresh=True)  # A session may be new.
            keyed = (finding.to_dict() | {"key": listing.key_of(finding)} for finding in shown)
            rows = list(_within_size(map(dumps, keyed)))
        more = len(rows) < len(found)
        rest = {
            "more": more,
            # A higher limit would give no more.
            "full": more and (len(rows) < limit or limit == MOST_FINDINGS),
            "account": account.to_dict(),
            "filters": filters_as_typed(options),
        }
        return b'{"findings":[%b],%b' % (b",".join(rows), dumps(rest)[1:])
