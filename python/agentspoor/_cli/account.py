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
    from agentspoor._model.account import Account, Entry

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


def _named(entry: Entry) -> str:
    return f"{entry.host}:{entry.path}" if entry.host else str(entry.path)


def _conclude(
    line: str,
    notes: Sequence[str],
    *,
    found: bool | None,
    complete: bool,
    is_about_text: bool,
    has_unread: bool = False,
) -> None:
    if found is False:
        verdict = "The miss is conclusive" if is_about_text else "Nothing was left unread"
        verdict += ", but only for the agents that agentspoor reads." if has_unread else "."
        line = f"not found: {line}. {verdict if complete else 'The miss is NOT conclusive.'}"
    for remark in dict.fromkeys(notes):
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
        from agentspoor._cli.gaps import folded

        count, gaps = len(missed) + account.errors_omitted, folded(missed)[:_NAMED_ERRORS]
        named = "" if verbose else f" ({'; '.join(gaps)})"
        more = "; -v lists them all" if count > len(gaps) and not verbose else ""
        line += f"; {plural(count, 'place')} could not be read{named}{more}"
    if verbose:
        from agentspoor._cli.gaps import spelled

        for entry in account.listing:
            note(
                f"{entry.status:8} {_named(entry)}" + (f" ({entry.reason})" if entry.reason else "")
            )
        for error in account.errors:
            note(f"{'damaged' if error.searched else 'error':8} {spelled(error)}")
    _conclude(
        line,
        account.notes,
        found=found,
        complete=account.complete,
        is_about_text=is_about_text,
        has_unread=bool(account.unread_stores),
    )


def naming_unknown(account: Account, paths: Sequence[str], given: Given) -> Account:
    """With a note on the files of an unknown harness, which have no sessions or calls to list."""
    from dataclasses import replace

    from agentspoor._cli.options import library_options
    from agentspoor._engine.plan import Plan
    from agentspoor._joins.unknown import unknown_files

    plan = Plan(paths or None, library_options({**given, "quiet": True}), unread_will_do=True)
    if not (files := unknown_files(plan)):
        return account
    which = f"{files[0]} and {len(files) - 1:,} more are" if files[1:] else f"{files[0]} is"
    remark = f"{which} of an unknown harness, whose sessions and calls cannot be told"
    return replace(account, notes=(*account.notes, remark))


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
