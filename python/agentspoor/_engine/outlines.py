"""The spawning calls of transcripts, read in batches and kept, so that a parent is read once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._engine import Relatives
from agentspoor._engine.files import may_read
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._model.json import loads

if TYPE_CHECKING:
    from agentspoor._engine.rows import Chunk, Identity, LinkRow, OutlineBody, Spawn

_KEPT = 20_000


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


class Outline(NamedTuple):
    path: str
    parents: list[str]
    body: OutlineBody
    # By call id; of a call that is repeated, the original.
    spawns: dict[str, Spawn]
    # By the agent's name.
    links: dict[str, list[LinkRow]]
    # The calls that asked for an agent to have this name.
    aliased: dict[str, list[str]]

    @property
    def identity(self) -> Identity:
        return self.body["identities"][-1]

    def actor(self, session_id: str | None, agent_id: str) -> Actor:
        own = self.identity if self.identity["agent_id"] == agent_id else None
        return Actor(self.body["harness"], session_id, agent_id, self.path, self.parents, own)


def read_outline(chunk: Chunk) -> Outline:
    body: OutlineBody = loads(chunk.json)
    spawns = {spawn["call_id"]: spawn for spawn in reversed(body["spawns"])}
    links: dict[str, list[LinkRow]] = {}
    for link in body["links"]:
        links.setdefault(link["name"], []).append(link)
    aliased: dict[str, list[str]] = {}
    for call, spawn in spawns.items():
        if spawn["alias"]:
            aliased.setdefault(spawn["alias"], []).append(call)
    return Outline(chunk.path, chunk.parents, body, spawns, links, aliased)


class Outlines:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._kept: dict[str, Outline | None] = {}
        self._coming: dict[str, Iterator[Chunk]] = {}
        self.relatives = Relatives()

    def keep(self, outline: Outline) -> None:
        self._kept[outline.path] = outline

    def expect(self, paths: Iterable[str]) -> None:
        """Starts reading these files, in order, while the caller works on the first of them."""
        wanted = dict.fromkeys(paths)
        if len(self._kept) > _KEPT:
            self._kept = {path: self._kept[path] for path in wanted if path in self._kept}
        missing = [path for path in wanted if path not in self._kept and path not in self._coming]
        files = list(filter(may_read, missing))
        self._kept.update(dict.fromkeys(set(missing) - set(files)))
        if files:
            chunks = iter(Scanner(self._plan, {"name": "outline"}, files=files, filter={}))
            self._coming.update(dict.fromkeys(files, chunks))

    def _await(self, path: str) -> Outline | None:
        for chunk in self._coming.get(path, ()):
            self._coming.pop(chunk.path, None)
            self.keep(read_outline(chunk))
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
