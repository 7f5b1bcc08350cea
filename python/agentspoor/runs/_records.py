"""What `agentspoor.runs` returns. docs/runs.md describes each field."""

from dataclasses import field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from agentspoor._model.account import Account, Problem
from agentspoor._model.record import Record, record
from agentspoor._model.records import Link

Cause = Literal[
    "completed", "reported-failure", "cancelled", "timeout", "terminated", "orphaned", "unknown"
]
Lines = tuple[dict[str, Any], ...]


@record
class Evidence(Record):
    """A recorded fact and where it stands."""

    text: str
    path: Path
    line: int | None = None


@record
class Termination(Record):
    """Why a run ended, as far as its files show."""

    cause: Cause
    summary: str
    evidence: tuple[Evidence, ...]


@record
class Failure(Record):
    """The error that LingTai recorded."""

    type: str | None
    message: str | None


@record
class Usage(Record):
    """Token counts. LingTai and a CLI count in different ways, so two of these are never added."""

    input: int | None
    output: int | None
    thinking: int | None
    cached: int | None
    calls: int | None


@record
class Artifact(Record):
    """A file of a run. `name` is relative to the run folder; `size` is None if it is gone."""

    name: str
    path: Path
    role: str | None
    size: int | None
    recorded_size: int | None


@record
class Movement(Record):
    """A value that differed between two snapshots."""

    field: str
    before: str | int | datetime | None
    after: str | int | datetime | None


@record
class Watch(Record):
    """What moved in `seconds`. `quiet` does not mean stuck: a long call writes nothing."""

    status: Literal["moved", "quiet", "ended"]
    seconds: float
    moved: tuple[Movement, ...]


@record
class Run(Record):
    """One run, as last recorded. What is not known is None; `errors` names damaged files."""

    run_id: str
    handle: str | None
    state: str
    error: Failure | None
    termination: Termination | None
    backend: str | None
    model: str | None
    task: str | None
    parent: str | None
    group_id: str | None
    started_at: datetime | None
    finished_at: datetime | None
    elapsed_s: float | None
    timeout_s: float | None
    turn: int | None
    current_tool: str | None
    tool_call_count: int | None
    last_output: str | None
    last_output_at: datetime | None
    tokens: Usage | None
    cli_tokens: Usage | None
    cli_session_id: str | None
    path: Path
    host: str | None
    errors: tuple[Problem, ...]


@record
class Report(Run):
    """A run with its result and files. The last five fields are None unless asked for."""

    result: str | None
    result_path: Path | None
    result_truncated: bool
    followup_status: str | None
    spawn: Link | None
    event_count: int | None
    last_event_at: datetime | None
    supervisor_alive: bool | None
    artifacts: tuple[Artifact, ...]
    artifacts_source: Literal["manifest", "listing"]
    artifacts_total: int | None
    artifacts_truncated: bool
    unlisted: tuple[Artifact, ...]
    watch: Watch | None
    prompt: str | None
    events: Lines | None = field(hash=False)
    history: Lines | None = field(hash=False)
    ledger: Lines | None = field(hash=False)


class RunList(list[Run]):
    """Runs, oldest first. `account` says what could not be read."""

    account: Account
