"""Lists sessions, opening a subagent's file only where its place does not say enough."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_listing
from agentspoor._joins.lookup import Finder
from agentspoor._model.records import Session

if TYPE_CHECKING:
    from agentspoor._engine.requests import HeadsJob
    from agentspoor._engine.rows import Chunk

LISTING: HeadsJob = {"name": "heads", "by_place": True}
_LAST = datetime.max.replace(tzinfo=UTC)


def _order(session: Session) -> tuple[datetime, str, str]:
    return session.started or _LAST, session.host or "", session.session_id


def in_order(sessions: Iterable[Session]) -> list[Session]:
    """Oldest first. Only a tie makes it look at a path, which is made when it is first read."""
    ordered = []
    for _, same in groupby(sorted(sessions, key=_order), key=_order):
        tied = list(same)
        ordered += sorted(tied, key=attrgetter("path")) if len(tied) > 1 else tied
    return ordered


def list_sessions(chunks: Iterable[Chunk], finder: Finder) -> list[Session]:
    heads, unopened = read_listing(chunks)
    # With no main transcript, or with several, only a subagent's own header says whose it is.
    counts = Counter(head.identity["session_id"] for head in heads)
    plain = {
        head.identity["session_id"]
        for head in heads
        if head.kind == "transcript" and not head.identity["agent_id"]
    }
    doubtful = [
        session
        for session in unopened
        if session not in plain or counts[session] > 1 or finder.plan.roots.archives
    ]
    if doubtful:
        heads += finder.heads([path for session in doubtful for path in unopened.pop(session)])
    return [session for session, _ in finder.admitted(heads, unopened)]
