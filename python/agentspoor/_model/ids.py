"""Ids as people type them: only the start, and in any case."""

from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")


def starts_id(prefix: str, whole: str) -> bool:
    return whole.lower().startswith(prefix.lower())


def closest(prefix: str, fits: list[_T], id_of: Callable[[_T], str]) -> list[_T]:
    """Of those that `prefix` starts, the ones whose whole id it is, or else all."""
    whole = [fit for fit in fits if len(id_of(fit)) == len(prefix)]
    return [fit for fit in whole if id_of(fit) == prefix] or whole or fits
