"""The findings of `who` or `blame` as one HTML file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentspoor._model.times import rfc3339
from agentspoor._web import destination, page
from agentspoor._web.scope import filters_as_typed

if TYPE_CHECKING:
    from agentspoor._model.account import Account
    from agentspoor._model.records import Finding


def write_report(
    out: Path,
    *,
    command: str,
    query: str,
    findings: Iterable[Finding],
    account: Callable[[], Account],
    options: Mapping[str, Any],
    without_secret: Callable[[Any], Any],
) -> None:
    """Write `findings` to `out`. `query` is shown as given; `account` is called after the last.

    `without_secret` masks a secret pattern in JSON values, where it may be part of a file's name.
    """
    pieces = page.render(
        "report",
        title=f"{command} {query}",
        items=(without_secret(finding.to_dict()) for finding in findings),
        data=lambda: {
            "command": command,
            "query": query,
            "account": without_secret(account().to_dict()),
            "filters": without_secret(filters_as_typed(options)),
            "written": rfc3339(datetime.now(UTC)),
        },
    )
    destination.write(out, pieces)
