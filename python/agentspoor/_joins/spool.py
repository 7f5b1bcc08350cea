"""Sorting more items than fit in memory."""

from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from typing import IO, Any, Generic, TypeVar

from agentspoor._model.errors import AgentspoorError

T = TypeVar("T")

# Roughly the bytes that a spool holds before it writes a sorted run to its file.
MEMORY = 48 << 20
_BATCH = 32
_KEY = itemgetter(0)


def no_room(error: OSError, folder: str | None) -> AgentspoorError:
    named = f" {folder}" if folder else ""
    return AgentspoorError(
        f"the temporary folder{named} is full or cannot be written ({error.strerror}); "
        "make room there, or set TMPDIR to another folder"
    )


class Spool(Generic[T]):
    """Gives items back in order of their keys, once. Equal keys keep their order.

    The file has no name and is private to this process, so unpickling it is safe.
    """

    def __init__(self) -> None:
        self._items: list[tuple[Any, T]] = []
        self._weight = 0
        self._file: IO[bytes] | None = None
        self._runs: list[tuple[int, int]] = []

    def add(self, key: Any, item: T, weight: int) -> None:
        self._items.append((key, item))
        self._weight += weight
        if self._weight > MEMORY:
            self._spill()

    def _spill(self) -> None:
        import tempfile

        try:
            self._write_run()
        except OSError as error:
            if self._file:
                # Closing tries the failed write again.
                with suppress(OSError):
                    self._file.close()
            raise no_room(error, tempfile.tempdir) from None

    def _write_run(self) -> None:
        import pickle
        import tempfile

        self._file = file = self._file or tempfile.TemporaryFile(prefix="agentspoor-")  # noqa: SIM115
        self._items.sort(key=_KEY)
        start = file.tell()
        for at in range(0, len(self._items), _BATCH):
            pickle.dump(self._items[at : at + _BATCH], file, pickle.HIGHEST_PROTOCOL)
        file.flush()
        self._runs.append((start, file.tell()))
        self._items, self._weight = [], 0

    @staticmethod
    def _read(file: IO[bytes], at: int, end: int) -> Iterator[tuple[Any, T]]:
        import pickle

        while at < end:
            file.seek(at)
            batch = pickle.load(file)
            at = file.tell()
            yield from batch

    def __iter__(self) -> Iterator[tuple[Any, T]]:
        if self._file is None:
            items, self._items = sorted(self._items, key=_KEY), []
            items.reverse()
            while items:
                yield items.pop()
            return
        import heapq

        self._spill()
        with self._file as file:
            yield from heapq.merge(*(self._read(file, *run) for run in self._runs), key=_KEY)
