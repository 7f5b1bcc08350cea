"""The screen of `trace`: code with its writers in the margin, and then each writer's chain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentspoor._model.records import Finding, Span
from agentspoor._model.text import brief, inert, plural
from agentspoor._report.findings import joined, trail
from agentspoor._report.parts import outcome, when
from agentspoor._report.style import Style

if TYPE_CHECKING:
    from agentspoor._tracing.spans import Traced

_MARKS = {"exact": " ", "reformatted": "~", "neighbours": " ", "ambiguous": "?", "none": " "}
_AGENT, _TIME, _PROMPT = 17, 16, 24


class _Calls:
    """Numbers the calls in the order in which they come."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[object, ...], int] = {}
        self.findings: list[Finding] = []

    def label(self, finding: Finding) -> str:
        key = (finding.path, finding.line, finding.call_id)
        if key not in self.numbers:
            self.findings.append(finding)
        return f"[{self.numbers.setdefault(key, len(self.findings))}]"


def _margin(span: Span, calls: _Calls) -> str:
    if not (finding := span.finding):
        labels = " or ".join(map(calls.label, span.candidates))
        return f"{'':6}{brief(f'ambiguous: {labels}', 59) if labels else 'unknown'}"
    agent = finding.agent_id and (finding.agent_type or f"agent {finding.agent_id}")
    main = f"{(finding.session_id or '')[:8]} main"
    time = f"{finding.time:%Y-%m-%d %H:%M}" if finding.time else "time unknown"
    prompt = brief(finding.prompt.text, _PROMPT) if finding.prompt else "prompt unknown"
    return (
        f"{calls.label(finding):6}{brief(agent or main, _AGENT):{_AGENT}} {time:{_TIME}} {prompt}"
    )


def _code(file: Traced, calls: _Calls, style: Style) -> Iterator[str]:
    yield style(inert(file.spans[0].file), "bold")
    digits, width = len(str(file.spans[-1].end)), 6 + _AGENT + _TIME + _PROMPT + 2
    end, before = None, None
    for span in file.spans:
        if end is not None and span.start != end + 1:
            yield style("⋮", "dim")
            before = None
        commit, margin, end = (span.commit or "")[:8] or "-", _margin(span, calls), span.end
        colour = "cyan" if span.finding else "yellow" if span.candidates else "dim"
        for number in range(span.start, span.end + 1):
            # The same writer again needs only its number.
            shown = margin if margin != before or not span.finding else margin[:6]
            code, before = inert(file.lines[number].expandtabs(4)), margin
            place = f"{_MARKS[span.basis]}{number:{digits}} │"
            left = f"{style(f'{commit:8}', 'dim')} {style(f'{shown:{width}}', colour)}"
            yield f"{left} {place} {code}".rstrip()
    yield ""


def _call(label: str, finding: Finding, style: Style) -> Iterator[str]:
    yield joined(
        f"{style(label, 'cyan')} {style(inert(finding.tool or 'call'), 'bold')}",
        finding.target and inert(finding.target),
        outcome(finding, style, why=False),
        style(when(finding.time, estimated=finding.time_estimated), "dim"),
    )
    yield from trail(finding, style)
    yield ""


def share(counts: Counter[str]) -> str:
    """`counts` has the number of lines for each basis."""
    total, traced = counts.total(), counts.total() - counts["ambiguous"] - counts["none"]
    parts = [
        f"{counts['reformatted']:,} reformatted since (~)" * bool(counts["reformatted"]),
        f"{counts['ambiguous']:,} ambiguous (?)" * bool(counts["ambiguous"]),
        f"{counts['none']:,} unknown, which does not mean that a person wrote them"
        * bool(counts["none"]),
    ]
    percent = 100 * traced // total or ("<1" if traced else 0)
    lead = f"Traced {traced:,} of {plural(total, 'line')} ({percent}%)"
    return "; ".join(filter(None, [lead, *parts])) + "."


def trace_lines(files: Iterable[Traced], style: Style) -> Iterator[str]:
    calls, counts = _Calls(), Counter[str]()
    made: dict[str, Finding] = {}
    for file in files:
        yield from _code(file, calls, style)
        for span in file.spans:
            counts[span.basis] += span.end - span.start + 1
            if span.commit and span.committed_by:
                made[span.commit] = span.committed_by
    for number, finding in enumerate(calls.findings, 1):
        yield from _call(f"[{number}]", finding, style)
    for commit, finding in made.items():
        yield from _call(f"{commit[:8]} committed by", finding, style)
    if counts:
        yield style(share(counts), "bold")
