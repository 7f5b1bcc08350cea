"""The findings of `who`, `blame` or `hunt` as one HTML file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from agentspoor._model.options import LEVELS
from agentspoor._model.times import rfc3339
from agentspoor._web import destination, page
from agentspoor._web.scope import filters_as_typed, rules_as_typed
from agentspoor._web.tally import Tally

if TYPE_CHECKING:
    from agentspoor._model.account import Account
    from agentspoor._model.records import Alert, Finding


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
    tally = Tally()
    if command == "hunt":
        findings = tally.counting(cast("Iterable[Alert]", findings))

    def hunt() -> dict[str, Any]:
        level = options.get("level") or "medium"
        return {
            "tally": tally.rows(),
            "level": min(level, options.get("fail_on") or level, key=LEVELS.index),
            "rules": rules_as_typed(options),
            "only_new": bool(options.get("state")),
        }

    pieces = page.render(
        "report",
        title=f"{command} {query}".strip(),
        items=(without_secret(finding.to_dict()) for finding in findings),
        data=lambda: {
            "command": command,
            "query": query,
            "account": without_secret(account().to_dict()),
            "filters": without_secret(filters_as_typed(options)),
            "written": rfc3339(datetime.now(UTC)),
            "hunt": without_secret(hunt()) if command == "hunt" else None,
        },
    )
    destination.write(out, pieces)
