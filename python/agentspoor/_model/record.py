"""What every public record shares: its JSON form and its pickled form."""

import dataclasses
import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from types import MemberDescriptorType
from typing import Any, ClassVar, TypeVar, dataclass_transform

from agentspoor._model.times import rfc3339

_PLAIN = frozenset({str, int, float, bool, type(None)})


class Record:
    """Base of the frozen dataclasses that the API returns."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[object]]]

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


_R = TypeVar("_R", bound=Record)


def _get_state(self: Record) -> dict[str, object]:
    return {name: getattr(self, name) for name in self.__dataclass_fields__}


def _set_state(self: Record, state: dict[str, object] | list[object]) -> None:
    """A field that is newer than the pickle gets its default."""
    if not isinstance(state, dict):
        from agentspoor._model.positional import by_name

        state = by_name(type(self), state)
    for name, field in self.__dataclass_fields__.items():
        if name in state or field.default is not dataclasses.MISSING:
            value = state.get(name, field.default)
        elif field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        else:
            raise TypeError(f"this pickle of a {type(self).__name__} has no {name!r}")
        object.__setattr__(self, name, value)


@dataclass_transform(
    frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,)
)
def record(cls: type[_R]) -> type[_R]:
    """Makes a frozen dataclass that is pickled by field name, so that fields can be added."""
    made = dataclasses.dataclass(frozen=True, slots=True, kw_only=True)(cls)
    made.__getstate__ = _get_state  # type: ignore[method-assign,assignment]
    made.__setstate__ = _set_state  # type: ignore[attr-defined]
    return made


class _OnDemand:
    """Stands in front of a field's slot, which holds text until the field is first read."""

    def __init__(self, slot: MemberDescriptorType) -> None:
        self._slot = slot

    def __get__(self, owner: Record | None, _: type | None = None) -> object:
        if owner is None:
            return self
        value = self._slot.__get__(owner)
        if type(value) is str:
            self._slot.__set__(owner, value := Path(value))
        elif type(value) is tuple and value and type(value[0]) is str:
            self._slot.__set__(owner, value := tuple(map(Path, value)))
        return value

    def __set__(self, owner: Record, value: object) -> None:
        self._slot.__set__(owner, value)


def paths_on_demand(cls: type[Record], *fields: str) -> None:
    """Lets these fields be given as text. Before Python 3.12 a `Path` is parsed as it is made,
    which would be half the time of a listing, and most of its paths are never looked at."""
    for name in fields:
        setattr(cls, name, _OnDemand(vars(cls)[name]))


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
