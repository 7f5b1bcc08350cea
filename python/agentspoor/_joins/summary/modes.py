"""A session's changes of permission mode, and the calls that were made under each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from agentspoor._joins.summary.deeds import Deeds, call_key
from agentspoor._model.summary import AgentEnding, ModePeriod
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawDeed


def mode_periods(deeds: Deeds, agents: Iterable[AgentEnding]) -> Iterator[ModePeriod]:
    """A subagent has a period of its own only while its mode is not the main agent's."""
    starts: list[RawDeed] = []
    times: dict[int, int] = {}
    calls: Counter[int] = Counter()
    # The number of each agent's present period, and of the one that each call was made in.
    current: dict[str | None, int | None] = {}
    of_calls: dict[object, int | None] = {}
    spawns = {agent.agent_id: (agent.parent_id, agent.spawn.call_id) for agent in agents}

    def mode_of(period: int | None) -> str | None:
        return None if period is None else starts[period][0]["permission_mode"]

    for row, source in deeds.rows:
        agent, mode = row["agent_id"], row["permission_mode"]
        if row["mark"] in ("mode", "bypass"):
            same = (own for own in (agent, None) if mode and mode_of(current.get(own)) == mode)
            current[agent] = next((current[own] for own in same), len(starts) if mode else None)
            if current[agent] == len(starts):
                starts.append((row, source))
        period = current.get(agent)
        if agent and agent not in current:
            parent, call = spawns.get(agent, (None, None))
            above = of_calls.get((None, call), of_calls.get((parent, call)))
            inherited = deeds.overlay.harnesses[source.harness].facts["inherited_modes"]
            period = above if mode_of(above) in inherited else None
        # The record of a change may have no time.
        if period is not None and row["time"]:
            times.setdefault(period, row["time"])
        if row["type"] == "call":
            of_calls[call_key(row)] = period
            calls.update(() if period is None else [period])
    for period, start in enumerate(starts):
        yield ModePeriod(
            mode=deeds.overlay.masked_name(mode_of(period)) or "",
            time=from_micros(times.get(period)),
            calls=calls[period],
            bypassed=start[0]["mark"] == "bypass",
            agent_id=start[0]["agent_id"],
            locations=(deeds.location(start),),
        )
