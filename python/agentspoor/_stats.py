"""`stats`: counts, tokens and the final answer."""

import marshal
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import add, sub
from pathlib import Path
from typing import Any, Unpack

from agentspoor._account import Account
from agentspoor._errors import UsageError
from agentspoor._joins.backends import backend_session
from agentspoor._joins.grouping import copy_name, is_superseded
from agentspoor._joins.overlay import Overlay
from agentspoor._json import loads
from agentspoor._lookup import SessionLike
from agentspoor._options import Options, Paths
from agentspoor._plan import Plan
from agentspoor._record import Record
from agentspoor._scanner import Scanner
from agentspoor._selection import Selection, select
from agentspoor._times import from_micros

# The core counts events in this order. A person's own command is a prompt event too.
_EVENTS = (
    "prompt",
    "prompt",
    "brief",
    "message",
    "thinking",
    "call",
    "result",
    "context",
    "fragment",
)

Tally = dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tokens(Record):
    """None was not recorded. `input` is as the harness counts it; `total_input` has the cache."""

    input: int | None
    output: int | None
    cache_read: int | None
    cache_write: int | None
    reasoning: int | None
    total_input: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats(Record):
    """The figures of a session, an agent or a store. `agents` has those of each agent."""

    harness: str | None
    session_id: str | None
    agent_id: str | None
    sessions: int
    user_messages: int
    tool_calls: int
    tool_calls_by_name: dict[str, int] = field(hash=False)
    failed_calls: int
    denied_calls: int
    event_counts: dict[str, int] = field(hash=False)
    tokens: Tokens
    models: tuple[str, ...]
    started: datetime | None
    ended: datetime | None
    final_answer: str | None
    agents: tuple["Stats", ...] = ()
    host: str | None = None
    account: Account | None = field(default=None, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        fields = Record.to_dict(self)
        del fields["account"]
        return fields


def _beyond(tally: Tally, counted: Tally) -> Tally:
    """What a longer copy adds to one that was counted."""
    tokens = counted["tokens"]
    return tally | {
        "events": list(map(sub, tally["events"], counted["events"])),
        "tools": [*tally["tools"], *((name, -count) for name, count in counted["tools"])],
        "tokens": {
            name: None if count is None else count - (tokens[name] or 0)
            for name, count in tally["tokens"].items()
        },
        "failed": tally["failed"] - counted["failed"],
        "denied": tally["denied"] - counted["denied"],
    }


def _tallies(scanner: Scanner, chosen: Selection) -> Iterator[Tally]:
    overlay = Overlay(chosen.plan)
    # A harness or a backup can keep one agent twice; the fuller copy counts. Bytes are smaller.
    fullest: dict[tuple[Any, ...], tuple[int, bytes]] = {}
    # A LingTai run's log only previews its backend's transcript, if that is there too.
    previews: list[tuple[str, Tally]] = []
    seen: set[str | None] = set()
    earlier = set()
    for path, _, data in scanner:
        if is_superseded(path) and path not in chosen.turns:
            earlier.add(path)
            continue
        body = loads(data)
        harness = body["harness"]
        for tally in body["rows"]:
            session, agent = tally["session_id"] or None, tally["agent_id"] or None
            desktop = harness == "claude-code" and overlay.desktop(path, session) is not None
            if chosen.plan.desktop_only and harness == "claude-code" and not desktop:
                continue
            if not chosen.takes(path, session, agent):
                continue
            tally.update(
                harness="claude-desktop" if desktop else harness, session_id=session, agent_id=agent
            )
            tally["host"] = overlay.host(path) if chosen.plan.roots.archives else None
            seen.add(session)
            if (
                harness == "lingtai"
                and agent
                and (own := backend_session(Path(path).parent.parent))
            ):
                previews.append((own, tally))
            elif (name := copy_name(harness, path, tally["started"])) == path or not session:
                yield tally
            else:
                # A Cursor child keeps its id wherever it lies.
                key = (harness, agent or session, name, harness != "cursor" and session)
                size = sum(tally["events"])
                known = fullest.get(key)
                if known is None or size > known[0]:
                    fullest[key] = size, marshal.dumps(tally)
                    # Most of a store is these, so they are counted at once and corrected later.
                    if harness == "claude-code":
                        yield _beyond(tally, marshal.loads(known[1])) if known else tally
    scanner.notes += chosen.notes
    if earlier:
        scanner.notes.append(f"earlier versions of files are not counted: {len(earlier):,}")
    yield from (tally for backend, tally in previews if backend not in seen)
    yield from (
        marshal.loads(data) for key, (_, data) in fullest.items() if key[0] != "claude-code"
    )


def _only(values: set[Any]) -> Any:
    return next(iter(values)) if len(values) == 1 else None


def _total(tallies: Iterable[Tally], answering: str | None) -> Stats:
    """`answering` is the agent whose last words are the final answer."""
    tools: Counter[str] = Counter()
    counts, failed, denied = [0] * len(_EVENTS), 0, 0
    tokens: dict[str, int] = {}
    harnesses, sessions, agents, models, hosts = set(), set(), set(), set(), set()
    span: list[int] = []
    answer: Tally | None = None
    # Added up as they come, while the core is still scanning.
    for row in tallies:
        for name, count in row["tools"]:
            tools[name] += count
        for name, count in row["tokens"].items():
            if count is not None:
                tokens[name] = tokens.get(name, 0) + count
        counts = list(map(add, counts, row["events"]))
        failed += row["failed"]
        denied += row["denied"]
        harnesses.add(row["harness"])
        sessions.add(row["session_id"])
        agents.add(row["agent_id"])
        hosts.add(row["host"])
        models.update(row["models"])
        if times := [*span, *filter(None, (row["started"], row["ended"]))]:
            span = [min(times), max(times)]
        answers = row["final_answer"] and row["agent_id"] == answering
        if answers and (answer is None or (row["ended"] or 0) > (answer["ended"] or 0)):
            answer = row
    events: Counter[str] = Counter()
    for name, count in zip(_EVENTS, counts, strict=True):
        events[name] += count
    return Stats(
        harness=_only(harnesses),
        session_id=_only(sessions),
        agent_id=_only(agents),
        sessions=len(sessions - {None}),
        user_messages=counts[0],
        tool_calls=tools.total(),
        tool_calls_by_name=dict(sorted((+tools).items(), key=lambda item: (-item[1], item[0]))),
        failed_calls=failed,
        denied_calls=denied,
        event_counts=dict(+events),
        tokens=Tokens(**{name: tokens.get(name) for name in Tokens.__dataclass_fields__}),
        models=tuple(sorted(models)),
        started=from_micros(span[0]) if span else None,
        ended=from_micros(span[1]) if span else None,
        final_answer=answer["final_answer"] if answer else None,
        host=_only(hosts),
    )


def stats(
    session: SessionLike | None = None,
    paths: Paths = None,
    *,
    include_subagents: bool = False,
    all: bool = False,
    **options: Unpack[Options],
) -> Stats:
    """The figures of a session (an id, prefix, file or `Session`), or with `all` of a store.

    History that a fork or child copied is counted for its source alone.
    """
    if all:
        if session is not None and (paths is not None or isinstance(session, Record)):
            raise UsageError("--all counts a whole store; leave the session out")
        plan = Plan(paths if session is None else session, options)
        scanner = Scanner(plan, {"stats": {"answers": False}})
        total = _total(_tallies(scanner, Selection(plan)), None)
        return replace(total, account=scanner.account())
    if session is None:
        raise UsageError("name a session, or use --all for the whole store")
    chosen = select(session, paths, options, subagents=include_subagents)
    scanner = Scanner(chosen.plan, {"stats": {"answers": True}}, files=chosen.files, threads=1)
    tallies = list(_tallies(scanner, chosen))
    by_agent: dict[str | None, list[Tally]] = {}
    for tally in tallies:
        by_agent.setdefault(tally["agent_id"], []).append(tally)
    # A subagent's file, or an orphan, has no main agent.
    top = chosen.agent_id or (None if None in by_agent else next(iter(by_agent), None))
    agents = tuple(_total(own, agent) for agent, own in by_agent.items() if include_subagents)
    total = _total(tallies, top)
    session_id = chosen.session_id or total.session_id
    return replace(
        total, session_id=session_id, agent_id=top, agents=agents, account=scanner.account()
    )
