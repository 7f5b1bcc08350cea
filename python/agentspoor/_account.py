"""What a scan did and did not read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from agentspoor._record import Record


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem(Record):
    """Something that could not be read. If `searched`, its bytes were searched all the same."""

    path: Path
    offset: int | None
    reason: str
    searched: bool = False
    host: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(Record):
    """One file in an account's listing."""

    path: Path
    status: Literal["read", "filtered", "skipped", "failed"]
    reason: str | None
    host: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Account(Record):
    """Each file is counted once: in `files`, `filtered`, `skipped` or `failed`.

    A miss is conclusive only if `complete` is true. `hosts` are those of a fleet that answered.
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


def make_account(fields: dict[str, Any]) -> Account:
    """From the plain form that `Scanner.fields` has."""
    return Account(
        **{
            **fields,
            "roots": tuple(map(Path, fields["roots"])),
            "notes": tuple(fields["notes"]),
            "errors": tuple(
                Problem(path=Path(path), offset=offset, reason=reason, searched=searched)
                for path, offset, reason, searched in fields["errors"]
            ),
            "listing": tuple(
                Entry(path=Path(path), status=status, reason=reason)
                for path, status, reason in fields["listing"]
            ),
        }
    )


def merge_accounts(accounts: Iterable[Account]) -> Account:
    """The account of several scans of different files."""
    parts = list(accounts)
    counts = ("files", "bytes", "filtered", "failed", "errors_omitted", "indexed")
    lists = ("errors", "roots", "notes", "listing", "hosts")
    fields: dict[str, Any] = {name: sum(getattr(part, name) for part in parts) for name in counts}
    for name in lists:
        fields[name] = tuple(dict.fromkeys(item for part in parts for item in getattr(part, name)))
    skipped = sum((Counter(part.skipped) for part in parts), Counter[str]())
    return Account(skipped=dict(skipped), complete=all(part.complete for part in parts), **fields)
