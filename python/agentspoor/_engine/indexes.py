"""Where indexes are kept: one private folder for each root, under the user's cache folder."""

import os
from collections.abc import Iterable

ROOT_FILE = "root"


def cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.join(os.path.expanduser("~"), ".cache")
    return os.path.join(base, "agentspoor", "index")


def all_indexes() -> dict[str, str | None]:
    """Each index folder with its root, or None if that record is unreadable."""
    try:
        folders = sorted(entry.path for entry in os.scandir(cache_folder()) if entry.is_dir())
    except OSError:
        return {}
    found: dict[str, str | None] = {}
    for folder in folders:
        try:
            # Whoever can write to an index can hide files from a search.
            info = os.stat(folder)
            if hasattr(os, "geteuid") and (info.st_uid != os.geteuid() or info.st_mode & 0o022):
                continue
            with open(os.path.join(folder, ROOT_FILE), "rb") as file:
                root = os.fsdecode(file.read(1 << 16))
            found[folder] = root if os.path.isabs(root) and root.endswith(os.sep) else None
        except OSError:
            found[folder] = None
    return found


def as_root(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")


def indexes_for(roots: Iterable[str]) -> list[str]:
    """The indexes that may cover files under these roots. A wrong guess costs only time."""
    indexes = all_indexes()
    reals = [as_root(root) for root in roots] if indexes else []
    return [
        folder
        for folder, root in indexes.items()
        if root is None or any(real.startswith(root) or root.startswith(real) for real in reals)
    ]


def indexed_above(path: str) -> str | None:
    """The nearest folder above `path` that has an index."""
    own = as_root(path)
    above = (root for root in all_indexes().values() if root and root != own)
    return max((root for root in above if own.startswith(root)), key=len, default=None)
