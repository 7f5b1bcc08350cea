"""A run's event log, history and token ledger as text."""

from collections.abc import Iterator
from typing import Any

from agentspoor._model.json import dumps
from agentspoor._model.text import brief, inert, inert_lines, plural
from agentspoor.runs._records import Lines
from agentspoor.runs._values import moment

_WIDTH = 240
_DETAILED = ("daemon_tool_call", "daemon_tool_result")
_PREVIEWS = ("tool_call", "tool_result")
_STAGES = tuple(f"{name}_" for name in _DETAILED)
_NOTABLE = ("denied", "failed", "spilled")
# Fields left out of an event's details: the start of its line shows them, every event has the
# same value, or they repeat another field.
_IMPLIED = frozenset({"event", "ts", "em_id", "run_id", "tool_trace_id", "source", "raw"})
_CALL_FIELDS = {
    "daemon_tool_call": ("tool_name", "tool_args"),
    "daemon_tool_result": ("tool_name", "status", "result"),
}


def event_lines(events: Lines) -> Iterator[str]:
    """One line an event. A native run logs each call many times over; it is shown once."""
    detailed = any(event.get("event") in _DETAILED for event in events)
    hidden = 0
    for event in events:
        name = str(event.get("event"))
        routine = name.startswith(_STAGES) and not name.endswith(_NOTABLE)
        if detailed and (routine or name in _PREVIEWS):
            hidden += 1
            continue
        keys = _CALL_FIELDS.get(name, tuple(event))
        yield f"{_clock(event)}  {inert(name)}  {_fields(event, keys)}"
    if hidden:
        yield f"Left out: {plural(hidden, 'stage')} of these calls. --json has everything."


def history_lines(history: Lines) -> Iterator[str]:
    for message in history:
        kind = f" ({message['kind']})" if message.get("kind") else ""
        yield inert(f"{_clock(message)}  turn {message.get('turn')}  {message.get('role')}{kind}")
        if said := message.get("text"):
            yield from (f"  {line}" for line in inert_lines(str(said)))


def ledger_lines(ledger: Lines) -> Iterator[str]:
    for call in ledger:
        yield f"{_clock(call)}  {_fields(call, tuple(call))}"


def _clock(record: dict[str, Any]) -> str:
    time = moment(record.get("ts"))
    return f"{time:%H:%M:%S}" if time else "--:--:--"


def _fields(record: dict[str, Any], keys: tuple[str, ...]) -> str:
    shown = ((key, record.get(key)) for key in keys if key not in _IMPLIED)
    pairs = (
        f"{key}={value if isinstance(value, str) else dumps(value).decode()}"
        for key, value in shown
        if value is not None
    )
    return brief(" ".join(pairs), _WIDTH)
