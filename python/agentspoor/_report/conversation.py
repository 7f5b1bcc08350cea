"""A session as a conversation."""

from collections.abc import Iterable, Iterator

from agentspoor._model.json import dumps
from agentspoor._model.records import Event, Session
from agentspoor._model.text import inert, inert_lines, plural
from agentspoor._report.parts import (
    ModeChanges,
    agent_name,
    diff_line,
    gist_beside,
    outcome,
    rewrite,
)
from agentspoor._report.style import Style

_RESULT_LINES = 20
# Rather than be cut to less than this, a call's text pushes its outcome to the next line.
_LEAST_GIST = 30
_SPEAKERS = {
    "prompt": ("person", "green"),
    "brief": ("brief", "blue"),
    "message": ("agent", "cyan"),
    "thinking": ("thinking", "dim"),
    "context": ("harness", "dim"),
    "fragment": ("damaged", "yellow"),
}
_INDENT = " " * 19


def _folded(text: str, style: Style) -> Iterator[str]:
    lines = text.rstrip().split("\n")
    for line in inert_lines("\n".join(lines[:_RESULT_LINES])):
        yield line if len(line) <= 400 else f"{line[:400]}…"
    if len(lines) > _RESULT_LINES:
        yield style(f"… {plural(len(lines) - _RESULT_LINES, 'more line')}; --json has them", "dim")


def _call_details(event: Event, shown: str, style: Style) -> Iterator[str]:
    """`shown` is what the call's own line has of its text."""
    if event.diff:
        yield from (diff_line(line, style) for line in _folded(event.diff, style))
        return
    if event.input is None:
        return
    members = event.input.items() if isinstance(event.input, dict) else [("input", event.input)]
    for name, value in members:
        text = value if isinstance(value, str) else dumps(value).decode()
        if text != event.text or shown != text:
            first, *rest = _folded(text, style)
            yield f"{style(inert(name) + ':', 'dim')} {first}"
            yield from (f"  {line}" for line in rest)


def _call(event: Event, lead: str, ending: str, style: Style, *, tools: bool) -> Iterator[str]:
    name = style(f"{inert(event.tool):9}", "yellow") + " "
    text = gist_beside(event, lead + name + ending, style, 110)
    if len(text) < _LEAST_GIST:
        text = gist_beside(event, lead + name, style, 110)
    if len(inert(event.tool)) <= 9:
        yield from style.wrap(lead + name, text + ending)
    else:
        yield from style.wrap(lead, name + text + ending)
    if instead := rewrite(event, 110):
        yield from style.wrap(_INDENT, style(instead, "yellow"))
    for line in _call_details(event, text, style) if tools else ():
        yield from style.wrap(_INDENT, line)


def conversation_lines(
    events: Iterable[Event], task: Session, style: Style, *, tools: bool
) -> Iterator[str]:
    started: dict[str | None, list[str]] = {}
    for agent in task.agents:
        started.setdefault(agent.spawn.call_id, []).append(agent.agent_id)
    speaking = previous = None
    modes = ModeChanges()
    day = task.started.date() if task.started else None
    for event in events:
        if event.time and event.time.date() != day:
            day = event.time.date()
            yield style(f"── {day} ──", "dim")
        if event.agent_id != speaking:
            speaking = event.agent_id
            name = agent_name(event.agent_id, event.agent_type)
            yield from style.wrap("", style(f"── {name} ──", "magenta"))
        if change := modes.at(event):
            yield from style.wrap("", style(f"── {inert(change)} ──", "yellow", "bold"))
        time = style(f"{event.time:%H:%M:%S}" if event.time else " " * 8, "dim")
        if event.type == "call":
            children = started.get(event.call_id) if event.call_id else None
            arrow = f" → agent {inert(', '.join(children))}" if children else ""
            yield from _call(
                event, f"{time} ", f"{arrow}  {outcome(event, style)}", style, tools=tools
            )
        elif event.type == "result":
            if not event.text:
                continue
            # Calls that run side by side answer out of turn.
            if event.call_id != previous:
                whose = inert(f"result of {event.tool or 'call'} {event.call_id}:")
                yield from style.wrap(_INDENT, style(whose, "dim"))
            bar = f"{_INDENT}{style('│', 'dim')} "
            for line in _folded(event.text, style):
                yield from style.wrap(bar, line, bar)
        else:
            speaker, colour = _SPEAKERS[event.type]
            first, *rest = inert_lines(event.text.strip())
            yield from [""] * (event.type == "prompt" and previous is not None)
            lead = f"{time} {style(f'{speaker:9}', colour, 'bold')} "
            yield from style.wrap(lead, "$ " * bool(event.tool) + first)
            yield from (part.rstrip() for line in rest for part in style.wrap(_INDENT, line))
        previous = event.call_id or ""
    if previous is None:
        yield style("No messages or calls to show.", "dim")
