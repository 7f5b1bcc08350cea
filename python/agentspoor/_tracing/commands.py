"""What a command that edits a file in place may have put in it."""

import ast
import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import suppress

from agentspoor._tracing.lines import split

_STRING = "|".join(
    [
        *(rf"{quotes}(?:[^\\]|\\.)*?{quotes}" for quotes in ('"""', "'''")),
        *(rf"{quote}(?:[^{quote}\\\n]|\\.)*{quote}" for quote in "\"'"),
    ]
).join(("(?:", ")"))
_ASSIGNED = re.compile(rf"(?m)^\s*(\w+) ?= ?(r?{_STRING})", re.DOTALL)
_REPLACE = re.compile(rf"\.replace\(\s*(r?{_STRING}|\w+)\s*,\s*(r?{_STRING}|\w+)", re.DOTALL)
_SUBSTITUTE = re.compile(
    r"(?<![A-Za-z])s([/|#@,:!~])((?:\\.|(?!\1)[^\\])+)\1((?:\\.|(?!\1)[^\\])*)\1"
)
_INSERT = re.compile(r"(?:\d+|\$|/.*?/) ?[aic](?:\\\n?| +)(.+)", re.DOTALL)
_PATCHED = re.compile(
    r"(?m)^(?:\+\+\+ |\*\*\* (?:Add|Update) File: )([^\t\n]+).*\n"
    r"((?:(?!--- |\+\+\+ )[-+ @].*\n|\n)+)"
)
_ESCAPES = {"n": "\n", "t": "\t", "b": ""}


def _value(word: str, before: list[re.Match[str]]) -> str | None:
    named = (own[2] for own in reversed(before) if own[1] == word)
    with warnings.catch_warnings(), suppress(ValueError, SyntaxError):
        warnings.simplefilter("ignore")
        value = ast.literal_eval(next(named, word))
        return value if isinstance(value, str) else None
    return None


def _plain(pattern: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), pattern)


def _of_python(command: str) -> Iterator[tuple[str, str]]:
    assigned = list(_ASSIGNED.finditer(command)) if ".replace(" in command else []
    for call in _REPLACE.finditer(command):
        before = [own for own in assigned if own.start() < call.start()]
        old, new = _value(call[1], before), _value(call[2], before)
        if old and new is not None:
            yield old, new


def _of_sed(command: str) -> Iterator[tuple[str, str]]:
    """Patterns are taken as plain text, so one that is more than that matches no line."""
    for _, pattern, new in _SUBSTITUTE.findall(command):
        old = pattern.removeprefix("^").removesuffix("$")
        yield _plain(old), _plain(old.join(re.split(r"(?<!\\)&", new)))
    with suppress(ValueError):
        for word in shlex.split(command):
            if inserted := _INSERT.fullmatch(word):
                yield "", _plain(inserted[1].replace("\\\n", "\n"))


def _of_diff(command: str, path: str) -> Iterator[tuple[str, str]]:
    parts = [(re.sub(r"^(b|\.)/", "", file), body) for file, body in _PATCHED.findall(command)]
    fitting = (file for file, _ in parts if f"/{path}".endswith("/" + file.lstrip("/")))
    name = max(fitting, key=len, default=None)
    for file, body in parts:
        for hunk in re.split(r"(?m)^@@.*\n", body) if file == name else ():
            lines = split(hunk)
            old, new = ([line[1:] for line in lines if line[:1] != other] for other in "+-")
            yield "\n".join(old), "\n".join(new)


def replacements(command: str, path: str) -> list[tuple[str, str]]:
    """Each text that the command puts in the file, after the one that it replaces."""
    if patched := list(_of_diff(command, path)):
        return patched
    has_sed = re.search(r"\b(g?sed|perl) ", command)
    return [*_of_python(command), *(_of_sed(command) if has_sed else ())]
