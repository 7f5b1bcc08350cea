"""`agentspoor stats`."""

import sys
from typing import Any

import click

from agentspoor._api.stats import stats as count
from agentspoor._cli import account, options
from agentspoor._cli.output import write_json, write_lines
from agentspoor._report.figures import stats_lines
from agentspoor._report.style import Style


@click.command()
@click.argument("words", nargs=-1, type=options.ANY_PATH, metavar="SESSION [PATH]...")
@click.option("--include-subagents", is_flag=True, help="Add subagents, and list each agent.")
@click.option("--all", "whole", is_flag=True, help="Count a whole store; give no SESSION.")
@options.store_options
@options.event_filters
@options.output_options
def stats(words: tuple[str, ...], whole: bool, **given: Any) -> int:
    """Count a session's prompts, calls and tokens, and give its final answer.

    \b
    Examples:
      agentspoor stats 5f3a --demo --include-subagents
      agentspoor stats --all --since 7d --json
    """
    session, paths = (None, words) if whole or not words else (words[0], words[1:])
    figures = count(
        session,
        paths or None,
        include_subagents=given["include_subagents"],
        all=whole,
        **options.library_options(given),
    )
    if given["as_json"]:
        write_json(figures.to_dict())
    else:
        write_lines(stats_lines(figures, Style(sys.stdout, given["color"])))
    assert figures.account is not None
    return account.report(figures.account, given)
