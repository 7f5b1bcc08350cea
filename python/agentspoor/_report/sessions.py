"""The table of sessions, and one session's heading and tree of agents."""

from collections.abc import Iterator
from pathlib import Path

from agentspoor._archive.layout import unversioned
from agentspoor._harness import Harness, harnesses
from agentspoor._model.records import Agent, Session
from agentspoor._model.text import brief, inert
from agentspoor._report.parts import agent_name, place, short_path, when
from agentspoor._report.style import Style

# Deeper agents are not indented further, or a long chain's tree would be mostly spaces.
_DEEPEST = 32


def _remark(session: Session) -> str:
    return "[orphan] " if session.orphan else "[transcript expired] " if session.expired else ""


def _subagents(session: Session, harness: Harness) -> int:
    """An agent may have several transcripts, and an archive may keep several versions of any."""
    paths = {Path(unversioned(str(path))) for path in session.subagent_paths}
    return len(set(map(harness.agent_place, paths)))


def session_table(sessions: list[Session], style: Style) -> Iterator[str]:
    known = harnesses()
    hosts = any(session.host for session in sessions)
    rows = [
        (
            "STARTED (UTC)",
            *["HOST"] * hosts,
            "HARNESS",
            "SESSION",
            "SUBAGENTS",
            "CWD",
            "TITLE OR FIRST PROMPT",
        )
    ]
    for session in sessions:
        cwd = inert(session.cwd or "-")
        rows.append(
            (
                f"{session.started:%Y-%m-%d %H:%M}" if session.started else "-",
                *[inert(session.host or "-")] * hosts,
                session.harness,
                inert(session.session_id),
                str(_subagents(session, known[session.harness]) or "-"),
                cwd if len(cwd) <= 32 else f"…{cwd[-31:]}",
                _remark(session) + brief(session.title or session.first_prompt or "-", 60),
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for i, row in enumerate(rows):
        line = "  ".join(
            cell.ljust(width) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        yield line if i else style(line, "bold")


def session_heading(session: Session, style: Style) -> Iterator[str]:
    yield style(
        _remark(session) + brief(session.title or session.first_prompt or session.session_id, 100),
        "bold",
    )
    facts = (
        f"{session.harness} {session.version or ''}".strip(),
        session.session_id,
        when(session.started),
        session.model,
        session.cwd,
        session.branch and f"branch {session.branch}",
        ", then ".join(session.permission_modes) or session.permission_mode,
        session.forked_from and f"forked from {session.forked_from}",
        session.host,
    )
    yield style(inert(" · ".join(filter(None, facts))), "dim")
    if session.bypassed:
        yield style("Permissions were bypassed in this session.", "red", "bold")
    yield style(short_path(session.path), "dim")
    yield ""


def _origin(agent: Agent, harness: Harness, style: Style) -> str:
    """Who an agent is, and the call that started it."""
    link = agent.spawn
    said = f' "{brief(link.description, 70)}"' if link.description else ""
    call = (
        link.call_id
        or (link.candidates and f"one of {', '.join(link.candidates)}")
        or ("a person's command" if link.link == "command" else "spawning call unknown")
    )
    where = f" at {place(link.path, link.line, link.path.parent)}" if link.path else ""
    name = style(agent_name(agent.agent_id, agent.agent_type), "cyan")
    behind = harness.handed_to(str(agent.path))
    more = f" → its work is in session {inert(behind)}" if behind else ""
    if harness.facts["agents_have_files"] and agent.path == link.path:
        more = " (its transcript is gone)"
    return f"{name}{said}  {style(inert(call) + where, 'dim')}{more}"


def agent_heading(agent: Agent, session: Session, style: Style) -> Iterator[str]:
    yield _origin(agent, harnesses()[session.harness], style)
    yield style(short_path(agent.path), "dim")
    yield ""


def tree_lines(session: Session, style: Style) -> Iterator[str]:
    harness = harnesses()[session.harness]
    known = {agent.agent_id for agent in session.agents}
    below: dict[str | None, list[Agent]] = {}
    for agent in session.agents:
        below.setdefault(agent.parent_id if agent.parent_id in known else None, []).append(agent)
    yield "main agent" + (" (its transcript is gone)" if session.orphan else "")
    pending: list[tuple[Agent, str, bool, int]] = []
    while below or pending:
        if not pending:
            # Agents that name each other as parents are still shown, at the top.
            top = below.pop(None) if None in below else below.pop(next(iter(below)))
            pending = [(agent, "", agent is top[-1], 1) for agent in reversed(top)]
        agent, indent, last, depth = pending.pop()
        level = f"(depth {depth}, under {inert(agent.parent_id)}) " if depth > _DEEPEST else ""
        yield f"{indent}{'└─' if last else '├─'} {level}{_origin(agent, harness, style)}"
        own = below.pop(agent.agent_id, [])
        if depth < _DEEPEST:
            indent += "   " if last else "│  "
        pending += [(child, indent, child is own[-1], depth + 1) for child in reversed(own)]
