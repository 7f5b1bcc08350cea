"""A summary as text. On a terminal each item fits a line, with its source at the right."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentspoor._model.summary import Summary
from agentspoor._report import fit
from agentspoor._report.sessions import session_heading
from agentspoor._report.style import Style
from agentspoor._report.summary import sources
from agentspoor._report.summary.sections import CD, Item, Section, caveats, heading

# A note goes below its item rather than leave the text less room than this.
_LEAST_TEXT = 30
_UUID = r"([0-9a-f]{4})[0-9a-f]{4}(?:-[0-9a-f]{4}){3}-[0-9a-f]{8}([0-9a-f]{4})"
# A file's name can start with a time, or be mostly an id.
_LONG_PARTS = (
    (r"^[\w-]+?-\d\dT[\d-]{9}(?:\d+Z_)?", "…"),
    (_UUID, r"\1…\2"),
    (r"([0-9a-f]{6})\w{8,}", r"\1…"),
)


def _shortened(names: dict[Path, str]) -> dict[Path, str]:
    short = dict(names)
    for pattern, shorter in _LONG_PARTS:
        short = {path: re.sub(pattern, shorter, name) for path, name in short.items()}
    uses = Counter(short.values())
    return {path: name if uses[name] == 1 else names[path] for path, name in short.items()}


def _whole(item: Item, source: str, style: Style) -> list[str]:
    note = style(f" ({item.note})", "dim") if item.text and item.note else item.note
    return [f"{item.text}{note}  {style(source, 'dim')}".rstrip(), style(item.detail, "dim")]


def _fitted(item: Item, source: str, width: int, style: Style) -> list[str]:
    """What does not fit beside the text goes below it."""
    beside = f"  {source}" if source and width - fit.columns(source) - 2 >= _LEAST_TEXT else ""
    room, detail, more = width - fit.columns(beside), item.detail, list[str]()
    note = f" ({item.note})" if item.text and item.note else ""
    if room - len(note) < min(fit.columns(item.text), _LEAST_TEXT):
        note, detail = "", ": ".join(filter(None, (item.note, detail)))
    if not item.text:
        text, *more = fit.wrap(item.note, room)
    elif item.is_path:
        text = fit.cut_path(item.text, room - len(note))
    else:
        is_long = fit.columns(item.text) > room - len(note)
        text = fit.cut(CD.sub("… ", item.text) if is_long else item.text, room - len(note))
    space = " " * (room - fit.columns(text) - len(note)) if beside else ""
    below = (fit.cut(detail, width), "" if beside else fit.cut_path(source, width))
    first = text + style(note, "dim") + space + style(beside, "dim")
    return [first, *more, *(style(line, "dim") for line in below)]


def _item(item: Item, label_width: int, source: str, style: Style) -> Iterator[str]:
    indent = " " * (label_width + 4 if label_width else 2)
    if style.width is None:
        first, *rest = _whole(item, source, style)
    else:
        first, *rest = _fitted(item, source, max(style.width - len(indent), 12), style)
    yield f"  {style(item.label, item.colour)}{indent[2 + len(item.label) :]}{first}"
    yield from (indent + line for line in rest if line)


def summary_lines(
    summary: Summary, sections: list[Section], style: Style, filters: str
) -> Iterator[str]:
    names = sources.names(sections)
    names = names if style.width is None else _shortened(names)
    yield from session_heading(summary.session, style)
    for section in (own for own in sections if own.items):
        yield style(heading(section), "bold")
        width = max(len(item.label) for item in section.items)
        for item in section.items:
            cited = (sources.cited(names[at.path], at) for at in item.locations[:1])
            yield from _item(item, width, "".join(cited), style)
        if section.omitted:
            yield style(f"  and {section.omitted:,} more; --full lists them", "dim")
        yield ""
    remarks = [*caveats(summary, sections), *[f"Only events that fit {filters}."] * bool(filters)]
    for remark in remarks:
        yield from style.wrap("", remark)
