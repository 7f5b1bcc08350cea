"""The command line. Each command lives in its own module and is imported when it is run."""

import errno
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from agentspoor._cli import streams
from agentspoor._model.errors import AgentspoorError, AmbiguousIdError, NotFoundError, UsageError

# By purpose and in help order: each command, and the module with a click command of that name.
_PURPOSES = {
    "Find who did something": {"who": "who", "blame": "who", "trace": "trace", "grep": "grep"},
    "Look for trouble": {"hunt": "hunt", "secrets": "secrets"},
    "Read sessions": {
        "sessions": "sessions",
        "summary": "summary",
        "show": "show",
        "stats": "stats",
        "timeline": "timeline",
    },
    "Use a browser": {"replay": "web", "dashboard": "web"},
    "Check and keep the evidence": {"doctor": "doctor", "archive": "archive", "verify": "archive"},
    "Work in the background": {"jobs": "jobs", "runs": "runs"},
    "Set up": {"index": "index", "completion": "completion"},
}
_COMMANDS = {name: module for group in _PURPOSES.values() for name, module in group.items()}
# For these, status 1 means "not found", so a failure is 3.
_SEARCHES = ("who", "grep", "blame", "trace", "hunt", "secrets", "sessions", "summary")
# The commands that stop when stdout closes, and their status then. The first ones print only what
# they have found. Nobody can use a dashboard without its address.
_FINDERS = ("who", "grep", "blame", "trace", "hunt", "secrets", "show", "timeline")
_UNREAD = dict.fromkeys(_FINDERS, 0) | {"dashboard": 1}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _command(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"agentspoor._cli.{_COMMANDS[name]}"), name)
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from agentspoor._cli.help import write_commands

        write_commands({why: map(_command, names) for why, names in _PURPOSES.items()}, formatter)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agentspoor", message="%(prog)s %(version)s")
def cli() -> None:
    """Find which AI coding agent did something, through which calls, and on whose prompt.

    \b
    Try it:
      agentspoor who 'Bash(curl:*)' --demo
      agentspoor hunt --demo

    \b
    Exit status of a search:
      0  found
      1  not found, and everything was searched
      2  wrong usage
      3  not found, but something could not be searched; or out of disk space
      4  internal error
    """


def _complain(message: str) -> None:
    from agentspoor._cli.output import warn

    warn(message)


def _run() -> int:
    name = next((word for word in sys.argv[1:] if word in _COMMANDS), "")
    failed = 3 if name in _SEARCHES else 1
    if name in _UNREAD:
        streams.stop_with_reader()
    try:
        # On Windows click would expand ~, variables and wildcards in TEXT.
        status = cli.main(prog_name="agentspoor", standalone_mode=False, windows_expand_args=False)
        with suppress(streams.ReaderGone):
            sys.stdout.flush()
    except streams.ReaderGone:
        if streams.is_paged():
            _complain("the pager was quit long before the end, so there is no account")
        return _UNREAD[name]
    except (click.Abort, KeyboardInterrupt):
        return 130
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        # click quotes the argument it rejects, which may be the secret.
        has_secret = "--secret" in sys.argv
        command = error.ctx.command_path if error.ctx else "agentspoor"
        message = "an option or argument is wrong." if has_secret else error.format_message()
        if isinstance(error, click.NoSuchOption) and command.endswith((" who", " grep")):
            message += " To search for a text that starts with a dash, put -e before it."
        _complain(f"{message} See '{command} --help'.")
        return 2
    except AgentspoorError as error:
        _complain(str(error))
        if isinstance(error, AmbiguousIdError):
            from agentspoor._model.text import inert

            for candidate in error.candidates:
                if candidate not in str(error):
                    print(f"  {inert(candidate)}", file=sys.stderr)
        if isinstance(error, UsageError):
            return 2
        return 1 if isinstance(error, NotFoundError) else failed
    except SystemExit:
        raise
    except BaseException as error:  # A Rust panic is a BaseException. It must not look like a miss.
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            _complain(f"the disk or the temporary folder is full: {error.strerror}")
            return failed
        if os.environ.get("AGENTSPOOR_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        detail = "" if "--secret" in sys.argv else f": {error}"
        _complain(f"internal error: {type(error).__name__}{detail} (AGENTSPOOR_DEBUG=1 shows more)")
        return 4
    return status if isinstance(status, int) else 0


def main() -> NoReturn:
    """Run a command and exit with the status that it returns."""
    streams.guard()
    # What is loaded stays until the end, so the collector need not visit it, not even at exit.
    gc.freeze()
    streams.page()
    try:
        status = _run()
    finally:
        streams.stop_paging()
    gc.freeze()
    sys.exit(status)
