"""Makes what a user typed into what the core can be asked."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentspoor._model.errors import UsageError

if TYPE_CHECKING:
    from agentspoor._engine.requests import Output, Patterns, Question, SearchJob, TextQuestion


def as_text(typed: str) -> str:
    """A byte that is not UTF-8 is U+FFFD in a decoded transcript, so it is in a pattern too."""
    try:
        return typed.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeEncodeError:
        return typed.encode(errors="surrogatepass").decode(errors="replace")


def literals(texts: Iterable[str]) -> Patterns:
    return {"texts": list(texts), "regex": False, "ignore_case": False}


def text_question(
    text: str | Iterable[str], *, regex: bool = False, ignore_case: bool = False, raw: bool = False
) -> TextQuestion:
    texts = [text] if isinstance(text, str) else list(text)
    if not all(isinstance(each, str) for each in texts):
        raise TypeError("a pattern must be a str")
    if not texts or not all(texts):
        raise UsageError("the pattern is empty")
    return {
        "kind": "raw" if raw else "text",
        "texts": list(map(as_text, texts)),
        "regex": bool(regex),
        "ignore_case": bool(ignore_case),
    }


def secret_of(question: TextQuestion, is_secret: bool) -> Patterns | None:
    """What to mask, if the text that is searched for is a secret."""
    if not is_secret:
        return None
    texts, regex, ignore_case = question["texts"], question["regex"], question["ignore_case"]
    return {"texts": texts, "regex": regex, "ignore_case": ignore_case}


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
