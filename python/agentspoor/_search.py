"""`grep`, `who` and `blame`."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Unpack, cast

from agentspoor._errors import UsageError
from agentspoor._files import search_job, text_question
from agentspoor._joins.copies import Raw
from agentspoor._joins.findings import Attribution, collect, in_order
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.rows import read_rows
from agentspoor._options import FleetOptions, PathLike, Paths, is_for_fleet
from agentspoor._plan import Plan
from agentspoor._records import Change, Event, Finding, Hit
from agentspoor._results import Results
from agentspoor._scanner import Scanner
from agentspoor._spool import Spool


def scan_hits(
    plan: Plan, question: dict[str, Any], shard: tuple[int, int] | None = None, **options: Any
) -> tuple[Iterator[Hit], Scanner]:
    scanner = Scanner(plan, search_job(question, "hits", **options), shard=shard)

    def hits() -> Iterator[Hit]:
        overlay = Overlay(plan)
        for row, place in read_rows(scanner):
            if overlay.is_wanted(row, place):
                for side in row.keys() & {"before", "after"}:
                    row[side] = tuple(Event(**overlay.fields(near, place)) for near in row[side])
                yield Hit(**overlay.fields(row, place))

    return hits(), scanner


def sort_hits(hits: Iterable[Hit]) -> Iterator[Hit]:
    spool: Spool[Hit] = Spool()
    for hit in hits:
        weight = 1500 + sum(1500 + len(near.text) for near in hit.before + hit.after)
        spool.add((hit.host or "", str(hit.path), hit.line or 0), hit, weight)
    for _, hit in spool:
        yield hit


def grep(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
    secret: bool = False,
    max_count: int | None = None,
    context: int = 0,
    sort: bool = False,
    **options: Unpack[FleetOptions],
) -> Results[Hit]:
    """Where `text` (or any of several texts) occurs: one hit for each event that holds it.

    Hits stream in no set order, unless `sort` orders them by file and line. `max_count` is for
    each file, and `context` adds that many events on each side of a hit.
    """
    question, hidden = text_question(
        text, regex=regex, ignore_case=ignore_case, raw=raw, secret=secret
    )
    limits = {"max_count": max_count, "context": context}
    if is_for_fleet(options):
        from agentspoor._fleet.search import search

        parts = {"question": question, "secret": hidden, "settings": limits}
        return search("hits", paths, options, sort_hits if sort else iter, **parts)
    hits, scanner = scan_hits(Plan(paths, options, hidden), question, None, **limits)
    return Results(sort_hits(hits) if sort else hits, scanner.account, scanner.close)


def attribute(
    plan: Plan, question: dict[str, Any], hits: Spool[Raw], landmarks: list[str]
) -> Iterator[Finding]:
    return (finding for finding, _ in Attribution(plan, question, landmarks).findings(hits))


def scan_findings(plan: Plan, question: dict[str, Any]) -> tuple[Iterator[Finding], Scanner]:
    scanner = Scanner(plan, search_job(question, "findings"))

    def findings() -> Iterator[Finding]:
        hits = collect(scanner)
        yield from attribute(plan, question, hits, scanner.landmarks)

    return findings(), scanner


def _attributed(
    question: dict[str, Any], secret: dict[str, Any] | None, paths: Paths, options: FleetOptions
) -> Results[Finding]:
    ordered = partial(in_order, did_first="blame" not in question)
    if is_for_fleet(options):
        from agentspoor._fleet.search import search

        return search("findings", paths, options, ordered, question=question, secret=secret)
    findings, scanner = scan_findings(Plan(paths, options, secret), question)
    return Results(ordered(findings), scanner.account, scanner.close)


def who(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    secret: bool = False,
    **options: Unpack[FleetOptions],
) -> Results[Finding]:
    """Which agent did `text`, through which spawning calls, on whose prompt, and did it work?

    Findings with the role "did" come first, then the rest, each in time order.
    """
    question, hidden = text_question(text, regex=regex, ignore_case=ignore_case, secret=secret)
    return _attributed(question, hidden, paths, options)


def blame(
    file: PathLike, paths: Paths = None, *, reads: bool = False, **options: Unpack[FleetOptions]
) -> Results[Change]:
    """Every call that changed `file`, or tried to, in time order.

    A bare name or relative path matches by suffix. No finding never means that a person did it.
    """
    name = os.path.expanduser(os.fsdecode(file))
    if not name.strip("./\\"):
        raise UsageError("blame needs the name or path of a file")
    question = {"blame": {"file": name, "reads": bool(reads)}}
    return cast("Results[Change]", _attributed(question, None, paths, options))
