"""Finds one session by its id, its file or a reference to it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from agentspoor._engine import HARNESSES, Relatives, companions
from agentspoor._engine.chunks import Head, read_heads
from agentspoor._engine.files import may_read
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import as_text
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.grouping import group_heads, make_session, rehomed
from agentspoor._joins.overlay import Overlay
from agentspoor._model.errors import (
    AgentspoorError,
    AmbiguousIdError,
    NotFoundError,
    UnsureMissError,
    UsageError,
)
from agentspoor._model.ids import closest, starts_id
from agentspoor._model.options import Options, PathLike, Paths
from agentspoor._model.records import Session
from agentspoor._model.times import to_micros

if TYPE_CHECKING:
    from agentspoor._engine.requests import Filter, HeadsJob

SessionLike = PathLike | Session

_HEADS: HeadsJob = {"name": "heads"}


def _ids(head: Head) -> list[str]:
    """Each id by which its session can be asked for."""
    own, is_thread = head.identity, head.harness and HARNESSES[head.harness]["agents_are_threads"]
    ids = (own["session_id"], own["agent_id"] if is_thread else None, own["app_id"])
    return list(filter(None, ids))


def _admits(plan: Plan, session: Session, heads: list[Head]) -> bool:
    if not plan.filter:
        return True
    # A subagent can outlast the main agent.
    ends = [head.identity["updated"] or 0 for head in heads]
    return session.harness not in plan.unasked and plan.session_filter.admits(
        ids=[session.session_id, *(each for head in heads for each in _ids(head))],
        cwd=session.cwd,
        started=to_micros(session.started) if session.started else None,
        ended=max(ends) if session.updated else None,
        has_subagent=bool(session.subagent_paths) or any(h.identity["agent_id"] for h in heads),
    )


class Finder:
    """Makes sessions out of a scan's heads, reading beyond the PATH where a join needs to."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.overlay = Overlay(plan)
        self._relatives = Relatives()

    def heads(self, files: Sequence[str]) -> list[Head]:
        scanner = Scanner(self.plan, _HEADS, files=files, filter={}, relatives=self._relatives)
        return read_heads(scanner)

    def whole(self, heads: list[Head]) -> list[Head]:
        """These heads of one session with the rest of its files."""
        session, seen = heads[0].identity["session_id"], {head.path for head in heads}
        starts = {(head.harness, head.kind): head.path for head in heads if not head.is_metadata}
        family = {path for own in starts.values() for path in self._relatives.family(own, session)}
        more = self.heads([path for path in sorted(family) if may_read(path)])
        known = {(head.path, head.identity["agent_id"]) for head in heads}
        return heads + [
            head
            for head in rehomed(more)
            if head.identity["session_id"] == session
            and (head.path not in seen or (head.path, head.identity["agent_id"]) not in known)
        ]

    def session(self, heads: list[Head], unopened: Sequence[str] = ()) -> Session:
        session = make_session(heads, self.overlay, unopened)
        if session.orphan:
            # Its parent may lie outside the PATH.
            mains = [head for head in self.whole(heads) if not head.identity["agent_id"]]
            session = make_session(heads + mains, self.overlay)
        return session

    def admitted(
        self, heads: list[Head], unopened: Mapping[str, Sequence[str]]
    ) -> list[tuple[Session, list[Head]]]:
        """The sessions that pass the filters. `unopened` has more subagents' files, by session."""
        made = (
            (self.session(group, unopened.get(group[0].identity["session_id"] or "", ())), group)
            for group in group_heads(heads, self.overlay)
        )
        return [(session, group) for session, group in made if _admits(self.plan, session, group)]

    def _by_metadata(self, head: Head) -> list[Head]:
        """An app's metadata file stands for the session that it names."""
        beside = filter(os.path.isdir, companions(head.harness or "", head.path))
        places = [path for path in (*self.plan.roots.paths, *beside) if path != head.path]
        session = head.identity["session_id"]
        return [*(h for h in self.heads(places) if h.identity["session_id"] == session), head]

    def by_file(self, path: str) -> list[Head]:
        scanner = Scanner(self.plan, _HEADS, files=[path], filter={})
        groups = group_heads(read_heads(scanner), self.overlay)
        if len(groups) > 1:
            ids = [str(group[0].identity["session_id"]) for group in groups]
            raise AmbiguousIdError(f"{path} holds {len(ids)} sessions; name one of them", ids)
        if not groups:
            reasons = [error.reason for error in scanner.account().errors if not error.searched]
            raise AgentspoorError(
                f"{path}: {(reasons or ['not a transcript of a known harness'])[0]}"
            )
        (heads,) = groups
        return self._by_metadata(heads[0]) if heads[0].is_metadata else heads

    def by_id(self, prefix: str, *, any_thread: bool) -> tuple[list[Head], str]:
        """The heads of the one session that fits, and the whole id that matched."""
        if not prefix:
            raise UsageError("the session id is empty")
        broad: Filter = {"harness": self.plan.filter.get("harness", [])}
        narrow: Filter = {**broad, "session_id": as_text(prefix), "by_name": True}
        # First only the files whose place could mean this id; then, if need be, all of them.
        for tried in (narrow, broad):
            scanner = Scanner(self.plan, _HEADS, filter=tried)
            fits = [
                (each, group)
                for group in group_heads(read_heads(scanner), self.overlay)
                for each in dict.fromkeys(each for head in group for each in _ids(head))
                if starts_id(prefix, each)
            ]
            fits = closest(prefix, fits, itemgetter(0))
            # An app's own id for a session is not in the name of its transcript.
            if fits and not (tried is narrow and all(head.is_metadata for head in fits[0][1])):
                break
        else:
            errors = sum(not error.searched for error in scanner.account().errors)
            missed = f"no session or file matches {prefix!r}"
            if errors:
                raise UnsureMissError(f"{missed} ({errors} places could not be read)")
            raise NotFoundError(missed)
        if len(fits) > 1 and not (any_thread and all(group is fits[0][1] for _, group in fits)):
            ids = sorted(each for each, _ in fits)
            shown = ids if len(set(ids)) == len(ids) else [f"{e} in {g[0].path}" for e, g in fits]
            raise AmbiguousIdError(
                f"{prefix!r} fits {len(ids)} sessions; give more of the id", shown
            )
        return fits[0][1], fits[0][0]

    def _alone(self, heads: list[Head], agent: str, *, orphan: bool) -> Session:
        own = [head for head in heads if head.identity["agent_id"] == agent]
        as_main = [head._replace(identity={**head.identity, "agent_id": None}) for head in own]
        session = make_session(as_main, self.overlay)
        return replace(session, agent_id=agent, orphan=orphan)

    def thread(self, heads: list[Head], agent: str | None) -> Session:
        """One thread. Finding its children would take every header in the store."""
        if agent is None:
            own = [head for head in heads if not head.identity["agent_id"]]
            return make_session(own or heads, self.overlay)
        root = heads[0].identity["session_id"]
        harness = heads[0].harness or ""
        named: Filter = {"harness": [harness], "session_id": root or "", "by_name": True}
        near = read_heads(Scanner(self.plan, _HEADS, filter=named))
        if any(_ids(head) == [root] for head in near):
            return self._alone(heads, agent, orphan=False)
        return self.reference(heads, agent)

    def reference(self, heads: list[Head], agent: str | None, path: str | None = None) -> Session:
        """A session, or one agent of it if `agent` is given."""
        whole = self.whole(heads)
        session = make_session(whole, self.overlay)
        if agent is not None:
            alone = self._alone(heads if path else whole, agent, orphan=session.orphan)
            return replace(alone, harness=session.harness)
        if path is None or Path(path) not in session.other_paths:
            return session
        others = (p for p in (session.path, *session.other_paths) if p != Path(path))
        return replace(session, path=Path(path), other_paths=tuple(others))


def is_file(session: SessionLike) -> bool:
    """Anything that looks like a path is taken for one, so that a typo is not called an id."""
    if isinstance(session, Session):
        return False
    return not isinstance(session, str) or os.path.isfile(session) or os.sep in session


def plan_for(session: SessionLike, paths: Paths, options: Options) -> Plan:
    if isinstance(session, Session):
        if not session.path.exists():
            raise NotFoundError(f"the transcript of {session.session_id} is gone: {session.path}")
        return Plan(session.path, _without_stores(options))
    if is_file(session):
        if os.path.isdir(session):
            raise UsageError(
                f"{os.fsdecode(session)} is a folder; give a session's id or file first"
            )
        return Plan(session, _without_stores(options))
    return Plan(paths, options)


def _without_stores(options: Options) -> Options:
    return options | Options(demo=False, all_users=False, homes=None)


def find(
    finder: Finder, session: SessionLike, *, any_thread: bool = False
) -> tuple[list[Head], str | None]:
    """Some heads of the session that is meant, and the agent if one of its agents is meant."""
    if isinstance(session, Session):
        # Where a child can lie anywhere, only the reference knows what belongs together.
        facts = HARNESSES.get(session.harness)
        apart = session.subagent_paths if facts and facts["agent_ids"] == "everywhere" else ()
        files = [str(path) for path in (session.path, *session.other_paths, *apart)]
        heads = finder.by_file(files[0]) if session.expired else rehomed(finder.heads(files))
        own = [head for head in heads if head.identity["session_id"] in (session.session_id, None)]
        if not (own or heads):
            raise NotFoundError(f"{session.path} no longer holds {session.session_id}")
        return own or heads, session.agent_id
    if is_file(session):
        heads = finder.by_file(os.path.abspath(session))
        agents = [head.identity["agent_id"] for head in heads]
        return heads, agents[0] if all(agents) else None
    heads, matched = finder.by_id(os.fspath(session), any_thread=any_thread)
    return heads, matched if any(head.identity["agent_id"] == matched for head in heads) else None
