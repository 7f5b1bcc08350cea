"""Which of the changes that a scan gave are changes to a file that is being traced."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from agentspoor._tracing.aligning import File, Match, align, part_lines
from agentspoor._tracing.commands import replacements
from agentspoor._tracing.lines import Code, Subject, bare, split

if TYPE_CHECKING:
    from agentspoor._engine.rows import ChangeClue
    from agentspoor._model.records import Finding

# Characters without layout that must match: in any case, and if they are a small share of the text.
_LEAST = 20
_PLENTY = 400


def _may_have_held(old: str, file: File, earlier: set[str]) -> bool:
    line = max(map(bare, split(old)), key=len, default="")
    return not earlier or line in file.stream or any(line in own for own in earlier)


class Change:
    """What one call did to one path."""

    def __init__(self, finding: Finding, clue: ChangeClue, part: int, before: str | None) -> None:
        self.finding, self.clue, self.path = finding, clue, clue["path"]
        self.session = finding.session_id or str(finding.path)
        self.time = finding.time.timestamp() if finding.time else 0.0
        self.order = (self.time, str(finding.path), finding.line or 0, part)
        self.worked, self.is_whole = finding.outcome == "ok", clue["is_whole"]
        command = clue["command"]
        self.edits = [(old, new) for old, new in clue["edits"]]
        self.edits += replacements(command, self.path) if command else []
        if self.is_whole and before is not None:
            # What it replaced is known, so it is an edit like any other.
            self.edits, self.is_whole = [(before, self.edits[0][1])], False
        # It is known that the file had no more than this call's old text.
        self.is_certain = before is not None
        # What follows is set when it is placed, and is about one subject.
        self.copy = self.committed = ""
        self.is_by_name = self.is_here = False
        self.matches: dict[int, Match] = {}

    def placed(self, copy: str, file: File, earlier: set[str]) -> Change:
        """`copy` names a clone or a worktree, by its folder."""
        own = object.__new__(Change)
        own.__dict__ |= self.__dict__ | {"copy": copy, "matches": {}}
        for old, new in self.edits:
            if self.clue["command"] and not _may_have_held(old, file, earlier):
                # A call can edit several files, and this replacement was another's.
                continue
            if self.clue["sweeps"]:
                # Nothing but the line that was there before shows that it reached this file.
                for at in part_lines(old, new, file, earlier):
                    own.matches[at] = Match(True, True, len(file.bare[at]))
                continue
            for at, match in align(old, new, file, earlier).items():
                if match.is_added or at not in own.matches:
                    own.matches[at] = match
        return own

    def follow(self, committed: str, file: File) -> None:
        """`committed` is the file as it had last been committed before this call."""
        self.committed = committed
        if self.is_whole and self.matches:
            for at, match in align(committed, self.edits[0][1], file, ()).items():
                if at in self.matches and not match.is_added:
                    self.matches[at] = match

    @cached_property
    def written(self) -> Counter[str]:
        return Counter(bare(line) for _, new in self.edits for line in split(new))

    @cached_property
    def taken(self) -> set[str]:
        """Counted as they stand, so that a line which is indented anew is taken and written."""
        old, new = (
            Counter(line for own in self.edits for line in split(own[side])) for side in (0, 1)
        )
        return set(map(bare, old - new))

    @cached_property
    def added(self) -> Counter[str]:
        """The lines that it has more of than the text that it replaces."""
        old = Counter(bare(line) for own, _ in self.edits for line in split(own))
        return Counter() if self.clue["command"] else self.written - old

    def removes(self, line: str) -> bool:
        if self.is_whole:
            return line not in self.written and line not in self._stream
        return self.clue["removes"] or line in self.taken

    @cached_property
    def _stream(self) -> str:
        return "".join(bare(new) for _, new in self.edits)

    def _matched(self, file: File) -> int:
        return sum(len(file.bare[at]) for at in self.matches)

    def is_like(self, file: File) -> bool:
        """Whether so much matches that this is no other project's file of the same name."""
        matched = self._matched(file)
        lines = sum(len(file.bare[at]) >= _LEAST / 2 for at in self.matches)
        share = 1 / 5 if matched >= _PLENTY else 1 / 3 if lines > 1 else 2 / 3
        return matched >= max(_LEAST, share * len(self._stream))

    def is_mostly_in(self, file: File) -> bool:
        return self._matched(file) >= max(len(self._stream) / 2, len(file.stream) / 3)


def _ends(path: str) -> Iterator[str]:
    """The path from each of its folders on, longest first."""
    while path:
        yield path
        path = path.partition("/")[2]


class Placer:
    def __init__(self, code: Code, changes: Iterable[Change]) -> None:
        self._code = code
        self._folder = code.folder and code.folder.replace("\\", "/").rstrip("/")
        self._by_name: dict[str, list[Change]] = defaultdict(list)
        self._sweeps: list[Change] = []
        for change in changes:
            alike = self._by_name[posixpath.basename(change.path).lower()]
            (self._sweeps if change.clue["sweeps"] else alike).append(change)
        self._known = code.files | {subject.name for subject in code.subjects}

    def _copy(self, path: str, name: str) -> str | None:
        """The folder in which `path` is this file, unless it is another file of the repository."""
        if path[1:2] == ":":
            # Windows ignores case.
            path = path[: -len(name)] + name if path.lower().endswith(name.lower()) else path
        if not path.startswith("/") and path[1:2] != ":" and f"/{name}".endswith(f"/{path}"):
            return "" if path == name or path not in self._known else None
        if not f"/{path}".endswith(f"/{name}"):
            return None
        is_another = any(len(end) > len(name) and end in self._known for end in _ends(path))
        copy = path[: -len(name)].rstrip("/")
        if self._folder and copy.startswith(f"{self._folder}/"):
            # Such as a build's folder.
            is_another |= "worktree" not in copy and not os.path.exists(f"{copy}/.git")
        return None if is_another and copy != self._folder else copy

    def named(self, subject: Subject) -> Iterator[tuple[Change, str]]:
        seen: set[Change] = set()
        for name in (subject.name, *sorted(subject.former_names)):
            for change in self._by_name.get(posixpath.basename(name).lower(), ()):
                if change not in seen and (copy := self._copy(change.path, name)) is not None:
                    seen.add(change)
                    yield change, copy

    def _swept(self, subject: Subject) -> Iterator[tuple[Change, str]]:
        folders = subject.name.split("/")[:-1]
        for change in self._sweeps:
            start = re.split(r"/[^/]*[*?[]", change.path)[0]
            ends = ("/".join(["", *folders[:count]]) for count in range(len(folders), 0, -1))
            yield change, start.removesuffix(next(filter(start.endswith, ends), ""))

    def moved_from(self, subject: Subject) -> set[str]:
        """The names from which a call moved the file here."""
        moves = ((change.clue["original"], copy) for change, copy in self.named(subject))
        return {path.removeprefix(f"{copy}/") for path, copy in moves if path}

    def strays(self, subject: Subject, file: File) -> list[Change]:
        """Writes of much the same text to a path that the repository does not have."""
        named = {change for change, _ in self.named(subject)}
        found = []
        for change in (own for changes in self._by_name.values() for own in changes):
            if (
                change.is_whole
                and change not in named
                and self._known.isdisjoint(_ends(change.path))
            ):
                shared = sum(len(line) >= _LEAST for line in change.written if line in file.places)
                if shared >= 2 and (placed := change.placed(change.path, file, set())).is_mostly_in(
                    file
                ):
                    found.append(placed)
        return found

    def place(self, subject: Subject, file: File) -> list[Change]:
        named = list(self.named(subject))
        earlier = subject.earlier.union(*(change.written for change, _ in named))
        placed = [change.placed(copy, file, earlier) for change, copy in named]
        swept = (change.placed(copy, file, earlier) for change, copy in self._swept(subject))
        placed += (change for change in swept if change.matches)
        for change in placed:
            change.is_by_name, change.is_here = True, change.copy == self._folder
        for path in {stray.path for stray in self.strays(subject, file)}:
            alike = [
                own for own in self._by_name[posixpath.basename(path).lower()] if own.path == path
            ]
            earlier = earlier.union(*(change.written for change in alike))
            placed += (change.placed(path, file, earlier) for change in alike)
        return placed

    def is_ours(self, change: Change, file: File) -> bool:
        """Whether this shows that its folder holds a copy of the repository."""
        name = posixpath.basename(self._folder or "")
        is_namesake = bool(name) and posixpath.basename(change.copy) == name
        return change.is_here or is_namesake or change.is_like(file)
