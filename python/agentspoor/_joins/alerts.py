"""Turns the hits of a hunt into alerts, and joins the steps of sequences."""

from __future__ import annotations

import hashlib
from collections.abc import Container, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple, cast

from agentspoor._engine.plan import Plan
from agentspoor._engine.rules import Rules
from agentspoor._joins.copies import Group, is_unique_id
from agentspoor._joins.findings import Attribution, Hits, sorted_by, time_order
from agentspoor._joins.spool import Spool
from agentspoor._model.options import LEVELS
from agentspoor._model.record import draft, finished
from agentspoor._model.records import Alert, Finding

if TYPE_CHECKING:
    from agentspoor._engine.requests import Step
    from agentspoor._engine.rows import AboutRule, Handoff, HitRow, Tie


class _Match(NamedTuple):
    finding: Finding
    rule: int
    # What stays the same when the record is copied, moved or saved again.
    identity: str
    is_wanted: bool
    ties: list[Tie]


def _identity(row: HitRow, digest: int) -> str:
    """State files hold ids that were made from this, so it must never change."""
    call, record = row["call_id"], row["record_id"]
    if call and is_unique_id(call):
        return f"{digest} {row['type']} {call}"
    time = None if row["time_estimated"] else row["time"]
    place = call or record or (None if time else row["line"])
    return f"{digest} {row['type']} {place} {time} {row['session_id']} {row['agent_id']}"


def _alert(match: _Match, about: AboutRule, related: tuple[Finding, ...] = ()) -> Alert:
    name = f"{about['rule']}\n{match.identity}".encode(errors="replace")
    alert = draft(Alert)()
    for field in Finding.__dataclass_fields__:
        setattr(alert, field, getattr(match.finding, field))
    alert.alert_id, alert.rule = hashlib.sha256(name).hexdigest()[:32], about["rule"]
    alert.title, alert.level, alert.category = about["title"], about["level"], about["category"]
    alert.related, alert.update = related, False
    return cast("Alert", finished(alert))


def _happened(finding: Finding) -> bool:
    """A command that failed may have done its harm first."""
    return finding.outcome != "denied" and (finding.outcome != "failed" or finding.kind == "shell")


def _sessions(group: Group) -> set[str]:
    """A forked session carries on from the steps that it copied."""
    hits = [(group.row, group.source), *group.copies]
    return {row["session_id"] or source.path for row, source in hits}


def _sequences(rules: Rules, placed: list[tuple[tuple[object, ...], _Match]]) -> Iterator[Alert]:
    """`placed` are the steps of one session, each after its place in time."""
    ranks: dict[tuple[object, ...], int] = {}
    matches = [match for _, match in placed]
    steps: list[Step] = [
        {
            "rule": match.rule,
            "time": round(match.finding.time.timestamp() * 1e6) if match.finding.time else 0,
            "rank": ranks.setdefault(place, len(ranks)),
            "ties": match.ties,
            "happened": _happened(match.finding),
        }
        for place, match in placed
    ]
    for completed in rules.correlate(steps):
        last = matches[completed["step"]]
        earlier = {matches[at].identity: matches[at].finding for at in completed["related"]}
        earlier.pop(last.identity, None)
        if last.is_wanted:
            yield _alert(last, rules.about[completed["sequence"]], tuple(earlier.values()))


def raise_alerts(
    plan: Plan, rules: Rules, hits: Hits, handoffs: list[Handoff], reported: Container[str] = ()
) -> Iterator[Alert]:
    """In no set order. An alert that has been `reported` is owed its outcome, whatever that is."""
    outcomes = plan.filter.get("outcome")
    for alert in _all_alerts(plan, rules, hits, handoffs):
        if not outcomes or alert.outcome in outcomes or alert.alert_id in reported:
            yield alert


def _all_alerts(plan: Plan, rules: Rules, hits: Hits, handoffs: list[Handoff]) -> Iterator[Alert]:
    steps: Spool[_Match] = Spool()
    for finding, group in Attribution(plan, rules.job, handoffs).groups(hits):
        row = group.row
        raised, rule = row["raised"], row["value"]
        assert raised and rule is not None
        is_wanted = raised["admitted"]
        match = _Match(finding, rule, _identity(row, raised["digest"]), is_wanted, raised["ties"])
        if is_wanted and rules.about[rule]["alerts"]:
            yield _alert(match, rules.about[rule])
        place = (
            row["time"] or 0,
            group.source.path,
            row["line"] or 0,
            row["part"],
            raised["order"],
        )
        weight = 2000 + (len(finding.prompt.text) if finding.prompt else 0)
        for session in _sessions(group) if match.ties else ():
            steps.add((session, *place), match, weight)
    given: set[str] = set()
    for _, session_steps in groupby(steps, key=lambda step: step[0][0]):
        for alert in _sequences(rules, list(session_steps)):
            if alert.alert_id not in given:
                given.add(alert.alert_id)
                yield alert


def worst_first(alerts: Iterable[Alert]) -> Iterator[Alert]:
    return sorted_by(alerts, lambda own: (-LEVELS.index(own.level), *time_order(own), own.rule))
