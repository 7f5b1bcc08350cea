"""What clients and workers send each other, packed so that Dask sees only bytes."""

import io
import pickle
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from agentspoor._engine.rows import Handoff
from agentspoor._model.account import Account

_PAGE = 256


class SentChunk(NamedTuple):
    """A chunk of the core's, in a form that can be pickled."""

    path: str
    transcript: str | None
    parents: list[str]
    json: bytes


class Reply(NamedTuple):
    """The outcome of one task. Its items stay compressed until they are read."""

    pages: list[bytes]
    account: Account
    handoffs: list[Handoff]

    def items(self) -> Iterator[Any]:
        for page in self.pages:
            yield from pickle.loads(zlib.decompress(page))


def _path(text: str) -> Path:
    return Path(text)


def pack(value: object) -> bytes:
    file = io.BytesIO()
    pickler = pickle.Pickler(file, 5)
    # A path's own pickle does not load on another system, nor on every Python version.
    pickler.dispatch_table = {type(Path()): lambda path: (_path, (str(path),))}
    pickler.dump(value)
    return file.getvalue()


def paginate(items: Iterable[object]) -> list[bytes]:
    rest, pages = iter(items), []
    while page := list(islice(rest, _PAGE)):
        pages.append(zlib.compress(pack(page), 1))
    return pages


def seal(value: object) -> io.BytesIO:
    """Dask logs the arguments of a call that fails, and this one's repr shows nothing."""
    return io.BytesIO(pack(value))


def unseal(sealed: io.BytesIO) -> Any:
    return pickle.loads(sealed.getvalue())
