"""Writes events as JSON Lines, Timesketch JSON Lines or CSV, one at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import IO, Any

from agentspoor._model.errors import UsageError
from agentspoor._model.json import dumps
from agentspoor._model.records import Event
from agentspoor._model.text import brief, inert_lines
from agentspoor._model.times import to_micros

# A table's columns, in order. New ones go at the end.
COLUMNS = (
    "time",
    "time_estimated",
    "host",
    "harness",
    "session_id",
    "agent_id",
    "agent_type",
    "role",
    "type",
    "tool",
    "canonical_tool",
    "kind",
    "outcome",
    "call_id",
    "cwd",
    "text",
    "input",
    "diff",
    "field",
    "path",
    "line",
    "outcome_reason",
    "exit_code",
    "allowed_by",
    "permission_mode",
    "model",
    "ran_instead",
    "event_id",
    "target",
    "command",
)


# How each format begins: text, CSV, Timesketch, JSON Lines and Parquet.
_START = re.compile(
    rb"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[Z~]|no time {13}) [a-z-]+ +[^\n/]+/"
    rb"|time,time_estimated,host,"
    rb'|\{"message":"[^\n]*","data_type":"agentspoor:event"'
    rb'|\{"role":"[a-z]+",(?=[^\n]*"harness":)[^\n]*"time_estimated":'
    rb"|PAR1"
)


def is_export(start: bytes) -> bool:
    """Whether a file that begins with these bytes is a timeline."""
    return _START.match(start) is not None


def _flat(event: Event) -> dict[str, Any]:
    """Inputs differ in shape from tool to tool, so a table holds them as JSON text."""
    fields = event.to_dict()
    if fields["input"] is not None:
        fields["input"] = dumps(fields["input"]).decode()
    return fields


def _jsonl(events: Iterable[Event], out: IO[bytes]) -> None:
    for event in events:
        out.write(dumps(event.to_dict()) + b"\n")


def _timesketch(events: Iterable[Event], out: IO[bytes]) -> None:
    for event in events:
        # Timesketch drops a row that has no time, so such a row gets 1970 and says so.
        meaning = "Estimated Time" if event.time_estimated else "Recorded Time"
        label = " ".join(filter(None, (event.harness, event.role, event.tool)))
        required = {
            "message": f"{label}: {brief(event.text, 1000)}",
            "datetime": event.time.isoformat() if event.time else "1970-01-01T00:00:00+00:00",
            "timestamp": to_micros(event.time) if event.time else 0,
            "timestamp_desc": meaning if event.time else "Not a time",
            "data_type": "agentspoor:event",
        }
        out.write(dumps(required | _flat(event)) + b"\n")


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value if value.isprintable() else "\n".join(inert_lines(value))
    runs = value.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if runs else text


def _csv(events: Iterable[Event], out: IO[bytes]) -> None:
    text = io.TextIOWrapper(out, encoding="utf-8", newline="")
    try:
        # Quoting every text keeps a spreadsheet that splits on ";" from starting a new cell.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        text.write(",".join(COLUMNS) + "\r\n")
        for fields in map(_flat, events):
            writer.writerow([_cell(fields[name]) for name in COLUMNS])
    finally:
        text.detach()


def require_pyarrow() -> None:
    if find_spec("pyarrow") is None:
        raise UsageError("Parquet needs pyarrow: install agentspoor with its [parquet] extra")


WRITERS: dict[str, Callable[[Iterable[Event], IO[bytes]], None]] = {
    "jsonl": _jsonl,
    "csv": _csv,
    "timesketch": _timesketch,
}
FORMATS = ("text", *WRITERS, "parquet")
