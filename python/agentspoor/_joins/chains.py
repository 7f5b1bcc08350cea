"""From an agent to the call that spawned it, and on up to a person's prompt."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, takewhile
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._archive.layout import unversioned
from agentspoor._engine import Relatives
from agentspoor._engine.chunks import read_heads
from agentspoor._engine.families import Circle, Families, Family
from agentspoor._engine.outlines import Actor, Outline, Outlines
from agentspoor._engine.scanner import Scanner
from agentspoor._harness.base import Sidecar
from agentspoor._joins.evidence import (
    Held,
    by_brief,
    by_evidence,
    has_transcript,
    held_call,
    named_parent,
    names_given,
    pieces_of,
)
from agentspoor._joins.overlay import Overlay
from agentspoor._model.record import draft, finished
from agentspoor._model.records import Link, Prompt, Trigger
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.rows import PromptRow, TriggerRow

_NO_SIDECAR = Sidecar()


class Cause(NamedTuple):
    prompt: Prompt | None = None
    trigger: Trigger | None = None


_NO_CAUSE = Cause()


class Resume(NamedTuple):
    """A later call that gave an agent more to do."""

    time: int
    call_id: str
    message: Trigger
    # The agent that made it, unless its cause is known.
    above: Actor | None
    cause: Cause


class Step(NamedTuple):
    link: Link
    # The agent that made the call, unless it was the main agent or is unknown.
    above: Actor | None = None
    cause: Cause = _NO_CAUSE
    made_at: int | None = None
    permission_mode: str | None = None
    # Oldest first.
    resumes: tuple[Resume, ...] = ()
    # The step by the oldest version of the parent, if an archive's versions of it disagree.
    oldest: Step | None = None

    @property
    def maker(self) -> tuple[str | None, str | None]:
        prompt = self.cause.prompt
        return self.above.agent_id if self.above else None, prompt.text if prompt else None


class Chain(NamedTuple):
    # From the agent up to the main agent.
    links: list[Link]
    cause: Cause | Resume
    # An archive's versions of a parent disagree about it.
    is_disputed: bool
    # That of the nearest spawning call which records one.
    permission_mode: str | None


def _maker(held: Held) -> tuple[str | None, PromptRow | None]:
    return held.spawn["agent_id"], held.spawn["prompt"]


def _turns(outline: Outline) -> Iterable[str]:
    return outline.body["turns"]


class Chains:
    def __init__(self, overlay: Overlay, relatives: Relatives | None = None) -> None:
        self.outlines = Outlines(overlay.plan, relatives)
        self._families = Families(self.outlines)
        self._plan = overlay.plan
        self._overlay = overlay
        self._steps: dict[tuple[str, str | None, str], Step] = {}
        self._behind: dict[tuple[int, str], Cause] = {}

    def turn_to(self, outlines: list[Outline]) -> None:
        """Lets go of earlier sessions, and takes the next one's outlines as they were read."""
        self.outlines.replace(outlines)
        self._families.forget()

    def family(self, harness: str | None, transcript: str, session_id: str | None) -> Family:
        scope = self._overlay.harnesses[harness].family_scope(transcript)
        return self._families.of(transcript, session_id, scope)

    def cause(self, prompt: PromptRow | None, trigger: TriggerRow | None, path: str) -> Cause:
        """For rows of the transcript at `path`."""
        if not (prompt or trigger):
            return _NO_CAUSE
        place, asked = self._overlay.path, None
        if prompt:
            asked = draft(Prompt)()
            asked.text, asked.question = prompt["text"], prompt.get("question")
            asked.time, asked.line = from_micros(prompt["time"]), prompt["line"]
            asked.path = place(prompt.get("path", path))
        return Cause(
            asked and finished(asked),
            Trigger(
                kind=trigger["kind"],
                text=trigger["text"],
                time=from_micros(trigger["time"]),
                path=place(path),
                line=trigger["line"],
            )
            if trigger
            else None,
        )

    def versions(self, path: str) -> list[str]:
        """Every version of a file, oldest first, or none if no archive kept an earlier one."""
        if not self._plan.roots.archives:
            return []
        present = unversioned(path)
        kept = list(takewhile(os.path.lexists, (f"{present}.v{n}" for n in count(1))))
        return [*kept, present] if kept else []

    def chain(self, actor: Actor | None, time: int | None, *, superseded: bool = False) -> Chain:
        """For an agent that acted at `time`. A `superseded` record gets the oldest parent."""
        links: list[Link] = []
        cause: Cause | Resume | None = None
        disputed, mode = False, None
        passed: set[str] = set()
        while actor and actor.agent_id not in passed:
            passed.add(actor.agent_id)
            step = self.step(actor)
            if step.oldest:
                step, disputed = step.oldest if superseded else step, True
            earlier = bisect_right(step.resumes, time, key=itemgetter(0)) if time else 0
            resume = step.resumes[earlier - 1] if earlier else None
            links.append(replace(step.link, resumed_by=resume.call_id) if resume else step.link)
            cause = cause or resume or (step.cause if any(step.cause) else None)
            actor, time, mode = step.above, step.made_at, mode or step.permission_mode
        return Chain(links, cause or _NO_CAUSE, disputed, mode)

    def behind(self, chain: Chain) -> Cause:
        """What an agent does after a message is on the prompt behind that message."""
        if not isinstance(last := chain.cause, Resume):
            return last
        passed: dict[tuple[int, str], None] = {}
        cause: Cause | Resume = last
        # Agents can write to each other any number of times.
        while isinstance(cause, Resume):
            key = cause.time, cause.call_id
            if key in self._behind or key in passed:
                cause = self._behind.get(key, _NO_CAUSE)
            else:
                passed[key] = None
                cause = self.chain(cause.above, cause.time).cause if cause.above else cause.cause
        self._behind.update(dict.fromkeys(passed, cause))
        # A machine that started the whole turn matters more; the link names the message anyway.
        return Cause(cause.prompt, cause.trigger or last.message)

    def step(self, actor: Actor) -> Step:
        key = (actor.transcript, actor.session_id, actor.agent_id)
        if key not in self._steps:
            if len(self._steps) > 50_000:
                self._steps.clear()
                self._behind.clear()
            self._steps[key] = self._find(actor)
        return self._steps[key]

    def calls(self, actor: Actor) -> list[str]:
        """The call that spawned the agent, or all that may have. Cheaper than the whole step."""
        sidecar = self._sidecar(actor)
        return [sidecar.call_id] if sidecar and sidecar.call_id else self._search(actor)[2]

    def _sidecar(self, actor: Actor) -> Sidecar | None:
        harness = self._overlay.harnesses[actor.harness]
        return harness.sidecar(actor.transcript) if actor.own else None

    def _search(self, actor: Actor) -> tuple[Sidecar, Circle, list[str], str | None]:
        """Widens the circle until it holds the spawning call. Ends with the calls and the rule."""
        sidecar = self._sidecar(actor)
        likely = actor.parents if actor.own or not actor.has_records else [actor.transcript]
        if sidecar and sidecar.parent_transcript:
            likely = [sidecar.parent_transcript, *likely]
        circle = Circle(self.outlines.load(likely))
        calls, rule = by_evidence(actor, sidecar or _NO_SIDECAR, circle)
        found = held_call(calls[0], circle) if len(calls) == 1 else None
        if found is None or found.spawn["origin"] == "echo":
            circle = circle.widened(self.family(actor.harness, actor.transcript, actor.session_id))
            parent = actor.own["parent_id"] if actor.own else None
            if not has_transcript(parent or actor.session_id, circle):
                for family in filter(None, map(self._loose.get, (parent, actor.session_id))):
                    circle = circle.widened(family)
            # An agent that is split over project folders has one sidecar between its pieces.
            read = self._overlay.harnesses[actor.harness].sidecar
            pieces = (read(piece.path) for piece in pieces_of(actor.agent_id, circle))
            sidecar = sidecar or next(filter(None, pieces), None)
            calls, rule = by_evidence(actor, sidecar or _NO_SIDECAR, circle)
            if not calls and not (sidecar and sidecar.is_typed):
                calls, rule = by_brief(actor, circle)
        return sidecar or _NO_SIDECAR, circle, calls, rule

    def _find(self, actor: Actor) -> Step:
        sidecar, circle, calls, rule = self._search(actor)
        step = self._step(actor, sidecar, circle, calls, rule)
        if not calls and sidecar.is_typed:
            return self._typed(actor, step, circle)
        if not calls and (kind := self._overlay.harnesses[actor.harness].own_agent(actor.agent_id)):
            return step._replace(link=replace(step.link, link="harness", agent_type=kind))
        found = held_call(calls[0], circle) if calls and self._plan.roots.archives else None
        if found is None:
            return step
        by_version = [
            self._step(actor, sidecar, Circle([version]), calls, rule)
            for version in self.outlines.load(self.versions(found.holder.path))
            if calls[0] in version.spawns
        ]
        if any(other.maker != step.maker for other in by_version):
            return step._replace(oldest=by_version[0])
        return step

    def _link(
        self, actor: Actor, sidecar: Sidecar, only: Held | None, calls: list[str], rule: str | None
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
        circle: Circle,
        calls: list[str],
        rule: str | None,
    ) -> Step:
        found = [held for call in calls if (held := held_call(call, circle))]
        only = found[0] if len(calls) == 1 and found else None
        link = self._link(actor, sidecar, only, calls, rule)
        made_at = only.spawn["time"] if only else None
        above, cause = None, _NO_CAUSE
        # Ambiguous calls still lead upwards if they agree on who made them, and on whose prompt.
        if found and all(_maker(other) == _maker(found[0]) for other in found[1:]):
            above, cause = self._made_by(found[0], actor.session_id)
        else:
            above = named_parent(actor, sidecar, circle)
        mode = only.spawn["permission_mode"] if only else None
        alias = only.spawn["alias"] if only else None
        resumes = sorted(self._resumes(actor, alias, circle), key=itemgetter(0, 1))
        return Step(link, above, cause, made_at, mode, tuple(resumes))

    def _made_by(self, held: Held, session_id: str | None) -> tuple[Actor | None, Cause]:
        spawn, holder = held
        agent = spawn["agent_id"]
        cause = self.cause(spawn["prompt"], spawn["trigger"], holder.path)
        return holder.actor(session_id, agent) if agent else None, cause

    def _resumes(self, actor: Actor, alias: str | None, circle: Circle) -> Iterator[Resume]:
        names = [actor.agent_id, *(actor.own.get("aliases", ()) if actor.own else ())]
        # A teammate is written to by the name alone.
        names += [alias, alias.partition("@")[0]] if alias else []
        for outline in circle.narrowed(names_given, *names):
            calls = {link["call_id"] for name in names for link in outline.links.get(name, ())}
            for call in filter(None, map(outline.spawns.get, calls)):
                time = call["time"]
                is_lost = call["outcome"] in ("denied", "failed") and not call["ran"]
                if call["spawns"] or not time or is_lost:
                    continue
                above, cause = self._made_by(Held(call, outline), actor.session_id)
                message = Trigger(
                    kind="resume",
                    text=call["message"] or "",
                    time=from_micros(time),
                    path=self._overlay.path(outline.path),
                    line=call["line"],
                )
                yield Resume(time, call["call_id"], message, None if any(cause) else above, cause)

    def _typed(self, actor: Actor, step: Step, circle: Circle) -> Step:
        """For an agent that a person's slash command started."""
        turn = actor.own["turn_id"] if actor.own else None
        for outline in circle.narrowed(_turns, turn) if turn else ():
            if prompt := outline.body["turns"].get(turn or ""):
                time, path = from_micros(prompt["time"]), self._overlay.path(outline.path)
                link = replace(step.link, link="command", time=time, path=path, line=prompt["line"])
                return step._replace(link=link, cause=self.cause(prompt, None, outline.path))
        return step

    @cached_property
    def _loose(self) -> dict[str | None, Family]:
        """An export renames and moves files, so only their headers say whose they are."""
        scanner = Scanner(
            self._plan, {"name": "heads", "loose": True}, files=self._plan.roots.paths, filter={}
        )
        files: dict[str | None, list[str]] = {}
        for head in sorted(read_heads(scanner), key=itemgetter(0)):
            for name in filter(None, (head.identity["session_id"], head.identity["agent_id"])):
                files.setdefault(name, []).append(head.path)
        return {name: Family(paths, self.outlines) for name, paths in files.items()}
