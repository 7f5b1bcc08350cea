"""Finds one session by its id, its file or a reference to it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agentspoor import _core
from agentspoor._errors import AgentspoorError, AmbiguousIdError, NotFoundError, UsageError
from agentspoor._joins.grouping import (
    Head,
    group_heads,
    make_session,
    metadata_head,
    read_heads,
    rehomed,
)
from agentspoor._joins.outlines import may_read
from agentspoor._joins.overlay import Overlay
from agentspoor._options import Options, PathLike, Paths
from agentspoor._plan import Plan
from agentspoor._records import Session
from agentspoor._scanner import Scanner
from agentspoor._times import to_micros

SessionLike = PathLike | Session

HEADS = {"heads": {"everything": False}}
# In these, an agent is a thread with an id of its own, which is accepted for a session's.
_THREADED = ("codex", "antigravity", "cursor", "lingtai")


def _ids(head: Head) -> list[str]:
    ids = [head.identity["session_id"], head.harness in _THREADED and head.identity["agent_id"]]
    return [each for each in (*ids, head.identity.get("app_id")) if each]


def admits(plan: Plan, session: Session, heads: list[Head]) -> bool:
    """A session passes if any part of it lies in the period; what is unknown passes."""
    wanted = plan.filter
    if plan.desktop_only and session.harness == "claude-code":
        return False
    if prefix := wanted.get("session_id"):
        ids = (each for head in heads for each in _ids(head))
        if not any(each.startswith(prefix) for each in (session.session_id, *ids)):
            return False
    if "since" in wanted and session.updated:
        ends = (to_micros(session.updated), *(head.identity["updated"] or 0 for head in heads))
        if max(ends) < wanted["since"]:
            return False
    if "until" in wanted and session.started and to_micros(session.started) > wanted["until"]:
        return False
    if "cwd" in wanted and session.cwd and not _core.is_within(session.cwd, wanted["cwd"]):
        return False
    delegates = session.subagent_paths or any(head.identity["agent_id"] for head in heads)
    return bool(delegates) or not wanted.get("subagents_only")


class Finder:
    """Makes sessions out of a scan's heads, reading beyond the PATH where a join needs to."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.overlay = Overlay(plan)
        self._relatives = _core.Relatives()

    def heads(self, files: Sequence[str]) -> list[Head]:
        return list(read_heads(Scanner(self.plan, HEADS, files=files, filter={}), self.plan))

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

    def session(self, heads: list[Head]) -> Session:
        session = make_session(heads, self.plan, self.overlay)
        if session.orphan:
            # Its parent may lie outside the PATH.
            mains = [head for head in self.whole(heads) if not head.identity["agent_id"]]
            session = make_session(heads + mains, self.plan, self.overlay)
        return session

    def admitted(self, heads: list[Head]) -> list[tuple[Session, list[Head]]]:
        made = ((self.session(group), group) for group in group_heads(heads, self.overlay))
        return [(session, group) for session, group in made if admits(self.plan, session, group)]

    def _by_metadata(self, head: Head) -> list[Head]:
        """Desktop's or Cowork's metadata file stands for the session that it names."""
        folder = head.path.removesuffix(".json")
        places = [*self.plan.roots.paths, *[folder] * os.path.isdir(folder)]
        session = head.identity["session_id"]
        return [*(h for h in self.heads(places) if h.identity["session_id"] == session), head]

    def by_file(self, path: str) -> list[Head]:
        if (head := metadata_head(path, self.plan)) is not None:
            return self._by_metadata(head)
        scanner = Scanner(self.plan, HEADS, files=[path], filter={})
        groups = group_heads(read_heads(scanner, self.plan), self.overlay)
        if len(groups) > 1:
            ids = [group[0].identity["session_id"] for group in groups]
            raise AmbiguousIdError(f"{path} holds {len(ids)} sessions; name one of them", ids)
        if not groups:
            reasons = [error.reason for error in scanner.account().errors if not error.searched]
            raise AgentspoorError(
                f"{path}: {(reasons or ['not a transcript of a known harness'])[0]}"
            )
        return groups[0]

    def by_id(self, prefix: str, *, any_thread: bool) -> tuple[list[Head], str]:
        """The heads of the one session that fits, and the whole id that matched."""
        if not prefix:
            raise UsageError("the session id is empty")
        filters = {
            name: self.plan.filter[name] for name in ("harness",) if name in self.plan.filter
        }
        # First only the files whose place could mean this id; then, if need be, all of them.
        for narrow in ({"session_id": prefix, "by_name": True}, {}):
            scanner = Scanner(self.plan, HEADS, filter=filters | narrow)
            fits = [
                (each, group)
                for group in group_heads(read_heads(scanner, self.plan), self.overlay)
                for each in dict.fromkeys(each for head in group for each in _ids(head))
                if each.startswith(prefix)
            ]
            fits = [fit for fit in fits if fit[0] == prefix] or fits
            # An app's own id for a session, local_..., is not in the name of its transcript.
            if fits and not (narrow and all(head.is_metadata for head in fits[0][1])):
                break
        else:
            errors = sum(not error.searched for error in scanner.account().errors)
            caveat = f" ({errors} places could not be read)" if errors else ""
            raise NotFoundError(f"no session or file matches {prefix!r}{caveat}")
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
        session = make_session(as_main, self.plan, self.overlay)
        return replace(session, agent_id=agent, orphan=orphan)

    def thread(self, heads: list[Head], agent: str | None) -> Session:
        """One Codex thread. Finding its children would take every header in the store."""
        if agent is None:
            own = [head for head in heads if not head.identity["agent_id"]]
            return make_session(own or heads, self.plan, self.overlay)
        root = heads[0].identity["session_id"]
        named = {"harness": ["codex"], "session_id": root, "by_name": True}
        near = read_heads(Scanner(self.plan, HEADS, filter=named), self.plan)
        if any(_ids(head) == [root] for head in near):
            return self._alone(heads, agent, orphan=False)
        return self.reference(heads, agent)

    def reference(self, heads: list[Head], agent: str | None, path: str | None = None) -> Session:
        """A session, or one agent of it if `agent` is given."""
        whole = self.whole(heads)
        session = make_session(whole, self.plan, self.overlay)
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
        # Cursor's stores lie apart, and only the reference knows that they belong together.
        apart = session.subagent_paths if session.harness == "cursor" else ()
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
