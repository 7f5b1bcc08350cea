"""A run's files: those that its manifest names, and those that are there."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import Literal

from agentspoor.runs._folder import Folder
from agentspoor.runs._records import Artifact
from agentspoor.runs._values import integer, mapping, text

_MANIFEST = "artifacts.json"
_MOST_LISTED = 200


@dataclass(frozen=True, slots=True)
class Artifacts:
    source: Literal["manifest", "listing"]
    files: tuple[Artifact, ...]
    total: int | None
    truncated: bool
    unlisted: tuple[Artifact, ...] = ()


def resolve(folder: Folder, run_id: str, stored: str) -> str | None:
    """A stored path as a name inside the folder, or None if it points elsewhere.

    An absolute path names where the run was written, so only what follows the run id is used.
    """
    path = stored.replace("\\", "/")
    if re.match(r"/|[A-Za-z]:", path):
        path = path.partition(f"/{run_id}/")[2]
    name = PurePosixPath(path)
    inside = name.parts and not name.is_absolute() and ".." not in name.parts
    return str(name) if inside and folder.holds(str(name)) else None


def read_artifacts(folder: Folder, run_id: str, *, ended: bool) -> Artifacts:
    # LingTai writes the manifest last, so a live run has none.
    manifest = folder.read_object(_MANIFEST) if ended or folder.has(_MANIFEST) else None
    entries = None if manifest is None else manifest.get("artifacts")
    if manifest is None or not isinstance(entries, list):
        if manifest is not None:
            folder.note(_MANIFEST, "it has no list of artifacts")
        files, more = _listing(folder, set())
        return Artifacts("listing", files, None if more else len(files), more)
    named = []
    for entry in map(mapping, entries):
        stored = text(entry.get("path"))
        if stored is None:
            folder.note(_MANIFEST, "an entry has no path")
        elif name := resolve(folder, run_id, stored):
            named.append(_artifact(folder, name, text(entry.get("role")), entry.get("size")))
        else:
            folder.note(_MANIFEST, f"an entry points outside the run and is ignored: {stored}")
    unlisted, more = _listing(folder, {_MANIFEST, *(artifact.name for artifact in named)})
    return Artifacts(
        "manifest",
        tuple(named),
        integer(manifest.get("artifacts_total")),
        manifest.get("truncated") is True or more,
        unlisted,
    )


def _artifact(folder: Folder, name: str, role: str | None = None, size: object = None) -> Artifact:
    try:
        now = folder.stat(name).st_size
    except OSError as error:
        now = None
        if not isinstance(error, FileNotFoundError):
            folder.note(name, error)
    path = folder.path / name
    return Artifact(name=name, path=path, role=role, size=now, recorded_size=integer(size))


def _listing(folder: Folder, known: set[str]) -> tuple[tuple[Artifact, ...], bool]:
    names = list(islice((name for name in _names(folder) if name not in known), _MOST_LISTED + 1))
    return tuple(_artifact(folder, name) for name in names[:_MOST_LISTED]), len(
        names
    ) > _MOST_LISTED


def _names(folder: Folder) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        folder.note(os.path.relpath(error.filename, folder.path), error)

    for parent, folders, files in os.walk(folder.path, onerror=unreadable):
        # LingTai's own folders come first, so that a large output folder cannot crowd them out.
        folders.sort(key=lambda name: (name not in ("logs", "history", "control"), name))
        prefix = PurePosixPath(os.path.relpath(parent, folder.path).replace(os.sep, "/"))
        yield from (str(prefix / name) for name in sorted(files))
