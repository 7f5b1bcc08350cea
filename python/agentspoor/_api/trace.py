"""`trace`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._model.account import Account
from agentspoor._model.errors import UsageError
from agentspoor._model.options import Options, PathLike, Paths
from agentspoor._model.records import Span
from agentspoor._model.results import Results
from agentspoor._tracing import subjects
from agentspoor._tracing.spans import Traced, trace_code


def traced_files(
    file: PathLike | None,
    commit: str | None,
    diff: PathLike | None,
    repo: PathLike | None,
    paths: Paths,
    options: Options,
) -> tuple[Iterator[Traced], Account]:
    if [file, commit, diff].count(None) != 2:
        raise UsageError("trace takes one of FILE, --commit and --diff")
    plan, folder = Plan(paths, options), None if repo is None else os.fsdecode(repo)
    if file is not None:
        code = subjects.of_file(os.fsdecode(file), folder)
    elif diff is not None:
        code = subjects.of_diff(os.fsdecode(diff), folder)
    else:
        code = subjects.of_commits(commit or "", folder)
    return trace_code(plan, code)


def trace(
    file: PathLike | None = None,
    paths: Paths = None,
    *,
    commit: str | None = None,
    diff: PathLike | None = None,
    repo: PathLike | None = None,
    **options: Unpack[Options],
) -> Results[Span]:
    """The call that wrote each line of a file, or each line that a commit or a diff adds.

    `file` may end in `:LINE` or `:FIRST-LAST`, `commit` may be a range, and `diff` names a file.
    A span with no finding is unknown, which never means that a person wrote it.
    """
    files, account = traced_files(file, commit, diff, repo, paths, options)
    return Results((span for own in files for span in own.spans), lambda: account, lambda: None)
