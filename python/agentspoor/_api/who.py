"""`who`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._joins.findings import in_order, scan_findings
from agentspoor._model.options import FleetOptions, Paths, is_for_fleet
from agentspoor._model.records import Finding
from agentspoor._model.results import Results

if TYPE_CHECKING:
    from agentspoor._engine.requests import Patterns, Question


def attributed(
    question: Question,
    secret: Patterns | None,
    paths: Paths,
    options: FleetOptions,
    *,
    did_first: bool,
    notes: Iterable[str] = (),
) -> Results[Finding]:
    ordered = partial(in_order, did_first=did_first)
    if is_for_fleet(options):
        from agentspoor._fleet.search import search as on_fleet

        job = search_job(question, "findings")
        return on_fleet("findings", paths, options, ordered, job=job, secret=secret, notes=notes)
    findings, search = scan_findings(Plan(paths, options, secret), question)
    search.notes += notes
    return Results(search.watch(ordered(findings)), search.account, search.close)


def who(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    loose: bool = False,
    secret: bool = False,
    **options: Unpack[FleetOptions],
) -> Results[Finding]:
    """Which agent did `text`, through which spawning calls, on whose prompt, and did it work?

    Findings with the role "did" come first, then the rest, each in time order. With `loose`,
    spacing and diff marks do not count.
    """
    asked = text_question(text, regex=regex, ignore_case=ignore_case, loose=loose, secret=secret)
    return attributed(*asked, paths, options, did_first=True)
