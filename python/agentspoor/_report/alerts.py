"""The screens of `hunt`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from agentspoor._joins.findings import sorted_by
from agentspoor._model.options import LEVELS
from agentspoor._model.records import Alert
from agentspoor._model.text import inert, plural
from agentspoor._report.findings import fact, joined, mention, trail
from agentspoor._report.parts import outcome, snippet, when
from agentspoor._report.style import Style
from agentspoor._report.table import Cell, Column, Table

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
    heading = joined(
        f"{style(alert.level.upper(), *_LOOKS[alert.level])} {style(title, 'bold')}",
        outcome(alert, style, why=False),
        style(when(alert.time, estimated=alert.time_estimated), "dim"),
        "update" if alert.update else None,
    )
    yield from style.wrap("", heading)
    if alert.target and alert.target != alert.snippet:
        yield from style.wrap("  ", f"{style('file:', 'dim')} {inert(alert.target)}")
    field = style(inert(alert.field or "text") + ":", "dim")
    yield from style.wrap("  ", f"{field} {snippet(alert, style)}")
    yield ""
    yield from trail(alert, style)
    rule = joined(inert(alert.rule), alert.category and inert(alert.category), alert.alert_id)
    yield from fact("rule", rule, style)
    if alert.related:
        yield from ("", "  Earlier in the session:")
    for step in alert.related:
        yield from mention(step, style)
    yield ""


def _table(counts: dict[tuple[str, str, str], Counter[str]], style: Style) -> Iterator[str]:
    total = sum(counts.values(), Counter[str]())
    columns = [name for name in _SECTIONS if total[name] or name in ("ran", "refused")]
    layout = (
        Column("level   "),
        Column("rule"),
        *(Column(name.rjust(0 if style.width else 7), "number") for name in columns),
        Column("", "text", 30),
    )
    ranked = sorted(counts.items(), key=lambda own: (-LEVELS.index(own[0][0]), -own[1].total()))
    rows: list[tuple[Cell, ...]] = [
        (
            (level, *_LOOKS[level]),
            inert(rule),
            *(f"{count[name]:,}" if count[name] else "-" for name in columns),
            inert(title),
        )
        for (level, rule, title), count in ranked
    ]
    yield from (style(plural(total.total(), "alert"), "bold"), "")
    yield from Table(layout, rows, style, "  ").lines("dim")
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
    layout = (Column("category"), Column("level"), Column("rule"), Column("title", "text", 50))
    rows = [
        (
            inert(about["category"] or "-"),
            (about["level"], *_LOOKS[about["level"]]),
            inert(about["rule"]),
            inert(about["title"]),
        )
        for about in rules
    ]
    return Table(layout, rows, style).body()
