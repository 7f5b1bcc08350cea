"""The events of a whole store in time order. The core sorts them, and gives them as columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentspoor._engine import EventSpool
from agentspoor._engine.chunks import Source, source_of
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins import spool
from agentspoor._joins.overlay import Manner, Overlay, Owner, set_shared
from agentspoor._model.json import loads
from agentspoor._model.record import draft, finished
from agentspoor._model.records import Event
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.rows import Batch, Manners, OwnerRow, Owners

# Small enough that a batch's objects are still in the processor's cache when they are used.
_EVENTS_BATCH = 256 << 10
_COLUMNS = (
    "owner", "manner", "time", "input", "line", "call_id", "ran_instead",
    "text", "diff", "event_id", "target", "command",
)  # fmt: skip


class Timeline:
    """`owners` and `manners` are filled in before the first batch, whose columns index them."""

    def __init__(self, plan: Plan) -> None:
        self._overlay = Overlay(plan)
        self._spool = EventSpool(spool.MEMORY)
        self.scanner = Scanner(plan, {"name": "timeline"}, spool=self._spool)
        self.owners: list[Owner] = []
        self.manners: list[Manner] = []

    def _scan(self) -> Iterator[tuple[OwnerRow, Source]]:
        for chunk in self.scanner:
            body: Owners | Manners = loads(chunk.json)
            if "manners" in body:
                self.manners += map(self._overlay.manner, body["manners"])  # type: ignore[typeddict-item]
            else:
                source = source_of(chunk, body)
                yield from ((row, source) for row in body["owners"])

    def _join_owners(self) -> list[int]:
        """Returns the numbers of those whose events are not to be listed."""
        overlay, owners = self._overlay, dict[int, Owner]()
        dropped, mirrors = [], []
        in_database, with_calls = set(), set()
        for row, source in self._scan():
            number, agent = row["number"], (row["session_id"], row["agent_id"])
            owners[number] = overlay.owner(row, source)
            if not overlay.is_wanted(row, source):
                dropped.append(number)
                continue
            if row["is_mirror"]:
                handed_to = overlay.harnesses[source.harness].handed_to(source.path)
                mirrors.append((number, agent, handed_to))
            elif row["has_calls"]:
                with_calls.add(row["session_id"])
            if source.kind == "database" and row["has_words"]:
                in_database.add(agent)
        self.owners += (owners[number] for number in range(len(owners)))
        # A mirror gives way to a database, or to the session that its work was handed to.
        return dropped + [
            number
            for number, agent, handed_to in mirrors
            if agent in in_database or (handed_to and handed_to in with_calls)
        ]

    def batches(self, size: int) -> Iterator[Batch]:
        """Each holds about `size` bytes."""
        dropped = self._join_owners()
        try:
            merge = self._spool.merge(dropped, size)
            while batch := merge.batch():
                yield batch
        except OSError as error:
            raise spool.no_room(error, error.filename) from None

    def events(self) -> Iterator[Event]:
        owners, manners, blank = self.owners, self.manners, draft(Event)
        for batch in self.batches(_EVENTS_BATCH):
            rows = zip(*[batch[name].values() for name in _COLUMNS], strict=True)
            for row in rows:
                event = blank()
                (
                    owner, manner, time, given, event.line, event.call_id, event.ran_instead,
                    event.text, event.diff, event.event_id, event.target, event.command,
                ) = row  # fmt: skip
                set_shared(event, owners[owner], manners[manner])
                event.time, event.input = from_micros(time), given and loads(given)
                yield finished(event)
