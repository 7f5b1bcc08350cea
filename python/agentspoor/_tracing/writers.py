"""Decides which call wrote each line of one file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentspoor._model.records import Basis
from agentspoor._tracing.aligning import File, Match
from agentspoor._tracing.changes import Change
from agentspoor._tracing.lines import Commit, Subject

# Seconds. A commit's time is rounded down, and may come from another clock.
SLACK = 2
# Characters without layout: in a line that can be told alone, and in a run that places any other.
_TELLING = 6
_PLACING = 24


class Answer(NamedTuple):
    basis: Basis
    # The writer, or all who are equally good.
    changes: tuple[Change, ...] = ()


UNKNOWN = Answer("none")
_UNPLACED = Match(is_added=True, is_exact=True, weight=0)


class Writers:
    """`committers` has the session that made each commit, and `after` is the code's."""

    def __init__(
        self,
        subject: Subject,
        file: File,
        changes: list[Change],
        committers: dict[str, str | None],
        after: int | None,
    ) -> None:
        self._subject, self._file, self._committers = subject, file, committers
        self._head = after
        self._by_copy: dict[str, list[Change]] = defaultdict(list)
        self._claims: dict[int, list[Change]] = defaultdict(list)
        changes = sorted(changes, key=lambda own: own.order)
        self._edits = [change for change in changes if not change.is_whole]
        for change in changes:
            self._by_copy[change.copy].append(change)
            for at in change.matches:
                self._claims[at].append(change)

    def _commit(self, at: int) -> Commit | None:
        return self._subject.asked.get(self._file.numbers[at])

    def _after(self, at: int) -> float | None:
        """The time of the commit before the line's."""
        commit = self._commit(at)
        return commit.after if commit else self._head

    def _in_time(self, at: int, changes: Iterable[Change]) -> list[Change]:
        commit = self._commit(at)
        return [own for own in changes if not commit or own.time <= commit.committed + SLACK]

    def _replay(self, at: int, copy: str, claims: list[Change]) -> list[Change]:
        """The calls that added the line to one copy of the file, and whose work still stands."""
        line, standing, is_there = self._file.bare[at], list[Change](), False
        commit, after = self._commit(at), self._after(at)
        taken: Change | None = None
        for change in self._by_copy[copy]:
            # The commit had the line by then. What came before a rebase is another commit's.
            if commit and standing and change.time > commit.authored + SLACK:
                break
            if is_there and taken is None and change.removes(line):
                taken = change
            if change not in claims:
                continue
            if change.matches[at].is_added and not (change.is_whole and is_there and taken is None):
                # An agent that adds a line again has lost its first try.
                others = (own for own in standing if own.session != change.session)
                standing = [change] if taken is not None or change.is_certain else [*others, change]
            is_there, taken = True, None
        # Work that was never committed is often put aside for a while, and comes back unrecorded.
        is_spent = (
            taken
            and after
            and taken.time < after
            and self._file.lines[at].strip() in taken.committed
        )
        return [] if is_spent else standing

    def _best(self, at: int, rivals: list[Change]) -> list[Change]:
        commit, after = self._commit(at), self._after(at)
        committer = self._committers.get(commit.hash) if commit else None

        def weight(change: Change) -> int:
            return change.matches.get(at, _UNPLACED).weight

        def is_a_copy(change: Change) -> bool:
            """Whether it wrote whole, elsewhere, a file that had the line already."""
            sure = (own for own in rivals if own.is_here or not own.clue["is_whole"])
            return change.clue["is_whole"] and any(own.order < change.order for own in sure)

        preferences: list[Callable[[Change], object]] = [
            lambda own: own.is_by_name,
            lambda own: own.worked,
            lambda own: not commit or own.time <= commit.authored + SLACK,
            lambda own: after and own.time >= after,
            lambda own: own.is_here or not is_a_copy(own),
            lambda own: committer and own.session == committer,
            lambda own: not commit and own.is_here,
            lambda own: own.matches.get(at, _UNPLACED).is_exact,
            lambda own: 2 * weight(own) >= max(map(weight, rivals)),
        ]
        for prefers in preferences:
            rivals = list(filter(prefers, rivals)) or rivals
        return rivals[-1:] if len({own.session for own in rivals}) == 1 else rivals

    def _decide(self, at: int, is_enough: Callable[[Match], bool]) -> list[Change]:
        by_copy: dict[str, list[Change]] = defaultdict(list)
        for change in self._in_time(at, self._claims.get(at, ())):
            if is_enough(change.matches[at]):
                by_copy[change.copy].append(change)
        rivals = [own for copy, claims in by_copy.items() for own in self._replay(at, copy, claims)]
        return self._best(at, sorted(rivals, key=lambda own: own.order))

    def _for_this_commit(self, at: int) -> list[Change]:
        """The calls that added such a line, wherever in the file, since the commit before.

        Among lines that are alike, a diff may pick other ones as new than an edit did.
        """
        line, commit, after = self._file.bare[at], self._commit(at), self._after(at)
        if not after or sum(map(str.isalnum, line)) < _TELLING:
            return []
        edits = self._in_time(at, self._edits)
        recent = [own for own in edits if own.time >= after and line in own.added]
        asked, numbers = self._subject.asked, self._file.numbers
        alike = (numbers[own] for own in self._file.places[line] if numbers[own] in asked)
        # With more such lines than they added, some are another's.
        if not recent or sum(asked[n] == commit for n in alike) > sum(
            own.added[line] for own in recent
        ):
            return []
        return self._best(at, recent)

    def _is_telling(self, at: int) -> bool:
        line = self._file.bare[at]
        is_once = len(self._file.places.get(line, ())) == 1
        return is_once and sum(map(str.isalnum, line)) >= _TELLING

    def _alone(self, at: int) -> Answer:
        writers = self._decide(at, lambda _: True)
        if len(writers) != 1:
            return Answer("ambiguous", tuple(writers)) if writers else UNKNOWN
        return Answer("exact" if writers[0].matches[at].is_exact else "reformatted", tuple(writers))

    def _with_neighbours(self, at: int, around: list[Answer]) -> Answer:
        """`around` are the answers of the nearest telling lines above and below."""
        line = self._file.bare[at]
        placed = self._decide(at, lambda match: match.weight - len(line) >= _PLACING)
        for answer in around:
            claims = self._in_time(at, (own for own in answer.changes if at in own.matches))
            added = tuple(own for own in claims if own.matches[at].is_added)
            # A rewrite of the whole file has every line, so it says nothing of who added this one.
            if added and (not placed or added[0] in placed or not added[0].is_whole):
                return Answer("neighbours" if len(added) == 1 else "ambiguous", added)
        if not placed and not line and len(around) == 2 and around[0].changes == around[1].changes:
            between = self._in_time(at, around[0].changes)
            is_kept = any(at in own.matches for own in between)
            placed = between if around[0].basis == "reformatted" and not is_kept else []
        if not placed and any(map(str.isalnum, line)):
            placed = self._decide(
                at, lambda _: len(self._file.places[line]) == 1 or len(line) >= _PLACING
            )
        placed = placed or self._for_this_commit(at)
        if len(placed) == 1:
            return Answer("neighbours", tuple(placed))
        return Answer("ambiguous", tuple(placed)) if placed else UNKNOWN

    def answers(self) -> dict[int, Answer]:
        """By the number of each line that is asked about."""
        file, asked = self._file, self._subject.asked
        telling = {at: self._alone(at) for at in range(len(file.lines)) if self._is_telling(at)}
        nearest: dict[int, list[tuple[int, Answer]]] = defaultdict(list)
        for order in (range(len(file.lines)), reversed(range(len(file.lines)))):
            last = None
            for at in order:
                if at in telling:
                    last = at
                elif last is not None:
                    nearest[at].append((last, telling[last]))
        return {
            number: telling.get(at) or self._with_neighbours(at, [own for _, own in nearest[at]])
            for at, number in enumerate(file.numbers)
            if number in asked
        }
