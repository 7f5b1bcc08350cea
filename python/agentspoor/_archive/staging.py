"""Comparing a source with its copy, and staging what has to change. Nothing is replaced here."""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Literal

from agentspoor._archive import disk
from agentspoor._archive.layout import STAGING, WAL, kept_place
from agentspoor._archive.manifest import Entry, Manifest, now
from agentspoor._archive.sources import Source
from agentspoor._model.times import from_micros, rfc3339

Outcome = Literal["added", "grown", "rewritten", "restored", "unchanged"]
# Copies a database's tables into an empty file. Returns why rows may be missing, if they may.
Extractor = Callable[[Path, list[str], Path], str | None]

_ALTERED = "it does not match its own archive's manifest, so it was not copied"
_DATABASE_TRIES = 4
# The coarsest file clock in use (FAT). A write this soon after another may leave no trace,
# so a file that fresh gets no stamp and is hashed again next time.
_TICK_NS = 2_000_000_000


@dataclass(slots=True)
class Copy:
    """What a source holds now. `staged` is None if the archive has those bytes already."""

    entry: Entry
    outcome: Outcome
    staged: Path | None = None


@dataclass(slots=True)
class Plan:
    """The steps for one source, in order: keep earlier versions, remove, put copies in place."""

    copies: list[Copy]
    kept: dict[str, Entry] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    warning: str | None = None


class Stager:
    """Makes plans, on any number of threads."""

    def __init__(self, manifest: Manifest, reserved: Set[str], extractor: Extractor) -> None:
        self.cancelled = threading.Event()
        self._extractor = extractor
        self._root = manifest.root
        self._files = manifest.files
        self._reserved = reserved
        self._names = count()
        self._folders = {self._root}

    def plan(self, source: Source) -> Plan:
        if source.tables:
            plan = self._extract(source)
        else:
            plan = self._database(source, source.wal) if source.wal else Plan([self._copy(source)])
        if any(copy.staged for copy in plan.copies):
            self._make_folders((self._root / source.place).parent)
        if plan.removed or any(copy.outcome == "rewritten" for copy in plan.copies):
            plan.kept = self._keep(source)
        return plan

    def _database(self, database: Source, wal: Source) -> Plan:
        """Copy a database and its log as they were at one moment."""
        for left in reversed(range(_DATABASE_TRIES)):
            before = _stamps(database, wal)
            plan = Plan([self._copy(database)])
            with suppress(FileNotFoundError):
                _refuse_foreign_link(wal.path)
                plan.copies.append(self._copy(wal))
            if _stamps(database, wal) == before:
                break
            if not left:
                plan.warning = "it kept changing while it was copied, so the copy may be torn"
                break
            for copy in plan.copies:
                if copy.staged:
                    copy.staged.unlink()
        # An old log beside a newer database would be replayed into it.
        old, log = self._files.get(wal.place), plan.copies[1] if plan.copies[1:] else None
        stale = log is None or (log.staged and "rewritten" in (c.outcome for c in plan.copies))
        if old and old["size"] and stale:
            plan.removed.append(wal.place)
        return plan

    def _extract(self, source: Source) -> Plan:
        """Copy some tables of a database, with the rows that are still in its log."""
        old, intact = self._present(source)
        both = source, replace(source, path=Path(f"{source.path}{WAL}"))
        if old and intact and old.get("stamp") == " ".join(_stamps(*both)):
            return Plan([Copy(old, "unchanged")])
        if source.origin and not disk.matches(source.path, source.origin):
            raise OSError(_ALTERED)
        staged = self._root / STAGING / str(next(self._names))
        try:
            for _ in range(_DATABASE_TRIES):
                before, started = _stamps(*both), time.time_ns()
                statuses = [os.stat(own.path) for own in both if own is source or own.path.exists()]
                disk.write(staged, [])
                warning = self._extractor(source.path, list(source.tables), staged)
                if not warning or _stamps(*both) == before:
                    break
            entry, _ = self._read(replace(source, path=staged), None, 0)
            latest = max(statuses, key=lambda status: status.st_mtime_ns)
            with suppress(OSError):
                os.utime(staged, ns=(time.time_ns(), latest.st_mtime_ns))
            if not source.origin:
                entry |= {"source": str(source.path), "modified": _modified(latest)}
            is_settled = all(started - status.st_ctime_ns > _TICK_NS for status in statuses)
            entry |= {
                "size": os.path.getsize(staged),
                "stamp": " ".join(before) if is_settled and not warning else None,
                "extract": list(source.tables),
            }
            self._check_place(source, entry)
        except OSError:
            staged.unlink(missing_ok=True)
            raise
        if old is None or old["sha256"] != entry["sha256"]:
            return Plan([Copy(entry, "rewritten" if old else "added", staged)], warning=warning)
        if not intact:
            return Plan([Copy(entry, "restored", staged)], warning=warning)
        staged.unlink()
        return Plan([Copy({**old, "stamp": entry["stamp"]}, "unchanged")], warning=warning)

    def _present(self, source: Source) -> tuple[Entry | None, bool]:
        """The entry of a source's present copy, and whether a file of that size is in place."""
        old = self._files.get(source.place)
        return old, old is not None and disk.size_of(self._root / source.place) == old["size"]

    def _check_place(self, source: Source, entry: Entry) -> None:
        target = self._root / source.place
        is_unlisted = source.place not in self._files and os.path.lexists(target)
        if is_unlisted and not disk.matches(target, entry):
            raise OSError(f"{target} is in the way and the manifest does not list it")

    def _copy(self, source: Source) -> Copy:
        old, intact = self._present(source)
        status = os.stat(source.path)
        if old and intact:
            if old.get("stamp") == _stamp(status):
                return Copy(old, "unchanged")
            if status.st_size == old["size"]:
                entry, _ = self._read(source, None, 0)
                if entry["sha256"] == old["sha256"]:
                    return Copy({**old, "stamp": entry["stamp"]}, "unchanged")

        staged = self._root / STAGING / str(next(self._names))
        try:
            entry, prefix = self._read(source, staged, old["size"] if old else 0)
            if source.origin and entry["sha256"] != source.origin["sha256"]:
                raise OSError(_ALTERED)
            self._check_place(source, entry)
        except OSError:
            staged.unlink(missing_ok=True)
            raise
        if old is None:
            return Copy(entry, "added", staged)
        if prefix != old["sha256"]:
            return Copy(entry, "rewritten", staged)
        return Copy(entry, "grown" if intact else "restored", staged)

    def _read(self, source: Source, staged: Path | None, first: int) -> tuple[Entry, str]:
        """Hash a source, copying it if asked. Also returns the hash of its `first` bytes."""
        digest, size, prefix = hashlib.sha256(), 0, ""
        started = time.time_ns()
        with disk.open_regular(source.path) as file:
            # Stop at the size seen now: a live transcript may never stop growing.
            status = os.fstat(file.fileno())

            def hashed() -> Iterator[bytes]:
                nonlocal size, prefix
                for end in (min(first, status.st_size), status.st_size):
                    for chunk in disk.chunks(file, end - size):
                        if self.cancelled.is_set():
                            raise InterruptedError
                        digest.update(chunk)
                        size += len(chunk)
                        yield chunk
                    prefix = prefix or digest.hexdigest()

            if staged:
                disk.write(staged, hashed())
                # Some harnesses record no times, so the file's own is evidence too.
                with suppress(OSError):
                    os.utime(staged, ns=(time.time_ns(), status.st_mtime_ns))
            else:
                for _ in hashed():
                    pass
        entry = Entry(
            path=source.place,
            sha256=digest.hexdigest(),
            size=size,
            host=source.host,
            source=str(source.path),
            modified=_modified(status),
            archived=now(),
            harness=source.harness,
            session_id=source.session_id,
            stamp=_stamp(status) if started - status.st_ctime_ns > _TICK_NS else None,
        )
        if source.origin:
            entry = {**source.origin, "sha256": entry["sha256"], "stamp": entry["stamp"]}
        return entry, prefix

    def _keep(self, source: Source) -> dict[str, Entry]:
        """Entries for the present copies as an earlier version, by the place that each is at."""
        places = [source.place, *([source.wal.place] if source.wal else [])]
        for version in count(1):
            names = {at: kept_place(at, version, wal=at != source.place) for at in places}
            olds = {names[at]: self._files[at] for at in places if at in self._files}
            if all(self._holds(name, old) for name, old in olds.items()):
                break
            if not any(map(self._taken, names.values())):
                return {
                    old["path"]: {**old, "path": name, "superseded": now()}
                    for name, old in olds.items()
                }
        return {}  # A file that changes back and forth needs each version only once.

    def _holds(self, place: str, entry: Entry) -> bool:
        listed = self._files.get(place)
        same = listed is not None and listed["sha256"] == entry["sha256"]
        return same and place not in self._reserved and disk.matches(self._root / place, entry)

    def _taken(self, place: str) -> bool:
        if place in self._files or place in self._reserved:
            return True
        try:
            os.lstat(self._root / place)
        except FileNotFoundError:
            return False
        return True

    def _make_folders(self, folder: Path) -> None:
        if folder not in self._folders:
            self._make_folders(folder.parent)
            disk.make_folder(folder)
            self._folders.add(folder)


def _stamp(status: os.stat_result) -> str:
    """The change time shows a rewrite even when size and modification time were put back."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _stamps(*sources: Source) -> list[str]:
    stamps = []
    for source in sources:
        with suppress(FileNotFoundError):
            stamps.append(_stamp(os.stat(source.path)))
    return stamps


def _modified(status: os.stat_result) -> str | None:
    try:
        modified = from_micros(status.st_mtime_ns // 1000)
    except OverflowError:
        return None
    return rfc3339(modified) if modified else None


def _refuse_foreign_link(path: Path) -> None:
    """The inventory vets links, but a database's log is found here."""
    if os.lstat(path).st_uid != os.stat(path).st_uid:
        raise OSError(f"{path.name} is a link to another user's file")
