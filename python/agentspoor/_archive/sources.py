"""Which files to copy, and where each belongs in the archive."""

import os
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agentspoor._archive import reading
from agentspoor._archive.layout import BOOKKEEPING, WAL, place_of
from agentspoor._archive.manifest import Entry, Manifest, ManifestError
from agentspoor._model.account import Problem
from agentspoor._model.errors import UsageError

_HOST = re.compile(r"[A-Za-z0-9_]([A-Za-z0-9_.@-]{0,251}[A-Za-z0-9_])?")


class Evidence(NamedTuple):
    """A file that an archive should keep."""

    path: Path
    harness: str | None
    session_id: str | None
    is_database: bool
    # Of a database that also holds credentials, the only tables that are kept.
    tables: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Source:
    """A file to copy. `origin` is its entry, if it lies in another archive."""

    path: Path
    place: str
    host: str
    harness: str | None
    session_id: str | None
    origin: Entry | None = None
    # A database is only whole with its write-ahead log, so the two are copied as one.
    wal: "Source | None" = None
    # If there are any, the copy is an extract of these.
    tables: tuple[str, ...] = ()


def host_name(given: str | None) -> str:
    if given is None:
        return re.sub(r"[^A-Za-z0-9_.-]", "_", socket.gethostname()).strip(".-") or "localhost"
    if not _HOST.fullmatch(given) or given in BOOKKEEPING:
        raise UsageError(
            f"host: {given!r} cannot name a folder; use letters and digits, with . _ @ - between"
        )
    return given


def choose(found: Iterable[Evidence], root: Path, host: str) -> tuple[list[Source], list[Problem]]:
    """The sources among the inventory's files, leaving out the archive's own."""
    real_root = os.path.realpath(root)
    problems: list[Problem] = []

    @cache
    def in_root(folder: Path) -> bool:
        return Path(os.path.realpath(folder)).is_relative_to(real_root)

    @cache
    def load(archive: Path) -> Manifest | None:
        try:
            return Manifest.load(archive)
        except ManifestError as error:
            problems.append(Problem(path=error.path, offset=None, reason=error.reason))
            return None

    enclosing = cache(reading.enclosing)

    def source_of(path: Path, item: Evidence) -> Source:
        source = Source(path, place_of(host, path), host, item.harness, item.session_id)
        # A copy of a copy keeps the host and the path that it first came from.
        if (archive := enclosing(path.parent)) and (manifest := load(archive)):
            place = path.relative_to(archive).as_posix()
            if entries := manifest.allowed(place):
                return replace(source, place=place, host=entries[0]["host"], origin=entries[0])
        return source

    sources: dict[Path, Source] = {}
    logs: set[Path] = set()
    for item in found:
        path = Path(os.path.abspath(item.path))
        if in_root(path.parent):
            continue
        sources[path] = source_of(path, item)
        if item.tables:
            logs.update(Path(f"{path}{end}") for end in (WAL, "-shm"))
            # Another archive's extract is copied as it is, so that it keeps its hash.
            if not ((origin := sources[path].origin) and origin.get("extract")):
                sources[path] = replace(sources[path], tables=item.tables)
        elif item.is_database and not path.name.endswith(WAL):
            wal = replace(source_of(Path(f"{path}{WAL}"), item), place=sources[path].place + WAL)
            sources[path] = replace(sources[path], wal=wal)
    logs.update(source.wal.path for source in sources.values() if source.wal)
    chosen = [source for path, source in sources.items() if path not in logs]
    return sorted(chosen, key=lambda source: source.place), problems
