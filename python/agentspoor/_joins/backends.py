"""LingTai runs that did their work in another harness's session."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from agentspoor import _core
from agentspoor._joins.chains import Actor
from agentspoor._joins.outlines import Outlines, may_read
from agentspoor._joins.rows import Row
from agentspoor._json import loads, read_object
from agentspoor._times import recorded_micros

_SESSION_FIELDS = ("claude_session_id", "codex_session_id", "cursor_session_id")
_SESSION_EVENTS = ("daemon_claude_code_session", "daemon_codex_session")
_FOLLOW_UPS = ("followups", "resume-claims")
# Microseconds for which a backend may still write after its run's recorded end.
_WIND_DOWN = 300_000_000


def _logged_session(run: Path) -> str | None:
    log = run / "logs" / "events.jsonl"
    if may_read(str(log)):
        with suppress(OSError), log.open("rb") as lines:
            for line in (line for line in lines if b'_session"' in line):
                with suppress(ValueError, AttributeError):
                    event = loads(line)
                    if event.get("event") in _SESSION_EVENTS and event.get("session_id"):
                        return str(event["session_id"])
    return None


def backend_session(run: Path) -> str | None:
    """The id of the session that a run's CLI backend wrote, given the run's folder."""
    try:
        fields = read_object(run / "daemon.json")
    except (OSError, ValueError):
        return _logged_session(run)
    named = (value for value in map(fields.get, _SESSION_FIELDS) if isinstance(value, str))
    return next(filter(None, named), None)


def _ended(run: str) -> int | None:
    """When a run left its session for good. None if that is unknown, or a follow-up resumed it."""
    try:
        fields = read_object(os.path.join(run, "daemon.json"))
    except (OSError, ValueError):
        return None
    ended = recorded_micros(fields.get("finished_at"))
    folders = (os.path.lexists(os.path.join(run, name)) for name in _FOLLOW_UPS)
    if ended is None or any(folders) or fields.get("followup_status"):
        return None
    return ended + _WIND_DOWN


class Backends:
    def __init__(self, landmarks: Iterable[str], outlines: Outlines) -> None:
        self._outlines = outlines
        self._runs: dict[str, set[str]] = {}
        self._sessions: dict[str, str] = {}
        self._tried: set[str] = set()
        self._ended = cache(_ended)
        self._add(map(Path, landmarks))

    def _add(self, states: Iterable[Path]) -> None:
        for run in (state.parent for state in states):
            if str(run) not in self._sessions and (session := backend_session(run)):
                self._runs.setdefault(session, set()).add(str(run))
                self._sessions[str(run)] = session

    def _look_beyond(self, path: str, cwd: str) -> None:
        """A backend runs in its agent's folder, so the cwd says when a run is worth seeking."""
        self._tried.add(cwd)
        for root in (".codex", ".claude", ".cursor"):
            home, found, _ = path.rpartition(f"{os.sep}{root}{os.sep}")
            if found and home not in self._tried:
                self._tried.add(home)
                for folder in _core.lingtai_folders(home):
                    self._add(Path(folder).glob("*/daemons/*/daemon.json"))

    def session_of(self, events: str) -> str | None:
        """The backend's session, given a run's event log."""
        return self._sessions.get(os.path.dirname(os.path.dirname(events)))

    def run_behind(self, row: Row, path: str) -> Actor | None:
        session, cwd = row["session_id"], row["cwd"]
        if cwd and ".lingtai" in cwd and session not in self._runs and cwd not in self._tried:
            self._look_beyond(path, cwd)
        folders = self._runs.get(session or "", ())
        # The same run may be there twice, as in an archive and the live store.
        if len({os.path.basename(folder) for folder in folders}) != 1:
            return None
        folder = min(folders)
        # A person can resume the session by hand.
        if (ended := self._ended(folder)) and (row["time"] or 0) > ended:
            return None
        files = [os.path.join(folder, "logs", "events.jsonl"), os.path.join(folder, "daemon.json")]
        name = os.path.basename(folder)
        for run in self._outlines.load(files[:1]):
            return Actor(run.identity["session_id"], name, run.path, run.parents, run.identity)
        parent = os.path.join(os.path.dirname(os.path.dirname(folder)), "logs", "events.jsonl")
        return Actor(None, name, files[1], [parent], {"agent_id": name, "aliases": []})
