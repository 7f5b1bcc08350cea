"""Each subagent of a session and how it ended, those whose transcripts are gone too."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from agentspoor._engine.outlines import Outline, Outlines
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.selection import Selection, select
from agentspoor._joins.summary.deeds import Deeds
from agentspoor._model.options import Options
from agentspoor._model.records import Agent, Link, Session
from agentspoor._model.summary import AgentEnding, Citation, Status
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawDeed
    from agentspoor._engine.rows import Row

# A call with one of these links is done once it has started its agents, or stands for them all.
_ONLY_STARTS = ("content", "teammate", "workflow")
_BY_OUTCOME: dict[str | None, Status] = {"ok": "completed", "failed": "failed"}
_LAST = datetime.max.replace(tzinfo=UTC)


def _status(row: Row) -> Status:
    if row["outcome_reason"] in ("killed", "interrupted"):
        return "killed"
    if row["outcome_reason"] == "running":
        return "running"
    return _BY_OUTCOME.get(row["outcome"], "unknown")


def _lost(session: Session, outlines: list[Outline], deeds: Deeds) -> Iterator[Agent]:
    """The agents that only their parents' records still know of."""
    names = {agent.agent_id for agent in session.agents}
    calls = {call for own in session.agents for call in (own.spawn.call_id, *own.spawn.candidates)}
    made = {(source.path, row["call_id"]) for row, source in deeds.calls}
    for outline in outlines:
        for call, spawn in reversed(outline.spawns.items()):
            links = [own for own in outline.call_links.get(call, ()) if own["rule"] != "resume"]
            is_new = call not in calls and not any(own["name"] in names for own in links)
            if not (links and is_new and spawn["spawns"] and (outline.path, call) in made):
                continue
            name, path = links[0]["name"], deeds.overlay.path(outline.path)
            names.add(name)
            link = Link(
                call_id=call,
                agent_id=name,
                agent_type=deeds.overlay.masked_name(spawn["agent_type"]),
                description=spawn["description"],
                tool=spawn["tool"],
                time=from_micros(spawn["time"]),
                path=path,
                line=spawn["line"],
                link=links[0]["rule"],
            )
            above = spawn["agent_id"]
            yield Agent(
                agent_id=name, agent_type=link.agent_type, parent_id=above, path=path, spawn=link
            )


class _Evidence:
    def __init__(self, agents: list[Agent], outlines: list[Outline], deeds: Deeds) -> None:
        self._deeds = deeds
        self._siblings = Counter((own.spawn.path, own.spawn.call_id) for own in agents)
        self._calls: dict[tuple[Path | None, str | None], RawDeed] = {
            (Path(at.path), row["call_id"]): (row, at) for row, at in deeds.calls
        }
        self._only_starts: set[str | None] = set()
        # By an agent's name, the last call that gave it more to do.
        self._resumes: dict[str, RawDeed] = {}
        for outline in outlines:
            for link in outline.body["links"]:
                call = self._calls.get((Path(outline.path), link["call_id"]))
                if link["rule"] in _ONLY_STARTS:
                    self._only_starts.add(link["call_id"])
                elif link["rule"] == "resume" and call and call[0]["outcome"] != "denied":
                    self._resumes[link["name"]] = call
        # The last thing that each agent did or was told, or the end of its turn.
        self._latest = {
            row["agent_id"]: (row, source)
            for row, source in deeds.rows
            if row["mark"] == "ending" or row["type"] in ("call", "brief", "prompt")
        }

    def _of_call(self, call: RawDeed) -> tuple[Status, Citation | None]:
        line, path = call[0]["result_line"], self._deeds.overlay.path(call[1].path)
        return _status(call[0]), Citation(path=path, line=line) if line else None

    def _by_parent(self, agent: Agent) -> tuple[Status, Citation | None]:
        key = (agent.spawn.path, agent.spawn.call_id)
        spawn = self._calls.get(key)
        resume = self._resumes.get(agent.agent_id)
        ended = spawn[0]["result_line"] if spawn else None
        if resume and not (ended and (resume[0]["line"] or 0) < ended):
            # That a message was delivered says nothing of the work that it led to.
            status, where = self._of_call(resume)
            return (status, where) if status in ("killed", "running") else ("unknown", None)
        if not spawn or agent.spawn.call_id in self._only_starts:
            return "unknown", None
        status, where = self._of_call(spawn)
        is_shared = self._siblings[key] > 1 and status != "completed"
        return ("unknown", None) if is_shared else (status, where)

    def of(self, agent: Agent) -> tuple[Status, Citation | None]:
        """With the record that shows it."""
        status, where = self._by_parent(agent)
        latest = self._latest.get(agent.agent_id)
        has_ended = latest is not None and latest[0]["mark"] == "ending"
        # A parent's result may only have said that the agent started, so its own end comes first.
        if (
            latest
            and has_ended
            and (status in ("running", "unknown", _status(latest[0])) or not where)
        ):
            return _status(latest[0]), self._deeds.location(latest)
        return status, where


def agent_endings(session: Session, chosen: Selection, deeds: Deeds) -> Iterator[AgentEnding]:
    """In the order in which they were started. No filter may have been applied to `deeds`."""
    outlines = Outlines(chosen.plan).load(chosen.files)
    lost = list(_lost(session, outlines, deeds))
    agents = sorted([*session.agents, *lost], key=lambda own: own.spawn.time or _LAST)
    evidence, gone = _Evidence(agents, outlines, deeds), {own.agent_id for own in lost}
    # An agent whose own records lie among its parent's has a transcript all the same.
    inline = {row["agent_id"] for row, _ in deeds.rows if row["origin"] != "mirror"}
    for agent in agents:
        spawn, (status, where) = agent.spawn, evidence.of(agent)
        is_gone = agent.agent_id in gone or (
            agent.path == spawn.path
            and agent.agent_id not in inline
            and deeds.overlay.harnesses[session.harness].facts["agents_have_files"]
        )
        start = Citation(path=agent.path, line=1)
        if spawn.path:
            start = Citation(path=spawn.path, line=spawn.line, call_id=spawn.call_id)
        yield AgentEnding(
            agent_id=agent.agent_id,
            agent_type=agent.agent_type,
            parent_id=agent.parent_id,
            description=spawn.description,
            status=status,
            path=None if is_gone else agent.path,
            spawn=spawn,
            locations=(start, where) if where else (start,),
        )


def endings_of(session: Session, options: Options) -> list[AgentEnding]:
    """The same without the rest of a summary."""
    if session.expired:
        return []
    chosen = select(session, None, options, subagents=True)
    return list(agent_endings(session, chosen, Deeds(chosen, Overlay(chosen.plan), {})))
