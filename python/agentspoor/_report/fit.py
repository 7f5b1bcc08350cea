"""Fitting text to a number of columns, of which a wide character takes two.

The text is already inert. Only `columns` and `wrap` also take colour.
"""

import os
import re

import wcwidth

# Wrapping takes quadratic time in the length of a word.
_HUGE_WORD = re.compile(r"[^\s\x1b]{2000}")
_AFTER_DOT = re.compile("(?<= ·) ")
_SEPARATOR = re.compile(r"[/\\]")


def columns(text: str) -> int:
    return wcwidth.width(text)


def cut(text: str, room: int) -> str:
    """Its start, ending in an ellipsis if that is not all."""
    if columns(text) <= room:
        return text
    return wcwidth.clip(text, 0, max(room - 1, 0), fillchar="").rstrip() + "…"


def cut_path(path: str, room: int) -> str:
    """The end of a path says most, so it loses its home first and then folders from the left."""
    if columns(path) <= room:
        return path
    if path.startswith(home := os.path.expanduser("~") + os.sep):
        path = f"~{os.sep}{path.removeprefix(home)}"
    if (whole := columns(path)) <= room:
        return path
    end = wcwidth.clip(path, whole - max(room - 1, 0), whole, fillchar="")
    folder = _SEPARATOR.search(end.rstrip("/\\"))
    return "…" + end[folder.start() if folder else 0 :]


def _packed(text: str, room: int) -> list[str]:
    """Facts that are joined by dots stay in one piece where they can."""
    first, *facts = _AFTER_DOT.split(text)
    lines = [first]
    for fact in facts:
        if columns(lines[-1]) + 1 + columns(fact) <= room:
            lines[-1] += f" {fact}"
        else:
            lines.append(fact)
    return lines


def wrap(text: str, room: int) -> list[str]:
    """Nothing is lost but the spaces at which it breaks, and a dot that would stand alone."""
    if columns(text) <= room:
        return [text]
    pieces = _HUGE_WORD.sub("\\g<0>\n", "\n".join(_packed(text, room))).split("\n")
    return [
        line
        for piece in wcwidth.propagate_sgr(pieces)
        for line in wcwidth.wrap(piece, room, break_on_hyphens=False, line_break="ascii")
        if wcwidth.strip_sequences(line) != "·"
    ] or [""]
