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
        # In {"name": "DB_PASSWORD", "value": "..."} the name is the value's key.
        name = value.get("name")
        return {
            _text(key): _entry(
                name if key == "value" and isinstance(name, str) else key, item, depth + 1
            )
            for key, item in value.items()
        }
    if isinstance(value, Record):
        fields = (field.name for field in dataclasses.fields(value))
        return type(value)(**{name: _mask(getattr(value, name), depth + 1) for name in fields})
    items = [_mask(item, depth + 1) for item in value]
    return type(value)(_together(items) if all(type(item) is str for item in items) else items)


def _text(text: str) -> str:
    # JSON can hold lone surrogates, which are not text to the core.
    return mask(text if text.isascii() else text.encode(errors="replace").decode())


def _entry(key: str, value: Any, depth: int) -> Any:
    """Some values are credentials only by their name, as in {"DB_PASSWORD": "..."}."""
    if not isinstance(value, str):
        return _mask(value, depth)
    name, alone = _text(key), _text(value)
    named = mask(f'{name}="{alone}"')
    if named.startswith(f'{name}="') and named.endswith('"'):
        alone = named[len(name) + 2 : -1]
    return _together({name: alone}).get(name, alone)


def _together(texts: _T) -> _T:
    """Masks what only a key or a neighbour gives away, as in ["redis-cli", "-a", "..."]."""
    import json

    try:
        result: _T = json.loads(mask(json.dumps(texts, ensure_ascii=False)))
    except ValueError:  # A match ran over the JSON between two texts.
        return texts
    return result
