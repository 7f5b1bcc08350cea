"""`events`."""

from typing import Unpack

from agentspoor._joins.events import scan_session
from agentspoor._joins.lookup import SessionLike
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.selection import select
from agentspoor._model.options import Options, Paths
from agentspoor._model.records import Event
from agentspoor._model.results import Results


def events(
    session: SessionLike,
    paths: Paths = None,
    *,
    include_subagents: bool = False,
    full_output: bool = False,
    **options: Unpack[Options],
) -> Results[Event]:
    """The events of a session (an id, a prefix, a file or a `Session`), agent by agent, in order.

    Subagents that have files of their own are read only with `include_subagents`. With
    `full_output`, a result that was spilled to a file has that file's text.
    """
    chosen = select(session, paths, options, subagents=include_subagents)
    rows, scanner = scan_session(
        chosen, {"name": "events", "bookkeeping": True, "full_output": bool(full_output)}
    )
    overlay = Overlay(chosen.plan)
    made = (overlay.event(row, source) for row, source in rows)
    return Results(made, scanner.account, scanner.close)
