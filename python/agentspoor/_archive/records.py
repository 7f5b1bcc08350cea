"""What `archive` and `verify` return."""

from pathlib import Path

from agentspoor._model.account import Problem
from agentspoor._model.record import Record, record


@record
class ArchiveResult(Record):
    """What one run of `archive` did, in files. `files` and `bytes` count the whole archive.

    `extracts` are the databases that it kept only the sessions of, as they also hold credentials.
    """

    path: Path
    complete: bool
    added: int
    grown: int
    rewritten: int
    restored: int
    unchanged: int
    bytes_copied: int
    files: int
    bytes: int
    manifest_sha256: str
    errors: tuple[Problem, ...]
    extracts: tuple[Path, ...] = ()


@record
class Verification(Record):
    """How an archive differs from its manifest. `errors` holds what could not be checked."""

    path: Path
    ok: bool
    changed: tuple[Path, ...]
    missing: tuple[Path, ...]
    added: tuple[Path, ...]
    errors: tuple[Problem, ...]
    interrupted: bool
    hosts: tuple[str, ...]
    files: int
    bytes: int
    manifest_sha256: str
