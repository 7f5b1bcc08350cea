"""Groups the heads of files into sessions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Final, cast

from agentspoor._archive.layout import is_superseded
from agentspoor._engine import HARNESSES
from agentspoor._engine.chunks import Head
from agentspoor._harness.base import App
from agentspoor._joins.overlay import Overlay
from agentspoor._model.record import draft, finished
from agentspoor._model.records import Session
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.rows import Identity

# Harnesses that can hold the same session. It is listed once, under the lowest that has it.
_PRECEDENCE: dict[str | None, int] = {
    name: rank for name, facts in HARNESSES.items() if (rank := facts["precedence"]) is not None
}
_TEXTS: Final = (
    "cwd",
    "version",
    "title",
    "first_prompt",
    "model",
    "permission_mode",
    "branch",
    "forked_from",
)


def _rank(head: Head) -> tuple[bool, int, bool, bool, bool, bool, bool, int, bool, str]:
    """The file that best stands for an agent comes first."""
    started = head.identity["started"]
    return (
        head.is_metadata,
        _PRECEDENCE.get(head.harness, 0),
        is_superseded(head.path),
        # A database that has the conversation holds more than any transcript of it.
        not (head.kind == "database" and head.identity["first_prompt"]),
        head.kind in ("database", "converted") or head.standing in ("secondary", "supplement"),
        head.kind == "database",
        started is None,
        started or 0,
        head.standing == "shelved",
        head.path,
    )


def ranked(heads: Iterable[Head]) -> list[Head]:
    heads = list(heads)
    return sorted(heads, key=_rank) if len(heads) > 1 else heads


def rehomed(heads: Iterable[Head]) -> list[Head]:
    """A child's transcript may lie like a session's, where only a database says whose it is."""
    heads = list(heads)
    sessions: dict[tuple[str | None, str | None], str | None] = {
        (head.harness, head.identity["agent_id"]): head.identity["session_id"]
        for head in heads
        if head.kind == "database" and head.identity["agent_id"]
    }
    for i, head in enumerate(heads if sessions else ()):
        own = head.identity["agent_id"] or head.identity["session_id"]
        if (head.harness, own) in sessions:
            session = sessions[head.harness, own]
            heads[i] = head._replace(
                identity={**head.identity, "session_id": session, "agent_id": own}
            )
    return heads


def group_heads(heads: Iterable[Head], overlay: Overlay) -> list[list[Head]]:
    groups: dict[tuple[str | None, ...], list[Head]] = {}
    in_archives = bool(overlay.plan.roots.archives)
    for head in rehomed(heads):
        session, is_subagent = head.identity["session_id"], bool(head.identity["agent_id"])
        # A database with no sessions in it has nothing to list.
        if session is not None or head.kind == "transcript":
            key = (
                None if head.harness in _PRECEDENCE else head.harness,
                session or head.path,
                overlay.harnesses[head.harness].id_scope(head.path, is_subagent=is_subagent),
                overlay.host(head.path) if in_archives else None,
            )
            groups.setdefault(key, []).append(head)
    return list(groups.values())


def _merged(heads: list[Head]) -> Identity:
    """Each text from the first head that has it, and the times that span them all."""
    merged = heads[0].identity
    if len(heads) > 1:
        merged, known = merged.copy(), [head.identity for head in heads]
        for name in _TEXTS:
            merged[name] = next(filter(None, (each[name] for each in known)), None)
        merged["started"] = min(filter(None, (each["started"] for each in known)), default=None)
        merged["updated"] = max(filter(None, (each["updated"] for each in known)), default=None)
    return merged


def _with_app(known: Identity, app: App, overlay: Overlay) -> Identity:
    """A title or model that was changed in an app is changed only in its metadata."""
    masked = overlay.masked_name
    return {
        **known,
        "title": masked(app.title) or known["title"],
        "model": masked(app.model) or known["model"],
        "permission_mode": masked(app.permission_mode) or known["permission_mode"],
        "branch": masked(app.branch) or known["branch"],
    }


def make_session(heads: list[Head], overlay: Overlay, unopened: Sequence[str] = ()) -> Session:
    """`unopened` are further transcripts of its subagents."""
    own = ranked([head for head in heads if not head.identity["agent_id"]])
    below = [head for head in heads if head.identity["agent_id"]]
    below.sort(key=lambda head: head.path)
    mains = [head for head in own if not head.is_metadata]
    first = (mains or below or own)[0]
    known = _merged(own if mains else own + below)
    harness = first.harness
    session = first.identity["session_id"] or os.path.basename(first.path).partition(".json")[0]
    if app := overlay.harnesses[harness].app(first.path, session):
        harness, known = app.harness, _with_app(known, app, overlay)
    for head in own[len(mains) :]:
        if head.harness and _PRECEDENCE[head.harness] <= _PRECEDENCE[harness]:
            says = head.identity
            app = App(
                head.harness, says["title"], says["model"], says["permission_mode"], says["branch"]
            )
            harness, known = app.harness, _with_app(known, app, overlay)
    subagents = {head.path for head in below if not mains or head.path != first.path}
    others = [h.path for h in mains[1:] if h.path != first.path and h.path not in subagents]
    assert harness is not None
    made = draft(Session)()
    made.harness, made.session_id, made.path = harness, session, first.path
    made.subagent_paths = tuple(sorted([*subagents, *unopened]))
    made.other_paths = tuple(map(overlay.path, dict.fromkeys(others))) if others else ()
    made.started, made.updated = from_micros(known["started"]), from_micros(known["updated"])
    made.cwd, made.version, made.branch = known["cwd"], known["version"], known["branch"]
    made.title, made.first_prompt = known["title"], known["first_prompt"]
    made.model, made.permission_mode = known["model"], known["permission_mode"]
    made.orphan, made.expired = bool(below) and not mains, not below and not mains
    made.host = overlay.host(first.path) if overlay.plan.roots.archives else None
    made.forked_from = known["forked_from"] if mains else None
    made.agent_id, made.agents, made.permission_modes, made.bypassed = None, (), (), None
    return cast("Session", finished(made))
