"""The Rust core. Only `agentspoor._engine` imports it; rust/core/src/wire.rs has the types."""

import os
from collections.abc import Mapping, Sequence
from typing import final

from agentspoor._engine.requests import Filter, Masking, Request, Selection, Step
from agentspoor._engine.rows import (
    About,
    AboutRule,
    Batch,
    Completed,
    Description,
    HomeRoots,
    ScanAccount,
)

_Path = str | os.PathLike[str]

__version__: str
HARNESSES: list[Description]
# Stands for the harness of a file that none claims.
UNRECOGNISED: Description
# The environment variables that move a harness's files.
VARIABLES: list[str]

class Refused(ValueError):
    """A request that cannot run. `pattern` is the index of the pattern at fault, if one is."""

    pattern: int | None

@final
class Chunk:
    @property
    def path(self) -> str: ...
    @property
    def transcript(self) -> str | None: ...
    @property
    def parents(self) -> list[str]: ...
    @property
    def json(self) -> bytes: ...

@final
class Scan:
    def __new__(
        cls,
        request: Request,
        roots: Sequence[_Path],
        indexes: Sequence[_Path],
        relatives: Relatives | None = None,
        spool: Spool | None = None,
    ) -> Scan:
        """With `relatives`, the scan uses and adds to what that has looked up."""
    def poll(self) -> list[Chunk] | None:
        """What came within a short wait, or None at the end."""
    def progress(self) -> tuple[int, int]:
        """The files and bytes read so far."""
    def finish(self) -> ScanAccount | None:
        """Stop the scan and give its account, the first time only."""

@final
class Spool:
    """Holds the events of a `timeline` scan: `memory` bytes of them, and the rest in a file."""

    def __new__(cls, memory: int) -> Spool: ...
    def merge(self, dropped: Sequence[int], size: int) -> Merge:
        """Once the scan is over. The events of the `dropped` owners are left out."""

@final
class Merge:
    def batch(self) -> Batch | None:
        """About `size` bytes of the next events in time order, or None at the end."""

@final
class Masker:
    def __new__(cls, masking: Masking) -> Masker: ...
    def mask(self, text: str) -> str: ...

@final
class SessionFilter:
    def __new__(cls, filter: Filter) -> SessionFilter: ...
    def admits(
        self,
        *,
        ids: Sequence[str],
        cwd: str | None,
        started: int | None,
        ended: int | None,
        has_subagent: bool,
    ) -> bool:
        """Whether any part of a session passes the filters. What is not known passes."""

@final
class Rules:
    def __new__(cls, selection: Selection) -> Rules: ...
    def about(self) -> list[AboutRule]: ...
    def correlate(self, steps: list[Step]) -> list[Completed]:
        """The sequences that these steps complete. They are of one session, in time order."""

@final
class Relatives:
    def family(self, path: _Path, session: str | None) -> list[str]:
        """Every transcript of the same session."""
    def originals(self, path: _Path) -> list[str]:
        """The files that this one may have copied history from."""

@final
class Decoded:
    """A file of any size, decompressed and as UTF-8."""

    def __new__(cls, path: _Path) -> Decoded: ...
    def read(self, count: int) -> bytes: ...

def mask(text: str) -> str: ...
def latest_record(path: _Path) -> int | None: ...
def read_small(path: _Path) -> bytes: ...
def about(path: _Path) -> About:
    """What a file is, judged by its place alone."""

def companions(harness: str, path: _Path) -> list[str]:
    """The files and folders that may go with a transcript or a session's metadata."""

def open_tables(path: _Path) -> list[str]:
    """If this is a database that also holds credentials, the tables that may be read."""

def extract(path: _Path, tables: list[str], to: _Path) -> str | None:
    """Copy these tables into the empty file `to`. Returns why rows may be missing, if they may."""

def home_roots(
    path: _Path, variables: Mapping[str, str], harness: str | None = None
) -> HomeRoots: ...
def roots_behind(path: _Path) -> list[str]:
    """What else to walk for a PATH that only points to sessions."""

def recorded_ids(prefix: str, roots: Sequence[_Path]) -> list[str] | None:
    """What records call the sessions that an app's own id fits; None for any other id."""

def is_home(path: _Path) -> bool: ...
