"""The spawning calls of transcripts, read in batches and kept, so that a parent is read once."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from agentspoor import _core
from agentspoor._json import loads
from agentspoor._plan import Plan
from agentspoor._scanner import Chunk, Scanner

_KEPT = 20_000


class Outline(NamedTuple):
    path: str
    parents: list[str]
    body: dict[str, Any]
    # By call id; of a call that is repeated, the original.
    spawns: dict[str, dict[str, Any]]
    # By the agent's name: (call id, rule).
    links: dict[str, list[tuple[str, str]]]

    @property
    def identity(self) -> dict[str, Any]:
        identity: dict[str, Any] = self.body["identities"][-1]
        return identity


def read_outline(chunk: Chunk) -> Outline:
    path, parents, data = chunk
    body = loads(data)
    spawns = {spawn["call_id"]: spawn for spawn in reversed(body.pop("spawns"))}
    links: dict[str, list[tuple[str, str]]] = {}
    for call, name, rule in body.pop("links"):
        links.setdefault(name, []).append((call, rule))
    return Outline(path, parents, body, spawns, links)


def may_read(path: str) -> bool:
    """Whether a join may open this: as in a walk, a link's target must have the link's owner."""
    try:
        return os.lstat(path).st_uid == os.stat(path).st_uid and os.path.isfile(path)
    except (OSError, ValueError):
        return False


class Outlines:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._kept: dict[str, Outline | None] = {}
        self._coming: dict[str, Iterator[Chunk]] = {}
        self.relatives = _core.Relatives()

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
            chunks = iter(Scanner(self._plan, "outline", files=files, filter={}))
            self._coming.update(dict.fromkeys(files, chunks))

    def _await(self, path: str) -> Outline | None:
        for chunk in self._coming.get(path, ()):
            self._coming.pop(chunk[0], None)
            self.keep(read_outline(chunk))
            if chunk[0] == path:
                break
        self._coming.pop(path, None)
        return self._kept.setdefault(path, None)

    def load(self, paths: Iterable[str]) -> list[Outline]:
        """The outlines of those files that can be read, in order."""
        wanted = dict.fromkeys(paths)
        if not wanted.keys() <= self._kept.keys():
            self.expect(wanted)
        return [outline for outline in map(self._await, wanted) if outline]
