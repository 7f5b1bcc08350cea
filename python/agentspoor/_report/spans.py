"""The screen of `trace`: code with its writers in the margin, and then each writer's chain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentspoor._model.records import Finding, Span
from agentspoor._model.text import brief, inert, plural
from agentspoor._report.findings import joined, trail
from agentspoor._report.fit import columns, cut
from agentspoor._report.parts import outcome, when
from agentspoor._report.short_ids import short_ids
from agentspoor._report.style import Style

if TYPE_CHECKING:
    from agentspoor._tracing.spans import Traced

_MARKS = {"exact": " ", "reformatted": "~", "neighbours": " ", "ambiguous": "?", "none": " "}
_AGENT, _TIME, _PROMPT = 17, 16, 24
# In a terminal narrower than this, a writer goes above its lines and leaves the room to the code.
_WIDE = 160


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


def _writer(span: Span, calls: _Calls, short: dict[str, str]) -> tuple[str, str, str, str]:
    """Its number, agent, time and prompt. With no one writer, only the last says anything."""
    if not (finding := span.finding):
        labels = " or ".join(map(calls.label, span.candidates))
        return "", "", "", f"ambiguous: {labels}" if labels else "unknown"
    agent = finding.agent_id and (
        brief(finding.agent_type or "", _AGENT) or f"agent {short[finding.agent_id]}"
    )
    return (
        calls.label(finding),
        inert(agent or f"{short.get(finding.session_id or '', '?')} main"),
        f"{finding.time:%Y-%m-%d %H:%M}" if finding.time else "time unknown",
        brief(finding.prompt.text, _WIDE) if finding.prompt else "prompt unknown",
    )


def _margin(writer: tuple[str, str, str, str], agents: int) -> str:
    label, agent, time, prompt = writer
    width = 6 + agents + _TIME + _PROMPT + 2
    start = f"{label:6}{agent:{agents}} {time:{_TIME}} " if label else " " * 6
    margin = cut(start + prompt, width)
    return margin + " " * (width - columns(margin))


def _code(file: Traced, calls: _Calls, short: dict[str, str], style: Style) -> Iterator[str]:
    yield style(style.path(inert(file.spans[0].file)), "bold")
    writers = [_writer(span, calls, short) for span in file.spans]
    agents = max(_AGENT, *(len(agent) for _, agent, _, _ in writers))
    digits, labels = len(str(file.spans[-1].end)), max(len(writer[0]) for writer in writers)
    is_narrow = style.width is not None and style.width < _WIDE
    end, before = None, None
    for span, writer in zip(file.spans, writers, strict=True):
        if end is not None and span.start != end + 1:
            yield style("⋮", "dim")
            before = None
        commit, end = style(f"{(span.commit or '')[:8] or '-':8}", "dim"), span.end
        colour = "cyan" if span.finding else "yellow" if span.candidates else "dim"
        if is_narrow and writer != before:
            yield style(style.cut(joined(" ".join(writer[:2]).strip(), *writer[2:])), colour)
        margin = f"{writer[0]:{labels}}" if is_narrow else _margin(writer, agents)
        # The same writer again needs only its number.
        again = (
            margin if is_narrow or not span.finding else _margin((writer[0], "", "", ""), agents)
        )
        for number in range(span.start, span.end + 1):
            shown, before = again if writer == before else margin, writer
            lead = f"{commit} {style(shown, colour)} {_MARKS[span.basis]}{number:{digits}} │ "
            yield (lead + style.cut(inert(file.lines[number].expandtabs(4)), lead)).rstrip()
    yield ""


def _call(label: str, finding: Finding, style: Style) -> Iterator[str]:
    title = joined(
        f"{style(label, 'cyan')} {style(inert(finding.tool or 'call'), 'bold')}",
        finding.target and style.path(inert(finding.target)),
        outcome(finding, style, why=False),
        style(when(finding.time, estimated=finding.time_estimated), "dim"),
    )
    yield from style.wrap("", title)
    yield from trail(finding, style)
    yield ""


def share(files: Iterable[Traced]) -> str:
    """How many of the lines were traced, and how surely."""
    counts = Counter[str]()
    for span in (span for file in files for span in file.spans):
        counts[span.basis] += span.end - span.start + 1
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


def trace_lines(files: list[Traced], style: Style) -> Iterator[str]:
    calls = _Calls()
    writers = [span.finding for file in files for span in file.spans if span.finding]
    short = short_ids(each for own in writers for each in (own.session_id, own.agent_id))
    made: dict[str, Finding] = {}
    for file in files:
        yield from _code(file, calls, short, style)
        for span in file.spans:
            if span.commit and span.committed_by:
                made[span.commit] = span.committed_by
    for number, finding in enumerate(calls.findings, 1):
        yield from _call(f"[{number}]", finding, style)
    for commit, finding in made.items():
        yield from _call(f"{commit[:8]} committed by", finding, style)
    if files:
        yield from style.wrap("", style(share(files), "bold"))
