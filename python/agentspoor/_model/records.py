"""The records that searches and readers return. docs/reference.md describes each field."""

import dataclasses
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from agentspoor._model.record import Record, record

Role = Literal["did", "saw", "said", "asked", "context", "fragment"]
Kind = Literal["shell", "read", "write", "edit", "search", "fetch", "spawn", "other"]
Effect = Literal["write", "delete", "move", "read"]
Outcome = Literal["ok", "failed", "denied", "unknown"]
EventType = Literal[
    "prompt", "brief", "message", "thinking", "call", "result", "context", "fragment"
]


@record
class Location(Record):
    """A place that repeats a record."""

    path: Path
    line: int | None


@record
class Prompt(Record):
    """What a person asked."""

    text: str
    time: datetime | None
    path: Path
    line: int | None


@record
class Link(Record):
    """A spawning call and the agent it started. What is not known is None."""

    call_id: str | None
    agent_id: str | None
    agent_type: str | None = None
    description: str | None = None
    tool: str | None = None
    time: datetime | None = None
    path: Path | None = None
    line: int | None = None
    link: str | None = None
    candidates: tuple[str, ...] = ()
    resumed_by: str | None = None


@record
class _Placed(Record):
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
    time_estimated: bool = False
    host: str | None = None


@record
class Event(_Placed):
    """One normalised record. A call has `input`, and `diff` if it edits or writes a file."""

    text: str
    input: Any = dataclasses.field(default=None, hash=False)
    diff: str | None = None


@record
class Hit(_Placed):
    """A match. `span` is its place in `snippet`; `before` and `after` are neighbouring events."""

    snippet: str
    span: tuple[int, int] | None = None
    target: str | None = None
    before: tuple[Event, ...] = ()
    after: tuple[Event, ...] = ()


@record
class Finding(_Placed):
    """A hit with its attribution."""

    snippet: str
    span: tuple[int, int] | None = None
    target: str | None = None
    result: Location | None = None
    chain: tuple[Link, ...] = ()
    prompt: Prompt | None = None
    copies: tuple[Location, ...] = ()
    copies_omitted: int = 0
    uncertain: bool = False
    job: str | None = None


@record
class Change(Finding):
    """A finding of `blame`: what a call did, or tried to do, to the file in `target`."""

    effect: Effect
    inferred: bool
    diff: str | None = None


@record
class Secret(Record):
    """One credential: where it first appeared, and each place it went after that."""

    kind: str
    fingerprint: str
    value: str | None
    first: Finding
    later: tuple[Finding, ...]
    count: int


@record
class Agent(Record):
    """A subagent. `parent_id` is None under the main agent, or when `spawn` names no call."""

    agent_id: str
    agent_type: str | None
    parent_id: str | None
    path: Path
    spawn: Link


@record
class Session(Record):
    """A reference to a session's files. `agents` is filled by `gather` alone."""

    harness: str
    session_id: str
    path: Path
    subagent_paths: tuple[Path, ...] = ()
    other_paths: tuple[Path, ...] = ()
    cwd: str | None = None
    started: datetime | None = None
    updated: datetime | None = None
    version: str | None = None
    title: str | None = None
    first_prompt: str | None = None
    model: str | None = None
    permission_mode: str | None = None
    branch: str | None = None
    orphan: bool = False
    expired: bool = False
    agent_id: str | None = None
    agents: tuple[Agent, ...] = ()
    host: str | None = None
