"""From an agent to the call that spawned it, and on up to a person's prompt."""

import os
from dataclasses import replace
from itertools import count, takewhile
from typing import Any, NamedTuple

from agentspoor._archive.layout import unversioned
from agentspoor._joins.outlines import Outline, Outlines
from agentspoor._joins.overlay import Overlay
from agentspoor._plan import Plan
from agentspoor._records import Link, Prompt
from agentspoor._times import from_micros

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

Spawn = dict[str, Any]


class Actor(NamedTuple):
    """An agent, and a transcript that has records of it."""

    session_id: str | None
    agent_id: str
    transcript: str
    parents: list[str]
    identity: dict[str, Any]

    @property
    def owns_transcript(self) -> bool:
        return bool(self.identity.get("agent_id") == self.agent_id)


class Step(NamedTuple):
    link: Link
    # The agent that made the call, unless it was the main agent or is unknown.
    above: Actor | None = None
    prompt: Prompt | None = None
    made_at: int | None = None
    # The times and ids of later calls that resumed the agent.
    resumes: tuple[tuple[int, str], ...] = ()
    # The step by the oldest version of the parent, if an archive's versions of it disagree.
    oldest: "Step | None" = None

    @property
    def cause(self) -> tuple[str | None, str | None]:
        return (
            self.above.agent_id if self.above else None,
            self.prompt.text if self.prompt else None,
        )


def _spawn(call: str, outlines: list[Outline]) -> tuple[Spawn, Outline] | None:
    found = [(o.spawns[call], o) for o in outlines if call in o.spawns]
    return min(found, key=lambda pair: pair[0]["origin"] == "echo", default=None)


class Chains:
    def __init__(self, plan: Plan, overlay: Overlay) -> None:
        self.outlines = Outlines(plan)
        self._plan = plan
        self._overlay = overlay
        self._steps: dict[tuple[str, str | None, str], Step] = {}

    def prompt(self, fields: dict[str, Any] | None, path: str) -> Prompt | None:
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
        own = actor.owns_transcript
        sidecar = (self._overlay.sidecar(actor.transcript) if own else None) or {}
        likely = actor.parents if own else [actor.transcript]
        if parent := sidecar.get("parentAgentId"):
            name = os.path.basename(f"agent-{parent}.jsonl")
            likely = [os.path.join(os.path.dirname(actor.transcript), name), *likely]
        outlines = self.outlines.load(likely)
        calls, rule = self._by_evidence(actor, sidecar, outlines)
        found = _spawn(calls[0], outlines) if len(calls) == 1 else None
        if found is None or found[0]["origin"] == "echo":
            family = self.outlines.relatives.family(actor.transcript, actor.session_id)
            outlines = self.outlines.load([*likely, *family])
            # An agent that is split over project folders has one sidecar between its pieces.
            pieces = (o.path for o in outlines if o.identity["agent_id"] == actor.agent_id)
            sidecar = sidecar or next(filter(None, map(self._overlay.sidecar, pieces)), {})
            calls, rule = self._by_evidence(actor, sidecar, outlines)
            if not calls:
                calls, rule = self._by_brief(actor, outlines)
        step = self._step(actor, sidecar, outlines, calls, rule)
        found = _spawn(calls[0], outlines) if calls else None
        accounts = [
            self._step(actor, sidecar, [version], calls, rule)
            for version in self.outlines.load(self.versions(found[1].path) if found else ())
            if calls[0] in version.spawns
        ]
        if any(account.cause != step.cause for account in accounts):
            return step._replace(oldest=accounts[0])
        return step

    @staticmethod
    def _by_evidence(
        actor: Actor, sidecar: dict[str, str], outlines: list[Outline]
    ) -> tuple[list[str], str | None]:
        if call := sidecar.get("toolUseId"):
            return [call], "sidecar"
        names = [actor.agent_id, *(actor.identity["aliases"] if actor.owns_transcript else ())]
        if "name" in sidecar and "teamName" in sidecar:
            names.append(f"{sidecar['name']}@{sidecar['teamName']}")
        evidence = [link for o in outlines for name in names for link in o.links.get(name, ())]
        for outline in outlines if any("@" in name for name in names) else ():
            asked = (call for call, spawn in outline.spawns.items() if spawn["teammate"] in names)
            evidence += [(call, "teammate") for call in asked]
        # A call whose own record is lost still counts, but only after those that can be seen.
        for visible in (True, False):
            for rule in _RULES:
                calls = dict.fromkeys(call for call, how in evidence if how == rule)
                found = {call: _spawn(call, outlines) for call in calls}
                if kept := [c for c, s in found.items() if (s[0]["spawns"] if s else not visible)]:
                    return kept, rule
        return [], None

    @staticmethod
    def _by_brief(actor: Actor, outlines: list[Outline]) -> tuple[list[str], str | None]:
        own = [o for o in outlines if o.body["briefs"].get(actor.agent_id)]
        briefs = {o.body["briefs"][actor.agent_id] for o in own}
        summaries = {o.body["summary"] for o in own} - {None}
        # A teammate's result does not name its file, so it rules nothing out.
        taken = {
            call
            for outline in outlines
            for links in outline.links.values()
            for call, rule in links
            if rule not in ("teammate", "notification")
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
            and (
                spawn["brief"] in briefs
                or (spawn["teammate"] and spawn["description"] in summaries)
            )
        }
        acted = [o.identity["updated"] for o in own if o.identity["agent_id"] == actor.agent_id]
        made = [pair[0]["time"] for call in calls if (pair := _spawn(call, outlines))]
        # The same words, given long after this agent was done, were for another.
        if acted and made and all(acted + made) and min(made) > max(acted) + _CLOCK_SLACK:
            return [], None
        return list(calls), "prompt-match" if calls else None

    def _step(
        self,
        actor: Actor,
        sidecar: dict[str, str],
        outlines: list[Outline],
        calls: list[str],
        rule: str | None,
    ) -> Step:
        found = [pair for call in calls if (pair := _spawn(call, outlines))]
        spawn, holder = found[0] if len(calls) == 1 and found else ({}, None)
        own = actor.identity if actor.owns_transcript else {}
        described = sidecar.get("description")
        if spawn.get("tool") in ("daemon", "invoke_subagent") and not spawn["description"] and own:
            # Such a call can start several agents; each one's own task describes it.
            tasks = (o.identity["first_prompt"] for o in self.outlines.load([actor.transcript]))
            described = next(tasks, None)
        kind = sidecar.get("agentType") or spawn.get("agent_type") or own.get("agent_type")
        link = Link(
            call_id=calls[0] if len(calls) == 1 else None,
            agent_id=actor.agent_id,
            agent_type=self._overlay.masked_name(kind),
            description=self._plan.mask(described) if described else spawn.get("description"),
            tool=spawn.get("tool"),
            time=from_micros(spawn.get("time")),
            path=self._overlay.path(holder.path) if holder else None,
            line=spawn.get("line"),
            link=rule,
            candidates=tuple(calls) if len(calls) > 1 else (),
        )
        resumes = sorted(
            (resume["time"], call)
            for outline in outlines
            for call, _ in outline.links.get(actor.agent_id, ())
            if (resume := outline.spawns.get(call)) and not resume["spawns"] and resume["time"]
        )
        step = Step(link, made_at=spawn.get("time"), resumes=tuple(resumes))
        # Ambiguous calls still lead upwards if they agree on who made them, and on whose prompt.
        first = found[0] if found else None
        if first and all(
            (s["agent_id"], s["prompt"]) == (first[0]["agent_id"], first[0]["prompt"])
            for s, _ in found
        ):
            spawn, holder = first
            if spawn["agent_id"] is None:
                return step._replace(prompt=self.prompt(spawn["prompt"], holder.path))
            above = Actor(
                actor.session_id, spawn["agent_id"], holder.path, holder.parents, holder.identity
            )
            return step._replace(above=above)
        parent = sidecar.get("parentAgentId") or own.get("parent_id")
        if parent in (None, actor.session_id):
            return step
        holder = next((o for o in outlines if o.identity["agent_id"] == parent), None)
        if holder is None:
            return step._replace(above=actor._replace(agent_id=str(parent)))
        above = Actor(actor.session_id, str(parent), holder.path, holder.parents, holder.identity)
        return step._replace(above=above)
