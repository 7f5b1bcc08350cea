"""What lies beside Claude Code's transcripts: sidecars, jobs, settings and Desktop's metadata."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentspoor._engine import read_small
from agentspoor._engine.files import read_object
from agentspoor._engine.roots import roots_of
from agentspoor._harness.base import App, Harness, Sidecar
from agentspoor._model.json import loads

if TYPE_CHECKING:
    from agentspoor._engine.outlines import Outline

_DESKTOP = "claude-desktop"
_PROJECTS = f"{os.sep}projects{os.sep}"
_HOME_PROJECTS = f"{os.sep}.claude{_PROJECTS}"
# The harness's own agents, by the starts of their ids.
_OWN_AGENTS = {
    "acompact": "compaction",
    "aside_question": "side-question",
    "aaside_question": "side-question",
    "aprompt_suggestion": "prompt-suggestion",
}
_MEMBER = rb'"(\w+)"\s*:\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|true)'


def _text(fields: dict[str, Any], name: str) -> str | None:
    if not isinstance(value := fields.get(name), str):
        return None
    # JSON can hold lone surrogates, which are not text.
    return (value if value.isascii() else value.encode(errors="replace").decode()) or None


def _members(data: bytes) -> Any:
    try:
        return loads(data)
    except ValueError:
        # A sidecar that was cut, or edited by hand, still has the members that are whole.
        whole = re.findall(_MEMBER, data[: 1 << 16])
        return {name.decode(): loads(value) for name, value in whole}


def _read_sidecar(transcript: str) -> Sidecar | None:
    """`agent-<id>.meta.json`. The file, and every field in it, is optional."""
    stem, found, _ = transcript.rpartition(".jsonl")
    for suffix in ("", ".gz", ".zst") if found else ():
        try:
            meta = _members(read_small(f"{stem}.meta.json{suffix}"))
        except (OSError, ValueError):
            continue
        if not meta or not isinstance(meta, dict):
            continue
        parent, team = _text(meta, "parentAgentId"), _text(meta, "teamName")
        name = parent and os.path.basename(f"agent-{parent}.jsonl")
        return Sidecar(
            agent_type=_text(meta, "agentType"),
            description=_text(meta, "description"),
            call_id=_text(meta, "toolUseId"),
            parent_id=parent,
            parent_transcript=name and os.path.join(os.path.dirname(transcript), name),
            alias=f"{own}@{team}" if team and (own := _text(meta, "name")) else None,
            is_fork=meta.get("isFork") is True,
            is_typed=meta.get("isWholeTurn") is True,
        )
    return None


def _session_folders(projects: Path) -> dict[str, list[str]]:
    """By name. A session's folder can lie under several projects."""
    folders: dict[str, list[str]] = {}
    for project in _names(projects):
        for name in _names(place := os.path.join(projects, project)):
            if not name.endswith(".jsonl"):
                folders.setdefault(name, []).append(os.path.join(place, name))
    return folders


def _names(folder: str | Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _jobs_by_session(config: str) -> dict[str, str]:
    jobs = {}
    for state in sorted(Path(config, "jobs").glob("*/state.json")):
        with suppress(OSError, ValueError):
            fields = read_object(state)
            scanned = os.path.basename(str(fields.get("linkScanPath"))).removesuffix(".jsonl")
            for session in (scanned, _text(fields, "resumeSessionId"), _text(fields, "sessionId")):
                if session:
                    jobs[session] = state.parent.name
    return jobs


def _desktop_sessions(home: str) -> dict[str, App]:
    sessions = {}
    for root in roots_of(_DESKTOP, home):
        for file in sorted(Path(root).rglob("local_*.json")):
            with suppress(OSError, ValueError):
                meta = read_object(file)
                if session := _text(meta, "cliSessionId"):
                    sessions[session] = App(
                        harness=_DESKTOP,
                        title=_text(meta, "title"),
                        model=_text(meta, "model"),
                        permission_mode=_text(meta, "permissionMode"),
                        branch=_text(meta, "branch"),
                    )
    return sessions


class ClaudeFormat(Harness):
    """The layout of a session's folder, which Cowork shares."""

    def __init__(self, name: str | None) -> None:
        super().__init__(name)
        self._sidecar = lru_cache(16384)(_read_sidecar)
        self._session_folders = cache(_session_folders)
        self._spill_names = lru_cache(256)(self._read_spill_names)

    def _read_spill_names(self, projects: Path, session: str) -> set[str]:
        folders = self._session_folders(projects).get(session, ())
        names = (name for own in folders for name in _names(os.path.join(own, "tool-results")))
        return {name.partition(".")[0] for name in names}

    def sidecar(self, transcript: str) -> Sidecar | None:
        return self._sidecar(transcript)

    def expects_sidecar(self, transcript: str) -> bool:
        return f"subagents{os.sep}" in transcript

    def own_agent(self, agent_id: str) -> str | None:
        return next((k for start, k in _OWN_AGENTS.items() if agent_id.startswith(start)), None)

    def replays(self, agent_id: str, transcript: str) -> bool:
        sidecar = self._sidecar(transcript)
        return bool(self.own_agent(agent_id)) or (sidecar is not None and sidecar.is_fork)

    def subagents_beside(self, transcript: str) -> dict[str, str]:
        folder = os.path.join(transcript.rpartition(".jsonl")[0], "subagents")
        return {
            name.partition(".jsonl")[0].removeprefix("agent-"): os.path.join(folder, name)
            for name in _names(folder)
            if ".jsonl" in name
        }

    def family_scope(self, transcript: str) -> str:
        folder, found, _ = transcript.rpartition(f"{os.sep}subagents{os.sep}")
        project, name = os.path.split(transcript)
        return folder if found else project if name.startswith("agent-") else transcript

    def has_spill(self, outline: Outline, name: str) -> bool:
        path = Path(outline.path)
        beside = path.with_name(path.name.partition(".jsonl")[0])
        folder = next((up.parent for up in path.parents if up.name == "subagents"), beside)
        sessions = filter(
            None, {folder.name, os.path.basename(outline.identity["session_id"] or "")}
        )
        kept = (self._spill_names(folder.parent.parent, session) for session in sessions)
        return any(name.partition(".")[0] in names for names in kept)


class ClaudeCode(ClaudeFormat):
    def __init__(self, name: str | None) -> None:
        super().__init__(name)
        self._desktop = lru_cache(256)(_desktop_sessions)
        self._jobs = lru_cache(256)(_jobs_by_session)
        config = os.environ.get("CLAUDE_CONFIG_DIR")
        self._moved = config and os.path.abspath(config) + _PROJECTS

    def app(self, path: str, session_id: str | None) -> App | None:
        home, found, _ = path.rpartition(_HOME_PROJECTS)
        if not found and self._moved and path.startswith(self._moved):
            home, found = os.path.abspath(os.path.expanduser("~")), self._moved
        return self._desktop(home).get(session_id) if found and session_id else None

    def job(self, path: str, session_id: str | None) -> str | None:
        config, found, _ = path.rpartition(_PROJECTS)
        return self._jobs(config).get(session_id) if found and session_id else None

    def retention_days(self, transcript: str) -> int | None:
        settings = os.path.join(transcript.rpartition(_PROJECTS)[0], "settings.json")
        with suppress(OSError, ValueError):
            days = read_object(settings).get("cleanupPeriodDays")
            if isinstance(days, int) and days >= 0:
                return days
        return super().retention_days(transcript)
