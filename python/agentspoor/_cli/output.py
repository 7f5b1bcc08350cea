"""Writing results to stdout and messages to stderr."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from agentspoor._engine import Masker, Refused, mask
from agentspoor._engine.questions import as_text
from agentspoor._model.text import inert

# Values of these fields are the product's own words, which scripts rely on.
_FIXED = frozenset(
    {"role", "type", "kind", "outcome", "harness", "link", "effect", "status"}
    | {"outcome_reason", "allowed_by", "change"}
)
_MASKED_BY_THE_CORE = frozenset({"snippet", "text"})

_mask_secret: Callable[[str], str] | None = None
_status_shown = False


def set_secret(texts: list[str], *, regex: bool, ignore_case: bool) -> None:
    """Mask a secret in all later output, where it may even be part of a file's name."""
    global _mask_secret
    texts = [as_text(text) for text in texts if text]
    try:
        _mask_secret = Masker(
            {"reveal": True, "secret": {"texts": texts, "regex": regex, "ignore_case": ignore_case}}
        ).mask
    except Refused:  # The search itself will refuse this regex, without echoing it.
        _mask_secret = None


def without_secret(value: Any) -> Any:
    if _mask_secret is None:
        return value
    if isinstance(value, dict):
        kept = _FIXED | _MASKED_BY_THE_CORE
        return {key: item if key in kept else without_secret(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_secret(item) for item in value]
    return _mask_secret(value) if isinstance(value, str) else value


def show_status(text: str) -> None:
    """Draw a line on stderr that the next output wipes."""
    global _status_shown
    _status_shown = True
    print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)


def clear_status() -> None:
    global _status_shown
    if _status_shown:
        _status_shown = False
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def write_lines(lines: Iterable[str]) -> None:
    """Print lines that are already inert."""
    for line in lines:
        clear_status()
        sys.stdout.write(without_secret(line) + "\n")


def write_json(value: Any, *, error: bool = False) -> None:
    """Print one JSON line."""
    from agentspoor._model.json import dumps

    stream = sys.stderr if error else sys.stdout
    stream.buffer.write(dumps(without_secret(value)) + b"\n")
    if error or stream.line_buffering:
        stream.buffer.flush()


def note(line: str) -> None:
    """Print one masked, inert line on stderr."""
    clear_status()
    print(inert(mask(without_secret(line))), file=sys.stderr)


def warn(message: str) -> None:
    note(f"agentspoor: {message}")
