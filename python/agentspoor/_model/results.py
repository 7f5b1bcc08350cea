"""What searches and readers return their records in."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Generic, Self, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

    from agentspoor._model.account import Account

T = TypeVar("T")


class Results(Generic[T]):
    """Yields records. `account` is final once the results are exhausted or closed."""

    def __init__(
        self, items: Iterator[T], account: Callable[[], Account], stop: Callable[[], object]
    ) -> None:
        self._items = items
        self._account = account
        self._stop = stop

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        return next(self._items)

    @property
    def account(self) -> Account:
        return self._account()

    def close(self) -> None:
        """Stop the scan and release its threads and temporary files."""
        if close := getattr(self._items, "close", None):
            close()
        self._items = iter(())
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class FileList(list["Path"]):
    """A list of paths with the `account` of the search that made it.

    `hosts` has the host of each path, which is None unless a fleet's own stores were searched.
    """

    account: Account
    hosts: tuple[str | None, ...]
