"""`agentspoor secrets`."""

import sys
from typing import Any

import click

from agentspoor._api.secrets import secrets as find_secrets
from agentspoor._cli import account, options
from agentspoor._cli.output import write_json, write_lines
from agentspoor._report.findings import secret_lines
from agentspoor._report.style import Style


@click.command(cls=options.Command)
@options.paths_argument
@options.store_options
@options.event_filters
@options.output_options
@options.fleet_options
def secrets(paths: tuple[str, ...], **given: Any) -> int:
    """Find credentials that reached a transcript, and where each one went.

    Values are shown only with --reveal. None is tried on any service. Exits 0 if it finds any.

    \b
    Examples:
      agentspoor secrets --demo
      agentspoor secrets --all-users --since 30d --json
    """
    style, found = Style(sys.stdout, given["color"]), False
    with find_secrets(paths or None, **options.search_options(given)) as results:
        for secret in results:
            found = True
            if given["as_json"]:
                write_json(secret.to_dict())
            else:
                write_lines(secret_lines(secret, style))
    return account.report(results.account, given, found=found, is_about_text=False)
