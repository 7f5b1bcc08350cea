"""The table that leads a page of alerts: how often each rule was raised, and what came of it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from agentspoor._model.options import LEVELS

if TYPE_CHECKING:
    from agentspoor._model.records import Alert


class Tally:
    """Counts on this side, because the dashboard sends a page only the first alerts."""

    def __init__(self) -> None:
        self._rules: defaultdict[tuple[str, str, str, str | None], Counter[str]]
        self._rules = defaultdict(Counter)

    def counting(self, alerts: Iterable[Alert]) -> Iterator[Alert]:
        for alert in alerts:
            rule = alert.level, alert.rule, alert.title, alert.category
            self._rules[rule][alert.outcome or "none"] += 1
            yield alert

    def rows(self) -> list[dict[str, Any]]:
        """The most severe level first, and within it the commonest rule."""
        ordered = sorted(
            self._rules.items(), key=lambda row: (-LEVELS.index(row[0][0]), -row[1].total())
        )
        return [
            {"level": level, "rule": rule, "title": title, "category": kind, "outcomes": outcomes}
            for (level, rule, title, kind), outcomes in ordered
        ]
