"""LingTai, whose runs can do their work in the session of another harness: their backend."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentspoor._engine import HARNESSES
from agentspoor._engine.chunks import read_heads
from agentspoor._engine.files import may_read, read_object
from agentspoor._engine.outlines import Actor, Outlines
from agentspoor._engine.plan import Plan
from agentspoor._engine.roots import roots_of, unreadable
from agentspoor._engine.scanner import Scanner
from agentspoor._harness.base import Handoffs, Harness
from agentspoor._model.ids import starts_id
from agentspoor._model.json import loads
from agentspoor._model.times import recorded_micros

if TYPE_CHECKING:
    from agentspoor._engine.requests import Filter
    from agentspoor._engine.rows import ProblemRow, Row

_NAME = "lingtai"
_BACKENDS = ("codex", "claude-code", "cursor")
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


def _backend_session(run: str) -> str | None:
    """The id of the session that a run's CLI backend wrote, given the run's folder."""
    try:
        fields = read_object(os.path.join(run, "daemon.json"))
    except (OSError, ValueError):
        return _logged_session(Path(run))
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


class _Backends(Handoffs):
    def __init__(self, states: Iterable[str], outlines: Outlines) -> None:
        self._outlines = outlines
        self._runs: dict[str, set[str]] = {}
        self._known: set[str] = set()
        self._tried: set[str] = set()
        self._ended = cache(_ended)
        self._add(map(Path, states))

    def _add(self, states: Iterable[Path]) -> None:
        for run in {str(state.parent) for state in states} - self._known:
            self._known.add(run)
            if session := _backend_session(run):
                self._runs.setdefault(session, set()).add(run)

    def _look_beyond(self, path: str, cwd: str) -> None:
        """A backend runs in its agent's folder, so the cwd says when a run is worth seeking."""
        self._tried.add(cwd)
        for store in (HARNESSES[backend]["store"] for backend in _BACKENDS):
            home, found, _ = path.rpartition(f"{os.sep}{store}{os.sep}")
            if found and home not in self._tried:
                self._tried.add(home)
                for folder in roots_of(_NAME, home):
                    self._add(Path(folder).glob("*/daemons/*/daemon.json"))

    def agent_behind(self, row: Row, path: str) -> Actor | None:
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
        log, name = os.path.join(folder, "logs", "events.jsonl"), os.path.basename(folder)
        for run in self._outlines.load([log]):
            return run.actor(run.identity["session_id"], name)
        parent = os.path.join(os.path.dirname(os.path.dirname(folder)), "logs", "events.jsonl")
        state = os.path.join(folder, "daemon.json")
        return Actor(_NAME, None, name, state, [parent], own=None, has_records=False)


def _is_asked_about(run: dict[str, Any], state: str, plan: Plan) -> bool:
    ids = [str(run.get("run_id")), str(run.get("parent_addr"))]
    if "session_id" in plan.filter:
        scanner = Scanner(plan, {"name": "heads", "everything": True}, files=[state], filter={})
        ids += filter(None, (head.identity["session_id"] for head in read_heads(scanner)))
    return plan.session_filter.admits(
        ids=ids,
        cwd=None,
        started=recorded_micros(run.get("started_at")),
        ended=recorded_micros(run.get("finished_at")),
        has_subagent=True,
    )


def _codex_threads(plan: Plan, wanted: set[str]) -> set[str | None]:
    """Those that lie in the PATH. A rollout has its id in its name, unless someone renamed it."""
    found: set[str | None] = set()
    names = [f"*{thread}*" for thread in wanted if thread.replace("-", "").isalnum()]
    for globs in (names, []):
        if not wanted <= found:
            only: Filter = {"harness": ["codex"], "include": globs}
            scanner = Scanner(plan, {"name": "heads"}, files=plan.roots.paths, filter=only)
            found.update(head.identity["session_id"] for head in read_heads(scanner))
    return found


class LingTai(Harness):
    def __init__(self, name: str | None) -> None:
        super().__init__(name)
        self._backend_session = cache(_backend_session)

    def id_scope(self, path: str, *, is_subagent: bool) -> str:
        """An agent folder's name is all the id that some sessions have, and names repeat."""
        folder = os.path.dirname(path)
        if os.path.basename(folder) in ("logs", "history"):
            folder = os.path.dirname(folder)
        return os.path.dirname(os.path.dirname(folder)) if is_subagent else folder

    def agent_place(self, transcript: Path) -> Path:
        """A run has a log and a history."""
        return transcript.parent.parent

    def handed_to(self, transcript: str) -> str | None:
        return self._backend_session(os.path.dirname(os.path.dirname(transcript)))

    def handoffs(self, files: Iterable[str], outlines: Outlines) -> Handoffs:
        return _Backends(files, outlines)

    def unsearched(self, plan: Plan, files: Iterable[str]) -> list[ProblemRow]:
        """A run on Codex records none of its calls, so it is searched only with its rollout."""
        # These leave the rollout, or the run, out on purpose.
        if plan.filter.keys() & {"include", "cwd", "subagents_only"}:
            return []
        if "harness" in plan.filter and not {"codex", _NAME} <= set(plan.filter["harness"]):
            return []
        threads = {}
        for state in sorted(files):
            with suppress(OSError, ValueError):
                run = read_object(state)
                thread = run.get("codex_session_id")
                if isinstance(thread, str) and _is_asked_about(run, state, plan):
                    threads[os.path.dirname(state)] = thread
        present = _codex_threads(plan, set(threads.values()))
        problems = []
        for folder, thread in threads.items():
            start = f"this run's calls are only in Codex session {plan.mask(thread)}"
            if thread not in present:
                problems.append(unreadable(folder, f"{start}, which is not in the PATH"))
            elif not starts_id(plan.filter.get("session_id", ""), thread):
                problems.append(unreadable(folder, f"{start}, which --session-id leaves out"))
        return problems
