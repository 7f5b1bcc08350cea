"""Puts the steps of a trace together, and gives the answer as spans."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import as_text
from agentspoor._model.account import Account
from agentspoor._model.records import Finding, Span
from agentspoor._tracing.aligning import File
from agentspoor._tracing.changes import Change
from agentspoor._tracing.commits import committed_by
from agentspoor._tracing.lines import Code, Subject
from agentspoor._tracing.scanning import scan_all_names
from agentspoor._tracing.writers import SLACK, Answer, Writers

_ENCODED = re.compile(r"^\s*[A-Za-z0-9+/=]{40,}\s*$")


class Traced(NamedTuple):
    """The spans of one file, and the lines that they cover, masked."""

    spans: list[Span]
    lines: dict[int, str]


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
    scan, placer = scan_all_names(plan, code, files)
    scan.search.notes += code.notes
    scan.search.names_unread = True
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
