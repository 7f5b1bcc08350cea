"""Reads unified diffs."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator

from agentspoor._model.errors import UsageError
from agentspoor._tracing.lines import Code, Subject, bare, split

_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_DAMAGED_HUNK = re.compile(r"(^|\r)@@\s+-\d+(,\d+)?\s+\+\d")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BINARY = re.compile(r"Binary files .* and (.*) differ")


def unquoted(name: str) -> str:
    """git writes an odd name as C would a string."""
    if not (name.startswith('"') and name.endswith('"')):
        return name
    try:
        return os.fsdecode(
            codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1")
        )
    except UnicodeError:
        return name


def _name(header: str) -> str:
    """git ends a name that has spaces with a tab, so other spaces at the end are an editor's."""
    name, tab, _ = header.partition("\t")
    return name if tab else name.rstrip()


def _names(old: str, new: str) -> tuple[str | None, str | None]:
    """Without their prefixes: git's letters, or two folders that hold the same path."""
    names = [unquoted(_name(header)) for header in (old, new)]
    parts = [name.partition("/") for name in names if name != "/dev/null"]
    starts, ends = {start for start, _, _ in parts}, {end for _, _, end in parts}
    are_letters = all(len(start) == 1 and start in "abciow12" for start in starts)
    are_prefixes = (
        len(starts) == len(parts) and all(ends) and (are_letters or len(ends) < len(parts))
    )
    before, after = (
        None
        if name == "/dev/null"
        else name.partition("/")[2]
        if are_prefixes
        else name.removeprefix("./")
        for name in names
    )
    return before, after


def _read_hunk(header: re.Match[str], lines: Iterator[str], subject: Subject) -> None:
    old, number, new = (int(count or 1) for count in header.groups())
    while old > 0 or new > 0:
        line = next(lines, None)
        # An editor or a mailer may have trimmed the space of an empty line.
        mark = line[0] if line else " "
        if line is None or mark not in " +-\\":
            raise UsageError(f"--diff: the hunk {header[0]} of {subject.name} is cut short")
        if mark == "-":
            subject.earlier.add(bare(line[1:]))
        elif mark != "\\":
            subject.lines[number] = line[1:].removeprefix("\ufeff" * (number == 1))
            if mark == "+":
                subject.asked[number] = None
            number += 1
        old, new = old - (mark in " -"), new - (mark in " +")


def read_diff(text: str) -> Code:
    """The lines that it adds, with its context lines around them."""
    if re.search(r"(?m)^\x1b\[[\d;]*m(@@|\+\+\+) ", text):
        text = _COLOUR.sub("", text)
    code, lines, previous, is_diff = Code([]), iter(split(text)), "", not text.strip()
    for line in lines:
        if line.startswith("+++ ") and previous.startswith("--- "):
            before, after = _names(previous[4:], line[4:])
            code.subjects.append(Subject(after or "", {}, {}, {before} if before else set()))
        elif line.startswith("@@@"):
            raise UsageError("--diff: this is a merge's combined diff; give the merge to --commit")
        elif (hunk := _HUNK.match(line)) and code.subjects:
            _read_hunk(hunk, lines, code.subjects[-1])
        elif _DAMAGED_HUNK.search(line):
            raise UsageError(
                "--diff: a hunk cannot be read: it names no file, its spaces are no-break spaces "
                "or its lines end in a carriage return alone; save the diff as git prints it"
            )
        elif (binary := _BINARY.fullmatch(line)) and (name := _names("/dev/null", binary[1])[1]):
            code.notes.append(f"{name} is binary, and was not traced")
        is_diff |= bool(code.subjects or code.notes) or line.startswith("diff ")
        previous = line
    if not is_diff:
        raise UsageError("--diff: this is no unified diff, such as git diff prints")
    code.subjects = [subject for subject in code.subjects if subject.asked]
    return code
