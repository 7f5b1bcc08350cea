"""One reading of a session, with each prompt and call once."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from agentspoor._engine.chunks import read_deeds
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.copies import ORIGIN_RANK, is_unique_id
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.selection import Selection
from agentspoor._model.record import finished
from agentspoor._model.records import Prompt
from agentspoor._model.summary import Call, Citation
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawDeed
    from agentspoor._engine.requests import Filter
    from agentspoor._engine.rows import DeedRow, Row

CallKey = tuple[str | None, str | None]


def call_key(row: Row) -> CallKey:
    """Some harnesses number each agent's calls from 1."""
    call = row["call_id"]
    return None if call and is_unique_id(call) else row["agent_id"], call


class _Answered(NamedTuple):
    call: DeedRow
    results: list[RawDeed]


def _in_time_order(deeds: list[RawDeed]) -> list[RawDeed]:
    """A record with no time stays behind the one before it."""
    latest: dict[str, int] = {}
    times = []
    for row, source in deeds:
        latest[source.path] = max(latest.get(source.path, 0), row["time"] or 0)
        times.append(latest[source.path])
    return [deeds[at] for at in sorted(range(len(deeds)), key=times.__getitem__)]


def _take_verdict(row: DeedRow, other: DeedRow) -> None:
    if row["outcome"] == "unknown" and other["outcome"] != "unknown":
        row["outcome"], row["outcome_reason"] = other["outcome"], other["outcome_reason"]
        row["exit_code"], row["error"] = other["exit_code"], other["error"]


class Deeds:
    """`rows` has every row in time order, and `calls` those of the calls."""

    def __init__(self, chosen: Selection, overlay: Overlay, filter: Filter | None = None) -> None:
        self.overlay = overlay
        scanner = Scanner(chosen.plan, {"name": "deeds"}, files=chosen.files, filter=filter)
        scanner.notes += chosen.notes
        read = [
            (row, source)
            for row, source in read_deeds(scanner)
            if chosen.takes(source.path, row["session_id"], row["agent_id"])
        ]
        read.sort(key=lambda deed: (chosen.turns.get(deed[1].path, 0), deed[1].path))
        self.account = scanner.account()
        self.copied_calls = sum(row["mark"] == "copied" for row, _ in read)
        self.rows = _in_time_order(self._once([own for own in read if own[0]["mark"] != "copied"]))
        self.calls = [deed for deed in self.rows if deed[0]["type"] == "call"]
        # Some providers use an id again, so each key has its calls in order, with their results.
        self._answered: defaultdict[CallKey, list[_Answered]] = defaultdict(list)
        early: defaultdict[CallKey, list[RawDeed]] = defaultdict(list)
        for row, source in (own for own in self.rows if own[0]["call_id"]):
            same = self._answered[key := call_key(row)]
            if row["type"] == "call":
                same.append(_Answered(row, early.pop(key, [])))
            elif row["type"] == "result":
                (same[-1].results if same else early[key]).append((row, source))
        for row, _ in self.calls:
            for result, _ in self.results_of(row):
                if result["tool"] is None:
                    _take_verdict(row, result)

    @staticmethod
    def _once(read: list[RawDeed]) -> list[RawDeed]:
        kept: dict[object, DeedRow] = {}
        by_call: dict[CallKey, DeedRow] = {}
        for row, _ in sorted(read, key=lambda deed: ORIGIN_RANK[deed[0]["origin"]]):
            call = row["call_id"] if row["type"] == "call" else None
            if row["origin"] == "rewritten":
                # What ran counts, and nothing may say what that was.
                if asked := by_call.get(call_key(row)) if call else None:
                    asked["hosts"], asked["git"] = row["hosts"], row["git"]
                    asked["matters"] |= row["matters"] or not row["text"]
                continue
            name = call if call and is_unique_id(call) else row["record_id"] or row["event_id"]
            key = name, row["time"], row["mark"], name == call or (row["part"], row["text"])
            _take_verdict(first := kept.setdefault(key, row), row)
            if call:
                by_call[call_key(row)] = first
        originals = set(map(id, kept.values()))
        return [deed for deed in read if id(deed[0]) in originals]

    def results_of(self, call: Row) -> list[RawDeed]:
        """For a row of any reading of the session."""
        same = self._answered.get(call_key(call), [])
        place = bisect_right(same, call["time"] or 0, key=lambda own: own.call["time"] or 0)
        return same[max(place - 1, 0)].results if same else []

    def location(self, deed: RawDeed) -> Citation:
        row, path = deed[0], self.overlay.path(deed[1].path)
        return Citation(path=path, line=row["line"], call_id=row["call_id"])

    def failures(self) -> Iterator[RawDeed]:
        """A look at a running command fails when that does, which is no second failure."""
        exits: set[tuple[str, int | None]] = set()
        for row, source in (own for own in self.calls if own[0]["outcome"] == "failed"):
            exit, is_shell = (source.path, row["exit_code"]), row["kind"] == "shell"
            if is_shell and row["command"] and row["exit_code"]:
                exits.add(exit)
            if row["command"] or not (is_shell and exit in exits):
                yield row, source

    def call(self, deed: RawDeed) -> Call:
        row, call = deed[0], self.overlay.placed(Call, *deed)
        call.event_id, call.text, call.error = row["event_id"], row["text"], row["error"]
        call.target, call.command = row["target"], row["command"]
        return cast("Call", finished(call))

    def prompts(self) -> Iterator[Prompt]:
        for row, source in self.rows:
            if row["type"] == "prompt" and not row["tool"]:
                path, time = self.overlay.path(source.path), from_micros(row["time"])
                yield Prompt(text=row["text"], time=time, path=path, line=row["line"])
