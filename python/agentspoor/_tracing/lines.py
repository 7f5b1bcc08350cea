"""The code that is asked about."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

# What formatters add and take away, besides white space. The core's `trace.rs` has the same.
_LAYOUT = str.maketrans("", "", ",;()'\"`\\")


def bare(text: str) -> str:
    return "".join(text.translate(_LAYOUT).split())


def split(text: str) -> list[str]:
    """As git counts lines: a form feed or a lone carriage return ends none."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def decode(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def is_binary(content: bytes) -> bool:
    """By git's own test."""
    return b"\0" in content[:8000]


class Commit(NamedTuple):
    hash: str
    subject: str
    # Seconds since 1970. A rebase keeps the first.
    authored: int
    committed: int
    # When its first parent was authored, if that was earlier.
    after: int | None


@dataclass
class Subject:
    """One file, in the version asked about."""

    name: str
    # By their numbers. A diff shows only some.
    lines: dict[int, str]
    # The numbers of the lines to trace, each with the commit that added it.
    asked: dict[int, Commit | None]
    # The paths that it had before.
    former_names: set[str] = field(default_factory=set)
    # Lines that it had before, bare.
    earlier: set[str] = field(default_factory=set)


@dataclass
class Code:
    subjects: list[Subject]
    # The folder that the names start from, if there is one on this machine.
    folder: str | None = None
    # The files of the repository, to tell one of them from a namesake.
    files: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)
    # When HEAD was authored, if lines that have no commit are known to come after it.
    after: int | None = None
    # Given times, each with the names of a file, this gives the file as it was last committed.
    versions: Callable[[list[tuple[float, list[str]]]], list[str]] | None = None


def kept_lines(old: list[str], new: list[str]) -> dict[int, int]:
    """For each line of `new` that `old` has too, its index there."""
    shortest = min(len(old), len(new))
    head = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    rest = shortest - head
    tail = next((at for at in range(rest) if old[-1 - at] != new[-1 - at]), rest)
    kept = {at: at for at in range(head)}
    kept |= {len(new) - 1 - at: len(old) - 1 - at for at in range(tail)}
    if head + tail < shortest:
        middles = old[head : len(old) - tail], new[head : len(new) - tail]
        for before, after, size in SequenceMatcher(None, *middles).get_matching_blocks():
            kept |= {head + after + at: head + before + at for at in range(size)}
    return kept
