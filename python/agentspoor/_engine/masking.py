"""Masking the credentials in a finished record."""

import dataclasses
import os
from pathlib import Path
from typing import Any, TypeVar

from agentspoor._engine import mask
from agentspoor._model.record import Record

_T = TypeVar("_T")
_DEEPEST = 100


def masked(value: _T) -> _T:
    result: _T = _mask(value, 0)
    return result


def _mask(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Path):
        shown = os.fsencode(value).decode(errors="replace")
        return value if (safe := mask(shown)) == shown else Path(safe)
    if not isinstance(value, Record | dict | list | tuple):
        return value
    if depth > _DEEPEST:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {_text(key): _entry(key, item, depth + 1) for key, item in value.items()}
    if isinstance(value, Record):
        names = (field.name for field in dataclasses.fields(value))
        return type(value)(**{name: _mask(getattr(value, name), depth + 1) for name in names})
    return type(value)(_mask(item, depth + 1) for item in value)


def _text(text: str) -> str:
    # JSON can hold lone surrogates, which are not text to the core.
    return mask(text if text.isascii() else text.encode(errors="replace").decode())


def _entry(key: str, value: Any, depth: int) -> Any:
    """Some values are credentials only by their name, as in {"DB_PASSWORD": "..."}."""
    if not isinstance(value, str):
        return _mask(value, depth)
    name, alone = f'{_text(key)}="', _text(value)
    named = mask(f'{name}{alone}"')
    return named[len(name) : -1] if named.startswith(name) and named.endswith('"') else alone
