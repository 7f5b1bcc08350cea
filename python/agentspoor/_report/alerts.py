"""The screens of `hunt`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from agentspoor._joins.findings import sorted_by
from agentspoor._model.options import LEVELS
from agentspoor._model.records import Alert
from agentspoor._model.text import brief, inert, plural
from agentspoor._report.findings import joined, mention, trail
from agentspoor._report.parts import outcome, snippet, when
from agentspoor._report.style import Style

if TYPE_CHECKING:
    from agentspoor._engine.rows import AboutRule

_LOOKS = {"low": ("dim",), "medium": ("yellow",), "high": ("red",), "critical": ("red", "bold")}
# Each column of the table, with the heading of its alerts.
_SECTIONS = {
    "ran": "RAN",
    "unknown": "OUTCOME UNKNOWN (MAY HAVE RUN)",
    "refused": "REFUSED (NEVER RAN)",
    "no call": "NOT CALLS",
}
_SECTION_OF = {
    "ok": "ran",
    "failed": "ran",
    "unknown": "unknown",
    "denied": "refused",
    None: "no call",
}


def alert_lines(alert: Alert, style: Style) -> Iterator[str]:
    # A title says what a call does if it runs.
    title = "Attempt: " * (alert.outcome == "denied") + inert(alert.title)
    yield joined(
        f"{style(alert.level.upper(), *_LOOKS[alert.level])} {style(title, 'bold')}",
        outcome(alert, style, why=False),
        style(when(alert.time, estimated=alert.time_estimated), "dim"),
        "update" if alert.update else None,
    )
    if alert.target and alert.target != alert.snippet:
        yield f"  {style('file:', 'dim')} {inert(alert.target)}"
    yield f"  {style(inert(alert.field or 'text') + ':', 'dim')} {snippet(alert, style)}"
    yield ""
    yield from trail(alert, style)
    rule = joined(inert(alert.rule), alert.category and inert(alert.category), alert.alert_id)
    yield style(f"    {'rule':8} {rule}", "dim")
    if alert.related:
        yield from ("", "  Earlier in the session:")
    for step in alert.related:
        yield from mention(step, style)
    yield ""


def _table(counts: dict[tuple[str, str, str], Counter[str]], style: Style) -> Iterator[str]:
    total = sum(counts.values(), Counter[str]())
    columns = [name for name in _SECTIONS if total[name] or name in ("ran", "refused")]
    names = {rule: brief(rule, 40) for _, rule, _ in counts}
    width = max(map(len, ["rule", *names.values()]))

    def row(rule: str, cells: Iterable[str], title: str) -> str:
        return f"{rule:{width}}{''.join(f'{cell:>9}' for cell in cells)}  {title}".rstrip()

    yield style(plural(total.total(), "alert"), "bold")
    yield ""
    yield style(f"  {'level':9} {row('rule', columns, '')}", "dim")
    ranked = sorted(counts.items(), key=lambda own: (-LEVELS.index(own[0][0]), -own[1].total()))
    for (level, rule, title), count in ranked:
        cells = (f"{count[name]:,}" if count[name] else "-" for name in columns)
        yield f"  {style(f'{level:9}', *_LOOKS[level])} {row(names[rule], cells, brief(title, 70))}"
    yield ""


def hunt_lines(alerts: Iterable[Alert], style: Style) -> Iterator[str]:
    counts: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    order = list(_SECTIONS)

    def place(alert: Alert) -> int:
        counts[alert.level, alert.rule, alert.title][_SECTION_OF[alert.outcome]] += 1
        return order.index(_SECTION_OF[alert.outcome])

    sections = groupby(sorted_by(alerts, place), key=lambda alert: _SECTION_OF[alert.outcome])
    for number, (section, own) in enumerate(sections):
        # Sorting has counted every alert by the time that it gives the first.
        if not number:
            yield from _table(counts, style)
        yield from (style(_SECTIONS[section], "bold"), "")
        for alert in own:
            yield from alert_lines(alert, style)


def rule_lines(rules: list[AboutRule], style: Style) -> Iterator[str]:
    names = [inert(about["rule"]) for about in rules]
    width = max(map(len, names), default=0)
    for name, about in zip(names, rules, strict=True):
        level = style(f"{about['level']:9}", *_LOOKS[about["level"]])
        category = inert(about["category"] or "-")
        yield f"{category:15} {level} {name:{width}}  {inert(about['title'])}"
