"""`--help`, with commands and options grouped by purpose."""

from collections.abc import Iterable, Mapping

import click

# By the options' own names. One that is not here belongs to its command, and comes first.
_OPTIONS = {
    "Matching": "texts ignore_case regex loose secret raw",
    "Rules": "level category rules no_default_rules protect list_rules",
    "Where to look": "demo all_users homes",
    "Filters": "harness session_id cwd since until subagents_only include tool role outcome",
    "Output": "as_json format form html out quiet files_with_matches count null context sort "
    "max_count reveal color listing",
    "Many hosts": "scheduler shared timeout min_hosts tls_ca_file tls_cert tls_key",
    "Other": "no_index threads help",
}
_GROUP_OF = {name: group for group, names in _OPTIONS.items() for name in names.split()}


def _write(groups: Mapping[str, Iterable[tuple[str, str]]], formatter: click.HelpFormatter) -> None:
    """Every group's text starts in the same column."""
    listed = {title: own for title, rows in groups.items() if (own := list(rows))}
    widest = max(len(term) for rows in listed.values() for term, _ in rows if len(term) <= 26)
    for title, rows in listed.items():
        with formatter.section(title):
            formatter.write_dl([(term.ljust(widest), text) for term, text in rows], col_max=widest)


def write_options(context: click.Context, formatter: click.HelpFormatter) -> None:
    groups: dict[str, list[tuple[str, str]]] = {title: [] for title in ("Options", *_OPTIONS)}
    for parameter in context.command.get_params(context):
        if isinstance(parameter, click.Option) and (row := parameter.get_help_record(context)):
            # Several commands have an option named "files"; only -f gives patterns.
            name = "texts" if "-f" in parameter.opts else parameter.name or ""
            is_help = "--help" in parameter.opts
            groups["Other" if is_help else _GROUP_OF.get(name, "Options")].append(row)
    _write(groups, formatter)


def write_commands(
    groups: Mapping[str, Iterable[click.Command]], formatter: click.HelpFormatter
) -> None:
    """Wraps each summary, where click would cut it short."""
    rows = {
        title: [(command.name or "", command.get_short_help_str(200)) for command in commands]
        for title, commands in groups.items()
    }
    _write(rows, formatter)
