"""Scans for the calls behind some code, and gives the answer as spans."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._engine.chunks import read_hits
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import as_text, search_job
from agentspoor._joins.findings import Attribution, Hits
from agentspoor._joins.search import Search
from agentspoor._model.account import Account
from agentspoor._model.records import Finding, Span
from agentspoor._tracing.aligning import File
from agentspoor._tracing.changes import Change, Placer
from agentspoor._tracing.commits import Committer, committed_by, has_subject
from agentspoor._tracing.lines import Code, Subject, bare
from agentspoor._tracing.writers import SLACK, Answer, Writers

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawHit
    from agentspoor._engine.requests import TracedFile, TraceQuestion

# The lines on each side of those asked about that can place them, and the lines that stand for a
# file whose name has changed.
_AROUND = 8
_SAMPLES = 6
# A scan is repeated for each name from which a file turns out to have been moved.
_MOST_SCANS = 4
_ENCODED = re.compile(r"^\s*[A-Za-z0-9+/=]{40,}\s*$")


class Traced(NamedTuple):
    """The spans of one file, and the lines that they cover, masked."""

    spans: list[Span]
    lines: dict[int, str]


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


class _Scan:
    def __init__(self, plan: Plan, question: TraceQuestion) -> None:
        job = search_job(question, "findings")
        self.search = Search(plan, job)
        self.changes: list[Change] = []
        self.committers: list[Committer] = []
        announced: dict[str | None, list[str]] = defaultdict(list)
        before: dict[tuple[str | None, str | None], str] = {}
        hits: list[RawHit] = []
        for row, source in read_hits(self.search):
            if row["clue"] and row["clue"]["kind"] == "made":
                announced[row["call_id"]] += row["clue"]["hashes"]
            elif row["clue"] and row["clue"]["kind"] == "before":
                before[row["session_id"], row["call_id"]] = row["clue"]["text"]
            else:
                hits.append((row, source))
        subjects = [commit["subject"] for commit in question["commits"]]

        def is_wanted(hit: RawHit) -> bool:
            clue = hit[0]["clue"]
            if not clue or clue["kind"] != "commit":
                return True
            if hit[0]["call_id"] in announced:
                return bool(announced[hit[0]["call_id"]])
            return any(has_subject(clue["command"], subject) for subject in subjects)

        attribution = Attribution(plan, job, self.search.handoffs())
        for finding, group in attribution.groups(Hits(filter(is_wanted, hits))):
            rows = [group.row, *(copy for copy, _ in group.copies)]
            # What ran is a hook's version of the call, if there is one.
            clue = next((own for own in rows if own["origin"] == "rewritten"), group.row)["clue"]
            if clue and clue["kind"] == "commit":
                finding = replace(finding, snippet=plan.mask(clue["command"])[:400])
                hashes = announced.get(group.row["call_id"], [])
                self.committers.append(Committer(finding, clue["command"], hashes))
            elif clue and clue["kind"] == "change" and finding.outcome in ("ok", "unknown"):
                held = before.get((group.row["session_id"], group.row["call_id"]))
                self.changes.append(Change(finding, clue, group.row["part"], held))
        # A call that deletes a file and writes it anew, or moves it, takes no line away.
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


def _masked(plan: Plan, subject: Subject) -> dict[int, str]:
    """Masked as one text, because a credential may span lines."""
    lines = subject.lines
    if not plan.masking["reveal"] and len(lines) != max(lines):
        # A diff may show the middle of a key without the lines that say what it is.
        lines = {number: _ENCODED.sub("[masked]", line) for number, line in lines.items()}
    whole = plan.mask("\n".join(lines.values())).split("\n")
    if len(whole) == len(lines):
        masked = dict(zip(lines, whole, strict=True))
        return {number: masked[number] for number in subject.asked}
    left = set(whole)
    alone = ((number, plan.mask(lines[number])) for number in subject.asked)
    return {number: line if line in left else "[masked]" for number, line in alone}


def _spans(
    plan: Plan, subject: Subject, answers: dict[int, Answer], made: dict[str, Finding | None]
) -> Traced:
    lines, spans = _masked(plan, subject), []

    def same(placed: tuple[int, int]) -> tuple[object, ...]:
        index, number = placed
        return number - index, answers[number], subject.asked[number]

    for _, run in groupby(enumerate(sorted(subject.asked)), key=same):
        numbers = [number for _, number in run]
        (basis, changes), commit = answers[numbers[0]], subject.asked[numbers[0]]
        shown = next(filter(None, (lines[number].strip() for number in numbers)), "")[:400]
        findings = tuple(
            replace(
                own.finding, field=None, snippet=shown, change="added", target=plan.mask(own.path)
            )
            for own in changes
        )
        spans.append(
            Span(
                file=as_text(subject.name),
                start=numbers[0],
                end=numbers[-1],
                commit=commit.hash if commit else None,
                finding=findings[0] if len(findings) == 1 else None,
                basis=basis,
                candidates=findings if len(findings) > 1 else (),
                committed_by=made[commit.hash] if commit else None,
            )
        )
    return Traced(spans, lines)


def _scan_all_names(plan: Plan, code: Code, files: list[File]) -> tuple[_Scan, Placer]:
    strays: dict[int, set[str]] = defaultdict(set)
    question = _question(code, strays)
    for _ in range(_MOST_SCANS):
        scan = _Scan(plan, question)
        placer = Placer(code, scan.changes)
        for at, (subject, file) in enumerate(zip(code.subjects, files, strict=True)):
            subject.former_names |= placer.moved_from(subject)
            strays[at].update(change.path for change in placer.strays(subject, file))
        if (wider := _question(code, strays)) == question:
            break
        question = wider
    return scan, placer


def _add_versions(code: Code, placed: list[tuple[Subject, File, list[Change]]]) -> None:
    """Tells the changes that rewrote a file, or took lines out of it, what had been committed."""
    asking = [
        (change, file, [subject.name, *sorted(subject.former_names)])
        for subject, file, changes in placed
        for change in changes
        if change.time
        and (change.is_whole or change.clue["removes"] or change.taken & file.places.keys())
    ]
    if code.versions and asking:
        texts = code.versions([(change.time - SLACK, names) for change, _, names in asking])
        for (change, file, _), text in zip(asking, texts, strict=True):
            change.follow(text, file)


def trace_code(plan: Plan, code: Code) -> tuple[Iterator[Traced], Account]:
    if not code.subjects:
        return iter(()), Account(complete=True, notes=(*code.notes, "there is no line to trace"))
    files = [File(subject.lines) for subject in code.subjects]
    scan, placer = _scan_all_names(plan, code, files)
    scan.search.notes += code.notes
    placed = [
        (own, file, placer.place(own, file)) for own, file in zip(code.subjects, files, strict=True)
    ]
    copies = {
        own.copy for _, file, changes in placed for own in changes if placer.is_ours(own, file)
    }
    for _, _, changes in placed:
        changes[:] = (change for change in changes if change.copy in copies)
    _add_versions(code, placed)
    commits = {own for subject in code.subjects for own in subject.asked.values() if own}
    folders = [folder for folder in (*copies, code.folder) if folder]
    made = {commit.hash: committed_by(commit, scan.committers, folders) for commit in commits}
    sessions = {name: finding.session_id if finding else None for name, finding in made.items()}

    def traced() -> Iterator[Traced]:
        for subject, file, changes in placed:
            writers = Writers(subject, file, changes, sessions, code.after)
            yield _spans(plan, subject, writers.answers(), made)

    return traced(), scan.search.account()
