"""What every public record shares: its JSON form and its pickled form."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from copy import copy
from datetime import datetime
from functools import cache
from itertools import chain
from pathlib import Path
from types import MemberDescriptorType
from typing import Any, ClassVar, TypeVar, dataclass_transform

from agentspoor._model.times import rfc3339

_PLAIN = frozenset({str, int, float, bool, type(None)})
# The options of a dataclass, and the methods that each has it write.
_WRITTEN = {"init": ("__init__",), "repr": ("__repr__",), "eq": ("__eq__", "__hash__")}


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


def _set(self: Record, name: str, value: object) -> None:
    if name in self.__dataclass_fields__:
        raise dataclasses.FrozenInstanceError(f"cannot assign to field {name!r}")
    object.__setattr__(self, name, value)


def _delete(self: Record, name: str) -> None:
    if name in self.__dataclass_fields__:
        raise dataclasses.FrozenInstanceError(f"cannot delete field {name!r}")
    object.__delattr__(self, name)


class _Deferred:
    """Stands for a method that `dataclasses` writes, until it is first used.

    Writing them all would be a fifth of a command's start-up, and few are ever called.
    """

    def __init__(self, cls: type[Record], name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: Record | None, owner: type | None = None) -> object:
        cls, name = self._cls, self._name
        own = {field.name: copy(field) for field in cls.__dataclass_fields__.values()}
        annotations = {field.name: field.type for field in own.values()}
        twin: type = type(cls.__qualname__, (), {**own, "__annotations__": annotations})
        twin.__module__, twin.__doc__ = cls.__module__, "Lends its methods."
        wanted = {option: name in methods for option, methods in _WRITTEN.items()}
        method = vars(dataclasses.dataclass(twin, frozen=True, **wanted))[name]
        setattr(cls, name, method)
        return method.__get__(instance, owner)


@dataclass_transform(
    frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,)
)
def record(cls: type[_R]) -> type[_R]:
    """Makes a frozen dataclass that is pickled by field name, so that fields can be added."""
    # Freezing has methods written too, and is needed only to extend a frozen class.
    options = dict.fromkeys(_WRITTEN, False) | {"frozen": dataclasses.is_dataclass(cls)}
    made = dataclasses.dataclass(cls, slots=True, kw_only=True, **options)
    for option in options:
        setattr(vars(made)["__dataclass_params__"], option, True)
    for name in chain(*_WRITTEN.values()):
        setattr(made, name, _Deferred(made, name))
    made.__setattr__, made.__delattr__ = _set, _delete  # type: ignore[method-assign,assignment]
    made.__getstate__ = _get_state  # type: ignore[method-assign,assignment]
    made.__setstate__ = _set_state  # type: ignore[attr-defined]
    return made


@cache
def draft(cls: type) -> Callable[[], Any]:
    """Makes blank records, for code that makes very many: it is several times faster than `cls()`.

    The caller sets every field, and then has it `finished`.
    """
    plain = {name: getattr(object, name) for name in ("__init__", "__setattr__", "__delattr__")}
    return type(cls.__name__, (cls,), {"__slots__": (), **plain})


def finished(made: Any) -> Any:
    """Makes a draft the frozen record that it stands for."""
    made.__class__ = made.__class__.__base__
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


def readable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def path_fields(name: str, path: str) -> dict[str, str]:
    if (shown := readable(path)) == path:
        return {name: path}
    from base64 import b64encode

    return {name: shown, f"{name}_base64": b64encode(os.fsencode(path)).decode()}


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return readable(str(value))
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
