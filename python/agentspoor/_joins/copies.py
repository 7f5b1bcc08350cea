"""Which hits are the same record, and which of them is the original."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import is_superseded
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.rows import Place, Row

Raw = tuple[Row, Place]

ORIGIN_RANK = {
    "own": 0,
    "doubtful": 1,
    "foreign": 2,
    "mirror": 3,
    "echo": 4,
    "forked": 5,
    "inherited": 6,
}
# Hits that are sorted together, and copies that a finding lists.
_AT_ONCE = 10_000
_REPLAYING_AGENTS = ("acompact", "aside_question", "aaside_question", "aprompt_suggestion")


@dataclass(slots=True)
class Group:
    """An original with its copies."""

    row: Row
    place: Place
    copies: list[Raw] = field(default_factory=list)
    omitted: int = 0
    uncertain: bool = False

    def contradicts(self, hit: Raw) -> bool:
        """Whether another file has this hit's form of the record, in other words."""
        form = _form(hit)
        alike = (own for own in chain([(self.row, self.place)], self.copies) if _form(own) == form)
        first = next(alike, None)
        if first is None or first[1].path == hit[1].path:
            return False
        return _wording(hit) not in map(_wording, chain([first], alike))


def _form(hit: Raw) -> tuple[str, str]:
    """A preview or an echo differs from its original without anyone having changed it."""
    return hit[1].kind, hit[0]["clues"]["origin"]


def _wording(hit: Raw) -> tuple[str | None, ...]:
    return tuple(map(hit[0].get, ("snippet", "field", "target", "diff")))


def same_key(row: Row, place: Place) -> tuple[str, str, str]:
    """Equal for a record and its copies. Starts with an id, if there is one."""
    value = str(row.get("value", ""))
    # Cursor's transcripts have no ids, so its stores can only be compared by what they say.
    if row["call_id"] and place.harness != "cursor":
        return row["call_id"], row["type"] + value, ""
    if (record := row["clues"]["record"]) and place.harness != "claude-cowork":
        return record.rpartition(":")[0], value, row["snippet"]
    owner = f"{row['session_id']} {row['agent_id']}"
    # Cowork's two stores name a subagent differently, and a Cursor child can lie in two places.
    if place.harness in ("claude-cowork", "cursor"):
        owner = (place.harness == "cursor" and row["agent_id"]) or row["session_id"]
    return "", f"{owner} {row['role']}{value}", row["snippet"]


def _is_copy(hit: Raw, of: Group, unique_id: bool) -> bool:
    row, place = hit
    origin, same_session = row["clues"]["origin"], row["session_id"] == of.row["session_id"]
    if unique_id or origin in ("forked", "inherited") or of.place.kind == "spill":
        return unique_id or same_session or origin in ("forked", "inherited")
    if origin == "echo" or (origin == "mirror" and place.path != of.place.path):
        return bool(same_session) or place.harness == "cursor"
    # Short ids such as "call_0" recur, and people repeat themselves; only the time tells.
    if row["time"] is not None and not row["time_estimated"]:
        return bool(row["time"] == of.row["time"])
    return same_session and place.path != of.place.path


class Copies:
    def __init__(self, overlay: Overlay, chains: Chains) -> None:
        self._overlay = overlay
        self._chains = chains

    def _rank(self, hit: Raw) -> tuple[bool, int, int, bool]:
        row, place = hit
        agent = row["agent_id"] or ""
        # A fork agent, and the harness's own agents, replay the lines of the agent above them.
        replays = agent.startswith(_REPLAYING_AGENTS) or (
            bool(agent) and "isFork" in (self._overlay.sidecar(place.transcript) or {})
        )
        depth = 2 if replays else bool(agent)
        superseded = is_superseded(place.path)
        return place.kind != "spill", ORIGIN_RANK[row["clues"]["origin"]], depth, superseded

    def _owns_agents_of(self, hit: Raw, other: Raw) -> bool:
        """Whether agents that the other file's calls spawned lie in this one's folder."""
        folder = os.path.join(hit[1].path.rpartition(".jsonl")[0], "subagents")
        try:
            names = [name for name in os.listdir(folder) if ".jsonl" in name]
        except OSError:
            return False
        return any(
            name.partition(".jsonl")[0].removeprefix("agent-") in outline.links
            or (self._overlay.sidecar(os.path.join(folder, name)) or {}).get("toolUseId")
            in outline.spawns
            for outline in self._chains.outlines.load([other[1].path])
            for name in names
        )

    def _break_tie(self, group: Group) -> None:
        """File names and mtimes prove nothing, so without evidence the original is uncertain."""
        first, owner = (group.row, group.place), (group.row["session_id"], group.row["agent_id"])
        rank = self._rank(first)
        rivals = [
            hit
            for hit in group.copies
            if (hit[0]["session_id"], hit[0]["agent_id"]) != owner and self._rank(hit) == rank
        ]
        if not rivals:
            return
        tied = [first, *rivals]
        owners = [a for a in tied if all(a is b or self._owns_agents_of(a, b) for b in tied)]
        if len(owners) != 1:
            group.uncertain = True
        elif owners[0] is not first:
            group.copies = [first, *(hit for hit in group.copies if hit is not owners[0])]
            group.row, group.place = owners[0]

    def groups(self, record_id: str, hits: Iterator[Raw]) -> Iterator[Group]:
        """Sorts hits with the same key, which come originals first, into originals and copies.

        The same words a million times over must take neither quadratic time nor much memory.
        """
        some = list(islice(hits, _AT_ONCE))
        if len(some) == 1:
            yield Group(*some[0])
            return
        unique_id = len(record_id) >= 20 and ":" not in record_id
        groups: list[Group] = []
        while some:
            some.sort(key=lambda hit: (self._rank(hit), hit[1].path, hit[0]["line"] or 0))
            for hit in some:
                line = hit[0]["line"] or 0
                fitting = [group for group in groups[-200:] if _is_copy(hit, group, unique_id)]
                # What a rewrite replaced keeps its id, but is no copy of what took its place.
                if is_superseded(hit[1].path):
                    fitting = [group for group in fitting if not group.contradicts(hit)]
                if not fitting:
                    groups.append(Group(*hit))
                    continue
                nearest = min(fitting, key=lambda group: abs((group.row["line"] or 0) - line))
                if len(nearest.copies) < _AT_ONCE:
                    nearest.copies.append(hit)
                else:
                    nearest.omitted += 1
            some = list(islice(hits, _AT_ONCE))
            done = max(0, len(groups) - 200) if some else len(groups)
            for group in groups[:done]:
                self._break_tie(group)
                yield group
            del groups[:done]
