"""Which files to read for a session or one of its agents, and whose records to take from them."""

import os
from dataclasses import dataclass, field

from agentspoor._archive.layout import is_superseded, unversioned
from agentspoor._engine import about
from agentspoor._engine.chunks import Head
from agentspoor._engine.plan import Plan
from agentspoor._joins.agents import agents_of
from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import make_session, ranked
from agentspoor._joins.lookup import Finder, SessionLike, find, is_file, plan_for
from agentspoor._joins.twins import Twin, twin_key
from agentspoor._model.errors import NotFoundError
from agentspoor._model.options import Options, Paths


@dataclass(frozen=True, slots=True)
class Selection:
    plan: Plan
    # Each file, with the place of its agent in the reading order.
    turns: dict[str, int] = field(default_factory=dict)
    session_id: str | None = None
    agent_id: str | None = None
    # For each file that also has others' records, the agents to take; None is the main agent.
    only: dict[str, set[str | None]] = field(default_factory=dict)
    # For the account: what an archive also has of these files.
    notes: tuple[str, ...] = ()

    @property
    def files(self) -> list[str]:
        return list(self.turns)

    @property
    def has_pieces(self) -> bool:
        """Whether some agent's records are spread over several files."""
        return len(set(self.turns.values())) < len(self.turns)

    def takes(self, path: str, session: str | None, agent: str | None) -> bool:
        agents = self.only.get(path)
        return agents is None or (session == self.session_id and agent in agents)


def _size(head: Head) -> int:
    try:
        return os.path.getsize(head.path)
    except OSError:
        return 0


def _agree(one: Head, other: Head) -> bool:
    """Whether one file is the start of the other."""
    try:
        with open(one.path, "rb") as first, open(other.path, "rb") as second:
            while (a := first.read(1 << 20)) and (b := second.read(1 << 20)):
                if not a.startswith(b) and not b.startswith(a):
                    return False
    except OSError:
        return False
    return True


def _distinct(heads: list[Head], finder: Finder) -> list[Head]:
    """Leaves out the files that only repeat another."""
    kept: dict[Twin, Head] = {}
    for head in ranked(heads):
        if head.is_metadata or is_superseded(head.path):
            continue
        own, facts = head.identity, finder.overlay.harnesses[head.harness].facts
        alone = (head.path, own["agent_id"])
        key = twin_key(head.harness, head.path, own["session_id"], own["agent_id"], own["started"])
        key = key or alone
        first = kept.setdefault(key, head)
        if first is head:
            continue
        # Where one agent can have several files of one name, only their bytes show a twin.
        if facts["agents_move"] and not _agree(first, head):
            kept[alone] = head
        elif _has_more(head, first):
            kept[key] = head
    return list(kept.values())


def _has_more(head: Head, than: Head) -> bool:
    """Whether a twin goes on where the other ends, as a later backup or a fuller form does."""
    if than.kind == "database" and head.kind in ("database", "converted"):
        ends = head.identity["updated"], than.identity["updated"]
        return bool(head.identity["first_prompt"] and ends[0] and ends[1] and ends[0] > ends[1])
    if not (head.kind == than.kind == "transcript" and _size(head) > _size(than)):
        return False
    is_beside = os.path.dirname(head.path) == os.path.dirname(than.path)
    return (is_beside and head.standing == than.standing) or _agree(head, than)


def _with_descendants(agent: str, heads: list[Head], finder: Finder) -> set[str | None]:
    agents = agents_of(make_session(heads, finder.overlay), heads, Chains(finder.overlay))
    below: dict[str | None, list[str]] = {}
    for each in agents:
        below.setdefault(each.parent_id, []).append(each.agent_id)
    family = [agent]
    for parent in family:
        family += below.pop(parent, ())
    return set(family)


def _stands_alone(path: str) -> bool:
    file = about(path)
    return file["standing"] != "supplement" and file["kind"] != "session_metadata"


def subagents_left_out(session: SessionLike, paths: Paths, options: Options) -> int:
    """How many more agents `select` takes with `subagents` than without."""
    finder = Finder(plan_for(session, paths, options))
    found, agent = find(finder, session)
    everyone = _distinct(finder.whole(found), finder)
    agents = {head.identity["agent_id"] for head in everyone}
    if agent not in agents:
        return 0
    family = agents if agent is None else agents & _with_descendants(agent, everyone, finder)
    return len(family) - 1


def select(session: SessionLike, paths: Paths, options: Options, *, subagents: bool) -> Selection:
    plan = plan_for(session, paths, options)
    if is_file(session) and not subagents and _stands_alone(plan.roots.paths[0]):
        return Selection(plan, {plan.roots.paths[0]: 0})
    finder = Finder(plan)
    found, agent = find(finder, session)
    whole = finder.whole(found)
    everyone = _distinct(whole, finder)
    if not everyone:
        raise NotFoundError(f"only the metadata of this session is left: {found[0].path}")
    heads = [head for head in everyone if head.identity["agent_id"] == agent]
    # An orphan has only its subagents to show.
    if subagents or not heads:
        family = _with_descendants(agent, everyone, finder) if agent is not None else None
        others = (head for head in everyone if head.identity["agent_id"] != agent)
        heads += [head for head in others if family is None or head.identity["agent_id"] in family]
    only: dict[str, set[str | None]] = {}
    order: dict[str | None, int] = {}
    turns: dict[str, int] = {}
    for head in heads:
        turns.setdefault(head.path, order.setdefault(head.identity["agent_id"], len(order)))
        if head.kind == "database":
            only.setdefault(head.path, set()).add(head.identity["agent_id"])
    for head in everyone if agent is not None else ():
        facts = finder.overlay.harnesses[head.harness].facts
        if facts["agents_log_above"] and head.identity["agent_id"] is None:
            turns[head.path], only[head.path] = 0, {agent}
    notes = tuple(
        f"an earlier version is kept as {path}; name that file to read it"
        for path in sorted({head.path for head in whole})
        if is_superseded(path) and unversioned(path) in turns
    )
    return Selection(plan, turns, everyone[0].identity["session_id"], agent, only, notes)
