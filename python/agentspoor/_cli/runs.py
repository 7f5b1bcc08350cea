"""`agentspoor runs`: LingTai's delegated runs."""

import sys
from typing import Any

import click

from agentspoor._cli.gaps import warn_of
from agentspoor._cli.options import json_option, paths_argument, reveal_option
from agentspoor._cli.output import warn, write_json, write_lines
from agentspoor._model.text import plural
from agentspoor._report.style import Style


@click.group()
def runs() -> None:
    """List LingTai runs and say why each ended.

    LingTai keeps runs in each agent's daemons/ folder, so these commands look below the
    current folder, or below each PATH. They write nothing.

    \b
    Examples:
      agentspoor runs list --state failed
      agentspoor runs check em-4c1d
      agentspoor runs check em-4c1d --watch 30
    """


@runs.command("list")
@paths_argument
@click.option(
    "--state",
    multiple=True,
    metavar="STATE",
    help="Only runs that are running, done, failed, cancelled, timeout or unknown. Repeatable.",
)
@click.option("--backend", multiple=True, metavar="NAME", help="Only this backend. Repeatable.")
@click.option("--since", metavar="WHEN", help="Not runs that ended before: 2d, a date or RFC 3339.")
@click.option("--until", metavar="WHEN", help="Not runs that started after.")
@json_option
@reveal_option
def list_runs(paths: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """List the runs below the current folder or each PATH, oldest first.

    \b
    Examples:
      agentspoor runs list ~/work
      agentspoor runs list --state running --json
    """
    from agentspoor.runs import _api, _text

    found = _api.list_runs(paths or None, **options)
    account = found.account
    if as_json:
        for run in found:
            write_json(run.to_dict())
        write_json(account.to_dict(), error=True)
    else:
        write_lines(_text.table(found, Style(sys.stdout)))
        sys.stdout.flush()
        warn_of(account.errors)
        if found or account.filtered:
            others = f"; {account.filtered:,} filtered out" if account.filtered else ""
            warn(plural(len(found), "run") + others)
        else:
            warn(f"no LingTai runs below {', '.join(paths) or 'the current folder'}")
    return 0 if found or account.complete else 1


@runs.command()
@click.argument("run", metavar="ID")
@paths_argument
@click.option(
    "--watch", type=float, metavar="SECONDS", help="Compare two snapshots and say what moved."
)
@click.option("--prompt", is_flag=True, help="Also show the system prompt.")
@click.option("--events", is_flag=True, help="Also show the event log.")
@click.option("--history", is_flag=True, help="Also show the chat history.")
@click.option("--ledger", is_flag=True, help="Also show the tokens of each model call.")
@json_option
@reveal_option
def check(run: str, paths: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Show a run's state, why it ended, its result and its files.

    ID is a run id, a legacy handle such as em-1, or the path of a run folder. The exit status
    is 0 whenever the run is found, whatever its state.

    \b
    Examples:
      agentspoor runs check em-4c1d --events
      agentspoor runs check em-4c1d ~/work --watch 30
      agentspoor runs check ./copied-run --json
    """
    from agentspoor.runs import _api, _text

    report = _api.check(run, paths or None, **options)
    if as_json:
        write_json(report.to_dict())
    else:
        write_lines(_text.report_lines(report, Style(sys.stdout)))
    return 0
