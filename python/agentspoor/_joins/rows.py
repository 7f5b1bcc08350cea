"""Rows as the core sends them, with the file that they came from."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from agentspoor._json import loads
from agentspoor._scanner import Chunk

Row = dict[str, Any]


class Place(NamedTuple):
    path: str
    harness: str | None
    kind: str
    # The transcript that the rows belong to: `path`, unless that is a spill file.
    transcript: str
    parents: list[str]
    identity: dict[str, Any]


def read_rows(chunks: Iterable[Chunk]) -> Iterator[tuple[Row, Place]]:
    for path, related, data in chunks:
        body = loads(data)
        place = Place(
            path, body["harness"], body["class"], related[0], related[1:], body["identity"]
        )
        for row in body["rows"]:
            yield row, place


def weight(row: Row) -> int:
    """Roughly the memory that a row takes."""
    prompt = row.get("clues", {}).get("prompt")
    return 2000 + 2 * len(row.get("text", "")) + (len(prompt["text"]) if prompt else 0)
