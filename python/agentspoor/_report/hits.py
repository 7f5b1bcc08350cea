"""One line for each hit or event."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from agentspoor._model.records import Event, Hit
from agentspoor._model.text import inert
from agentspoor._report.parts import (
    ROLE_COLOURS,
    ModeChanges,
    gist,
    gist_beside,
    rewrite,
    short_path,
    snippet,
)
from agentspoor._report.style import Style


def _label(record: Event | Hit, style: Style) -> str:
    if record.harness is None and record.role == "context":
        return style("unknown harness", "yellow")
    role = style(record.role, ROLE_COLOURS[record.role])
    return f"{role} {inert(record.tool)}" if record.tool else role


def _place(record: Event | Hit, mark: str) -> str:
    host = f"{record.host}:" if record.host else ""
    return inert(f"{host}{record.path}{mark}{record.line or ''}")


def hit_lines(hit: Hit, style: Style) -> Iterator[str]:
    def neighbours(events: tuple[Event, ...]) -> Iterator[str]:
        for event in events:
            where = style(_place(event, "-"), "dim")
            yield f"{where}- {_label(event, style)}: {gist(event, 160)}"

    yield from neighbours(hit.before)
    field = f" {style(inert(hit.field), 'dim')}" if hit.field else ""
    where = style(_place(hit, ":"), "magenta")
    yield f"{where}: {_label(hit, style)}{field}: {snippet(hit, style)}"
    yield from neighbours(hit.after)


def _verdict(event: Event) -> str:
    verdict = ": ".join(filter(None, (event.outcome, event.outcome_reason)))
    return f" [{verdict}]" if event.type == "call" else ""


def timeline_lines(events: Iterable[Event], style: Style) -> Iterator[str]:
    """Each line stands alone, with whole ids and paths."""
    modes = ModeChanges()
    for event in events:
        time = (
            f"{event.time:%Y-%m-%d %H:%M:%S}{'~' if event.time_estimated else 'Z'}"
            if event.time
            else "no time"
        )
        who = inert(f"{event.session_id or '?'}/{event.agent_id or 'main'}")
        start = f"{style(f'{time:20}', 'dim')} {event.harness or 'unknown':11} {who}"
        if change := modes.at(event):
            yield f"{start} {style(inert(change), 'yellow', 'bold')}"
        text = gist(event, 120)
        if instead := rewrite(event, 120):
            text += f" ({instead})"
        where = style(_place(event, ":"), "dim")
        yield f"{start} {_label(event, style)}{_verdict(event)}: {text}  {where}"


def _heading(event: Event, short: dict[str, str], style: Style, *, with_file: bool) -> list[str]:
    day = f"{event.time:%Y-%m-%d} UTC" if event.time else "no time"
    who = f"{short.get(event.session_id or '', '?')}/{short.get(event.agent_id or '', 'main')}"
    if event.session_id is None and event.agent_id is None:
        who = ""
    parts = (event.harness or "unknown harness", event.host, who)
    start = f"{style(day, 'bold')} {style(inert(' '.join(filter(None, parts))), 'cyan')}"
    if not with_file:
        return style.wrap("", start)
    path = short_path(event.path)
    beside = style.path(path, f"{start} ")
    # A file's name holds an id, so it goes below rather than be cut.
    if beside.endswith(inert(event.path.name)):
        return style.wrap("", f"{start} {style(beside, 'dim')}")
    return [*style.wrap("", start), style(style.path(path), "dim")]


def fitted_timeline_lines(
    events: Iterable[Event], ids: Callable[[], Iterable[str | None]], style: Style
) -> Iterator[str]:
    """For a terminal: the day, agent and file head their events. `ids` gives all that will come."""
    from agentspoor._report.short_ids import short_ids

    modes, short, before = ModeChanges(), dict[str, str](), None
    files: dict[tuple[str | None, str | None], Path] = {}
    for event in events:
        if before is None:
            short = short_ids(ids())
        own = (event.time and event.time.date(), event.session_id, event.agent_id, event.path)
        if own != before:
            agent = event.session_id, event.agent_id
            yield from _heading(event, short, style, with_file=files.get(agent) != event.path)
            before, files[agent] = own, event.path
        clock = f"{event.time:%H:%M:%S}" if event.time else ""
        lead = style(f" {'~' if event.time_estimated else ' '}{clock:8} ", "dim")
        if change := modes.at(event):
            yield from style.wrap(lead, style(inert(change), "yellow", "bold"))
        start = f"{_label(event, style)}{_verdict(event)}: "
        line = style(f"  :{event.line}", "dim") if event.line else ""
        text = gist_beside(event, lead + start + line, style, 120)
        yield from style.wrap(lead, start + text + line)
        if instead := rewrite(event, 300):
            yield from style.wrap(" " * 11, style(instead, "yellow"))
