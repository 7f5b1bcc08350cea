"""The findings of `who` or `blame` as one HTML file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from agentspoor._times import rfc3339
from agentspoor._web import destination, page

if TYPE_CHECKING:
    from agentspoor import Account, Finding


def write_report(
    out: Path,
    *,
    command: str,
    query: str,
    findings: Iterable[Finding],
    account: Callable[[], Account],
) -> None:
    """Write `findings` to `out`. `query` is shown as given; `account` is called after the last."""
    pieces = page.render(
        "report",
        title=f"{command} {query}",
        items=(finding.to_dict() for finding in findings),
        data=lambda: {
            "command": command,
            "query": query,
            "account": account().to_dict(),
            "written": rfc3339(datetime.now(UTC)),
        },
    )
    destination.write(out, pieces)
