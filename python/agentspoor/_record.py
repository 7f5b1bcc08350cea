"""What every public record shares: its JSON form."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar

from agentspoor._times import rfc3339

_PLAIN = frozenset({str, int, float, bool, type(None)})


class Record:
    """Base of the frozen dataclasses that the API returns."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """The JSON fields. A path that is not UTF-8 also gets a `<field>_base64` field."""
        fields: dict[str, Any] = {}
        for name in self.__dataclass_fields__:
            value = getattr(self, name)
            if type(value) in _PLAIN:
                fields[name] = value
            elif isinstance(value, Path):
                fields.update(path_fields(name, str(value)))
            else:
                fields[name] = _plain(value)
        return fields


def _readable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def path_fields(name: str, path: str) -> dict[str, str]:
    if (readable := _readable(path)) == path:
        return {name: path}
    from base64 import b64encode

    return {name: readable, f"{name}_base64": b64encode(os.fsencode(path)).decode()}


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return _readable(str(value))
    if isinstance(value, datetime):
        return rfc3339(value)
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, tuple):
        return [item if type(item) in _PLAIN else _plain(item) for item in value]
    if isinstance(value, Mapping):
        return {
            key: _plain(item) if isinstance(item, Record) else item for key, item in value.items()
        }
    return value
