"""The spawning calls of transcripts, read in batches and kept, so that a parent is read once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from agentspoor._engine import Relatives
from agentspoor._engine.chunks import put_prompts
from agentspoor._engine.files import may_read
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._model.json import loads

if TYPE_CHECKING:
    from agentspoor._engine.rows import Chunk, Identity, LinkRow, OutlineBody, Spawn

# Outlines that stay in memory, beyond those of the one session that is being joined.
KEPT = 20_000
_K = TypeVar("_K")
_V = TypeVar("_V")


class Actor(NamedTuple):
    """An agent, and a transcript that has records of it."""

    harness: str | None
    session_id: str | None
    agent_id: str
    transcript: str
    parents: list[str]
    # The transcript's identity, if it is this agent's own.
    own: Identity | None
    # False if `transcript` only stands for an agent whose records are gone.
    has_records: bool = True


def _grouped(pairs: Iterable[tuple[_K, _V]]) -> dict[_K, list[_V]]:
    groups: dict[_K, list[_V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


class Outline:
    """Most transcripts spawn nothing, so each index is made only when it is asked for."""

    def __init__(self, chunk: Chunk) -> None:
        self.path, self.parents = chunk.path, chunk.parents
        self.body: OutlineBody = loads(chunk.json)
        put_prompts(self.body["spawns"], self.body["prompts"])

    @cached_property
    def spawns(self) -> dict[str, Spawn]:
        """By call id; of a call that is repeated, the original."""
        return {spawn["call_id"]: spawn for spawn in reversed(self.body["spawns"])}

    @cached_property
    def links(self) -> dict[str, list[LinkRow]]:
        """By the agent's name."""
        return _grouped((link["name"], link) for link in self.body["links"])

    @cached_property
    def call_links(self) -> dict[str, list[LinkRow]]:
        return _grouped((link["call_id"], link) for link in self.body["links"])

    @cached_property
    def aliased(self) -> dict[str, list[str]]:
        """The calls that asked for an agent to have this name."""
        return _grouped((own["alias"], call) for call, own in self.spawns.items() if own["alias"])

    @cached_property
    def worded(self) -> dict[int | str | None, list[tuple[int, Spawn]]]:
        """Spawns with their places: by the hash of the brief and, with an alias, by description."""
        return _grouped(
            (words, (place, spawn))
            for place, spawn in enumerate(reversed(self.spawns.values()))
            for words in (spawn["brief"], spawn["description"] if spawn["alias"] else None)
            if words is not None
        )

    @property
    def identity(self) -> Identity:
        return self.body["identities"][-1]

    def actor(self, session_id: str | None, agent_id: str) -> Actor:
        own = self.identity if self.identity["agent_id"] == agent_id else None
        return Actor(self.body["harness"], session_id, agent_id, self.path, self.parents, own)


class Outlines:
    def __init__(self, plan: Plan, relatives: Relatives | None = None) -> None:
        self._plan = plan
        self._kept: dict[str, Outline | None] = {}
        self._coming: dict[str, Iterator[Chunk]] = {}
        self.relatives = relatives or Relatives()

    def replace(self, outlines: Iterable[Outline]) -> None:
        """For a caller that goes from session to session, and has read this one's itself."""
        # Some stay, since an agent's parent can be in another session's file.
        if len(self._kept) > KEPT // 10:
            self._kept = {}
        self._kept.update((outline.path, outline) for outline in outlines)

    def expect(self, paths: Iterable[str]) -> None:
        """Starts reading these files, in order, while the caller works on the first of them."""
        wanted = dict.fromkeys(paths)
        if len(self._kept) > KEPT:
            self._kept = {path: self._kept[path] for path in wanted if path in self._kept}
        missing = [path for path in wanted if path not in self._kept and path not in self._coming]
        files = list(filter(may_read, missing))
        self._kept.update(dict.fromkeys(set(missing) - set(files)))
        if files:
            scanner = Scanner(
                self._plan, {"name": "outline"}, files=files, filter={}, relatives=self.relatives
            )
            chunks = iter(scanner)
            self._coming.update(dict.fromkeys(files, chunks))

    def _await(self, path: str) -> Outline | None:
        for chunk in self._coming.get(path, ()):
            self._coming.pop(chunk.path, None)
            self._kept[chunk.path] = Outline(chunk)
            if chunk.path == path:
                break
        self._coming.pop(path, None)
        return self._kept.setdefault(path, None)

    def load(self, paths: Iterable[str]) -> list[Outline]:
        """The outlines of those files that can be read, in order."""
        wanted = dict.fromkeys(paths)
        if not wanted.keys() <= self._kept.keys():
            self.expect(wanted)
        return [outline for outline in map(self._await, wanted) if outline]
