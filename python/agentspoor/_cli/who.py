"""`agentspoor who` and `agentspoor blame`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from agentspoor._api.blame import blame as find_changes
from agentspoor._api.who import attributed
from agentspoor._cli import account, options
from agentspoor._cli.options import Given
from agentspoor._cli.output import note, write_json, write_lines
from agentspoor._cli.pages import through_page
from agentspoor._engine import mask
from agentspoor._model.errors import UsageError
from agentspoor._model.records import Finding
from agentspoor._model.results import Results
from agentspoor._report.findings import blame_lines, who_lines
from agentspoor._report.style import Style

_NOT_NAMED = (
    "No recorded call is seen to change it. That does not mean a person did: "
    "--possible lists the calls that may have changed it without naming it."
)
_NOT_POSSIBLY = (
    "No recorded call is seen to change it. That does not mean a person did: "
    "a program that an agent ran leaves no trace of what it wrote."
)


def _answer(results: Results[Any], command: str, query: str, given: Given) -> int:
    found = False

    def findings() -> Iterator[Finding]:
        nonlocal found
        for finding in results:
            found = True
            yield finding

    with results:
        label = (
            "[masked:secret]" if given.get("secret") else query if given["reveal"] else mask(query)
        )
        shown = through_page(findings(), results, command, label, given)
        if given["as_json"]:
            for finding in shown:
                write_json(finding.to_dict())
        else:
            lines = who_lines if command == "who" else blame_lines
            # A secret in a path is masked line by line, so no line may be cut through it.
            style = Style(sys.stdout, given["color"], fits=not given.get("secret"))
            write_lines(lines(shown, style))
    if not given["as_json"]:
        sys.stdout.flush()
        if command == "blame" and not found:
            note(_NOT_POSSIBLY if given["possible"] else _NOT_NAMED)
    return account.report(results.account, given, found=found, is_about_text=command != "blame")


@click.command(cls=options.Command)
@options.pattern_options
@options.html_option
@options.store_options
@options.event_filters
@options.output_options
@options.fleet_options
def who(**given: Any) -> int:
    """Say which agent did TEXT, through which calls, on whose prompt, and whether it worked.

    \b
    Examples:
      agentspoor who 'Bash(curl:*)' --demo
      agentspoor who 'git push --force' --since 2d --json
      agentspoor who --secret -f - --all-users < leaked-token.txt
      agentspoor who 'git push --force' --scheduler tcp://10.0.0.1:8786
    """
    asked, chosen = options.Asked(given), options.search_options(given)
    results = attributed(asked.question, asked.secret, asked.paths, chosen, did_first=True)
    return _answer(results, "who", " or ".join(asked.texts), given)


@click.command(cls=options.Command)
@click.argument("file", type=options.ANY_PATH, required=False, metavar="FILE")
@options.paths_argument
@click.option("-e", "files", multiple=True, metavar="FILE", help="A FILE; may be repeated.")
@click.option("--possible", is_flag=True, help="Also list calls that may have changed it unnamed.")
@click.option("--reads", is_flag=True, help="Also list the calls that read it.")
@click.option("-q", "--quiet", is_flag=True, help="Print nothing; the exit status answers.")
@options.html_option
@options.index_option
@options.store_options
@options.event_filters
@options.output_options
@options.fleet_options
def blame(file: str | None, paths: tuple[str, ...], files: tuple[str, ...], **given: Any) -> int:
    """List the agents that changed FILE, or tried to, in time order.

    FILE can be a folder or a quoted glob. A bare name or a relative path matches by suffix.

    \b
    Examples:
      agentspoor blame settings.json --demo
      agentspoor blame -e .github/workflows/ -e '*.tf' --since 7d
      agentspoor blame /etc/nginx/nginx.conf --possible --all-users --json
    """
    words = () if file is None else (file, *paths)
    if not words and not files:
        raise UsageError("give the FILE to ask about, or -e")
    files, paths = (files, words) if files else (words[:1], words[1:])
    own = {name: given[name] for name in ("reads", "possible")}
    results = find_changes(files, paths or None, **own, **options.search_options(given))
    if not given["quiet"] or given["html"]:
        return _answer(results, "blame", " or ".join(files), given)
    with results:
        found = next(results, None) is not None
    if found or results.account.complete:
        return account.status(found=found, complete=True)
    return account.report(results.account, given, found=False)
