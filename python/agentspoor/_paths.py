"""Makes `Path` objects from the core's paths, which are already absolute and normalised."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

to_path: Callable[[str], Path] = Path

if sys.version_info < (3, 12) and os.name == "posix":
    # Python 3.11 parses a path at once, which is most of the cost of listing sessions. Later
    # versions are lazy, and 3.11 no longer changes, so its private constructor is safe to use.
    _from_parts: Callable[[str, str, list[str]], Path] = type(Path())._from_parsed_parts  # type: ignore[attr-defined]

    @lru_cache(16)
    def _folder_parts(folder: str) -> list[str] | None:
        parts = folder.split("/")
        return None if parts[0] or "" in parts[1:] else ["/", *parts[1:]]

    def _from_absolute(path: str) -> Path:
        folder, slash, name = path.rpartition("/")
        parts = _folder_parts(folder)
        return _from_parts("", "/", [*parts, name]) if parts and slash and name else Path(path)

    to_path = _from_absolute
