"""`--html`: findings go to a page. A pipe gets them as well, and a terminal only their count."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from agentspoor._cli.options import Given
from agentspoor._cli.output import note, without_secret, write_lines
from agentspoor._joins.spool import Spool
from agentspoor._model.records import Finding
from agentspoor._model.results import Results
from agentspoor._model.text import inert, plural

F = TypeVar("F", bound=Finding)


def is_only_counted(given: Given) -> bool:
    return bool(given["html"]) and not given["as_json"] and sys.stdout.isatty()


def announce(given: Given, count: str) -> None:
    """Says where the page is, and on a terminal how much is on it."""
    if given["as_json"]:
        return
    if is_only_counted(given):
        write_lines([f"Wrote {count} to {inert(given['html'])}"])
        warning = "the page holds private text from the transcripts"
    else:
        warning = f"wrote {given['html']}; it holds private text from the transcripts"
    sys.stdout.flush()
    note(warning)


def through_page(
    findings: Iterable[F], results: Results[Any], command: str, query: str, given: Given
) -> Iterator[F]:
    """Writes the page, if one was asked for, and then gives back the findings to print."""
    if not given["html"]:
        yield from findings
        return
    from agentspoor._web.report import write_report

    # There may be very many.
    spool: Spool[F] = Spool()
    count, is_printed = 0, not is_only_counted(given)

    def keeping() -> Iterator[F]:
        nonlocal count
        for finding in findings:
            count += 1
            if is_printed:
                spool.add(0, finding, 1500 + (len(finding.prompt.text) if finding.prompt else 0))
            yield finding

    write_report(
        given["html"],
        command=command,
        query=without_secret(query),
        findings=keeping(),
        account=lambda: results.account,
        options=given,
        without_secret=without_secret,
    )
    yield from (finding for _, finding in spool)
    announce(given, plural(count, "alert" if command == "hunt" else "finding"))
