"""The subagents of a session, each with the call that started it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from agentspoor._engine import HARNESSES
from agentspoor._engine.chunks import Head
from agentspoor._engine.outlines import Outline
from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import ranked
from agentspoor._model.records import Agent, Session

_LAST = datetime.max.replace(tzinfo=UTC)


def _named(session: Session, outlines: list[Outline]) -> Iterator[tuple[str | None, Outline]]:
    """An agent's own file comes first; then agents that only have lines in another's."""
    for outline in outlines:
        for identity in outline.body["identities"]:
            if identity["session_id"] == session.session_id:
                yield identity["agent_id"], outline
    # A database names all its agents itself, and holds other sessions' too.
    for outline in (each for each in outlines if len(each.body["identities"]) == 1):
        yield from ((agent, outline) for agent in outline.body["briefs"])
    # An agent that failed to start, or whose transcript is gone, is known only by its spawn.
    for outline in outlines if HARNESSES[session.harness]["links_prove_agents"] else ():
        for agent, links in outline.links.items():
            if any(link["rule"] in ("content", "event") for link in links):
                yield agent, outline


def outlines_of(heads: list[Head], chains: Chains) -> list[Outline]:
    return chains.outlines.load(head.path for head in ranked(heads) if not head.is_metadata)


def agents_of(session: Session, heads: list[Head], chains: Chains) -> tuple[Agent, ...]:
    """In the order in which they were started."""
    outlines = outlines_of(heads, chains)
    agents: dict[str, Agent] = {}
    calls: set[str | None] = set()
    for name, outline in _named(session, outlines):
        # One file may name an agent after its call, where another has its real id.
        if name is None or name in agents or name in calls:
            continue
        step = chains.step(outline.actor(session.session_id, name))
        link, above = step.link, step.above
        calls.add(link.call_id)
        agents[name] = Agent(
            agent_id=name,
            agent_type=link.agent_type,
            parent_id=above.agent_id if above else None,
            path=Path(outline.path),
            spawn=link,
        )
    return tuple(sorted(agents.values(), key=lambda a: (a.spawn.time or _LAST, a.spawn.line or 0)))
