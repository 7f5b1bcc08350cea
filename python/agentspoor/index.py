"""The optional index. Searches use it once it exists; it never changes an answer."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from agentspoor._engine import indexes as _place
from agentspoor._engine.chunks import read_index_summary
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._model.errors import AgentspoorError
from agentspoor._model.options import Options, PathLike, Paths, as_list
from agentspoor._model.record import Record, record

__all__ = ["Status", "build", "drop", "status"]


@record
class Status(Record):
    """One root's index. Of `files` that could be indexed, `indexed_files` are up to date."""

    root: Path
    path: Path
    exists: bool
    files: int
    indexed_files: int
    updated_files: int
    store_bytes: int
    index_bytes: int
    damaged_segments: int
    # A folder above the root whose own index is used for it too.
    covered_by: Path | None = None


def _folder(root: str) -> Path:
    name = hashlib.sha256(os.fsencode(_place.as_root(root))).hexdigest()[:16]
    return Path(_place.cache_folder(), name)


def _run(plan: Plan, root: str, *, dry_run: bool) -> Status:
    folder = _folder(root)
    plan.roots.paths = [root]
    scanner = Scanner(plan, {"name": "index", "dry_run": dry_run}, indexes=[str(folder)])
    summary = read_index_summary(scanner)
    if summary["error"]:
        raise AgentspoorError(f"cannot write the index in {folder}: {summary['error']}")
    return Status(
        root=Path(root),
        path=folder,
        exists=folder.is_dir(),
        files=summary["files"],
        indexed_files=summary["indexed_files"],
        updated_files=summary["read"],
        store_bytes=summary["bytes"],
        index_bytes=sum(_size(file) for file in folder.glob("*.segment")),
        damaged_segments=summary["damaged_segments"],
        covered_by=Path(above) if (above := _place.indexed_above(root)) else None,
    )


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:  # Another process has just replaced it.
        return 0


def _prepare(root: str) -> None:
    folder = _folder(root)
    try:
        folder.parents[2].mkdir(parents=True, exist_ok=True)
        for private in (folder.parents[1], folder.parent, folder):
            private.mkdir(mode=0o700, exist_ok=True)
            private.chmod(0o700)
        for name, content in ((_place.ROOT_FILE, _place.as_root(root)), ("lock", "")):
            with open(
                folder / name, "wb", opener=lambda p, flags: os.open(p, flags, 0o600)
            ) as file:
                file.write(os.fsencode(content))
    except OSError as error:
        raise AgentspoorError(f"cannot write the index in {folder}: {error.strerror}") from None


def build(
    paths: Paths = None,
    *,
    demo: bool = False,
    all_users: bool = False,
    homes: PathLike | None = None,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[Status]:
    """Build or update the index of each root. Only new and changed files are read."""
    options = Options(
        demo=demo, all_users=all_users, homes=homes, threads=threads, progress=progress
    )
    plan = Plan(paths, options)
    roots = list(dict.fromkeys(plan.roots.paths))
    for root in roots:
        _prepare(root)
    return [_run(plan, root, dry_run=False) for root in roots]


def status(
    paths: Paths = None,
    *,
    demo: bool = False,
    all_users: bool = False,
    homes: PathLike | None = None,
) -> list[Status]:
    """How much of each root its index covers now."""
    plan = Plan(paths, Options(demo=demo, all_users=all_users, homes=homes))
    return [_run(plan, root, dry_run=True) for root in dict.fromkeys(plan.roots.paths)]


def drop(paths: Paths = None) -> list[Path]:
    """Delete the indexes of roots at or below `paths`, or every index. Returns their folders."""
    given = as_list(paths)
    wanted = None if given is None else tuple(map(_place.as_root, given))
    own = {str(_folder(path)) for path in given or ()}
    dropped = []
    for folder, root in _place.all_indexes().items():
        if wanted is None or folder in own or (root or "").startswith(wanted):
            try:
                shutil.rmtree(folder)
            except OSError as error:
                raise AgentspoorError(f"cannot delete {folder}: {error.strerror}") from None
            dropped.append(Path(folder))
    return dropped
