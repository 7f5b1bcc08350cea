"""`agentspoor index`."""

import sys
from typing import Any

import click

import agentspoor.index as library
from agentspoor._cli import options
from agentspoor._cli.output import note, write_json, write_lines
from agentspoor._engine.indexes import indexed_above
from agentspoor._model.text import inert, plural, size
from agentspoor._report.style import Style


def _describe(status: library.Status, style: Style) -> list[str]:
    if not status.exists:
        above = status.covered_by and style.path(inert(status.covered_by))
        state = f"no index of its own; that of {above} covers it" if above else "no index"
    else:
        share = f" ({status.index_bytes / status.store_bytes:.0%})" if status.store_bytes else ""
        state = (
            f"{status.indexed_files:,} of {plural(status.files, 'file')} indexed, "
            f"{size(status.index_bytes)} for {size(status.store_bytes)}{share}"
        )
        if status.updated_files:
            state += f"; read {status.updated_files:,}"
        if status.damaged_segments:
            state += f"; {plural(status.damaged_segments, 'segment')} damaged or of another version"
    root = style.path(inert(status.root), ":") + ":"
    whole = style.wrap("", f"{root} {state}")
    return whole if len(whole) == 1 else [root, *style.wrap("  ", state)]


def _print(statuses: list[library.Status], as_json: bool) -> None:
    for status in statuses:
        if as_json:
            write_json(status.to_dict())
        else:
            write_lines(_describe(status, Style(sys.stdout)))


@click.group()
def index() -> None:
    """Keep an optional index that makes repeated searches faster.

    Once it exists it is used automatically, and it never changes an answer.

    \b
    Examples:
      agentspoor index build
      agentspoor index status /srv/archive
      agentspoor index drop
    """


@index.command()
@options.paths_argument
@options.store_options
@options.json_option
@options.threads_option
def build(paths: tuple[str, ...], **given: Any) -> None:
    """Build the index, or bring it up to date."""
    shared: Any = options.library_options(given)
    _print(library.build(paths or None, **shared), given["as_json"])


@index.command()
@options.paths_argument
@options.store_options
@options.json_option
def status(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Say how much of each root is indexed."""
    _print(library.status(paths or None, **given), as_json)


@index.command()
@options.paths_argument
@options.json_option
def drop(paths: tuple[str, ...], as_json: bool) -> None:
    """Delete the indexes for each PATH, or all of them."""
    dropped = library.drop(paths or None)
    for path in paths:
        if above := indexed_above(path):
            note(f"note: the index of {above} still covers {path}")
    if as_json:
        write_json({"dropped": [str(folder) for folder in dropped]})
    else:
        write_lines(
            [f"dropped {inert(folder)}" for folder in dropped] or ["there is no index to drop"]
        )
