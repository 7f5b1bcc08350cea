"""The records that searches and readers return. docs/reference.md describes each field."""

import dataclasses
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from agentspoor._model.record import Record, paths_on_demand, record

Role = Literal["did", "saw", "said", "asked", "context", "fragment"]
Kind = Literal["shell", "read", "write", "edit", "search", "fetch", "spawn", "other"]
Effect = Literal["write", "delete", "move", "read"]
Outcome = Literal["ok", "failed", "denied", "unknown"]
Reason = Literal[
    "exit", "error", "interrupted", "killed", "timeout",
    "person", "rule", "hook", "reviewer", "cancelled",
    "running", "no-result", "unrecognised",
]  # fmt: skip
Authority = Literal["person", "rule", "hook", "reviewer", "mode"]
Side = Literal["added", "removed", "kept"]
Basis = Literal["exact", "reformatted", "neighbours", "ambiguous", "none"]
Level = Literal["low", "medium", "high", "critical"]
TriggerKind = Literal["schedule", "peer", "plan", "goal", "resume", "notification"]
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
    """What a person asked. If it is only an assent, `question` is what the agent had asked."""

    text: str
    time: datetime | None
    path: Path
    line: int | None
    question: str | None = None


@record
class Trigger(Record):
    """A machine's words that set a turn going."""

    kind: TriggerKind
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
class Placed(Record):
    """What events, hits and findings share."""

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
    outcome_reason: Reason | None = None
    exit_code: int | None = None
    allowed_by: Authority | None = None
    permission_mode: str | None = None
    model: str | None = None
    ran_instead: str | None = None


@record
class Event(Placed):
    """One normalised record. A call has `input`, and `diff` if it edits or writes a file."""

    text: str
    input: Any = dataclasses.field(default=None, hash=False)
    diff: str | None = None
    event_id: str | None = None
    target: str | None = None
    command: str | None = None


@record
class Hit(Placed):
    """A match. `span` is its place in `snippet`; `before` and `after` are neighbouring events."""

    snippet: str
    span: tuple[int, int] | None = None
    target: str | None = None
    before: tuple[Event, ...] = ()
    after: tuple[Event, ...] = ()
    change: Side | None = None


@record
class Finding(Placed):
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
    change: Side | None = None
    error: str | None = None
    trigger: Trigger | None = None


@record
class Change(Finding):
    """A finding of `blame`: what a call did, or tried to do, to the file in `target`."""

    effect: Effect
    inferred: bool
    diff: str | None = None
    possible: bool = False


@record
class Alert(Finding):
    """A finding that a rule raised. `related` has the earlier steps of a sequence."""

    alert_id: str
    rule: str
    title: str
    level: Level
    category: str | None
    related: tuple[Finding, ...] = ()
    update: bool = False


@record
class Span(Record):
    """Lines of a file with the same answer. With no `finding`, their writer is unknown."""

    file: str
    start: int
    end: int
    commit: str | None
    finding: Finding | None
    basis: Basis
    candidates: tuple[Finding, ...] = ()
    committed_by: Finding | None = None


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
    """A reference to a session's files. `gather` alone fills `agents` and the last two fields."""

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
    forked_from: str | None = None
    permission_modes: tuple[str, ...] = ()
    bypassed: bool | None = None


paths_on_demand(Session, "path", "subagent_paths")
