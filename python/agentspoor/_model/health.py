"""What `doctor` returns."""

from dataclasses import field
from datetime import datetime
from pathlib import Path

from agentspoor._model.account import Account, Problem
from agentspoor._model.record import Record, record
from agentspoor._model.records import Link, Location

# A transcript is `expiring` if it can be deleted within this many days.
SOON_DAYS = 7


@record
class Health(Record):
    """The health of one root. docs/reference.md describes each field."""

    root: Path
    hosts: tuple[str, ...]
    sessions: int
    transcripts: int
    subagent_transcripts: int
    empty: tuple[Path, ...]
    smallest_bytes: int | None
    median_bytes: int | None
    largest_bytes: int | None
    orphans: tuple[Path, ...]
    missing_sidecars: tuple[Path, ...]
    spawns_without_transcript: tuple[Link, ...]
    missing_spills: tuple[Location, ...]
    damage: tuple[Problem, ...]
    versions: dict[str, dict[str, int]] = field(hash=False)
    unknown_record_types: dict[str, int] = field(hash=False)
    started: datetime | None
    ended: datetime | None
    retention_days: int | None
    expiring: tuple[Path, ...]
    notes: tuple[str, ...]
    account: Account
