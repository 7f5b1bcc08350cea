"""The manifest, and the journal that keeps it true while files are being put in place.

A file is announced in the journal before it is touched, and then changes by one rename. So
whenever a run stops, each file matches either its manifest entry or its journal entry.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NotRequired, Self, TypedDict

from agentspoor._archive import disk
from agentspoor._archive.layout import BOOKKEEPING, JOURNAL, MANIFEST, STAGING
from agentspoor._model.errors import AgentspoorError
from agentspoor._model.json import loads
from agentspoor._model.times import rfc3339

_FORMAT = "agentspoor-archive"
_VERSION = 1
_SHA256 = re.compile("[0-9a-f]{64}")


class Entry(TypedDict):
    """One copy. It stays a dict so that fields from later releases survive an update."""

    path: str
    sha256: str
    size: int
    host: str
    source: str
    modified: NotRequired[str | None]
    archived: NotRequired[str]
    superseded: NotRequired[str]
    harness: NotRequired[str | None]
    session_id: NotRequired[str | None]
    stamp: NotRequired[str | None]
    extract: NotRequired[list[str]]


class ManifestError(AgentspoorError):
    """The manifest or the journal is damaged, or of a later version."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


def now() -> str:
    return rfc3339(datetime.now(UTC))


@dataclass
class Manifest:
    """An archive's entries by path. `arriving` and `leaving` are what the journal announces."""

    root: Path
    header: dict[str, Any]
    files: dict[str, Entry] = field(default_factory=dict)
    arriving: dict[str, Entry] = field(default_factory=dict)
    leaving: set[str] = field(default_factory=set)
    interrupted: bool = False
    sha256: str = ""

    @classmethod
    def create(cls, root: Path) -> Self:
        manifest = cls(root, {"format": _FORMAT, "version": _VERSION, "created": now()})
        manifest.save()
        return manifest

    @classmethod
    def load(cls, root: Path) -> Self:
        path = root / MANIFEST
        try:
            data = disk.read(path)
            header = loads(data)
            if not isinstance(header, dict) or header.get("format") != _FORMAT:
                raise ValueError(f'"format" is not "{_FORMAT}"')
            version = header.get("version")
            if type(version) is not int or version < 1:
                raise ValueError("it has no version")
            if version > _VERSION:
                raise ManifestError(
                    path,
                    f"the archive is of version {version} and this release reads up to "
                    f"version {_VERSION}; upgrade agentspoor",
                )
            files = _entries(header.pop("files", None))
            manifest = cls(root, header, files, sha256=hashlib.sha256(data).hexdigest())
            # A run that is killed before it has a journal leaves only this folder.
            manifest.interrupted = os.path.lexists(root / STAGING)
            path = root / JOURNAL
            manifest._read_journal()
        except OSError as error:
            raise ManifestError(path, f"cannot be read: {disk.reason(error)}") from None
        except ValueError as error:
            raise ManifestError(path, f"damaged or cut short: {error}") from None
        return manifest

    def _read_journal(self) -> None:
        try:
            data = disk.read(self.root / JOURNAL)
        except FileNotFoundError:
            return
        self.interrupted = True
        # A line without its newline was never acted on.
        for step in map(loads, data.split(b"\n")[:-1]):
            if not isinstance(step, dict) or not isinstance(step.get("removed"), list):
                raise ValueError("a line is not a journal entry")
            self.arriving |= _entries(step.get("files"))
            self.leaving.update(map(_inside, step["removed"]))

    def allowed(self, place: str) -> list[Entry]:
        """The entries that the file at this place may match."""
        return [entries[place] for entries in (self.files, self.arriving) if place in entries]

    def announce(self, entries: list[Entry], removed: list[str]) -> None:
        line = json.dumps({"files": entries, "removed": removed}) + "\n"
        disk.write(self.root / JOURNAL, [line.encode()], append=True)
        disk.sync_folder(self.root)

    def begin(self) -> None:
        """Start the journal, so that a run which stops before its first copy is known too."""
        self.announce([], [])

    def end(self) -> None:
        """End a journal that announced nothing."""
        (self.root / JOURNAL).unlink(missing_ok=True)

    def recover(self) -> None:
        """Record as much of an interrupted run as took effect."""
        for place in self.leaving:
            if not os.path.lexists(self.root / place):
                self.files.pop(place, None)
        for place, entry in self.arriving.items():
            copy = self.root / place
            if disk.matches(copy, entry) if place in self.files else os.path.lexists(copy):
                self.files[place] = entry
        self.save()

    def save(self) -> None:
        """Replace the manifest in one step, with one entry a line, and end the journal."""
        self.header["updated"] = now()
        entries = ",\n".join(json.dumps(self.files[place]) for place in sorted(self.files))
        data = f'{json.dumps(self.header)[:-1]}, "files": [\n{entries}\n]}}\n'.encode()
        draft = self.root / STAGING / MANIFEST
        disk.write(draft, [data])
        os.replace(draft, self.root / MANIFEST)
        disk.sync_folder(self.root)
        (self.root / JOURNAL).unlink(missing_ok=True)
        self.arriving, self.leaving, self.interrupted = {}, set(), False
        self.sha256 = hashlib.sha256(data).hexdigest()


def total_size(entries: Iterable[Entry]) -> int:
    return sum(entry["size"] for entry in entries)


def _entries(values: Any) -> dict[str, Entry]:
    if not isinstance(values, list):
        raise ValueError('"files" is not a list')
    entries = {}
    for number, entry in enumerate(values, 1):
        if not (
            isinstance(entry, dict)
            and type(entry.get("size")) is int
            and entry["size"] >= 0
            and all(isinstance(entry.get(key), str) for key in ("sha256", "host", "source"))
            and _SHA256.fullmatch(entry["sha256"])
        ):
            raise ValueError(f"entry {number} lacks a valid sha256, size, host or source")
        entries[_inside(entry.get("path"))] = values[number - 1]
    if len(entries) < len(values):
        raise ValueError("a path is listed twice")
    return entries


def _inside(place: object) -> str:
    """An archive can come from anywhere, so its manifest must not reach out of it."""
    if isinstance(place, str) and b"\0" not in os.fsencode(place):
        parts = re.split(r"[\\/:]", place) if os.name == "nt" else place.split("/")
        if parts[0] not in BOOKKEEPING and {"", ".", ".."}.isdisjoint(parts):
            return place
    raise ValueError(f"{place!r} is not a path inside the archive")
