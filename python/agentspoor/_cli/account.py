"""The account on stderr, and the exit status that follows from it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from agentspoor._cli.output import note, write_json
from agentspoor._model.text import plural, size

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from agentspoor._cli.options import Given
    from agentspoor._engine.rows import ScanAccount
    from agentspoor._model.account import Account, Entry, Problem

_NAMED_ERRORS = 3


def _extent(
    verb: str, files: int, count: int, indexed: int, filtered: int, skipped: Mapping[str, int]
) -> str:
    parts = [f"{verb} {plural(files, 'file')} ({size(count)})"]
    if indexed:
        parts.append(f"{indexed:,} of them through the index")
    if filtered:
        parts.append(f"{filtered:,} filtered out")
    if skipped:
        parts.append(f"{sum(skipped.values()):,} skipped")
    return ", ".join(parts)


def _named(entry: Entry | Problem) -> str:
    return f"{entry.host}:{entry.path}" if entry.host else str(entry.path)


def _place(error: Problem) -> str:
    offset = "" if error.offset is None else f" at byte {error.offset:,}"
    return f"{_named(error)}{offset}: {error.reason}"


def _conclude(
    line: str, notes: Sequence[str], *, found: bool | None, complete: bool, is_about_text: bool
) -> None:
    if found is False:
        verdict = "The miss is conclusive." if is_about_text else "Nothing was left unread."
        line = f"not found: {line}. {verdict if complete else 'The miss is NOT conclusive.'}"
    for remark in notes:
        note(f"note: {remark}")
    note(line)


def report_plain(plain: ScanAccount, *, found: bool) -> None:
    """For a search that had no errors, without the imports that an `Account` takes."""
    files, filtered = plain["files"], plain["filtered"]
    line = _extent("searched", files, plain["bytes"], plain["indexed"], filtered, plain["skipped"])
    _conclude(line, plain["notes"], found=found, complete=plain["complete"], is_about_text=True)


def _report_text(
    account: Account, *, found: bool | None, verbose: bool, is_about_text: bool
) -> None:
    """`found` is None for a command that does not search."""
    verb, files, filtered = "read" if found is None else "searched", account.files, account.filtered
    line = _extent(verb, files, account.bytes, account.indexed, filtered, account.skipped)
    missed = [error for error in account.errors if not error.searched]
    if damaged := len(account.errors) - len(missed):
        line += f", {plural(damaged, 'damaged place')} read raw"
    if missed:
        count = len(missed) + account.errors_omitted
        named = "" if verbose else f" ({'; '.join(map(_place, missed[:_NAMED_ERRORS]))})"
        more = "; -v lists them all" if count > _NAMED_ERRORS and not verbose else ""
        line += f"; {plural(count, 'place')} could not be read{named}{more}"
    if verbose:
        for entry in account.listing:
            note(
                f"{entry.status:8} {_named(entry)}" + (f" ({entry.reason})" if entry.reason else "")
            )
        for error in account.errors:
            note(f"{'damaged' if error.searched else 'error':8} {_place(error)}")
    _conclude(
        line, account.notes, found=found, complete=account.complete, is_about_text=is_about_text
    )


def status(*, found: bool | None, complete: bool) -> int:
    return 0 if found is not False else 1 if complete else 3


def report(
    account: Account, given: Given, *, found: bool | None = None, is_about_text: bool = True
) -> int:
    """Prints the account and returns the exit status.

    Reading every transcript settles whether a text is in them, but not whether a file was changed.
    """
    sys.stdout.flush()
    if given.get("as_json"):
        write_json(account.to_dict(), error=True)
    else:
        _report_text(
            account, found=found, verbose=bool(given.get("listing")), is_about_text=is_about_text
        )
    return status(found=found, complete=account.complete)
