"""`verify`: every file against the manifest, and the manifest against the folder."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agentspoor._archive import disk, reading
from agentspoor._archive.layout import JOURNAL, KEPT_DRAFT, LOCK, LOST_AND_FOUND, MANIFEST, STAGING
from agentspoor._archive.lock import locked
from agentspoor._archive.manifest import Entry, Manifest, total_size
from agentspoor._archive.records import Verification
from agentspoor._model.account import Problem
from agentspoor._model.errors import AgentspoorError, NotFoundError
from agentspoor._model.options import PathLike


def verify_archive(dest: PathLike) -> Verification:
    root = Path(os.path.abspath(dest))
    _require_archive(root)
    with locked(root, writing=False):
        manifest = Manifest.load(root)
        errors: list[Problem] = []
        present = set(_places(root, errors))
        unlisted = [error.path for error in errors]

        def judge(place: str) -> Entry | None:
            """The entry that the file matches."""
            try:
                allowed = manifest.allowed(place)
                return next((entry for entry in allowed if disk.matches(root / place, entry)), None)
            except OSError as error:
                errors.append(Problem(path=root / place, offset=None, reason=disk.reason(error)))
                return None

        listed = sorted(filter(manifest.allowed, present))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            matched = dict(zip(listed, pool.map(judge, listed), strict=True))

    def paths(places: set[str]) -> tuple[Path, ...]:
        return tuple(root / place for place in sorted(places))

    unread = {error.path for error in errors}
    differing = paths({place for place, entry in matched.items() if entry is None})
    changed = tuple(path for path in differing if path not in unread)
    absent = paths(manifest.files.keys() - present - manifest.leaving)
    missing = tuple(path for path in absent if not any(map(path.is_relative_to, unlisted)))
    added = paths(present - matched.keys())
    entries = manifest.files | {place: entry for place, entry in matched.items() if entry}
    return Verification(
        path=root,
        ok=not (changed or missing or added or errors),
        changed=changed,
        missing=missing,
        added=added,
        errors=tuple(sorted(errors, key=lambda error: error.path)),
        interrupted=manifest.interrupted,
        hosts=tuple(sorted({entry["host"] for entry in entries.values()})),
        files=len(entries),
        bytes=total_size(entries.values()),
        manifest_sha256=manifest.sha256,
    )


def _require_archive(root: Path) -> None:
    try:
        os.lstat(root / MANIFEST)
    except (FileNotFoundError, NotADirectoryError):
        if not os.path.exists(root):
            raise NotFoundError(f"{root}: no such folder") from None
        outer = reading.enclosing(root)
        hint = f"; it lies inside the archive {outer}" if outer else ""
        raise NotFoundError(f"{root} is not an archive: it has no {MANIFEST}{hint}") from None
    except OSError as error:
        raise AgentspoorError(f"cannot read {root}: {disk.reason(error)}") from None


def _places(root: Path, errors: list[Problem]) -> Iterator[str]:
    """Everything in the archive but its folders and bookkeeping. No link is followed."""
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        try:
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        prefixes.append(f"{prefix}{entry.name}/")
                    elif not _is_bookkeeping(prefix, entry):
                        yield prefix + entry.name
        except OSError as error:
            # Only root may list a mount point's lost+found.
            if prefix != f"{LOST_AND_FOUND}/" or not isinstance(error, PermissionError):
                errors.append(Problem(path=root / prefix, offset=None, reason=disk.reason(error)))


def _is_bookkeeping(prefix: str, entry: os.DirEntry[str]) -> bool:
    """Whether `archive` could have left this file. A name alone must not hide a planted one."""
    place, plain = prefix + entry.name, entry.is_file(follow_symlinks=False)
    if prefix == f"{STAGING}/":
        return plain and (entry.name.isdecimal() or entry.name in (KEPT_DRAFT, MANIFEST))
    if place == LOCK:
        return plain and entry.stat().st_size == 0
    return place == MANIFEST or (place == JOURNAL and plain)
