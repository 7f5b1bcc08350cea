"""Adds up the core's tallies, counting each agent's work once."""

from __future__ import annotations

import itertools
import marshal
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from agentspoor._archive.layout import is_superseded
from agentspoor._engine.chunks import read_tallies
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.selection import Selection
from agentspoor._joins.twins import Twin, twin_key
from agentspoor._model.stats import Stats, Tokens
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.rows import Tally

_T = TypeVar("_T")
# The order of `Stats.event_counts`.
_EVENT_TYPES = ("prompt", "brief", "message", "thinking", "call", "result", "context", "fragment")


class Counted(NamedTuple):
    tally: Tally
    harness: str | None
    host: str | None
    # Its place in the order of reading.
    number: int
    path: str


def counted(scanner: Scanner, chosen: Selection) -> Iterator[Counted]:
    """The tallies that are chosen, without those that repeat another."""
    overlay, in_archives = Overlay(chosen.plan), bool(chosen.plan.roots.archives)
    # Of twins, the one with the most events counts. They wait packed, since most of a store does.
    fullest: dict[Twin, tuple[int, bytes]] = {}
    # An agent that handed its work off counts only if that other session is not here.
    previews: list[tuple[str, Counted]] = []
    sessions: set[str | None] = set()
    earlier, numbers = set(), itertools.count()
    for path, body in read_tallies(scanner):
        if is_superseded(path) and path not in chosen.turns:
            earlier.add(path)
            continue
        harness = body["harness"]
        for tally in body["tallies"]:
            session, agent = tally["session_id"], tally["agent_id"]
            label = overlay.label(harness, path, session)
            if label in chosen.plan.unasked or not chosen.takes(path, session, agent):
                continue
            host = overlay.host(path) if in_archives else None
            own = Counted(tally, label, host, next(numbers), path)
            sessions.add(session)
            if agent and (handed_to := overlay.harnesses[harness].handed_to(path)):
                previews.append((handed_to, own))
            elif key := twin_key(harness, path, session, agent, tally["started"]):
                size = sum(tally["events"].values())
                if key not in fullest or size > fullest[key][0]:
                    fullest[key] = size, marshal.dumps(tuple(own))  # type: ignore[arg-type]
            else:
                yield own
    scanner.notes += chosen.notes
    if earlier:
        scanner.notes.append(f"earlier versions of files are not counted: {len(earlier):,}")
    yield from (own for handed_to, own in previews if handed_to not in sessions)
    yield from (Counted(*marshal.loads(packed)) for _, packed in fullest.values())


def _only(values: set[_T]) -> _T | None:
    return next(iter(values)) if len(values) == 1 else None


def total(parts: Iterable[Counted], answering: str | None) -> Stats:
    """`answering` is the agent whose last words are the final answer."""
    tools: dict[str, int] = {}
    events: dict[str, int] = dict.fromkeys(_EVENT_TYPES, 0)
    tokens: dict[str, int] = {}
    prompts = failed = denied = 0
    harnesses, sessions, agents, models, hosts = set(), set(), set(), set(), set()
    span: list[int] = []
    answer: Tally | None = None
    for tally, harness, host, _, _ in parts:
        for name, count in tally["tools"].items():
            tools[name] = tools.get(name, 0) + count
        for name, count in tally["events"].items():
            events[name] += count
        for name, recorded in tally["tokens"].items():
            if recorded is not None:
                tokens[name] = tokens.get(name, 0) + recorded
        prompts += tally["prompts"]
        failed += tally["failed"]
        denied += tally["denied"]
        harnesses.add(harness)
        hosts.add(host)
        sessions.add(tally["session_id"])
        agents.add(tally["agent_id"])
        models.update(tally["models"])
        if times := [*span, *filter(None, (tally["started"], tally["ended"]))]:
            span = [min(times), max(times)]
        answers = tally["final_answer"] and tally["agent_id"] == answering
        if answers and (answer is None or (tally["ended"] or 0) > (answer["ended"] or 0)):
            answer = tally
    return Stats(
        harness=_only(harnesses),
        session_id=_only(sessions),
        agent_id=_only(agents),
        sessions=len(sessions - {None}),
        user_messages=prompts,
        tool_calls=sum(tools.values()),
        tool_calls_by_name=dict(sorted(tools.items(), key=lambda item: (-item[1], item[0]))),
        failed_calls=failed,
        denied_calls=denied,
        event_counts={name: count for name, count in events.items() if count},
        tokens=Tokens(**{name: tokens.get(name) for name in Tokens.__dataclass_fields__}),
        models=tuple(sorted(models)),
        started=from_micros(span[0]) if span else None,
        ended=from_micros(span[1]) if span else None,
        final_answer=answer["final_answer"] if answer else None,
        host=_only(hosts),
    )
