"""The keyword options that the functions share. docs/reference.md describes each."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypedDict, cast

from agentspoor._model.errors import UsageError

if TYPE_CHECKING:
    from distributed import Client

    from agentspoor._model.times import When

ROLES = ("did", "saw", "said", "asked", "context", "fragment")
LEVELS = ("low", "medium", "high", "critical")
OUTCOMES = ("ok", "failed", "denied", "unknown")

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike] | None
Names = str | Iterable[str] | None


class LookupOptions(TypedDict, total=False):
    """Where to look, and how."""

    demo: bool
    all_users: bool
    homes: PathLike | None
    harness: Names
    reveal: bool
    index: bool
    threads: int | None
    listing: bool
    progress: Callable[[int, int], object] | None


class Options(LookupOptions, total=False):
    """The same with the filters."""

    session_id: str | None
    cwd: PathLike | None
    since: When | None
    until: When | None
    tool: Names
    role: Names
    outcome: Names
    subagents_only: bool
    include: Names


class FleetOptions(Options, total=False):
    """The same for a search that can run on a Dask cluster. docs/fleet.md describes these."""

    client: Client | str | None
    shared: bool
    timeout: float | None
    min_hosts: int | None


FLEET_OPTIONS = ("client", "shared", "timeout", "min_hosts")


def as_list(paths: Paths) -> list[str] | None:
    if paths is None:
        return None
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return [os.fsdecode(path) for path in several]


def is_for_fleet(options: FleetOptions) -> bool:
    """If it is not, this takes out the options that only a fleet has."""
    if options.get("client") is not None:
        return True
    for name in FLEET_OPTIONS:
        if cast("dict[str, object]", options).pop(name, None):
            raise UsageError(f"--{name.replace('_', '-')} needs --scheduler (in Python, client=)")
    return False
