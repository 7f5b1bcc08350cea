"""File operations that are private to the user, durable, and never open a pipe."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

CHUNK = 1 << 20

_NO_WAIT: int = getattr(os, "O_NONBLOCK", 0)
_NO_LINK: int = getattr(os, "O_NOFOLLOW", 0)


def reason(error: OSError) -> str:
    return error.strerror or str(error)


def open_regular(path: Path) -> BinaryIO:
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError("not a regular file")
    # Should a pipe take its place just now, opening it must still not block.
    return open(path, "rb", buffering=0, opener=lambda name, how: os.open(name, how | _NO_WAIT))


def open_private(name: str | Path, how: int) -> int:
    return os.open(name, how | _NO_LINK | _NO_WAIT, 0o600)


def chunks(file: BinaryIO, count: int) -> Iterator[bytes]:
    """The next `count` bytes, or fewer if the file ends."""
    while count > 0 and (chunk := file.read(min(count, CHUNK))):
        count -= len(chunk)
        yield chunk


def read(path: Path) -> bytes:
    with open_regular(path) as file:
        return file.read()


def write(path: Path, data: Iterable[bytes], *, append: bool = False) -> None:
    with open(path, "ab" if append else "wb", opener=open_private) as file:
        file.writelines(data)
        file.flush()
        os.fsync(file.fileno())


def size_of(path: Path) -> int | None:
    """The size of a regular file; None for a link, a folder or nothing."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def matches(path: Path, entry: Mapping[str, object]) -> bool:
    """Whether a regular file with the entry's size and SHA-256 is at this path."""
    size = size_of(path)
    if size is None or size != entry["size"]:
        return False
    digest = hashlib.sha256()
    with open_regular(path) as file:
        for chunk in chunks(file, size):
            digest.update(chunk)
    return digest.hexdigest() == entry["sha256"]


def make_folder(path: Path) -> None:
    """Make a private folder. A link in its place could lead out of the archive."""
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            raise OSError(f"{path} is in the way: it is not a folder") from None


def sync_folder(path: Path) -> None:
    # Windows and some network file systems cannot do this.
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
