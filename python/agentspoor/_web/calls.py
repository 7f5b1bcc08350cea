"""A tool call's input as a page shows it: named texts, and one line that sums it up."""

from typing import Any

from agentspoor._model.json import dumps

_WIDTH = 240


def fields(value: Any) -> list[tuple[str, str]]:
    """Each leaf with its place, such as `edits[0].new_string`, so texts read as they were typed."""
    leaves: list[tuple[str, str]] = []
    pending: list[tuple[str, Any]] = [] if value in (None, {}) else [("", value)]
    while pending:
        name, item = pending.pop()
        if item and isinstance(item, dict):
            prefix = name and f"{name}."
            pending.extend((prefix + key, item[key]) for key in reversed(item))
        elif item and isinstance(item, list):
            pending.extend((f"{name}[{at}]", item[at]) for at in reversed(range(len(item))))
        else:
            leaves.append(
                (name or "input", item if isinstance(item, str) else dumps(item).decode())
            )
    return leaves


def summary(headline: str | None, leaves: list[tuple[str, str]]) -> str:
    """The core's line for a call, or else its arguments as they come."""
    pairs = (f"{name.rpartition('.')[2]}: {text[:_WIDTH]}" for name, text in leaves if text)
    return one_line(headline or " · ".join(pairs), _WIDTH)


def one_line(text: str, width: int) -> str:
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"
