"""Lays the text that a call wrote over a file, to see which of the file's lines it has."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import accumulate
from typing import NamedTuple

from agentspoor._tracing.lines import bare, kept_lines, split

# A line that a file has more often is placed only by the lines around it.
_MOST_PLACES = 24
# Characters by which the start of a line that was split or joined is found, and the most that
# such a line may have.
_START = 12
_LONGEST = 2000
_SPACING = re.compile(r"[\s,;'\"`\\]")
_WRAPPED = re.compile(r"(^(?:if|elif|while|return|assert)|=)\((.*)\)(?=:?$)")


class Match(NamedTuple):
    # False if the call only kept the line.
    is_added: bool
    is_exact: bool
    # The characters in the run of matching lines that it is part of.
    weight: int


class Text:
    """Lines, and the same without their layout as one string."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.bare = [bare(line) for line in lines]
        self.stream = "".join(self.bare)
        self.starts = [0, *accumulate(map(len, self.bare))]

    def start(self, at: int) -> str:
        return self.stream[self.starts[at] : self.starts[at] + _START]


class File(Text):
    """A subject's lines. Where a diff leaves some out, a line that matches nothing stands."""

    def __init__(self, lines: dict[int, str]) -> None:
        self.numbers: list[int] = []
        for number in sorted(lines):
            if self.numbers and number != self.numbers[-1] + 1:
                self.numbers.append(0)
            self.numbers.append(number)
        super().__init__([lines.get(number, "\0") for number in self.numbers])
        # By old and new text. Copies of a session, and retries, make the same edit many times.
        self.aligned: dict[tuple[str, str], dict[int, Match]] = {}
        self.places: dict[str, list[int]] = defaultdict(list)
        self._by_start: dict[str, list[int]] = defaultdict(list)
        for at, line in enumerate(self.bare):
            if line:
                self.places[line].append(at)
                self._by_start[self.start(at)].append(at)

    def likely_places(self, text: Text, at: int) -> list[int]:
        found = self.places.get(text.bare[at]) or self._by_start.get(text.start(at), [])
        return found if len(found) <= _MOST_PLACES else []


# Lines of the written text, and the lines of the file that they became.
Pair = tuple[range, range]


def _group(text: Text, file: File, i: int, j: int, step: int) -> tuple[int, int] | None:
    """How many lines of each, from here on in this direction, say the same."""
    mine, theirs, counts = text.bare[i], file.bare[j], [1, 1]
    while mine != theirs:
        side = len(mine) > len(theirs)
        shorter, longer = (theirs, mine) if side else (mine, theirs)
        lines, at = (file.bare, j) if side else (text.bare, i)
        at += step * counts[side]
        fits = longer.startswith(shorter) if step > 0 else longer.endswith(shorter)
        if not fits or len(longer) > _LONGEST or not 0 <= at < len(lines):
            return None
        counts[side] += 1
        shorter = shorter + lines[at] if step > 0 else lines[at] + shorter
        mine, theirs = (mine, shorter) if side else (shorter, theirs)
    return counts[0], counts[1]


def _has_same_brackets(one: str, other: str) -> bool:
    """Formatters put them around a whole value or a parameter. Any others change the meaning."""
    if one == other or "=>" in one:
        return True
    ends = (_WRAPPED.sub(r"\1\2", _SPACING.sub("", line)).strip("()") for line in (one, other))
    return len(set(ends)) == 1


def _extend(text: Text, file: File, i: int, j: int, step: int) -> Iterator[Pair]:
    def lines(at: int, count: int) -> range:
        return range(at, at + count) if step > 0 else range(at - count + 1, at + 1)

    while 0 <= i < len(text.bare) and 0 <= j < len(file.bare):
        if not (text.bare[i] and file.bare[j]) and text.lines[i].strip() != file.lines[j].strip():
            # A formatter adds and removes empty lines and lone brackets.
            i, j = (i, j + step) if text.bare[i] else (i + step, j)
        elif (counts := _group(text, file, i, j, step)) and (
            counts != (1, 1) or _has_same_brackets(text.lines[i], file.lines[j])
        ):
            yield lines(i, counts[0]), lines(j, counts[1])
            i, j = i + step * counts[0], j + step * counts[1]
        else:
            return


def _runs(text: Text, file: File) -> Iterator[list[Pair]]:
    covered: set[tuple[int, int]] = set()
    for i, line in enumerate(text.bare):
        for j in file.likely_places(text, i) if line else ():
            if (i, j) not in covered and (onward := list(_extend(text, file, i, j, 1))):
                covered.update((mine.start, theirs.start) for mine, theirs in onward)
                yield [*_extend(text, file, i - 1, j - 1, -1), *onward]


def _whole_lines(old: list[str], text: Text, file: File) -> dict[int, Match]:
    kept = kept_lines([line.rstrip() for line in old], [line.rstrip() for line in text.lines])
    runs = [
        (sum(len(file.bare[j]) for _, own in run for j in own), run) for run in _runs(text, file)
    ]
    matches: dict[int, Match] = {}
    # A line was written once, so it goes only where most of its surroundings fit.
    best: dict[int, int] = {}
    for weight, run in sorted(runs, key=lambda own: -own[0]):
        for mine, theirs in run:
            if best.setdefault(mine.start, weight) > weight:
                continue
            first, there = text.lines[mine.start].rstrip(), file.lines[theirs.start].rstrip()
            # An edit may start after a line's indentation.
            is_same = first == there or (bool(old) and not mine.start and first == there.lstrip())
            is_exact = len(mine) == len(theirs) == 1 and is_same
            match = Match(any(i not in kept for i in mine), is_exact, weight)
            end = theirs.stop
            # A call that a formatter has split ends in a bracket of its own.
            while len(theirs) > 1 and file.bare[end : end + 1] == [""] and file.lines[end].strip():
                end += 1
            matches |= {j: match for j in range(theirs.start, end) if j not in matches}
    return matches


def part_lines(old: str, new: str, file: File, earlier: Container[str]) -> Iterator[int]:
    """The lines that an edit changed only in part.

    Its text alone may be in any line, so undoing the edit must give a line that the file once had.
    """
    olds, news = old.split("\n"), new.split("\n")
    if len(olds) == len(news) == 1:
        for j, line in enumerate(file.lines if bare(old) != bare(new) and new.strip() else ()):
            if new in line and bare(line.replace(new, old)) in earlier:
                yield j
        return
    for j, line in enumerate(file.lines):
        head, tail = line.removesuffix(news[0]), line.removeprefix(news[-1])
        if news[0].strip() and news[0] != olds[0] and head != line and head.strip():
            yield from [j] * (bare(head + olds[0]) in earlier)
        elif news[-1].strip() and news[-1] != olds[-1] and tail != line and tail.strip():
            yield from [j] * (bare(olds[-1] + tail) in earlier)


def align(old: str, new: str, file: File, earlier: Container[str]) -> dict[int, Match]:
    """By their indexes, the file's lines that this replacement wrote or kept."""
    old, new = (own.replace("\r\n", "\n").removeprefix("\ufeff") for own in (old, new))
    if (old, new) not in file.aligned:
        file.aligned[old, new] = _whole_lines(split(old), Text(split(new)), file)
    matches = dict(file.aligned[old, new])
    for j in part_lines(old, new, file, earlier) if old else ():
        matches.setdefault(j, Match(True, True, len(file.bare[j])))
    return matches
