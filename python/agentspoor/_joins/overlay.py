"""What files beside a transcript add to its rows: agent type, Desktop, job and host."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from agentspoor._joins import desktop
from agentspoor._joins.rows import Place, Row
from agentspoor._joins.sidecars import read_sidecar
from agentspoor._json import read_object
from agentspoor._paths import to_path
from agentspoor._plan import Plan
from agentspoor._times import from_micros

_PROJECTS = f"{os.sep}projects{os.sep}"
_HOME_PROJECTS = f"{os.sep}.claude{_PROJECTS}"
_IDS = ("session_id", "agent_id", "call_id")
_NAMES = ("agent_type", "cwd", "tool", "canonical_tool")


def _jobs_by_session(config: str) -> dict[str, str]:
    jobs = {}
    for state in sorted(Path(config, "jobs").glob("*/state.json")):
        try:
            fields = read_object(state)
        except (OSError, ValueError):
            continue
        scanned = os.path.basename(str(fields.get("linkScanPath"))).removesuffix(".jsonl")
        for session in (scanned, fields.get("resumeSessionId"), fields.get("sessionId")):
            if isinstance(session, str):
                jobs[session] = state.parent.name
    return jobs


class Overlay:
    """Caches live as long as one query, so the next one sees a store that has changed."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.path: Callable[[str], Path] = lru_cache(4096)(to_path)
        self.sidecar = lru_cache(16384)(read_sidecar)
        self.masked_name = lru_cache(4096)(lambda name: name and plan.mask(name))
        self.host = lru_cache(4096)(self._host)
        self._desktop = lru_cache(256)(desktop.by_session)
        config = os.environ.get("CLAUDE_CONFIG_DIR")
        self._moved = config and os.path.abspath(config) + _PROJECTS
        self._jobs = lru_cache(256)(_jobs_by_session)

    def _host(self, path: str) -> str | None:
        for archive in self._plan.roots.archives:
            if path.startswith(os.path.join(archive, "")):
                from agentspoor._archive.reading import host_of

                return host_of(Path(archive), Path(path))
        return None

    def desktop(self, path: str, session: str | None) -> desktop.Metadata | None:
        home, found, _ = path.rpartition(_HOME_PROJECTS)
        if not found and self._moved and path.startswith(self._moved):
            home, found = os.path.expanduser("~"), self._moved
        return self._desktop(home).get(session or "") if found else None

    def job(self, place: Place, session: str | None) -> str | None:
        config, found, _ = place.path.rpartition(_PROJECTS)
        is_claude = found and place.harness == "claude-code"
        return self._jobs(config).get(session or "") if is_claude else None

    def is_wanted(self, row: Row, place: Place) -> bool:
        if self._plan.desktop_only and place.harness == "claude-code":
            return self.desktop(place.path, row["session_id"]) is not None
        return True

    def fields(self, row: Row, place: Place) -> dict[str, Any]:
        """Turns a row, in place, into the keyword arguments of a record."""
        row.pop("clues", None)
        harness = place.harness
        if harness in ("claude-code", "claude-cowork"):
            agent = row["agent_id"]
            if agent and not row["agent_type"] and agent == place.identity["agent_id"]:
                row["agent_type"] = (self.sidecar(place.transcript) or {}).get("agentType")
            if harness == "claude-code" and self.desktop(place.path, row["session_id"]) is not None:
                harness = "claude-desktop"
        if self._plan.is_secret:
            row.update({name: self._plan.mask(row[name]) for name in _IDS if row[name]})
        for name in _NAMES:
            row[name] = self.masked_name(row[name])
        if "span" in row:
            row["span"] = tuple(row["span"])
        row["harness"] = harness
        row["path"] = self.path(place.path)
        row["time"] = from_micros(row["time"])
        if self._plan.roots.archives:
            row["host"] = self.host(place.path)
        return row
