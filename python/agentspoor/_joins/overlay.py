"""What files beside a transcript add to its rows: agent type, app and host."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from agentspoor._engine.plan import Plan
from agentspoor._harness import harnesses
from agentspoor._model.records import Event
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from datetime import datetime
    from typing import TypedDict

    from agentspoor._engine.chunks import Source
    from agentspoor._engine.rows import EventRow, Row
    from agentspoor._model.records import Authority, EventType, Kind, Outcome, Reason, Role

    class Placed(TypedDict):
        """The fields that events, hits and findings share."""

        role: Role
        type: EventType
        harness: str | None
        session_id: str | None
        agent_id: str | None
        agent_type: str | None
        cwd: str | None
        time: datetime | None
        path: Path
        line: int | None
        field: str | None
        call_id: str | None
        tool: str | None
        canonical_tool: str | None
        kind: Kind | None
        outcome: Outcome | None
        time_estimated: bool
        host: str | None
        outcome_reason: Reason | None
        exit_code: int | None
        allowed_by: Authority | None
        permission_mode: str | None
        model: str | None
        ran_instead: str | None


class Overlay:
    """Caches live as long as one query, so the next one sees a store that has changed."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.harnesses = harnesses()
        self._folder: Callable[[str], Path] = lru_cache(256)(Path)
        self.path: Callable[[str], Path] = lru_cache(4096)(self._path)
        self.masked_name: Callable[[str | None], str | None] = lru_cache(4096)(
            lambda name: name and plan.mask(name)
        )
        self.host: Callable[[str], str | None] = lru_cache(4096)(self._host)

    def _path(self, path: str) -> Path:
        """Python 3.11 parses a whole path at once, so each folder is parsed only once."""
        folder, _, name = path.rpartition(os.sep)
        return self._folder(folder + os.sep) / name

    def _host(self, path: str) -> str | None:
        for archive in self.plan.roots.archives:
            if path.startswith(os.path.join(archive, "")):
                from agentspoor._archive.reading import host_of

                return host_of(Path(archive), Path(path))
        return None

    def label(self, harness: str | None, path: str, session_id: str | None) -> str | None:
        """The harness to name: that of the app which ran the session, if one did."""
        app = self.harnesses[harness].app(path, session_id)
        return app.harness if app else harness

    def is_wanted(self, row: Row, source: Source) -> bool:
        unasked = self.plan.unasked
        return (
            not unasked or self.label(source.harness, source.path, row["session_id"]) not in unasked
        )

    def placed(self, row: Row, source: Source) -> Placed:
        masked, session, agent = self.masked_name, row["session_id"], row["agent_id"]
        agent_type, call = row["agent_type"], row["call_id"]
        if agent and not agent_type and agent == source.identity["agent_id"]:
            sidecar = self.harnesses[source.harness].sidecar(source.transcript)
            agent_type = sidecar.agent_type if sidecar else None
        harness = self.label(source.harness, source.path, session)
        if self.plan.is_secret:
            session, agent, call = masked(session), masked(agent), masked(call)
        return {
            "role": row["role"],
            "type": row["type"],
            "harness": harness,
            "session_id": session,
            "agent_id": agent,
            "agent_type": masked(agent_type),
            "cwd": masked(row["cwd"]),
            "time": from_micros(row["time"]),
            "path": self.path(source.path),
            "line": row["line"],
            "field": row["field"],
            "call_id": call,
            "tool": masked(row["tool"]),
            "canonical_tool": masked(row["canonical_tool"]),
            "kind": row["kind"],
            "outcome": row["outcome"],
            "time_estimated": row["time_estimated"],
            "host": self.host(source.path) if self.plan.roots.archives else None,
            "outcome_reason": row["outcome_reason"],
            "exit_code": row["exit_code"],
            "allowed_by": row["allowed_by"],
            "permission_mode": masked(row["permission_mode"]),
            "model": masked(row["model"]),
            "ran_instead": row["ran_instead"],
        }

    def event(self, row: EventRow, source: Source) -> Event:
        return Event(
            **self.placed(row, source), text=row["text"], input=row["input"], diff=row["diff"]
        )
