"""The table of sessions, and one session's heading and tree of agents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from agentspoor._archive.layout import unversioned
from agentspoor._harness import Harness, harnesses
from agentspoor._model.records import Session
from agentspoor._model.summary import AgentEnding
from agentspoor._model.text import brief, inert
from agentspoor._report.parts import agent_name, place, short_path, when, without_call
from agentspoor._report.short_ids import short_ids
from agentspoor._report.style import Style
from agentspoor._report.table import Column, Table

# Deeper agents are not indented further, or a long chain's tree would be mostly spaces.
_DEEPEST = 32
_STATUSES = {
    "completed": ("completed", "green"),
    "failed": ("failed", "red"),
    "killed": ("killed", "red"),
    "running": ("last seen running", "yellow"),
    "unknown": ("end unknown", "yellow"),
}


def _remark(session: Session) -> str:
    return "[orphan] " if session.orphan else "[transcript expired] " if session.expired else ""


def _subagents(session: Session, harness: Harness) -> int:
    """An agent may have several transcripts, and an archive may keep several versions of any."""
    paths = {Path(unversioned(str(path))) for path in session.subagent_paths}
    return len(set(map(harness.agent_place, paths)))


def session_table(sessions: list[Session], style: Style) -> Iterator[str]:
    known = harnesses()
    hosts = any(session.host for session in sessions)
    short = short_ids(session.session_id for session in sessions) if style.width else {}
    layout = (
        Column("STARTED (UTC)"),
        *[Column("HOST")] * hosts,
        Column("HARNESS"),
        Column("SESSION"),
        Column("SUBAGENTS", "number"),
        Column("CWD", "path", 16),
        Column("TITLE OR FIRST PROMPT", "text", 30),
    )
    rows = [
        (
            f"{session.started:%Y-%m-%d %H:%M}" if session.started else "-",
            *[inert(session.host or "-")] * hosts,
            session.harness,
            inert(short.get(session.session_id, session.session_id)),
            str(_subagents(session, known[session.harness]) or "-"),
            inert(session.cwd or "-"),
            _remark(session) + brief(session.title or session.first_prompt or "-", 200),
        )
        for session in sessions
    ]
    return Table(layout, rows, style).lines("bold")


def session_heading(session: Session, style: Style) -> Iterator[str]:
    title = brief(session.title or session.first_prompt or session.session_id, 100)
    yield style(style.cut(_remark(session) + title), "bold")
    facts = (
        f"{session.harness} {session.version or ''}".strip(),
        session.session_id,
        when(session.started),
        session.model,
        session.cwd and style.path(inert(session.cwd)),
        session.branch and f"branch {session.branch}",
        ", then ".join(session.permission_modes) or session.permission_mode,
        session.forked_from and f"forked from {session.forked_from}",
        session.host,
    )
    yield from style.wrap("", style(inert(" · ".join(filter(None, facts))), "dim"))
    if session.bypassed:
        yield style("Permissions were bypassed in this session.", "red", "bold")
    yield style(style.path(short_path(session.path)), "dim")
    yield ""


def _origin(agent: AgentEnding, harness: Harness, style: Style, lead: str, below: str) -> list[str]:
    """Who an agent is, and the call that started it: on a line of its own if it does not fit."""
    link = agent.spawn
    said = brief(link.description or "", 70)
    call = inert(
        link.call_id
        or (link.candidates and f"one of {', '.join(link.candidates)}")
        or (f"started by {by}" if (by := without_call(link)) else "spawning call unknown")
    )
    name = style(agent_name(agent.agent_id, agent.agent_type), "cyan")
    words, colour = _STATUSES[agent.status]
    more = f" · {style(words, colour)}"
    if agent.path is None:
        more += " (its transcript is gone)"
    elif behind := harness.handed_to(str(agent.path)):
        more += f" → its work is in session {inert(behind)}"
    if link.path:
        call += f" at {style.path(place(link.path, link.line, link.path.parent), below)}"
    said = style.cut(said, f'{lead}{name} ""')
    who = name + (f' "{said}"' if said else "")
    how = style(call, "dim") + more
    if len(whole := style.wrap(lead, f"{who}  {how}", below)) == 1:
        return whole
    return [*style.wrap(lead, who, below), *style.wrap(below, how, below)]


def agent_heading(agent: AgentEnding, session: Session, style: Style) -> Iterator[str]:
    yield from _origin(agent, harnesses()[session.harness], style, "", "")
    if agent.path:
        yield style(style.path(short_path(agent.path)), "dim")
    yield ""


def tree_lines(session: Session, agents: Sequence[AgentEnding], style: Style) -> Iterator[str]:
    harness = harnesses()[session.harness]
    deepest = min(_DEEPEST, max((style.width - 50) // 3, 1)) if style.width else _DEEPEST
    known = {agent.agent_id for agent in agents}
    below: dict[str | None, list[AgentEnding]] = {}
    for agent in agents:
        below.setdefault(agent.parent_id if agent.parent_id in known else None, []).append(agent)
    yield "main agent" + (" (its transcript is gone)" if session.orphan else "")
    pending: list[tuple[AgentEnding, str, bool, int]] = []
    while below or pending:
        if not pending:
            # Agents that name each other as parents are still shown, at the top.
            top = below.pop(None) if None in below else below.pop(next(iter(below)))
            pending = [(agent, "", agent is top[-1], 1) for agent in reversed(top)]
        agent, indent, last, depth = pending.pop()
        level = f"(depth {depth}, under {inert(agent.parent_id)}) " if depth > deepest else ""
        lead, trunk = indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  ")
        if level and style.width:
            yield from style.wrap(lead, level.rstrip(), trunk)
            lead, level = trunk, ""
        yield from _origin(agent, harness, style, lead + level, trunk)
        own = below.pop(agent.agent_id, [])
        indent = trunk if depth < deepest else indent
        pending += [(child, indent, child is own[-1], depth + 1) for child in reversed(own)]
