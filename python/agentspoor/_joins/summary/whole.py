"""Puts the parts of a summary together."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_hits
from agentspoor._engine.rules import Rules
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.alerts import raise_alerts, worst_first
from agentspoor._joins.findings import Hits
from agentspoor._joins.garbage import collecting_seldom
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.selection import Selection
from agentspoor._joins.summary.commits import commits
from agentspoor._joins.summary.deeds import Deeds
from agentspoor._joins.summary.endings import agent_endings
from agentspoor._joins.summary.files import changed_files
from agentspoor._joins.summary.hosts import contacted_hosts
from agentspoor._joins.summary.modes import mode_periods
from agentspoor._joins.tallies import Counted, counted
from agentspoor._model.records import Alert, Session
from agentspoor._model.stats import Tokens
from agentspoor._model.summary import Citation, Summary

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawHit


def _alerts(chosen: Selection, rules: Rules) -> Iterator[Alert]:
    def hits() -> Iterator[RawHit]:
        for row, source in read_hits(Scanner(chosen.plan, rules.job, files=chosen.files)):
            # Copied history can still be the earlier step of a sequence.
            if row["raised"] and row["origin"] in ("forked", "inherited"):
                row["raised"]["admitted"] = False
            if chosen.takes(source.path, row["session_id"], row["agent_id"]):
                yield row, source

    own = set(map(Path, chosen.files))
    alerts = raise_alerts(chosen.plan, rules, Hits(hits()), [])
    return worst_first(alert for alert in alerts if alert.path in own)


def _tokens(parts: list[Counted]) -> dict[str, Tokens]:
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        for model, tokens in part.tally["tokens_by_model"].items():
            recorded = {name: count for name, count in tokens.items() if count is not None}
            sums[model or "unknown"].update(recorded)
    return {
        model: Tokens(**{name: own.get(name) for name in Tokens.__dataclass_fields__})
        for model, own in sorted(sums.items(), key=lambda item: (-item[1]["output"], item[0]))
        if own.total()
    }


def _cost(parts: list[Counted]) -> tuple[float | None, Citation | None]:
    costs = [(cost, part) for part in parts if (cost := part.tally["cost"])]
    # A harness that knows no price records 0.
    if not any(cost["usd"] for cost, _ in costs):
        return None, None
    last, part = max(costs, key=lambda own: (not own[1].tally["agent_id"], own[1].path))
    total = round(sum(cost["usd"] for cost, _ in costs), 8)
    return total, Citation(path=Path(part.path), line=last["line"])


@collecting_seldom()
def summarise(session: Session, chosen: Selection, rules: Rules) -> Summary:
    overlay = Overlay(chosen.plan)
    tallies = Scanner(chosen.plan, {"name": "stats", "answers": True}, files=chosen.files)
    deeds = Deeds(chosen, overlay)
    # Agents and modes are the frame of a session, whichever of its events are asked about.
    everything = Deeds(chosen, overlay, {}) if chosen.plan.event_filter else deeds
    agents = tuple(agent_endings(session, chosen, everything))
    parts = list(counted(tallies, chosen))
    cost, cost_location = _cost(parts)
    ran = (own for own in deeds.rows if own[0]["matters"] and own[0]["outcome"] != "denied")
    return Summary(
        session=session,
        prompts=tuple(deeds.prompts()),
        files=changed_files(chosen, deeds),
        commands=tuple(map(deeds.call, ran)),
        hosts=contacted_hosts(deeds),
        commits=tuple(commits(deeds)),
        failed=tuple(map(deeds.call, deeds.failures())),
        denied=tuple(deeds.call(own) for own in deeds.calls if own[0]["outcome"] == "denied"),
        alerts=tuple(_alerts(chosen, rules)),
        permission_modes=tuple(mode_periods(everything, agents)),
        agents=agents,
        calls=len(deeds.calls),
        unknown_calls=sum(row["outcome"] == "unknown" for row, _ in deeds.calls),
        copied_calls=deeds.copied_calls,
        tokens_by_model=_tokens(parts),
        cost_usd=cost,
        cost_location=cost_location,
        account=deeds.account,
    )
