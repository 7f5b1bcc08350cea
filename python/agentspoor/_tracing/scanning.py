"""Scans for the calls that may have written some code, or committed it."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_hits
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import as_text, search_job
from agentspoor._joins.findings import Attribution, Hits
from agentspoor._joins.search import Search
from agentspoor._tracing.aligning import File
from agentspoor._tracing.changes import Change, Placer
from agentspoor._tracing.commits import Committer, has_subject
from agentspoor._tracing.lines import Code, Subject, bare
from agentspoor._tracing.writers import SLACK

if TYPE_CHECKING:
    from agentspoor._engine.requests import TracedFile, TraceQuestion
    from agentspoor._engine.rows import HitRow

# The lines on each side of those asked about that can place them, and the lines that stand for a
# file whose name has changed.
_AROUND = 8
_SAMPLES = 4
# A scan is repeated for each name from which a file turns out to have been moved.
_MOST_SCANS = 4


def _traced_file(subject: Subject, strays: set[str]) -> TracedFile:
    near = {n + step for n in subject.asked for step in range(-_AROUND, _AROUND + 1)}
    lines = [subject.lines[number] for number in sorted(near & subject.lines.keys())]
    long = [line.strip() for line in subject.lines.values() if 24 <= len(bare(line)) <= 160]
    # Lines with quotes are spelled in too many ways, by shells and by formatters.
    plain = [line for line in long if not any(mark in line for mark in "'\"\\")]
    long = list(dict.fromkeys(plain if len(plain) >= _SAMPLES else long))
    names = {subject.name, *subject.former_names, *strays}
    return {
        "names": sorted({as_text(posixpath.basename(name)) for name in names} - {""}),
        "lines": lines,
        "samples": long[:: max(1, len(long) // _SAMPLES)][:_SAMPLES],
    }


def _question(code: Code, strays: dict[int, set[str]]) -> TraceQuestion:
    commits = {commit for subject in code.subjects for commit in subject.asked.values()}
    known = sorted(filter(None, commits))
    latest = max((commit.committed for commit in known), default=0)
    return {
        "kind": "trace",
        "files": [_traced_file(own, strays[at]) for at, own in enumerate(code.subjects)],
        "commits": [{"hash": commit.hash, "subject": commit.subject} for commit in known],
        "until": None if None in commits else (latest + SLACK) * 1_000_000,
    }


def _call(row: HitRow) -> tuple[str | None, str | None]:
    return row["session_id"], row["call_id"]


class Scan:
    def __init__(self, plan: Plan, question: TraceQuestion) -> None:
        job = search_job(question, "findings")
        self.search = Search(plan, job)
        self.changes: list[Change] = []
        self.committers: list[Committer] = []
        # What the results say, by session and call.
        self._announced: dict[tuple[str | None, str | None], list[str]] = {}
        self._before: dict[tuple[str | None, str | None], str] = {}
        self._subjects = [commit["subject"] for commit in question["commits"]]
        calls = [hit for hit in read_hits(self.search) if not self._note_result(hit[0])]
        wanted = Hits(hit for hit in calls if self._may_matter(hit[0]))
        for finding, group in Attribution(plan, job, self.search.handoffs()).groups(wanted):
            rows = [group.row, *(copy for copy, _ in group.copies)]
            # What ran is a hook's version of the call, if there is one.
            ran = next((own for own in rows if own["origin"] == "rewritten"), group.row)
            clue, call = ran["clue"] or {}, _call(group.row)
            if "commit" in clue:
                shown = replace(finding, snippet=plan.mask(clue["commit"])[:400])
                hashes = self._announced.get(call, [])
                self.committers.append(Committer(shown, clue["commit"], hashes))
            elif finding.outcome in ("ok", "unknown"):
                before = self._before.get(call)
                self.changes.append(Change(finding, clue["change"], group.row["part"], before))
        self._drop_idle_removals()

    def _note_result(self, row: HitRow) -> bool:
        clue = row["clue"] or {}
        if "made" in clue:
            self._announced.setdefault(_call(row), []).extend(clue["made"])
        elif "before" in clue:
            self._before[_call(row)] = clue["before"]
        return row["type"] == "result"

    def _may_matter(self, row: HitRow) -> bool:
        if (command := (row["clue"] or {}).get("commit")) is None:
            return True
        if _call(row) in self._announced:
            return bool(self._announced[_call(row)])
        return any(has_subject(command, subject) for subject in self._subjects)

    def _drop_idle_removals(self) -> None:
        """A call that deletes a file and writes it anew, or moves it, takes no line away."""
        written = {
            (own.order, path)
            for own in self.changes
            for path in (own.path, own.clue["original"])
            if not own.clue["removes"]
        }
        self.changes = [
            own
            for own in self.changes
            if not own.clue["removes"] or (own.order, own.path) not in written
        ]


def scan_all_names(plan: Plan, code: Code, files: list[File]) -> tuple[Scan, Placer]:
    strays: dict[int, set[str]] = defaultdict(set)
    question = _question(code, strays)
    for _ in range(_MOST_SCANS):
        scan = Scan(plan, question)
        placer = Placer(code, scan.changes)
        for at, (subject, file) in enumerate(zip(code.subjects, files, strict=True)):
            subject.former_names |= placer.moved_from(subject)
            strays[at].update(change.path for change in placer.strays(subject, file))
        if (wider := _question(code, strays)) == question:
            break
        question = wider
    return scan, placer
