"""`agentspoor index`."""

from typing import Any

import click

import agentspoor.index as library
from agentspoor._cli import options
from agentspoor._cli.output import note, write_json, write_lines
from agentspoor._engine.indexes import indexed_above
from agentspoor._model.text import inert, plural, size


def _describe(status: library.Status) -> str:
    if not status.exists:
        above = status.covered_by and f" of its own; that of {inert(status.covered_by)} covers it"
        return f"{inert(status.root)}: no index{above or ''}"
    share = f" ({status.index_bytes / status.store_bytes:.0%})" if status.store_bytes else ""
    line = (
        f"{inert(status.root)}: {status.indexed_files:,} of "
        f"{plural(status.files, 'file')} indexed, "
        f"{size(status.index_bytes)} for {size(status.store_bytes)}{share}"
    )
    if status.updated_files:
        line += f"; read {status.updated_files:,}"
    if status.damaged_segments:
        line += f"; {plural(status.damaged_segments, 'segment')} damaged or of another version"
    return line


def _print(statuses: list[library.Status], as_json: bool) -> None:
    for status in statuses:
        if as_json:
            write_json(status.to_dict())
        else:
            write_lines([_describe(status)])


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
