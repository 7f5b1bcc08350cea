"""Ids cut to a start that tells them apart, and that a command takes for the whole."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

# A UUID of version 7 starts with its time. Eight digits of that stay the same for a minute, so
# sessions that are not on the screen would share them too; twelve reach the millisecond.
_TIMED = r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)"
# A word such as "agent-" says nothing of which one it is.
_WORD = r"(?:[a-z]*[g-z][a-z]*[-_])*"
_LEAST = re.compile(rf"{_WORD}(?:{_TIMED}|.{{0,8}})", re.DOTALL)
# Cutting less than this saves too little.
_WORTH = 4


def _shared(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one.lower(), other.lower()))))


def short_ids(ids: Iterable[str | None]) -> dict[str, str]:
    """For each id, a start that no other one has, in any case of letters."""
    ordered = sorted({each for each in ids if each}, key=str.lower)
    needs = {each: least.end() for each in ordered if (least := _LEAST.match(each.lower()))}
    for pair in pairwise(ordered):
        apart = _shared(*pair) + 1
        for each in pair:
            # One differing digit is easily overlooked.
            needs[each] = max(needs[each], apart + 3 if apart > needs[each] else 0)
    return {
        each: each if len(each) - n < _WORTH else each[:n].rstrip("-") for each, n in needs.items()
    }
