"""What the functions on jobs return. docs/jobs.md describes each field."""

from datetime import datetime
from pathlib import Path
from typing import Literal, TypeVar

from agentspoor._engine import masking
from agentspoor._model.record import Record, record

FINISHED = frozenset({"done", "failed", "stopped"})


@record
class Job(Record):
    """A background job or an interactive session. `state` is as recorded, and can be stale."""

    id: str
    kind: Literal["background", "interactive"] = "background"
    state: str | None = None
    alive: bool | None = None
    status: str | None = None
    waiting_for: str | None = None
    name: str | None = None
    cwd: str | None = None
    started: datetime | None = None
    updated: datetime | None = None
    intent: str | None = None
    detail: str | None = None
    result: str | None = None
    session_id: str | None = None
    pid: int | None = None
    path: Path | None = None
    transcript: Path | None = None
    problem: str | None = None


@record
class Message(Record):
    """A step of a job's conversation. `link` is the evidence that it belongs to the job."""

    type: Literal["prompt", "message", "call", "detail"]
    text: str
    tool: str | None = None
    time: datetime | None = None
    path: Path | None = None
    line: int | None = None
    link: Literal["session", "intent", "state"]


@record
class Stop(Record):
    """How a job was stopped, and what was seen afterwards. None means it could not be checked."""

    id: str
    via: Literal["socket", "claude", "signal"]
    settled: bool
    state: str | None
    alive: bool | None
    worker_gone: bool | None


@record
class Removal(Record):
    """What goes with one job or leftover folder. A job that is `alive` is stopped first."""

    id: str
    name: str | None
    state: str | None
    alive: bool | None
    leftover: bool
    paths: tuple[Path, ...]
    removed: bool = False


_R = TypeVar("_R", Job, Message, Stop, Removal)


def masked(record: _R, reveal: bool) -> _R:
    """The record as a caller may see it."""
    return record if reveal else masking.masked(record)
