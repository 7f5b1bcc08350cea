"""What `summary` returns. docs/reference.md describes each field."""

from dataclasses import field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from agentspoor._model.account import Account
from agentspoor._model.record import Record, record
from agentspoor._model.records import Alert, Effect, Link, Location, Placed, Prompt, Session
from agentspoor._model.stats import Tokens

Status = Literal["completed", "failed", "killed", "running", "unknown"]


@record
class Citation(Location):
    """A database has no lines, so there only `call_id` leads to the record."""

    call_id: str | None = None


@record
class Call(Placed):
    """A call without its input. `error` is the first line of what went wrong."""

    event_id: str
    text: str
    target: str | None
    command: str | None
    error: str | None


@record
class ChangedFile(Record):
    """`effect` is the last. It is `uncertain` if no record proves that effect."""

    path: str
    effect: Effect
    calls: int
    added: int | None
    removed: int | None
    estimated: bool
    inferred: bool
    uncertain: bool
    locations: tuple[Citation, ...]


@record
class ContactedHost(Record):
    """It is `uncertain` if nothing that named it is known to have worked."""

    host: str
    calls: int
    uncertain: bool
    locations: tuple[Citation, ...]


@record
class Commit(Record):
    """It is `uncertain` if neither git's output nor the call's status shows that it was made."""

    hash: str | None
    subject: str | None
    time: datetime | None
    agent_id: str | None
    uncertain: bool
    locations: tuple[Citation, ...]


@record
class ModePeriod(Record):
    """A permission mode from `time` to the next change, and the calls known to be under it."""

    mode: str
    time: datetime | None
    calls: int
    bypassed: bool
    agent_id: str | None
    locations: tuple[Citation, ...]


@record
class AgentEnding(Record):
    """A subagent and how it ended. `path` is None if its transcript is gone."""

    agent_id: str
    agent_type: str | None
    parent_id: str | None
    description: str | None
    status: Status
    path: Path | None
    spawn: Link
    locations: tuple[Citation, ...]


@record
class Summary(Record):
    """What a session and its subagents did."""

    session: Session
    prompts: tuple[Prompt, ...]
    files: tuple[ChangedFile, ...]
    commands: tuple[Call, ...]
    hosts: tuple[ContactedHost, ...]
    commits: tuple[Commit, ...]
    failed: tuple[Call, ...]
    denied: tuple[Call, ...]
    alerts: tuple[Alert, ...]
    permission_modes: tuple[ModePeriod, ...]
    agents: tuple[AgentEnding, ...]
    calls: int
    unknown_calls: int
    copied_calls: int
    tokens_by_model: dict[str, Tokens] = field(hash=False)
    cost_usd: float | None
    cost_location: Citation | None
    account: Account | None = field(default=None, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        fields = Record.to_dict(self)
        del fields["account"]
        return fields
