"""The names inside an archive. They are part of the format: see docs/archive.md."""

import re
from pathlib import PurePath

MANIFEST = "agentspoor-archive.json"
JOURNAL = "agentspoor-archive.journal"
LOCK = "agentspoor-archive.lock"
STAGING = "agentspoor-archive.staging"
# It is there when the archive has a file system to itself.
LOST_AND_FOUND = "lost+found"
BOOKKEEPING = frozenset({MANIFEST, JOURNAL, LOCK, STAGING, LOST_AND_FOUND})
# Staging holds this, a draft of the manifest, and numbered copies.
KEPT_DRAFT = "kept"

WAL = "-wal"


def place_of(host: str, source: PurePath) -> str:
    """Where the copy of an absolute path lies, relative to the archive."""
    drive = [part for part in re.split(r"[\\/:?]", source.drive) if part]
    return "/".join(map(_escape, [host, *drive, *source.parts[1:]]))


def kept_place(place: str, version: int, *, wal: bool) -> str:
    """Where an earlier version lies. SQLite finds a log by its database's name plus -wal."""
    return f"{place.removesuffix(WAL)}.v{version}{WAL}" if wal else f"{place}.v{version}"


def unversioned(path: str) -> str:
    """The path of the present copy, given that of any version."""
    return re.sub(r"\.v[0-9]+$", "", path)


def is_superseded(path: str) -> bool:
    """Whether this is an earlier version that an archive kept."""
    return ".v" in path[-8:] and path.rpartition(".v")[2].isdigit()


def _escape(name: str) -> str:
    """A search skips names that start with agentspoor-, which must not hide evidence."""
    return f"_{name}" if name.lstrip("_").startswith("agentspoor-") else name


def unescape(name: str) -> str:
    return name.removeprefix("_") if name.lstrip("_").startswith("agentspoor-") else name
