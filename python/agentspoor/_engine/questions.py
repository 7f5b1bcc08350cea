"""Makes what a user typed into what the core can be asked."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentspoor._engine import pasted
from agentspoor._model.errors import UsageError

if TYPE_CHECKING:
    from agentspoor._engine.requests import (
        NearQuestion,
        Output,
        Patterns,
        Question,
        SearchJob,
        TextQuestion,
    )

_PASTED = 100


def as_text(typed: str) -> str:
    """A byte that is not UTF-8 is U+FFFD in a decoded transcript, so it is in a pattern too."""
    try:
        return typed.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return typed.encode(errors="surrogatepass").decode(errors="replace")


def file_spellings(name: str) -> list[str]:
    """A relative path is the end of any path, and is also taken from the current folder."""
    if name.startswith("file://"):
        import re
        from urllib.parse import unquote

        name = re.sub(r"^/(?=\w:)", "", unquote(name.removeprefix("file://")))
    name = os.path.expanduser(name)
    slash = "/" * (not name.endswith("/") and os.path.isdir(name))
    if name[1:2] == ":" or name.startswith(("/", "\\")):
        return [as_text(name + slash)]
    here = os.path.abspath(name) + ("/" if name.endswith("/") else slash)
    return [as_text(own) for own in ([name + slash, here] if name.strip("./\\") else [here])]


def literals(texts: Iterable[str]) -> Patterns:
    return {"texts": list(texts), "regex": False, "ignore_case": False}


def _checked(text: str | Iterable[str]) -> list[str]:
    texts = [text] if isinstance(text, str) else list(text)
    if not all(isinstance(each, str) for each in texts):
        raise TypeError("a pattern must be a str")
    if not texts or not all(texts):
        raise UsageError("the pattern is empty")
    return list(map(as_text, texts))


def text_question(
    text: str | Iterable[str],
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
    loose: bool = False,
    secret: bool = False,
    hint: bool = False,
) -> tuple[TextQuestion | NearQuestion, Patterns | None]:
    """The question, and what to mask. With `hint`, a miss says if `loose` would find the text."""
    texts = _checked(text)
    if loose and (regex or raw):
        raise UsageError(
            f"--loose takes plain text, so it cannot go with {'-E' if regex else '--raw'}"
        )

    def patterns(texts: list[str], *, regex: bool) -> Patterns:
        return {"texts": texts, "regex": bool(regex), "ignore_case": bool(ignore_case)}

    asked = patterns(texts, regex=regex)
    # A long list is one of indicators, which nobody pasted from a screen.
    is_pasted = not (regex or raw) and len(texts) <= _PASTED
    if loose:
        asked = patterns(list(map(pasted.loosely, texts)), regex=True)
    elif is_pasted and not secret and any(map(pasted.may_be_printed, texts)):
        asked = patterns(list(map(pasted.as_printed, texts)), regex=True)
    hidden = asked if secret else None
    if hint and is_pasted and not loose and any(map(pasted.has_layout, texts)):
        wider = patterns(list(map(pasted.loosely, texts)), regex=True)
        return {"kind": "near", "exact": asked, "loose": wider}, hidden
    return {"kind": "raw" if raw else "text", **asked}, hidden


def search_job(
    question: Question, output: Output, *, max_count: int | None = None, context: int | None = 0
) -> SearchJob:
    for option, value in (("--max-count", max_count), ("--context", context)):
        if value is not None and value < 0:
            raise UsageError(f"{option} cannot be negative")
    return {
        "name": "search",
        "question": question,
        "output": output,
        "max_count": max_count and min(max_count, sys.maxsize),
        "context": min(context or 0, sys.maxsize),
    }
