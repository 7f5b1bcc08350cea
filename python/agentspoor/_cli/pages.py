"""`--html`: findings go to a page as well as to the terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from agentspoor._cli.options import Given
from agentspoor._cli.output import note, without_secret
from agentspoor._joins.spool import Spool
from agentspoor._model.records import Finding
from agentspoor._model.results import Results

F = TypeVar("F", bound=Finding)


def through_page(
    findings: Iterable[F], results: Results[Any], command: str, query: str, given: Given
) -> Iterator[F]:
    """Writes the page, if one was asked for, and then gives the findings back."""
    if not given["html"]:
        yield from findings
        return
    from agentspoor._web.report import write_report

    # There may be very many.
    spool: Spool[F] = Spool()

    def keeping() -> Iterator[F]:
        for finding in findings:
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
    if not given["as_json"]:
        sys.stdout.flush()
        note(f"wrote {given['html']}; it holds private text from the transcripts")
