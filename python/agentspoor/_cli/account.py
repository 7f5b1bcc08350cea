"""The account on stderr, and the exit status that follows from it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from agentspoor._cli.output import note, write_json
from agentspoor._terminal import plural, size

if TYPE_CHECKING:
    from agentspoor._account import Account

_NAMED_ERRORS = 3


def _summary(account: dict[str, Any], verb: str) -> str:
    parts = [f"{verb} {plural(account['files'], 'file')} ({size(account['bytes'])})"]
    if account["indexed"]:
        parts.append(f"{account['indexed']:,} of them through the index")
    if account["filtered"]:
        parts.append(f"{account['filtered']:,} filtered out")
    if skipped := sum(account["skipped"].values()):
        parts.append(f"{skipped:,} skipped")
    if damaged := sum(error["searched"] for error in account["errors"]):
        parts.append(f"{plural(damaged, 'damaged place')} read raw")
    return ", ".join(parts)


def _named(entry: dict[str, Any]) -> str:
    return f"{entry['host']}:{entry['path']}" if entry.get("host") else str(entry["path"])


def _place(error: dict[str, Any]) -> str:
    offset = "" if error["offset"] is None else f" at byte {error['offset']:,}"
    return f"{_named(error)}{offset}: {error['reason']}"


def report_fields(account: dict[str, Any], *, found: bool | None, verbose: bool) -> None:
    """`found` is None for a command that does not search."""
    line = _summary(account, "read" if found is None else "searched")
    missed = [error for error in account["errors"] if not error["searched"]]
    if missed:
        count = len(missed) + account["errors_omitted"]
        named = "" if verbose else f" ({'; '.join(map(_place, missed[:_NAMED_ERRORS]))})"
        more = "; -v lists them all" if count > _NAMED_ERRORS and not verbose else ""
        line += f"; {plural(count, 'place')} could not be read{named}{more}"
    if found is False:
        line = f"not found: {line}"
        line += (
            ". The miss is conclusive." if account["complete"] else ". The miss is NOT conclusive."
        )
        if not (account["files"] or account["filtered"] or missed):
            line += " No transcript lies there, so check the PATH."
    if verbose:
        for entry in account["listing"]:
            note(
                f"{entry['status']:8} {_named(entry)}"
                + (f" ({entry['reason']})" if entry["reason"] else "")
            )
        for error in account["errors"]:
            note(f"{'damaged' if error['searched'] else 'error':8} {_place(error)}")
    for remark in account["notes"]:
        note(f"note: {remark}")
    note(line)


def status(*, found: bool | None, complete: bool) -> int:
    return 0 if found is not False else 1 if complete else 3


def report(account: Account, given: dict[str, Any], *, found: bool | None = None) -> int:
    """Prints the account and returns the exit status."""
    sys.stdout.flush()
    if given.get("as_json"):
        write_json(account.to_dict(), error=True)
    else:
        report_fields(account.to_dict(), found=found, verbose=bool(given.get("listing")))
    return status(found=found, complete=account.complete)
