"""A tool call's input as a page shows it: named texts, and one line that sums it up."""

import re
from typing import Any

from agentspoor._json import dumps
from agentspoor._records import Event

# What says most about a call, under the names that the harnesses use, lower-cased without "_".
_TELLING = (
    *("command", "url", "query", "searchterm", "filepath", "directorypath", "path", "subject"),
    *("description", "taskname", "task", "summary", "prompt", "message"),
)
# In the diff of a patch, each file opens with its name where a hunk has line numbers.
_PATCHED = re.compile(r"^@@ (?!-\d)(.+)", re.MULTILINE)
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


def summary(call: Event, leaves: list[tuple[str, str]]) -> str:
    """A call's text is its command or target where the tool is known, and otherwise JSON."""
    if "*** Begin Patch" in call.text and (patched := _PATCHED.findall(call.diff or "")):
        return one_line(", ".join(dict.fromkeys(patched)), _WIDTH)
    is_json = call.text.startswith(('{"', "{}", "[{"))
    if is_json or call.kind == "spawn":
        for key in _TELLING:
            if texts := [text for name, text in leaves if text and _key(name) == key]:
                return one_line(" · ".join(texts), _WIDTH)
    if is_json or not call.text:
        pairs = (f"{name.rpartition('.')[2]}: {text[:_WIDTH]}" for name, text in leaves if text)
        return one_line(" · ".join(pairs), _WIDTH)
    return one_line(call.text, _WIDTH)


def _key(name: str) -> str:
    return name.rpartition(".")[2].lower().replace("_", "")


def one_line(text: str, width: int) -> str:
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"
