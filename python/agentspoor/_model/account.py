"""What a scan did and did not read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import field
from itertools import chain
from pathlib import Path
from typing import Literal, TypeVar

from agentspoor._model.record import Record, record

_T = TypeVar("_T")


@record
class Problem(Record):
    """Something that could not be read. If `searched`, its bytes were searched all the same."""

    path: Path
    offset: int | None
    reason: str
    searched: bool = False
    host: str | None = None


@record
class Entry(Record):
    """One file in an account's listing."""

    path: Path
    status: Literal["read", "filtered", "skipped", "failed"]
    reason: str | None
    host: str | None = None


@record
class Account(Record):
    """Each file is counted once: in `files`, `filtered`, `skipped` or `failed`.

    A miss is conclusive only if `complete` is true, and never for `unread_stores`, the folders of
    agents that agentspoor does not read. `hosts` are those of a fleet that answered.
    """

    files: int = 0
    bytes: int = 0
    filtered: int = 0
    skipped: dict[str, int] = field(default_factory=dict, hash=False)
    failed: int = 0
    errors: tuple[Problem, ...] = ()
    errors_omitted: int = 0
    complete: bool = False
    indexed: int = 0
    roots: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    listing: tuple[Entry, ...] = ()
    hosts: tuple[str, ...] = ()
    unread_stores: tuple[Path, ...] = ()


def merge_accounts(accounts: Iterable[Account]) -> Account:
    """The account of several scans of different files."""
    parts = list(accounts)

    def united(each: Iterable[tuple[_T, ...]]) -> tuple[_T, ...]:
        return tuple(dict.fromkeys(chain.from_iterable(each)))

    return Account(
        files=sum(part.files for part in parts),
        bytes=sum(part.bytes for part in parts),
        filtered=sum(part.filtered for part in parts),
        skipped=dict(sum((Counter(part.skipped) for part in parts), Counter[str]())),
        failed=sum(part.failed for part in parts),
        errors=united(part.errors for part in parts),
        errors_omitted=sum(part.errors_omitted for part in parts),
        complete=all(part.complete for part in parts),
        indexed=sum(part.indexed for part in parts),
        roots=united(part.roots for part in parts),
        notes=united(part.notes for part in parts),
        listing=united(part.listing for part in parts),
        hosts=united(part.hosts for part in parts),
        unread_stores=united(part.unread_stores for part in parts),
    )
