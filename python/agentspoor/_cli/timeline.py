"""`agentspoor timeline`."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import click

from agentspoor._cli import account, options
from agentspoor._cli.output import write_lines
from agentspoor._engine.plan import Plan
from agentspoor._joins.timeline import Timeline
from agentspoor._model.errors import AgentspoorError, UsageError
from agentspoor._report import export
from agentspoor._report.hits import fitted_timeline_lines, timeline_lines
from agentspoor._report.style import Style

_BY_SUFFIX = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".parquet": "parquet"}


@contextmanager
def _replacing(out: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `out` only once it is whole."""
    import tempfile

    try:
        if out.exists() and not out.is_file():
            with out.open("wb") as device:
                yield device
            return
        handle, name = tempfile.mkstemp(dir=out.parent, prefix=f".{out.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
            os.replace(name, out)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise AgentspoorError(f"cannot write {out}: {error.strerror}") from None


def _refuse_evidence(out: Path) -> None:
    """Damaged evidence looks like any other file, so only an earlier export is replaced."""
    from agentspoor._archive.reading import enclosing
    from agentspoor._engine import about
    from agentspoor._joins.inventory import inventory

    target = Path(os.path.realpath(out))
    if archive := enclosing(Path(os.path.realpath(out.parent))) or enclosing(target.parent):
        raise UsageError(f"{out} lies inside the archive {archive}; evidence is never changed")
    if not os.path.isfile(out):
        return
    try:
        with out.open("rb") as file:
            start = file.read(1 << 16)
    except OSError as error:
        raise AgentspoorError(f"cannot tell what {out} holds: {error.strerror}") from None
    exported = export.is_export(start)
    # A spill file can hold anything, even a timeline.
    if exported and about(target)["kind"] != "spill":
        return
    with inventory(target, {}) as found:
        known = next((file for file in found if file.harness), None)
    if known:
        raise UsageError(f"{out} is a file of {known.harness}; evidence is never overwritten")
    if start and not exported:
        raise UsageError(f"{out} is not an earlier timeline and may be evidence; name another file")


def _write(found: Timeline, form: str, file: IO[bytes]) -> None:
    if form == "parquet":
        from agentspoor._report import parquet

        parquet.write(found, file)
    elif form == "text":
        lines = timeline_lines(found.events(), Style(file, "never", fits=False))
        file.writelines(f"{line}\n".encode() for line in lines)
    else:
        export.WRITERS[form](found.events(), file)


def _lines(found: Timeline, style: Style) -> Iterator[str]:
    def ids() -> Iterator[str | None]:
        for _, session, agent, *_ in found.owners:
            yield from (session, agent)

    events = found.events()
    return (
        fitted_timeline_lines(events, ids, style) if style.width else timeline_lines(events, style)
    )


@click.command(cls=options.Command)
@options.paths_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(export.FORMATS),
    help="Default: text, or what the name of FILE suggests.",
)
@click.option("-o", "--out", type=click.Path(path_type=Path), metavar="FILE", help="Write to FILE.")
@options.store_options
@options.event_filters
@options.output_options
def timeline(paths: tuple[str, ...], form: str | None, out: Path | None, **given: Any) -> int:
    """List the events of all agents and harnesses in time order.

    \b
    Examples:
      agentspoor timeline --demo --role did
      agentspoor timeline --since 2026-03-01 --until 2026-03-02 -o day.csv
      agentspoor timeline --format timesketch > sketch.jsonl
    """
    form = form or (
        "jsonl" if given["as_json"] else _BY_SUFFIX.get(out.suffix if out else "", "text")
    )
    if form == "parquet":
        export.require_pyarrow()
        if out is None and sys.stdout.isatty():
            raise UsageError("Parquet is binary; name a file with -o")
    if out:
        _refuse_evidence(out)
    found = Timeline(Plan(paths or None, options.library_options(given)))
    with closing(found.scanner):
        if out:
            with _replacing(out) as file:
                _write(found, form, file)
        elif form == "text":
            write_lines(_lines(found, Style(sys.stdout, given["color"])))
        else:
            _write(found, form, sys.stdout.buffer)
    read = found.scanner.account()
    if not found.owners or any(map(os.path.isfile, paths)):
        read = account.naming_unknown(read, paths, given)
    return account.report(read, given)
