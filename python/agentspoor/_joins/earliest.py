"""The first findings of `who`, without attributing the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import PlainChunk, plain, read_hits
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job
from agentspoor._harness import harnesses
from agentspoor._joins.copies import Key, same_key
from agentspoor._joins.findings import Hits, attribute, in_order
from agentspoor._joins.search import Search
from agentspoor._joins.spool import Spool
from agentspoor._model.times import to_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawHit
    from agentspoor._engine.requests import Question
    from agentspoor._engine.rows import Chunk
    from agentspoor._model.account import Account
    from agentspoor._model.records import Finding

# What `who` sorts by first: whether the role is other than "did", and the time.
_Rank = tuple[bool, float]
_LAST: _Rank = (True, inf)


def _rank(finding: Finding) -> _Rank:
    return finding.role != "did", to_micros(finding.time) if finding.time else inf


class _Sifted:
    """A scan's hits, of which only the first `count` and their copies are worth attributing."""

    def __init__(self, chunks: Iterable[Chunk], count: int) -> None:
        self._chunks: Spool[PlainChunk] = Spool()
        self._harnesses = harnesses()
        # Sessions whose calls another harness previews. Only attribution pairs the two.
        self._handed: set[str | None] = set()
        # No hit that ranks up to here is left out.
        self.horizon = _LAST
        self._first: list[tuple[_Rank, Key]] = []
        most = 2 * count
        for chunk in map(plain, chunks):
            self._chunks.add(0, chunk, 4 * len(chunk.json) + 2000)
            for hit in read_hits([chunk]):
                self._note(hit)
            if len(self._first) > most:
                self._cut(count)
                most = 2 * len(self._first)
        if len(self._first) > count:
            self._cut(count)

    def _note(self, hit: RawHit) -> None:
        row, source = hit
        rank = row["role"] != "did", inf if row["time"] is None else row["time"]
        if rank <= self.horizon:
            self._first.append((rank, same_key(*hit)))
        if row["origin"] == "mirror":
            self._handed.add(self._harnesses[source.harness].handed_to(source.path))

    def _cut(self, count: int) -> None:
        self._first.sort(key=itemgetter(0))
        self.horizon = self._first[count][0]
        self._first = [each for each in self._first if each[0] <= self.horizon]

    def hits(self, check: Callable[[], None]) -> Iterator[RawHit]:
        keys, handed = {key for _, key in self._first}, self._handed - {None}
        for _, chunk in self._chunks:
            check()
            for row, source in read_hits([chunk]):
                is_paired = handed and (row["origin"] == "mirror" or row["session_id"] in handed)
                if is_paired or same_key(row, source) in keys:
                    yield row, source


def earliest(
    plan: Plan, question: Question, count: int, check: Callable[[], None]
) -> tuple[list[Finding], Account]:
    """The first `count` findings. `check` is called often, and may raise to stop the work."""

    def checked(findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            check()
            yield finding

    wanted = 2 * count + 200
    while True:
        search = Search(plan, search_job(question, "findings"))
        try:
            sifted = _Sifted(search, wanted)
        finally:
            search.close()
        found = attribute(plan, question, Hits(sifted.hits(check)), search.handoffs())
        ordered, horizon = in_order(checked(found), did_first=True), sifted.horizon
        first = [each for each in islice(search.watch(ordered), count) if _rank(each) <= horizon]
        if len(first) == count or horizon == _LAST:
            return first, search.account()
        # Too many of the hits were copies of one another.
        wanted *= 10
