"""`grep_files`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._joins.counts import count_hits
from agentspoor._model.options import FleetOptions, Paths, is_for_fleet
from agentspoor._model.results import FileList, Results

if TYPE_CHECKING:
    from agentspoor._engine.requests import Patterns, Question
    from agentspoor._fleet.query import FileCount


def count_on_fleet(
    question: Question,
    secret: Patterns | None,
    paths: Paths,
    options: FleetOptions,
    max_count: int | None,
    *,
    first_only: bool = False,
) -> Results[FileCount]:
    """Each file that has hits. With `first_only`, each worker stops at one file."""
    from agentspoor._fleet.search import search

    job = search_job(question, "counts", max_count=max_count)
    return search("counts", paths, options, job=job, secret=secret, first_only=first_only)


def grep_files(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
    loose: bool = False,
    secret: bool = False,
    **options: Unpack[FleetOptions],
) -> FileList:
    """The files that hold `text` (or any of several texts), sorted, like `grep -rl`."""
    from pathlib import Path

    question, hidden = text_question(
        text, regex=regex, ignore_case=ignore_case, raw=raw, loose=loose, secret=secret
    )
    if is_for_fleet(options):
        results = count_on_fleet(question, hidden, paths, options, 1)
        found = sorted(results)
        files = FileList(Path(file.path) for file in found)
        files.account, files.hosts = results.account, tuple(file.host for file in found)
        return files
    counts, search = count_hits(Plan(paths, options, hidden), question, 1)
    files = FileList(map(Path, sorted(path for path, _ in counts)))
    files.account, files.hosts = search.account(), (None,) * len(files)
    return files
