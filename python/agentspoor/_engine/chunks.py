"""Decodes the chunks of each job into rows, each with the file that it came from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from agentspoor._model.json import loads

if TYPE_CHECKING:
    from agentspoor._engine.rows import (
        Chunk,
        DeedRow,
        DeedRows,
        EventRow,
        EventRows,
        FileKind,
        Heads,
        HitRow,
        HitRows,
        Identity,
        IndexSummary,
        Owners,
        PromptTable,
        Spawn,
        Standing,
        Tallies,
        Unopened,
    )

    RawHit = tuple[HitRow, "Source"]
    RawDeed = tuple[DeedRow, "Source"]
    RawEvent = tuple[EventRow, "Source"]


class Source(NamedTuple):
    """The file that rows came from."""

    path: str
    harness: str | None
    kind: FileKind
    # The transcript that the rows belong to: `path`, unless that is a spill file.
    transcript: str
    parents: list[str]
    identity: Identity


class PlainChunk(NamedTuple):
    """A chunk that can be pickled."""

    path: str
    transcript: str | None
    parents: list[str]
    json: bytes


def plain(chunk: Chunk) -> PlainChunk:
    return PlainChunk(chunk.path, chunk.transcript, chunk.parents, chunk.json)


class Head(NamedTuple):
    """One session or agent that a file holds."""

    path: str
    harness: str | None
    kind: FileKind
    standing: Standing
    identity: Identity
    # For a side file, the transcript that it goes with.
    transcript: str | None = None

    @property
    def is_metadata(self) -> bool:
        return self.kind == "session_metadata"


def source_of(chunk: Chunk, body: HitRows | EventRows | DeedRows | Owners) -> Source:
    path = chunk.path
    transcript = chunk.transcript or path
    return Source(path, body["harness"], body["kind"], transcript, chunk.parents, body["identity"])


def put_prompts(rows: list[HitRow] | list[Spawn], table: PromptTable) -> None:
    distinct = table["distinct"]
    for row, index in zip(rows, table["of_rows"], strict=True):
        row["prompt"] = None if index is None else distinct[index]


def read_hits(chunks: Iterable[Chunk]) -> Iterator[RawHit]:
    for chunk in chunks:
        body: HitRows = loads(chunk.json)
        put_prompts(body["rows"], body["prompts"])
        source = source_of(chunk, body)
        for row in body["rows"]:
            yield row, source


def _read_rows(chunks: Iterable[Chunk]) -> Iterator[tuple[Any, Source]]:
    for chunk in chunks:
        body: EventRows | DeedRows = loads(chunk.json)
        source = source_of(chunk, body)
        for row in body["rows"]:
            yield row, source


def read_events(chunks: Iterable[Chunk]) -> Iterator[RawEvent]:
    return _read_rows(chunks)


def read_deeds(chunks: Iterable[Chunk]) -> Iterator[RawDeed]:
    return _read_rows(chunks)


def read_listing(chunks: Iterable[Chunk]) -> tuple[list[Head], dict[str, list[str]]]:
    """The heads of the files that were opened and, by session, the subagents' that were not."""
    heads = []
    unopened: dict[str, list[str]] = {}
    for chunk in chunks:
        body: Heads | Unopened = loads(chunk.json)
        if "subagent_of" in body:
            unopened.setdefault(body["subagent_of"], []).append(chunk.path)  # type: ignore[typeddict-item]
            continue
        harness, kind, standing = body["harness"], body["kind"], body["standing"]
        for identity in body["identities"]:
            heads.append(Head(chunk.path, harness, kind, standing, identity, chunk.transcript))
    return heads, unopened


def read_heads(chunks: Iterable[Chunk]) -> list[Head]:
    return read_listing(chunks)[0]


def read_tallies(chunks: Iterable[Chunk]) -> Iterator[tuple[str, Tallies]]:
    return ((chunk.path, loads(chunk.json)) for chunk in chunks)


def read_values(chunks: Iterable[Chunk]) -> dict[str, list[str]]:
    """Each credential with the rules that found it, in an order that no sharing out changes."""
    rules: dict[str, list[str]] = {}
    for chunk in chunks:
        for value, names in loads(chunk.json).items():
            rules.setdefault(value, []).extend(names)
    return dict(sorted(rules.items()))


def read_index_summary(chunks: Iterable[Chunk]) -> IndexSummary:
    (chunk,) = chunks
    summary: IndexSummary = loads(chunk.json)
    return summary
