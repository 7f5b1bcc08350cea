"""Claude Desktop's metadata, which names a Claude Code transcript by `cliSessionId`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from agentspoor import _core
from agentspoor._errors import AmbiguousIdError
from agentspoor._json import read_object
from agentspoor._roots import DESKTOP_STORE

Metadata = dict[str, Any]


def read_metadata(folder: str) -> Iterator[tuple[str, Metadata]]:
    """Each readable metadata file at or below `folder`."""
    files = [Path(folder)] if os.path.isfile(folder) else sorted(Path(folder).rglob("local_*.json"))
    for file in files:
        try:
            yield str(file), read_object(file)
        except (OSError, ValueError):
            continue


def by_session(home: str) -> dict[str, Metadata]:
    """The metadata under a home, by the id of the Claude Code session."""
    names = (
        ("XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA") if home == os.path.expanduser("~") else ()
    )
    variables = {name: os.environ[name] for name in names if os.environ.get(name)}
    stores = [root for root in _core.home_roots(home, variables)[0] if root.endswith(DESKTOP_STORE)]
    return {
        meta["cliSessionId"]: meta
        for store in stores
        for _, meta in read_metadata(store)
        if isinstance(meta.get("cliSessionId"), str)
    }


def recorded_id(prefix: str, roots: Iterable[str]) -> str:
    """What the records of the session that an app calls `local_...` call it."""
    found = {
        meta["cliSessionId"]
        for root in roots
        for file, meta in read_metadata(root)
        if DESKTOP_STORE in file
        and os.path.basename(file).startswith(prefix)
        and isinstance(meta.get("cliSessionId"), str)
    }
    if len(found) > 1:
        message = f"--session-id {prefix} fits {len(found)} sessions; give more of the id"
        raise AmbiguousIdError(message, sorted(found))
    return next(iter(found), prefix.removeprefix("local_") or prefix)


def transcripts_behind(path: str) -> list[str]:
    """The transcripts and session folders that the metadata at or below `path` names."""
    homes = (above for above in Path(path).parents if (above / ".claude/projects").is_dir())
    if (home := next(homes, None)) is None:
        return []
    store = path if DESKTOP_STORE in path else os.path.join(path, DESKTOP_STORE)
    wanted = {str(meta.get("cliSessionId")) for _, meta in read_metadata(store)}
    entries = sorted((home / ".claude/projects").glob("*/*"))
    return [str(entry) for entry in entries if entry.name.partition(".jsonl")[0] in wanted]
