"""The pieces that several reports share."""

import os
from datetime import datetime
from pathlib import Path

from agentspoor._model.records import Event, Finding, Hit, Link, Placed
from agentspoor._model.text import brief, inert, one_line
from agentspoor._report.style import Style

_OUTCOMES = {
    "ok": ("ok", "green"),
    "failed": ("failed", "red"),
    "denied": ("denied (never ran)", "yellow"),
    "unknown": ("outcome unknown", "yellow"),
}
_REASONS = {
    "error": "failed",
    "interrupted": "failed (interrupted)",
    "killed": "failed (killed)",
    "timeout": "failed (timed out)",
    "person": "denied by a person (never ran)",
    "rule": "denied by a rule (never ran)",
    "hook": "denied by a hook (never ran)",
    "reviewer": "denied by the reviewer (never ran)",
    "cancelled": "denied (cancelled, never ran)",
    "running": "outcome unknown (last seen running)",
    "no-result": "outcome unknown (no result)",
    "unrecognised": "outcome unknown (the result does not say)",
}
_AUTHORITIES = {
    "person": "a person",
    "rule": "a rule",
    "hook": "a hook",
    "reviewer": "the reviewer",
    "mode": "the mode",
}
ROLE_COLOURS = {
    "did": "red",
    "saw": "cyan",
    "said": "blue",
    "asked": "green",
    "context": "dim",
    "fragment": "yellow",
}


def when(time: datetime | None, *, estimated: bool = False) -> str:
    return f"{'~' * estimated}{time:%Y-%m-%d %H:%M:%S} UTC" if time else "time not recorded"


def outcome_words(record: Placed, *, why: bool = True) -> str:
    if why and record.outcome_reason == "exit":
        return f"failed (exit {record.exit_code})"
    if why and record.outcome_reason:
        return _REASONS[record.outcome_reason]
    return _OUTCOMES[record.outcome][0] if record.outcome else ""


def outcome_colour(record: Placed) -> str:
    return _OUTCOMES[record.outcome][1] if record.outcome else "dim"


def outcome(record: Placed, style: Style, *, why: bool = True) -> str:
    if record.outcome is None:
        return ""
    return style(outcome_words(record, why=why), outcome_colour(record), "bold")


def authority(record: Finding) -> list[str]:
    """Who let a call run, under which mode and with which model, as far as that is recorded."""
    facts = (
        record.allowed_by and f"allowed by {_AUTHORITIES[record.allowed_by]}",
        record.permission_mode and f"mode {inert(record.permission_mode)}",
        record.model and inert(record.model),
    )
    return [fact for fact in facts if fact]


def gist(event: Event, width: int) -> str:
    """An event's text in one line. A command keeps its spacing, so it can be pasted into `who`."""
    is_command = event.kind == "shell" and event.type != "result"
    return (one_line if is_command else brief)(event.text, width)


def rewrite(record: Placed, width: int) -> str:
    """Empty unless a hook rewrote the call."""
    if record.ran_instead is None:
        return ""
    if not record.ran_instead:
        return "a hook rewrote the call; what ran is not recorded"
    return f"a hook rewrote the call, and this ran: {one_line(record.ran_instead, width)}"


class ModeChanges:
    """Says when an agent's event has another permission mode than its event before."""

    def __init__(self) -> None:
        self._modes: dict[tuple[str | None, str | None], str] = {}

    def at(self, event: Event) -> str | None:
        if (mode := event.permission_mode) is None:
            return None
        agent = event.session_id, event.agent_id
        before, self._modes[agent] = self._modes.get(agent, mode), mode
        return f"permission mode: {before} → {mode}" if before != mode else None


def gist_beside(event: Event, beside: str, style: Style, width: int) -> str:
    """As much of the gist as shares a line with `beside`. That of a file tool is a path."""
    is_path = event.type == "call" and event.kind in ("read", "write", "edit")
    # That of a patch is the patch.
    if is_path and style.width and "\n" not in event.text:
        return style.path(brief(event.text, 1000), beside)
    return style.cut(gist(event, max(width, style.width or 0)), beside)


def without_call(link: Link) -> str | None:
    """What started an agent, if it is known that no call did."""
    return {"command": "the person's command", "harness": "the harness"}.get(link.link or "")


def agent_name(agent_id: str | None, agent_type: str | None) -> str:
    if agent_id is None:
        return "the main agent"
    return inert(f"{agent_type} agent {agent_id}" if agent_type else f"agent {agent_id}")


def actor(record: Event | Hit | Finding) -> str:
    if record.role == "asked":
        return "a person"
    if record.session_id is None or (
        record.agent_id is None and record.role in ("saw", "fragment") and not record.call_id
    ):
        return "an unknown agent"
    if record.type == "brief":
        return f"another agent, to {agent_name(record.agent_id, record.agent_type)}"
    return agent_name(record.agent_id, record.agent_type)


def short_path(path: Path) -> str:
    """Relative to the current folder if that is shorter, so that it can still be pasted."""
    try:
        # A path on another host of a fleet has nothing to do with the folder here.
        return inert(min(str(path), os.path.relpath(path), key=len) if path.exists() else path)
    except (OSError, ValueError):
        return inert(path)


def place(path: Path, line: int | None, base: Path | None = None) -> str:
    name = inert(path.relative_to(base)) if base and path.is_relative_to(base) else short_path(path)
    return name if line is None else f"{name}:{line}"


def snippet(record: Hit | Finding, style: Style) -> str:
    text = record.snippet
    start, end = record.span or (0, 0)
    return inert(text[:start]) + style(inert(text[start:end]), "bold", "red") + inert(text[end:])


def diff_line(line: str, style: Style) -> str:
    return style(line, {"+": "green", "-": "red"}.get(line[:1], "dim"))
