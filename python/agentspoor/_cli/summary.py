"""`agentspoor summary`."""

import sys
from typing import Any

import click

from agentspoor._api.summary import summary as summarise
from agentspoor._cli import account, options
from agentspoor._cli.output import warn, write_json, write_lines
from agentspoor._model.errors import UnsureMissError, UsageError
from agentspoor._report.style import Style
from agentspoor._report.summary.markdown import markdown_lines
from agentspoor._report.summary.sections import fitted, sections
from agentspoor._report.summary.text import summary_lines
from agentspoor._web.scope import filters_as_typed


@click.command(cls=options.Command)
@click.argument("session", type=options.ANY_PATH)
@options.paths_argument
@click.option("--full", is_flag=True, help="List every item, however long that makes it.")
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown", "json"]), help="Default: text."
)
@options.store_options
@options.event_filters
@options.output_options
def summary(session: str, paths: tuple[str, ...], form: str | None, **given: Any) -> int:
    """Say what SESSION and its subagents did, with a file and line for each item.

    \b
    Examples:
      agentspoor summary 5f3a --demo
      agentspoor summary 5f3a --demo --format markdown > incident.md
    """
    if given["as_json"] and form not in (None, "json"):
        raise UsageError(f"--json cannot go with --format {form}")
    given["as_json"] |= form == "json"
    try:
        found = summarise(session, paths or None, **options.library_options(given))
    except UnsureMissError as error:
        warn(str(error))
        return account.status(found=False, complete=False)
    if given["as_json"]:
        write_json(found.to_dict())
    else:
        shown = sections(found) if given["full"] else fitted(sections(found))
        filters = filters_as_typed(given)
        if form == "markdown":
            write_lines(markdown_lines(found, shown, filters))
        else:
            write_lines(summary_lines(found, shown, Style(sys.stdout, given["color"]), filters))
    assert found.account is not None
    return account.report(found.account, given)
