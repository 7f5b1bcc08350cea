"""The transcripts of a session, indexed so that no agent has to search them all."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain

from agentspoor._engine.outlines import KEPT, Outline, Outlines

# What an outline can be looked up by.
Topic = Callable[[Outline], Iterable[Hashable]]


class Family:
    """Transcripts that are read, and indexed by each topic, only once someone asks."""

    def __init__(self, paths: list[str], outlines: Outlines) -> None:
        self.paths = paths
        self._load = outlines.load
        self._indexes: dict[Topic, dict[Hashable, list[int]]] = {}

    @cached_property
    def _outlines(self) -> list[Outline]:
        return self._load(self.paths)

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for path in self.paths:
            named.setdefault(os.path.basename(path), []).append(path)
        return named

    def having(self, topic: Topic, keys: Iterable[Hashable]) -> list[Outline]:
        if (index := self._indexes.get(topic)) is None:
            index = self._indexes[topic] = {}
            for place, outline in enumerate(self._outlines):
                for key in topic(outline):
                    index.setdefault(key, []).append(place)
        places = {place for key in keys for place in index.get(key, ())}
        return [self._outlines[place] for place in sorted(places)]


class Circle:
    """Where to look for what concerns one agent: the likeliest outlines, then whole families."""

    def __init__(self, likely: list[Outline], families: Sequence[Family] = ()) -> None:
        self._likely, self._families = likely, families

    def widened(self, family: Family) -> Circle:
        return Circle(self._likely, [*self._families, family])

    def narrowed(self, topic: Topic, *keys: Hashable) -> list[Outline]:
        """In order, those that have one of the keys, and the likely ones even if they have none."""
        if not self._families:
            return self._likely
        found = chain(self._likely, *(family.having(topic, keys) for family in self._families))
        return list({outline.path: outline for outline in found}.values())


class Families:
    def __init__(self, outlines: Outlines) -> None:
        self._outlines = outlines
        self._by_member: dict[tuple[str | None, str | None, str], Family] = {}
        self._by_paths: dict[tuple[str, ...], Family] = {}

    def of(self, transcript: str, session: str | None, scope: str | None) -> Family:
        """A family that was found from another of its members in the same `scope` is used again."""
        if family := self._by_member.get((scope, session, transcript)):
            return family
        if len(self._by_member) > KEPT:
            self.forget()
        paths = self._outlines.relatives.family(transcript, session)
        # All the sessions of a database have the same files, which are indexed only once.
        family = self._by_paths.setdefault(tuple(paths), Family(paths, self._outlines))
        self._by_member.update({(scope, session, path): family for path in family.paths})
        return family

    def forget(self) -> None:
        self._by_member.clear()
        self._by_paths.clear()
