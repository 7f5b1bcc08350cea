"""From an agent to the call that spawned it, and on up to a person's prompt."""

from __future__ import annotations

import os
from dataclasses import replace
from itertools import count, takewhile
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._archive.layout import unversioned
from agentspoor._engine.outlines import Actor, Outline, Outlines
from agentspoor._harness.base import Sidecar
from agentspoor._joins.overlay import Overlay
from agentspoor._model.records import Link, Prompt
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.rows import PromptRow, Spawn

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

_NO_SIDECAR = Sidecar()


class Step(NamedTuple):
    link: Link
    # The agent that made the call, unless it was the main agent or is unknown.
    above: Actor | None = None
    prompt: Prompt | None = None
    made_at: int | None = None
    # The times and ids of later calls that resumed the agent.
    resumes: tuple[tuple[int, str], ...] = ()
    # The step by the oldest version of the parent, if an archive's versions of it disagree.
    oldest: Step | None = None

    @property
    def cause(self) -> tuple[str | None, str | None]:
        return (
            self.above.agent_id if self.above else None,
            self.prompt.text if self.prompt else None,
        )


class _Held(NamedTuple):
    """A spawning call, and the transcript that holds it."""

    spawn: Spawn
    holder: Outline


def _spawn(call: str, outlines: list[Outline]) -> _Held | None:
    """The call's own record if there is one, or else a repeat of it."""
    found = None
    for outline in outlines:
        if spawn := outline.spawns.get(call):
            if spawn["origin"] != "echo":
                return _Held(spawn, outline)
            found = found or _Held(spawn, outline)
    return found


def _cause(held: _Held) -> tuple[str | None, PromptRow | None]:
    return held.spawn["agent_id"], held.spawn["prompt"]


def _by_evidence(
    actor: Actor, sidecar: Sidecar, outlines: list[Outline]
) -> tuple[list[str], str | None]:
    """The calls that the strongest kind of evidence names, and that kind."""
    if sidecar.call_id:
        return [sidecar.call_id], "sidecar"
    names = [actor.agent_id, *(actor.own["aliases"] if actor.own else ())]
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
            found = {call: _spawn(call, outlines) for call in evidence[rule]}
            if kept := [c for c, s in found.items() if (s.spawn["spawns"] if s else not visible)]:
                return kept, rule
    return [], None


def _by_brief(actor: Actor, outlines: list[Outline]) -> tuple[list[str], str | None]:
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
    made = [held.spawn["time"] or 0 for call in calls if (held := _spawn(call, outlines))]
    # The same words, given long after this agent was done, were for another.
    if acted and made and all(acted + made) and min(made) > max(acted) + _CLOCK_SLACK:
        return [], None
    return list(calls), "prompt-match" if calls else None


def _named_parent(actor: Actor, sidecar: Sidecar, outlines: list[Outline]) -> Actor | None:
    """The subagent that this one says it came from, although the call is not known."""
    parent = sidecar.parent_id or (actor.own["parent_id"] if actor.own else None)
    if parent is None or parent == actor.session_id:
        return None
    holder = next((o for o in outlines if o.identity["agent_id"] == parent), None)
    if holder is None:
        return actor._replace(agent_id=parent, own=None)
    return holder.actor(actor.session_id, parent)


class Chains:
    def __init__(self, overlay: Overlay) -> None:
        self.outlines = Outlines(overlay.plan)
        self._plan = overlay.plan
        self._overlay = overlay
        self._steps: dict[tuple[str, str | None, str], Step] = {}

    def prompt(self, fields: PromptRow | None, path: str) -> Prompt | None:
        if fields is None:
            return None
        time, place = from_micros(fields["time"]), self._overlay.path(path)
        return Prompt(text=fields["text"], time=time, path=place, line=fields["line"])

    def versions(self, path: str) -> list[str]:
        """Every version of a file, oldest first, or none if no archive kept an earlier one."""
        if not self._plan.roots.archives:
            return []
        present = unversioned(path)
        kept = list(takewhile(os.path.lexists, (f"{present}.v{n}" for n in count(1))))
        return [*kept, present] if kept else []

    def chain(
        self, actor: Actor | None, time: int | None, *, superseded: bool = False
    ) -> tuple[list[Link], Prompt | None, bool]:
        """The links from an agent that acted at `time` up to the main agent, and their prompt.

        Also whether versions of a parent dispute them. A `superseded` record then gets the oldest.
        """
        links: list[Link] = []
        prompt, disputed = None, False
        while actor and not any(link.agent_id == actor.agent_id for link in links):
            step = self.step(actor)
            if step.oldest:
                step, disputed = step.oldest if superseded else step, True
            earlier = [call for at, call in step.resumes if time is not None and at <= time]
            links.append(replace(step.link, resumed_by=earlier[-1]) if earlier else step.link)
            actor, prompt, time = step.above, step.prompt, step.made_at
        return links, prompt, disputed

    def step(self, actor: Actor) -> Step:
        key = (actor.transcript, actor.session_id, actor.agent_id)
        if key not in self._steps:
            if len(self._steps) > 50_000:
                self._steps.clear()
            self._steps[key] = self._find(actor)
        return self._steps[key]

    def _find(self, actor: Actor) -> Step:
        harness = self._overlay.harnesses[actor.harness]
        sidecar = harness.sidecar(actor.transcript) if actor.own else None
        likely = actor.parents if actor.own or not actor.has_records else [actor.transcript]
        if sidecar and sidecar.parent_transcript:
            likely = [sidecar.parent_transcript, *likely]
        outlines = self.outlines.load(likely)
        calls, rule = _by_evidence(actor, sidecar or _NO_SIDECAR, outlines)
        found = _spawn(calls[0], outlines) if len(calls) == 1 else None
        if found is None or found.spawn["origin"] == "echo":
            family = self.outlines.relatives.family(actor.transcript, actor.session_id)
            outlines = self.outlines.load([*likely, *family])
            # An agent that is split over project folders has one sidecar between its pieces.
            pieces = (o.path for o in outlines if o.identity["agent_id"] == actor.agent_id)
            sidecar = sidecar or next(filter(None, map(harness.sidecar, pieces)), None)
            calls, rule = _by_evidence(actor, sidecar or _NO_SIDECAR, outlines)
            if not calls:
                calls, rule = _by_brief(actor, outlines)
        sidecar = sidecar or _NO_SIDECAR
        step = self._step(actor, sidecar, outlines, calls, rule)
        found = _spawn(calls[0], outlines) if calls and self._plan.roots.archives else None
        if found is None:
            return step
        by_version = [
            self._step(actor, sidecar, [version], calls, rule)
            for version in self.outlines.load(self.versions(found.holder.path))
            if calls[0] in version.spawns
        ]
        if any(other.cause != step.cause for other in by_version):
            return step._replace(oldest=by_version[0])
        return step

    def _link(
        self, actor: Actor, sidecar: Sidecar, only: _Held | None, calls: list[str], rule: str | None
    ) -> Link:
        spawn, own = only.spawn if only else None, actor.own
        described = sidecar.description
        if spawn and spawn["is_batch"] and not spawn["description"] and own:
            # Such a call can start several agents; each one's own task describes it.
            tasks = (o.identity["first_prompt"] for o in self.outlines.load([actor.transcript]))
            described = next(tasks, None)
        kind = sidecar.agent_type or (spawn["agent_type"] if spawn else None)
        description = spawn["description"] if spawn else None
        return Link(
            call_id=calls[0] if len(calls) == 1 else None,
            agent_id=actor.agent_id,
            agent_type=self._overlay.masked_name(kind or (own["agent_type"] if own else None)),
            description=self._plan.mask(described) if described else description,
            tool=spawn["tool"] if spawn else None,
            time=from_micros(spawn["time"]) if spawn else None,
            path=self._overlay.path(only.holder.path) if only else None,
            line=spawn["line"] if spawn else None,
            link=rule,
            candidates=tuple(calls) if len(calls) > 1 else (),
        )

    def _step(
        self,
        actor: Actor,
        sidecar: Sidecar,
        outlines: list[Outline],
        calls: list[str],
        rule: str | None,
    ) -> Step:
        found = [held for call in calls if (held := _spawn(call, outlines))]
        only = found[0] if len(calls) == 1 and found else None
        link = self._link(actor, sidecar, only, calls, rule)
        made_at = only.spawn["time"] if only else None
        resumes = sorted(
            (time, resume["call_id"])
            for outline in outlines
            for each in outline.links.get(actor.agent_id, ())
            if (resume := outline.spawns.get(each["call_id"]))
            and not resume["spawns"]
            and (time := resume["time"])
        )
        above = prompt = None
        # Ambiguous calls still lead upwards if they agree on who made them, and on whose prompt.
        if found and all(_cause(other) == _cause(found[0]) for other in found[1:]):
            spawn, holder = found[0]
            if spawn["agent_id"] is None:
                prompt = self.prompt(spawn["prompt"], holder.path)
            else:
                above = holder.actor(actor.session_id, spawn["agent_id"])
        else:
            above = _named_parent(actor, sidecar, outlines)
        return Step(link, above, prompt, made_at, tuple(resumes))
