"""`agentspoor replay` and `agentspoor dashboard`."""

from pathlib import Path
from typing import Any

import click

from agentspoor._cli import account, options, streams
from agentspoor._cli.options import Given
from agentspoor._cli.output import note
from agentspoor._model.text import inert


def _masking(given: Given) -> str:
    return "Credentials are not masked" if given["reveal"] else "Known credentials are masked"


@click.command(cls=options.Command)
@click.argument("session", type=options.ANY_PATH)
@options.paths_argument
@click.option(
    "-o", "--out", type=options.ANY_PATH, required=True, metavar="FILE", help="The file to write."
)
@options.store_options
@options.harness_option
@options.reveal_option
def replay(session: str, paths: tuple[str, ...], out: str, **given: Any) -> int:
    """Write SESSION and its subagents as one HTML file that works offline.

    SESSION is an id, the start of one, or a file. The page holds the session's prompts, code and
    output, so only you may read the file until you share it.

    \b
    Examples:
      agentspoor replay 5f3a --demo -o demo.html
      agentspoor replay 9c41 /srv/archive -o incident.html
    """
    from agentspoor._web.conversation import write_replay

    read = write_replay(session, paths or None, Path(out), options.library_options(given))
    print(inert(out))
    status = account.report(read, given)
    note(
        f"{_masking(given)}, and the replay holds private text: prompts, code and tool output. "
        "Read it before you share it."
    )
    return status


@click.command(cls=options.Command)
@options.paths_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free port."
)
@options.store_options
@options.session_filters
@options.reveal_option
@options.index_option
@options.threads_option
def dashboard(paths: tuple[str, ...], port: int, **given: Any) -> int:
    """Browse and search all sessions on a local page, until Ctrl-C.

    Open the address that it prints. The page is read-only, listens on 127.0.0.1 alone, and
    answers nobody who lacks the token in that address.

    \b
    Examples:
      agentspoor dashboard --demo
      agentspoor dashboard --since 2w --cwd ~/work
      agentspoor dashboard /srv/archive --port 8765
    """
    from agentspoor._web.server import Dashboard

    streams.stop_paging()
    # Scans run for the page, long after the terminal has stopped being looked at.
    shared = options.library_options(given | {"quiet": True})
    with Dashboard(paths or None, shared, port) as server:
        print(server.url, flush=True)
        note(
            f"{_masking(given)}. Anyone on this machine with that address can read these sessions. "
            "Ctrl-C stops the dashboard."
        )
        server.serve_forever()
    return 0
