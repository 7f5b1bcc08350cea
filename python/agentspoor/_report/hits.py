"""One line for each hit or event."""

from collections.abc import Iterable, Iterator

from agentspoor._model.records import Event, Hit
from agentspoor._model.text import inert
from agentspoor._report.parts import ROLE_COLOURS, ModeChanges, gist, rewrite, snippet
from agentspoor._report.style import Style


def _label(record: Event | Hit, style: Style) -> str:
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


def timeline_lines(events: Iterable[Event], style: Style) -> Iterator[str]:
    modes = ModeChanges()
    for event in events:
        time = (
            f"{event.time:%Y-%m-%d %H:%M:%S}{'~' if event.time_estimated else 'Z'}"
            if event.time
            else "no time"
        )
        who = inert(f"{(event.session_id or '?')[:8]}/{(event.agent_id or 'main')[:8]}")
        start = f"{style(f'{time:20}', 'dim')} {event.harness or 'unknown':11} {who:17}"
        if change := modes.at(event):
            yield f"{start} {style(inert(change), 'yellow', 'bold')}"
        verdict = ": ".join(filter(None, (event.outcome, event.outcome_reason)))
        ended = f" [{verdict}]" if event.type == "call" else ""
        text = gist(event, 120)
        if instead := rewrite(event, 120):
            text += f" ({instead})"
        yield f"{start} {_label(event, style)}{ended}: {text}  {style(_place(event, ':'), 'dim')}"
