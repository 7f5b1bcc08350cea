"""The options that commands share. Their names are those of the library's keywords."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import click

from agentspoor._engine import HARNESSES
from agentspoor._engine.questions import text_question
from agentspoor._model.errors import UsageError
from agentspoor._model.options import OUTCOMES, ROLES, FleetOptions, Options

# A command's parameters by name, as click parsed them.
Given = Mapping[str, Any]

F = TypeVar("F", bound=Callable[..., Any])


class Command(click.Command):
    """Its help groups the options by purpose."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from agentspoor._cli.help import write_options

        write_options(ctx, formatter)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _completing(words: Any) -> Callable[[Any, Any, str], list[str]]:
    return lambda _context, _parameter, start: [word for word in words if word.startswith(start)]


def _as_path(_context: Any, _parameter: Any, name: str | None) -> object:
    """Importing pathlib for the option's type would slow every command's start."""
    if name is None:
        return None
    from pathlib import Path

    return Path(name)


# Whether a PATH exists or can be read is for the library to say, in the account if need be.
ANY_PATH = click.Path(readable=False)
paths_argument = click.argument("paths", nargs=-1, type=ANY_PATH, metavar="[PATH]...")

store_options = _together(
    click.option("--demo", is_flag=True, help="Use the small store that ships with agentspoor."),
    click.option("--all-users", is_flag=True, help="Add every user's home."),
    click.option("--homes", type=ANY_PATH, metavar="DIR", help="Where the homes are."),
)

harness_option = click.option(
    "--harness",
    multiple=True,
    metavar="NAME",
    shell_complete=_completing(HARNESSES),
    help=f"Only {', '.join(sorted(HARNESSES))}.",
)

session_filters = _together(
    harness_option,
    click.option("--session-id", metavar="PREFIX", help="Only this session or thread."),
    click.option("--cwd", metavar="DIR", help="Only work that was done in or below DIR."),
    click.option("--since", metavar="WHEN", help="An age (2d), yesterday, a date or a time (UTC)."),
    click.option("--until", metavar="WHEN", help="The same; a date includes its whole day."),
    click.option("--subagents-only", is_flag=True, help="Leave main agents out."),
    click.option("--include", multiple=True, metavar="GLOB", help="Only files named like this."),
)

event_filters = _together(
    session_filters,
    click.option("--tool", multiple=True, metavar="NAME", help="Only this tool, or kind of tool."),
    click.option(
        "--role",
        multiple=True,
        metavar="ROLE",
        shell_complete=_completing(ROLES),
        help=f"Only {', '.join(ROLES)}.",
    ),
    click.option(
        "--outcome",
        multiple=True,
        metavar="OUTCOME",
        shell_complete=_completing(OUTCOMES),
        help=f"Only calls and results that are {', '.join(OUTCOMES)}.",
    ),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
reveal_option = click.option("--reveal", is_flag=True, help="Do not mask credentials.")
threads_option = click.option(
    "--threads", type=int, metavar="N", help="Default: one for each core."
)

output_options = _together(
    json_option,
    reveal_option,
    click.option(
        "--color",
        type=click.Choice(["auto", "always", "never"]),
        default="auto",
        help="Default: on a terminal, unless NO_COLOR is set.",
    ),
    click.option(
        "-v", "--verbose", "listing", is_flag=True, help="List every file in the account."
    ),
    threads_option,
)

html_option = click.option(
    "--html",
    type=click.Path(dir_okay=False),
    callback=_as_path,
    help="Write the findings to FILE as a page.",
)

index_option = click.option("--no-index", is_flag=True, help="Scan even if there is an index.")

_MATCHING = ("regex", "ignore_case", "raw", "loose", "secret")
_TLS = ("tls_ca_file", "tls_cert", "tls_key")
_PEM = click.Path(exists=True, dir_okay=False)

fleet_options = _together(
    click.option("--scheduler", metavar="ADDRESS", help="Search each host of this Dask cluster."),
    click.option("--shared", is_flag=True, help="All workers see the PATHs: split the work."),
    click.option("--timeout", type=float, metavar="SECONDS", help="Give up on a slower host."),
    click.option("--min-hosts", type=int, metavar="N", help="With fewer, a miss is inconclusive."),
    click.option("--tls-ca-file", type=_PEM, help="The cluster's certificate authority."),
    click.option("--tls-cert", type=_PEM, help="This client's certificate."),
    click.option("--tls-key", type=_PEM, help="Its key, unless the certificate holds it."),
)

pattern_options = _together(
    click.argument("words", nargs=-1, type=ANY_PATH, metavar="TEXT [PATH]..."),
    click.option("-e", "texts", multiple=True, metavar="TEXT", help="A pattern; may be repeated."),
    click.option(
        "-f", "files", multiple=True, type=ANY_PATH, help="Read patterns, one a line; - is stdin."
    ),
    click.option("-i", "--ignore-case", is_flag=True, help="Ignore case."),
    click.option("-E", "--regex", is_flag=True, help="The patterns are regular expressions."),
    click.option("--loose", is_flag=True, help="Ignore spacing and diff marks, as in pasted text."),
    click.option("--secret", is_flag=True, help="The pattern is a secret: mask it, never echo it."),
    index_option,
)


def library_options(given: Given) -> Options:
    """The library's share of a command's parameters."""
    options = {name: given[name] for name in Options.__annotations__ if name in given}
    if given.get("no_index"):
        options["index"] = False
    if sys.stderr.isatty() and not given.get("as_json") and not given.get("quiet"):
        from agentspoor._cli.progress import start_bar

        options["progress"] = start_bar()
    return cast("Options", options)


def search_options(given: Given) -> FleetOptions:
    """The same for a command that has `fleet_options`. A client lasts as long as the command."""
    fleet = {name: given[name] for name in ("shared", "timeout", "min_hosts")}
    options = cast("FleetOptions", library_options(given) | fleet)
    if given["scheduler"] is not None:
        from agentspoor._fleet.connection import check_limits, connect, silence_dask

        check_limits(options)
        silence_dask()
        tls = {name: given[name] for name in _TLS}
        options["client"] = client = connect(given["scheduler"], given["timeout"], **tls)
        click.get_current_context().call_on_close(client.close)
    elif any(given[name] for name in _TLS):
        raise UsageError("the TLS options need --scheduler")
    return options


def _read_patterns(name: str, *, secret: bool) -> list[str]:
    shown = "the file" if secret else name
    try:
        with click.open_file(name, "rb") as file:
            data = file.read()
    except OSError as error:
        hint = "To search for a text that starts with a dash, put -e before it."
        raise UsageError(f"-f: cannot read {shown}: {error.strerror}. {hint}") from None
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        cause = f"byte {error.start + 1:,} is not valid {error.encoding.upper()}"
        raise UsageError(f"-f: {shown} is not text: {cause}; save it as UTF-8") from None
    if "\0" in text:
        raise UsageError(f"-f: {shown} holds NULs, as UTF-16 or UTF-32 does; save it as UTF-8")
    # Files that were joined keep their byte-order marks.
    lines = (line.lstrip("\ufeff") for line in text.replace("\r", "\n").split("\n"))
    # Trailing and no-break spaces cannot be seen, so they must not hide a hit.
    patterns = [line if line.endswith("\\ ") else line.rstrip() for line in lines if line.strip()]
    return patterns + [text.replace("\xa0", " ") for text in patterns if "\xa0" in text]


class Asked:
    """What `pattern_options` say."""

    def __init__(self, given: Given) -> None:
        """As in grep, the first argument is the pattern unless -e or -f gives one."""
        words, self.texts = list(given["words"]), list(given["texts"])
        for name in given["files"]:
            self.texts += _read_patterns(name, secret=given["secret"])
        if not given["texts"] and not given["files"]:
            if not words:
                raise UsageError("give the TEXT to look for, or -e or -f")
            self.texts = [words.pop(0)]
        self.paths = words or None
        matching = {name: given[name] for name in _MATCHING if name in given}
        for_a_person = not (given["as_json"] or given.get("quiet"))
        self.question, self.secret = text_question(self.texts, **matching, hint=for_a_person)
        if self.secret:
            from agentspoor._cli.output import set_secret

            set_secret(**self.secret)
