"""`archive`: bringing an archive up to date, a batch of files at a time."""

import errno
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from agentspoor._archive import disk, reading
from agentspoor._archive.layout import BOOKKEEPING, KEPT_DRAFT, MANIFEST, STAGING
from agentspoor._archive.lock import locked
from agentspoor._archive.manifest import Manifest, total_size
from agentspoor._archive.records import ArchiveResult
from agentspoor._archive.sources import Evidence, Source, choose, host_name
from agentspoor._archive.staging import Extractor, Plan, Stager
from agentspoor._model.account import Problem
from agentspoor._model.errors import AgentspoorError, UsageError
from agentspoor._model.options import PathLike

_BATCH = 256
# More than the cores: a thread spends most of its time waiting for the disk to confirm.
_THREADS = 8
_FULL = (errno.ENOSPC, errno.EDQUOT)


def write_archive(
    gather: Callable[[], tuple[list[Evidence], list[Problem]]],
    extractor: Extractor,
    out: PathLike,
    host: str | None,
) -> ArchiveResult:
    """`gather` gives the files to copy, and what went wrong in listing them."""
    if not os.fspath(out):
        raise UsageError("out: the name of the archive is empty")
    root, host = Path(os.path.abspath(out)), host_name(host)
    try:
        _check_destination(root)
        # Listed first, so that a wrong path or filter leaves no empty archive behind.
        files, problems = gather()
        sources, errors = choose(files, root, host)
        errors += _gaps(problems, sources, root)
        root.mkdir(0o700, parents=True, exist_ok=True)
        with locked(root, writing=True):
            return _Update(root, list(dict.fromkeys(errors))).run(sources, extractor)
    except AgentspoorError:
        raise
    except OSError as error:
        intact = "; what it held before is intact" if os.path.exists(root / MANIFEST) else ""
        raise AgentspoorError(f"cannot write {root}: {disk.reason(error)}{intact}") from None


def _check_destination(root: Path) -> None:
    if outer := reading.enclosing(root.parent):
        raise UsageError(f"{root} lies inside the archive {outer}")
    if not os.path.lexists(root):
        return
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder")
    if not BOOKKEEPING.issuperset(os.listdir(root)) and not os.path.lexists(root / MANIFEST):
        raise UsageError(f"{root} is neither empty nor an archive: it has no {MANIFEST}")


def _gaps(problems: list[Problem], sources: list[Source], root: Path) -> Iterator[Problem]:
    """What the inventory could not reach. Damage inside a file that is copied is no gap."""
    copied = {source.path for source in sources}
    for error in problems:
        if not (error.searched or error.path in copied or error.path.is_relative_to(root)):
            yield error


class _Update:
    def __init__(self, root: Path, errors: list[Problem]) -> None:
        self._root = root
        self._errors = errors
        self._counts: Counter[str] = Counter()
        self._touched: set[Path] = set()
        self._dirty = False

    def run(self, sources: list[Source], extractor: Extractor) -> ArchiveResult:
        exists = os.path.lexists(self._root / MANIFEST)
        # Loaded before anything is touched: a later version may use these folders differently.
        manifest = Manifest.load(self._root) if exists else None
        staging = self._root / STAGING
        shutil.rmtree(staging, ignore_errors=True)
        disk.make_folder(staging)
        try:
            if manifest is None:
                with suppress(PermissionError):  # Not every file system has modes.
                    self._root.chmod(0o700)
                manifest = Manifest.create(self._root)
            elif manifest.interrupted:
                manifest.recover()
            reserved = {source.place for source in sources}
            for group in _rounds(sources):
                manifest.begin()
                self._copy_all(manifest, group, Stager(manifest, reserved, extractor))
                manifest.end()
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        return ArchiveResult(
            path=self._root,
            complete=not self._errors,
            added=self._counts["added"],
            grown=self._counts["grown"],
            rewritten=self._counts["rewritten"],
            restored=self._counts["restored"],
            unchanged=self._counts["unchanged"],
            bytes_copied=self._counts["bytes"],
            files=len(manifest.files),
            bytes=total_size(manifest.files.values()),
            manifest_sha256=manifest.sha256,
            errors=tuple(self._errors),
            extracts=tuple(
                source.path
                for source in sources
                if source.place in manifest.files and manifest.files[source.place].get("extract")
            ),
        )

    def _copy_all(self, manifest: Manifest, sources: list[Source], stager: Stager) -> None:
        def plan(source: Source) -> Plan:
            try:
                return stager.plan(source)
            except OSError as error:
                if error.errno in _FULL:
                    raise
                return Plan([], warning=disk.reason(error))

        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                for start in range(0, len(sources), _BATCH):
                    batch = sources[start : start + _BATCH]
                    plans = list(pool.map(plan, batch))
                    self._errors += (
                        Problem(path=source.path, offset=None, reason=made.warning)
                        for source, made in zip(batch, plans, strict=True)
                        if made.warning
                    )
                    self._apply(manifest, plans)
                list(pool.map(disk.sync_folder, self._touched))
            finally:
                stager.cancelled.set()
        if self._dirty:
            manifest.save()
            self._dirty = False

    def _apply(self, manifest: Manifest, plans: list[Plan]) -> None:
        kept = {place: entry for plan in plans for place, entry in plan.kept.items()}
        removed = [place for plan in plans for place in plan.removed]
        copies = [copy for plan in plans for copy in plan.copies]
        arriving = [*kept.values(), *(copy.entry for copy in copies if copy.staged)]
        if arriving or removed:
            manifest.announce(arriving, removed)
            self._dirty = True
        for place, entry in kept.items():
            self._duplicate(self._root / place, self._root / entry["path"])
            manifest.files[entry["path"]] = entry
        for place in removed:
            (self._root / place).unlink(missing_ok=True)
            del manifest.files[place]
        for copy in copies:
            place = copy.entry["path"]
            if copy.staged:
                target = self._root / place
                os.replace(copy.staged, target)
                if target.parent not in self._touched:
                    self._touched.update(
                        at for at in target.parents if at.is_relative_to(self._root)
                    )
                self._counts["bytes"] += copy.entry["size"]
            self._counts[copy.outcome] += 1
            # A first stamp only saves time, and is no reason to change the manifest's hash.
            stamp = manifest.files.get(place, copy.entry).get("stamp")
            self._dirty |= stamp not in (None, copy.entry.get("stamp"))
            manifest.files[place] = copy.entry

    def _duplicate(self, current: Path, kept: Path) -> None:
        """Give a copy its second name before its first is reused, so that it is never absent."""
        size = disk.size_of(current)
        if size is None:
            return  # It was lost earlier. Its entry stays, so that `verify` goes on saying so.
        try:
            os.link(current, kept)
        except OSError:  # No hard links on this file system.
            draft = self._root / STAGING / KEPT_DRAFT
            with disk.open_regular(current) as file:
                disk.write(draft, disk.chunks(file, size))
            status = current.stat()
            with suppress(OSError):
                os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
            os.replace(draft, kept)
        disk.sync_folder(kept.parent)


def _rounds(sources: list[Source]) -> Iterator[list[Source]]:
    """Groups in which no place occurs twice, as it can when archives are merged."""
    while sources:
        first: dict[str, Source] = {}
        sources = [source for source in sources if first.setdefault(source.place, source) != source]
        yield list(first.values())
