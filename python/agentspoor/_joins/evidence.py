"""Which call spawned an agent, by the strongest evidence that the outlines have."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from agentspoor._engine.outlines import Actor, Outline
from agentspoor._harness.base import Sidecar

if TYPE_CHECKING:
    from agentspoor._engine.rows import Spawn

# The kinds of evidence, strongest first. docs/attribution.md explains each.
_RULES = (
    "sidecar",
    "metadata",
    "event",
    "result",
    "progress",
    "notification",
    "result-text",
    "workflow",
    "teammate",
    "content",
    "time",
)

_CLOCK_SLACK = 300_000_000  # Microseconds.


class Held(NamedTuple):
    """A spawning call, and the transcript that holds it."""

    spawn: Spawn
    holder: Outline


def held_call(call: str, outlines: list[Outline]) -> Held | None:
    """The call's own record if there is one, or else a repeat of it."""
    found = None
    for outline in outlines:
        if spawn := outline.spawns.get(call):
            if spawn["origin"] != "echo":
                return Held(spawn, outline)
            found = found or Held(spawn, outline)
    return found


def by_evidence(
    actor: Actor, sidecar: Sidecar, outlines: list[Outline]
) -> tuple[list[str], str | None]:
    """The calls that the strongest kind of evidence names, and that kind."""
    if sidecar.call_id:
        return [sidecar.call_id], "sidecar"
    names = [actor.agent_id, *(actor.own.get("aliases", ()) if actor.own else ())]
    names += [sidecar.alias] if sidecar.alias else []
    evidence: dict[str, dict[str, None]] = {}
    for outline in outlines:
        for link in (link for name in names for link in outline.links.get(name, ())):
            evidence.setdefault(link["rule"], {})[link["call_id"]] = None
    for outline in outlines:
        for call in (call for name in names for call in outline.aliased.get(name, ())):
            evidence.setdefault("teammate", {})[call] = None
    # A call whose own record is lost still counts, but only after those that can be seen.
    for visible in (True, False):
        for rule in filter(evidence.__contains__, _RULES):
            found = {call: held_call(call, outlines) for call in evidence[rule]}
            if kept := [c for c, s in found.items() if (s.spawn["spawns"] if s else not visible)]:
                return kept, rule
    return [], None


def by_brief(actor: Actor, outlines: list[Outline]) -> tuple[list[str], str | None]:
    """The calls that gave the words which this agent first got."""
    own = [o for o in outlines if o.body["briefs"].get(actor.agent_id)]
    briefs = {o.body["briefs"][actor.agent_id] for o in own}
    descriptions = {o.body["described_as"] for o in own} - {None}
    # A teammate's result does not name its file, so it rules nothing out.
    taken = {
        link["call_id"]
        for outline in outlines
        for link in outline.body["links"]
        if link["rule"] not in ("teammate", "notification")
    }
    calls = {
        call: None
        for outline in outlines
        for call, spawn in reversed(outline.spawns.items())
        if spawn["spawns"]
        and call not in taken
        and spawn["agent_id"] != actor.agent_id
        and spawn["outcome"] != "denied"
        and (spawn["line"] is not None or spawn["session_id"] == actor.session_id)
        and (spawn["brief"] in briefs or (spawn["alias"] and spawn["description"] in descriptions))
    }
    acted = [o.identity["updated"] or 0 for o in own if o.identity["agent_id"] == actor.agent_id]
    made = [held.spawn["time"] or 0 for call in calls if (held := held_call(call, outlines))]
    # The same words, given long after this agent was done, were for another.
    if acted and made and all(acted + made) and min(made) > max(acted) + _CLOCK_SLACK:
        return [], None
    return list(calls), "prompt-match" if calls else None


def named_parent(actor: Actor, sidecar: Sidecar, outlines: list[Outline]) -> Actor | None:
    """The subagent that this one says it came from, although the call is not known."""
    parent = sidecar.parent_id or (actor.own["parent_id"] if actor.own else None)
    if parent is None or parent == actor.session_id:
        return None
    holder = next((o for o in outlines if o.identity["agent_id"] == parent), None)
    if holder is None:
        return actor._replace(agent_id=parent, own=None)
    return holder.actor(actor.session_id, parent)
