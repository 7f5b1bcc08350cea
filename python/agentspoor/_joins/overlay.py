"""What files beside a transcript add to its rows: agent type, app and host."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from agentspoor._engine.plan import Plan
from agentspoor._harness import harnesses
from agentspoor._model.record import draft, finished
from agentspoor._model.records import Event
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import Source
    from agentspoor._engine.rows import EventRow, MannerRow, Row, Whose

# The fields that many of a file's records share, and those that take few values in any file.
OWNER = ("harness", "session_id", "agent_id", "agent_type", "cwd", "path", "host")
MANNER = (
    "role", "type", "field", "tool", "canonical_tool", "kind", "outcome", "outcome_reason",
    "exit_code", "allowed_by", "permission_mode", "model", "time_estimated",
)  # fmt: skip
# Their values, in that order.
Owner = tuple[str | None, str | None, str | None, str | None, str | None, Path, str | None]
Manner = tuple[str | int | None, ...]


def set_shared(to: Any, owner: Owner, manner: Manner) -> None:
    """`to` is the draft of an event, a hit or a finding."""
    to.harness, to.session_id, to.agent_id, to.agent_type, to.cwd, to.path, to.host = owner
    (
        to.role, to.type, to.field, to.tool, to.canonical_tool, to.kind, to.outcome,
        to.outcome_reason, to.exit_code, to.allowed_by, to.permission_mode, to.model,
        to.time_estimated,
    ) = manner  # fmt: skip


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

    def is_wanted(self, row: Whose, source: Source) -> bool:
        unasked = self.plan.unasked
        return (
            not unasked or self.label(source.harness, source.path, row["session_id"]) not in unasked
        )

    def owner(self, row: Whose, source: Source) -> Owner:
        masked, session, agent = self.masked_name, row["session_id"], row["agent_id"]
        agent_type, path = row["agent_type"], source.path
        if agent and not agent_type and agent == source.identity["agent_id"]:
            sidecar = self.harnesses[source.harness].sidecar(source.transcript)
            agent_type = sidecar.agent_type if sidecar else None
        harness = self.label(source.harness, path, session)
        if self.plan.is_secret:
            session, agent = masked(session), masked(agent)
        host = self.host(path) if self.plan.roots.archives else None
        return (
            harness,
            session,
            agent,
            masked(agent_type),
            masked(row["cwd"]),
            self.path(path),
            host,
        )

    def manner(self, row: MannerRow) -> Manner:
        masked = self.masked_name
        return (
            row["role"],
            row["type"],
            row["field"],
            masked(row["tool"]),
            masked(row["canonical_tool"]),
            row["kind"],
            row["outcome"],
            row["outcome_reason"],
            row["exit_code"],
            row["allowed_by"],
            masked(row["permission_mode"]),
            masked(row["model"]),
            row["time_estimated"],
        )

    def placed(self, cls: type, row: Row, source: Source) -> Any:
        """A `draft` with the fields that events, hits and findings share."""
        made, call = draft(cls)(), row["call_id"]
        set_shared(made, self.owner(row, source), self.manner(row))
        made.call_id = self.masked_name(call) if self.plan.is_secret else call
        made.time, made.line = from_micros(row["time"]), row["line"]
        made.ran_instead = row["ran_instead"]
        return made

    def event(self, row: EventRow, source: Source) -> Event:
        event = self.placed(Event, row, source)
        event.text, event.input, event.diff = row["text"], row["input"], row["diff"]
        event.event_id, event.target, event.command = row["event_id"], row["target"], row["command"]
        return cast("Event", finished(event))
