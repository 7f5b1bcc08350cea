"""Which call spawned an agent, by the strongest evidence that the outlines have."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._engine.families import Circle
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
    "prompt-match",
)

_CLOCK_SLACK = 300_000_000  # Microseconds.


class Held(NamedTuple):
    """A spawning call, and the transcript that holds it."""

    spawn: Spawn
    holder: Outline


# The topics by which a family is indexed.
def _calls(outline: Outline) -> Iterable[str]:
    return (spawn["call_id"] for spawn in outline.body["spawns"])


def _linked_calls(outline: Outline) -> Iterable[str]:
    return (link["call_id"] for link in outline.body["links"])


def names_given(outline: Outline) -> Iterable[str]:
    return (*outline.links, *outline.aliased)


def _owner(outline: Outline) -> Iterable[str | None]:
    return (outline.identity["agent_id"] or outline.identity["session_id"],)


def _briefed(outline: Outline) -> Iterable[str]:
    return outline.body["briefs"]


def _words(outline: Outline) -> Iterable[int | str | None]:
    return outline.worded if outline.body["spawns"] else ()


def has_transcript(name: str | None, circle: Circle) -> bool:
    """Of the agent or the session with this id."""
    return any(name in _owner(outline) for outline in circle.narrowed(_owner, name))


def pieces_of(agent: str, circle: Circle) -> list[Outline]:
    return [o for o in circle.narrowed(_owner, agent) if o.identity["agent_id"] == agent]


def held_call(call: str, circle: Circle) -> Held | None:
    """The call's own record if there is one, or else a repeat of it."""
    found = None
    for outline in circle.narrowed(_calls, call):
        if spawn := outline.spawns.get(call):
            if spawn["origin"] != "echo":
                return Held(spawn, outline)
            found = found or Held(spawn, outline)
    return found


def by_evidence(actor: Actor, sidecar: Sidecar, circle: Circle) -> tuple[list[str], str | None]:
    """The calls that the strongest kind of evidence names, and that kind."""
    if sidecar.call_id:
        return [sidecar.call_id], "sidecar"
    names = [actor.agent_id, *(actor.own.get("aliases", ()) if actor.own else ())]
    names += [sidecar.alias] if sidecar.alias else []
    outlines = circle.narrowed(names_given, *names)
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
            found = {call: held_call(call, circle) for call in evidence[rule]}
            if kept := [c for c, s in found.items() if (s.spawn["spawns"] if s else not visible)]:
                return kept, rule
    return [], None


def _is_taken(call: str, circle: Circle) -> bool:
    # A teammate's result does not name its file, so it rules nothing out.
    return any(
        link["rule"] not in ("teammate", "notification")
        for outline in circle.narrowed(_linked_calls, call)
        for link in outline.call_links.get(call, ())
    )


def by_brief(actor: Actor, circle: Circle) -> tuple[list[str], str | None]:
    """The calls that gave the words which this agent first got."""
    agent = actor.agent_id
    own = [o for o in circle.narrowed(_briefed, agent) if o.body["briefs"].get(agent)]
    words = {each for o in own for each in (o.body["briefs"][agent], o.body["described_as"])}
    calls = {
        spawn["call_id"]: None
        for outline in circle.narrowed(_words, *words)
        for _, spawn in sorted(pair for each in words for pair in outline.worded.get(each, ()))
        if spawn["spawns"]
        and spawn["agent_id"] != agent
        and spawn["outcome"] != "denied"
        and (spawn["line"] is not None or spawn["session_id"] == actor.session_id)
        and not _is_taken(spawn["call_id"], circle)
    }
    acted = [o.identity["updated"] or 0 for o in own if o.identity["agent_id"] == actor.agent_id]
    made = [held.spawn["time"] or 0 for call in calls if (held := held_call(call, circle))]
    # The same words, given long after this agent was done, were for another.
    if acted and made and all(acted + made) and min(made) > max(acted) + _CLOCK_SLACK:
        return [], None
    return list(calls), "prompt-match" if calls else None


def named_parent(actor: Actor, sidecar: Sidecar, circle: Circle) -> Actor | None:
    """The subagent that this one says it came from, although the call is not known."""
    parent = sidecar.parent_id or (actor.own["parent_id"] if actor.own else None)
    if parent is None or parent == actor.session_id:
        return None
    holder = next(iter(pieces_of(parent, circle)), None)
    if holder is None:
        return actor._replace(agent_id=parent, own=None)
    return holder.actor(actor.session_id, parent)
