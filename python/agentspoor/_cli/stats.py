"""`agentspoor stats`."""

import sys
from dataclasses import replace
from typing import Any

import click

from agentspoor._api.stats import stats as count
from agentspoor._cli import account, options
from agentspoor._cli.output import write_json, write_lines
from agentspoor._joins.lookup import is_file
from agentspoor._joins.selection import subagents_left_out
from agentspoor._model.errors import AgentspoorError
from agentspoor._report.figures import stats_lines
from agentspoor._report.style import Style


def _left_out(session: str, paths: tuple[str, ...], given: options.Given) -> str | None:
    try:
        count = subagents_left_out(session, paths or None, options.library_options(given))
    except AgentspoorError:  # A file can have figures and yet not be one session.
        return None
    return f"{count:,} left out; --include-subagents counts them" if count else None


@click.command(cls=options.Command)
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
    assert figures.account is not None
    read, left_out = figures.account, None
    if not figures.harness and not figures.sessions:
        read = account.naming_unknown(
            read, [session] if session and is_file(session) else paths, given
        )
    elif session and not given["include_subagents"]:
        left_out = _left_out(session, paths, given)
    if given["as_json"]:
        write_json(figures.to_dict())
        if left_out:
            read = replace(read, notes=(*read.notes, f"subagents: {left_out}"))
    else:
        write_lines(stats_lines(figures, Style(sys.stdout, given["color"]), subagents=left_out))
    return account.report(read, given)
