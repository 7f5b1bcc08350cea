"""`stats`."""

from dataclasses import replace
from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.lookup import SessionLike
from agentspoor._joins.selection import Selection, select
from agentspoor._joins.tallies import Counted, counted, total
from agentspoor._model.errors import UsageError
from agentspoor._model.options import Options, Paths
from agentspoor._model.record import Record
from agentspoor._model.stats import Stats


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
        scanner = Scanner(plan, {"name": "stats", "answers": False})
        whole = total(counted(scanner, Selection(plan)), None)
        return replace(whole, account=scanner.account())
    if session is None:
        raise UsageError("name a session, or use --all for the whole store")
    chosen = select(session, paths, options, subagents=include_subagents)
    scanner = Scanner(
        chosen.plan, {"name": "stats", "answers": True}, files=chosen.files, threads=1
    )
    parts = sorted(counted(scanner, chosen), key=lambda part: part.number)
    by_agent: dict[str | None, list[Counted]] = {}
    for part in parts:
        by_agent.setdefault(part.tally["agent_id"], []).append(part)
    # A subagent's file, or an orphan, has no main agent.
    top = chosen.agent_id or (None if None in by_agent else next(iter(by_agent), None))
    agents = tuple(total(own, agent) for agent, own in by_agent.items() if include_subagents)
    whole = total(parts, top)
    session_id = chosen.session_id or whole.session_id
    return replace(
        whole, session_id=session_id, agent_id=top, agents=agents, account=scanner.account()
    )
