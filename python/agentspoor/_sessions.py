"""`sessions`, `identity`, `locate` and `gather`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Unpack, cast

from agentspoor._errors import UsageError
from agentspoor._garbage import seldom_collected
from agentspoor._joins.agents import agents_of
from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import make_session
from agentspoor._joins.listing import LISTING, list_sessions
from agentspoor._lookup import Finder, SessionLike, find, plan_for
from agentspoor._options import FleetOptions, LookupOptions, Options, PathLike, Paths, is_for_fleet
from agentspoor._plan import Plan
from agentspoor._records import Session
from agentspoor._results import Results
from agentspoor._scanner import Scanner

_LAST = datetime.max.replace(tzinfo=UTC)


def session_order(session: Session) -> tuple[Any, ...]:
    return session.started or _LAST, session.host or "", session.session_id, session.path


def sessions(paths: Paths = None, **options: Unpack[FleetOptions]) -> Results[Session]:
    """The sessions under `paths`, oldest first. Only the heads and tails of files are read."""
    if is_for_fleet(options):
        from agentspoor._fleet.search import search

        return search("sessions", paths, options, lambda found: sorted(found, key=session_order))
    plan = Plan(paths, options)
    if plan.filter.keys() & {"tool", "role"}:
        raise UsageError("--tool and --role select events; a session's header has none")
    scanner = Scanner(plan, LISTING)

    def listed() -> Iterator[Session]:
        with seldom_collected():
            found = sorted(list_sessions(scanner, Finder(plan)), key=session_order)
        yield from found

    return Results(listed(), scanner.account, scanner.close)


def identity(path: PathLike, *, reveal: bool = False) -> Session:
    """Whose transcript a file is, from its header. `agent_id` is set for a subagent's file."""
    file = Path(os.fsdecode(path))
    finder = Finder(plan_for(file, None, Options(reveal=reveal)))
    return finder.reference(*find(finder, file), path=os.path.abspath(file))


def locate(session_id: str, paths: Paths = None, **options: Unpack[LookupOptions]) -> Session:
    """A reference to the session with this id or prefix. For Codex it is that one thread."""
    finder = Finder(plan_for(session_id, paths, cast("Options", options)))
    heads, agent = find(finder, session_id)
    if heads[0].harness == "codex":
        return finder.thread(heads, agent)
    return finder.reference(heads, agent)


def gather(
    session_id: SessionLike, paths: Paths = None, **options: Unpack[LookupOptions]
) -> Session:
    """The whole task that a session or any of its threads belongs to, with its `agents`."""
    return whole_task(session_id, paths, cast("Options", options))


def whole_task(session_id: SessionLike, paths: Paths, options: Options) -> Session:
    finder = Finder(plan_for(session_id, paths, options))
    heads = finder.whole(find(finder, session_id, any_thread=True)[0])
    session = make_session(heads, finder.plan, finder.overlay)
    return replace(session, agents=agents_of(session, heads, Chains(finder.plan, finder.overlay)))
