"""The Rust core. Requests are the JSON forms of the types in rust/core/src/scan.rs."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, final

_Path = str | os.PathLike[str]

__version__: str
HARNESSES: list[str]

@final
class Scan:
    """Raises ValueError(pattern index or None, reason) for a request that cannot run."""

    def __new__(cls, request: str, roots: Sequence[_Path], indexes: Sequence[_Path]) -> Scan: ...
    def poll(self) -> list[tuple[str, list[str], bytes]] | None:
        """Chunks of (path, related paths, JSON); empty after a short wait; None at the end."""
    def progress(self) -> tuple[int, int]: ...
    def finish(self) -> dict[str, Any] | None:
        """Stop the scan and give its account, the first time only."""

@final
class Masker:
    def __new__(cls, masking: str) -> Masker: ...
    def mask(self, text: str) -> str: ...

@final
class Relatives:
    def family(self, path: _Path, session: str | None) -> list[str]: ...
    def originals(self, path: _Path) -> list[str]: ...

def mask(text: str) -> str: ...
def read_small(path: _Path) -> bytes: ...
def home_roots(
    path: _Path, variables: Mapping[str, str]
) -> tuple[list[str], list[str], list[tuple[str, str]]]:
    """The roots that exist, those that do not, and those that cannot be read, with why."""

def lingtai_folders(path: _Path) -> list[str]: ...
def is_home(path: _Path) -> bool: ...
def is_within(path: str, folder: str) -> bool: ...
def to_json(value: object) -> str: ...
