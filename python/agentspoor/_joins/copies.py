"""Which hits are the same record, and which of them is the original."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._archive.layout import is_superseded
from agentspoor._engine import HARNESSES, UNRECOGNISED
from agentspoor._joins.chains import Chains
from agentspoor._joins.overlay import Overlay

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawHit, Source
    from agentspoor._engine.rows import Description, HitRow

ORIGIN_RANK = {
    "own": 0,
    "doubtful": 1,
    "foreign": 2,
    "mirror": 3,
    "echo": 4,
    "rewritten": 5,
    "forked": 6,
    "inherited": 7,
}
# Hits that are sorted together, and copies that a finding lists.
_AT_ONCE = 10_000


class Key(NamedTuple):
    """What a record shares with its copies. A part that does not apply is empty, so keys sort."""

    # Its call's id or its own, if the copies keep one.
    id: str
    # What tells apart the records that have one id, or whose words it is if it has none.
    aspect: str
    # The credential that was found in it.
    value: int
    snippet: str


class Group:
    """An original with its copies."""

    __slots__ = ("copies", "omitted", "row", "source", "uncertain")

    def __init__(self, row: HitRow, source: Source) -> None:
        self.row, self.source = row, source
        self.copies: list[RawHit] = []
        self.omitted = 0
        self.uncertain = False

    def contradicts(self, hit: RawHit) -> bool:
        """Whether another file has this hit's form of the record, in other words."""
        form = _form(hit)
        alike = (own for own in chain([(self.row, self.source)], self.copies) if _form(own) == form)
        first = next(alike, None)
        if first is None or first[1].path == hit[1].path:
            return False
        return _wording(hit) not in map(_wording, chain([first], alike))


def _form(hit: RawHit) -> tuple[str, str]:
    """A preview or an echo differs from its original without anyone having changed it."""
    return hit[1].kind, hit[0]["origin"]


def _wording(hit: RawHit) -> tuple[object, ...]:
    row = hit[0]
    return row["snippet"], row["field"], row["target"], row["blamed"]


def _place(hit: RawHit) -> tuple[str, int]:
    return hit[1].path, hit[0]["line"] or 0


def _weakness(hit: RawHit) -> tuple[bool, bool]:
    blamed = hit[0]["blamed"]
    return (blamed["effect"] == "read", blamed["possible"]) if blamed else (False, False)


def _strongest(hits: list[RawHit]) -> Iterator[RawHit]:
    """`blame` gives a call again once it knows the script that the call ran."""
    last = None
    for hit in hits:
        blamed = hit[0]["blamed"]
        own = blamed and (_place(hit), hit[0]["call_id"], hit[0]["origin"], hit[0]["session_id"])
        if not own or own != last:
            yield hit
        last = own


def _facts(source: Source) -> Description:
    return HARNESSES[source.harness] if source.harness else UNRECOGNISED


def same_key(row: HitRow, source: Source) -> Key:
    """Equal for a record and its copies."""
    facts, value = _facts(source), row["value"] or 0
    if row["call_id"] and facts["stable_call_ids"]:
        return Key(row["call_id"], row["type"], value, "")
    if row["record_id"] and facts["stable_record_ids"]:
        return Key(row["record_id"], "", value, row["snippet"])
    if facts["agent_ids"] == "within_session":
        owner = f"{row['session_id']} {row['agent_id']}"
    elif facts["agent_ids"] == "everywhere":
        owner = f"{row['agent_id'] or row['session_id']}"
    else:
        owner = f"{row['session_id']}"
    return Key("", f"{owner} {row['role']}", value, row["snippet"])


def is_unique_id(name: str) -> bool:
    return len(name) >= 20 and ":" not in name


def _is_another_call(hit: RawHit, of: Group) -> bool:
    """Calls that are made together share their time, and some providers give them one id."""
    row, first = hit[0], of.row
    is_alike = row["type"] == "call" and _form(hit) == _form((first, of.source))
    return is_alike and row["snippet"] != first["snippet"]


def _is_copy(hit: RawHit, of: Group, unique_id: bool) -> bool:
    row, source = hit
    origin, same_session = row["origin"], row["session_id"] == of.row["session_id"]
    if unique_id or origin in ("forked", "inherited") or of.source.kind == "spill":
        return unique_id or same_session or origin in ("forked", "inherited")
    if origin in ("echo", "rewritten") or (origin == "mirror" and source.path != of.source.path):
        return bool(same_session) or _facts(source)["agent_ids"] == "everywhere"
    # Short ids such as "call_0" recur, and people repeat themselves; only the time tells.
    if row["time"] is not None and not row["time_estimated"]:
        return bool(row["time"] == of.row["time"]) and not _is_another_call(hit, of)
    return same_session and source.path != of.source.path


class Copies:
    def __init__(self, overlay: Overlay, chains: Chains) -> None:
        self._overlay = overlay
        self._chains = chains
        self._owns_agents_of = lru_cache(4096)(self._read_owns_agents_of)

    def _rank(self, hit: RawHit) -> tuple[bool, int, int, bool]:
        row, source = hit
        harness, agent = self._overlay.harnesses[source.harness], row["agent_id"]
        depth = 0 if not agent else 2 if harness.replays(agent, source.transcript) else 1
        superseded = is_superseded(source.path)
        return source.kind != "spill", ORIGIN_RANK[row["origin"]], depth, superseded

    def _read_owns_agents_of(self, name: str | None, path: str, other: str) -> bool:
        """Whether agents that the other file's calls spawned lie beside this one."""
        harness = self._overlay.harnesses[name]
        beside = harness.subagents_beside(path)
        return any(
            agent in outline.links
            or ((sidecar := harness.sidecar(transcript)) and sidecar.call_id in outline.spawns)
            for outline in self._chains.outlines.load([other] if beside else ())
            for agent, transcript in beside.items()
        )

    def _break_tie(self, group: Group) -> None:
        """File names and mtimes prove nothing, so without evidence the original is uncertain."""
        first, owner = (group.row, group.source), (group.row["session_id"], group.row["agent_id"])
        rank = self._rank(first)
        rivals = [
            hit
            for hit in group.copies
            if (hit[0]["session_id"], hit[0]["agent_id"]) != owner and self._rank(hit) == rank
        ]
        if not rivals:
            return
        tied = [first, *rivals]
        owns = self._owns_agents_of
        owners = [
            a for a in tied if all(a is b or owns(a[1].harness, a[1].path, b[1].path) for b in tied)
        ]
        if len(owners) != 1:
            group.uncertain = True
        elif owners[0] is not first:
            group.copies = [first, *(hit for hit in group.copies if hit is not owners[0])]
            group.row, group.source = owners[0]

    def groups(self, key: Key, hits: Iterator[RawHit]) -> Iterator[Group]:
        """Sorts hits with the same key, which come originals first, into originals and copies.

        The same words a million times over must take neither quadratic time nor much memory.
        """
        some = list(islice(hits, _AT_ONCE))
        if len(some) == 1:
            yield Group(*some[0])
            return
        unique_id = is_unique_id(key.id)
        groups: list[Group] = []
        while some:
            some.sort(key=lambda hit: (self._rank(hit), _place(hit), _weakness(hit)))
            for hit in _strongest(some):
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
