"""The answer of `trace` as one HTML file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentspoor._model.times import rfc3339
from agentspoor._web import destination, page
from agentspoor._web.scope import filters_as_typed

if TYPE_CHECKING:
    from agentspoor._model.account import Account
    from agentspoor._model.records import Finding, Span
    from agentspoor._tracing.spans import Traced


def _writers(span: Span) -> tuple[Finding, ...]:
    return (span.finding,) if span.finding else span.candidates


def _items(files: list[Traced]) -> Iterator[dict[str, Any]]:
    """The spans, and then each call once. A span names calls by their places among those."""
    places: dict[tuple[object, ...], int] = {}
    calls: list[Finding] = []

    # One command may both write and commit, and its finding differs between the two.
    def place(finding: Finding, *, commits: bool = False) -> int:
        key = (finding.host, finding.path, finding.line, finding.call_id, commits)
        if key not in places:
            places[key] = len(calls)
            calls.append(finding)
        return places[key]

    for file in files:
        for span in file.spans:
            yield page.known(
                file=span.file,
                start=span.start,
                lines=[file.lines[number] for number in range(span.start, span.end + 1)],
                commit=span.commit,
                basis=span.basis,
                writers=[place(finding) for finding in _writers(span)],
                targets=[finding.target for finding in _writers(span)],
                committer=place(span.committed_by, commits=True) if span.committed_by else None,
            )
    yield from ({"call": finding.to_dict()} for finding in calls)


def write_trace(
    out: Path, *, query: str, files: list[Traced], account: Account, options: Mapping[str, Any]
) -> None:
    """Write `files` to `out`. `query` is shown as given."""
    data = {
        "query": query,
        "account": account.to_dict(),
        "filters": filters_as_typed(options),
        "revealed": bool(options.get("reveal")),
        "written": rfc3339(datetime.now(UTC)),
    }
    pieces = page.render("trace", title=f"trace {query}", items=_items(files), data=lambda: data)
    destination.write(out, pieces)
