"""`agentspoor sessions`."""

import os
import sys
from typing import Any

import click

from agentspoor._api.sessions import sessions as list_sessions
from agentspoor._cli import account, options
from agentspoor._cli.output import write_json, write_lines
from agentspoor._model.text import inert
from agentspoor._report.sessions import session_table
from agentspoor._report.style import Style


@click.command(cls=options.Command)
@options.paths_argument
@click.option("-l", "--files", is_flag=True, help="Print only the paths, subagents' included.")
@options.store_options
@options.session_filters
@options.output_options
@options.fleet_options
def sessions(paths: tuple[str, ...], **given: Any) -> int:
    """List sessions, oldest first.

    \b
    Examples:
      agentspoor sessions --demo
      agentspoor sessions --since 2d --cwd ~/work/api
      agentspoor sessions --session-id 5f3a -l
    """
    with list_sessions(paths or None, **options.search_options(given)) as results:
        found = list(results)
    if given["files"]:
        remote = given["scheduler"] and not given["shared"]
        files = (
            f"{s.host}:{p}" if remote else p
            for s in found
            for p in (s.path, *s.other_paths, *s.subagent_paths)
        )
        write_lines(map(inert, dict.fromkeys(files)))
    elif given["as_json"]:
        for session in found:
            write_json(session.to_dict())
    elif found:
        write_lines(session_table(found, Style(sys.stdout, given["color"])))
    # An empty list is an answer, unless one session was asked for or something was unreadable.
    missed = not found and (given["session_id"] or not results.account.complete)
    read = results.account
    if not given["scheduler"] and (not found or any(map(os.path.isfile, paths))):
        read = account.naming_unknown(read, paths, given)
    return account.report(read, given, found=False if missed else None)
