"""`agentspoor doctor`."""

import sys
from typing import Any

import click

from agentspoor._api.doctor import doctor as examine
from agentspoor._cli import account, options
from agentspoor._cli.output import write_json, write_lines
from agentspoor._model.account import merge_accounts
from agentspoor._report.figures import health_lines
from agentspoor._report.style import Style


@click.command(cls=options.Command)
@options.paths_argument
@options.store_options
@options.harness_option
@options.output_options
def doctor(paths: tuple[str, ...], **given: Any) -> int:
    """Report what each root holds, what is missing or damaged, and what will soon be deleted.

    \b
    Examples:
      agentspoor doctor --demo
      agentspoor doctor --all-users --json
    """
    reports = examine(paths or None, **options.library_options(given))
    for health in reports:
        if given["as_json"]:
            write_json(health.to_dict())
        else:
            write_lines(
                health_lines(health, Style(sys.stdout, given["color"]), everything=given["listing"])
            )
    read = merge_accounts(health.account for health in reports)
    return account.report(account.naming_unknown(read, paths, given), given)
