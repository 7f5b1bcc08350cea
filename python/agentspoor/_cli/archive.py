"""`agentspoor archive` and `agentspoor verify`."""

from typing import Any

import click

from agentspoor._api.archive import archive as write_archive
from agentspoor._api.verify import verify as verify_archive
from agentspoor._cli import options
from agentspoor._cli.gaps import warn_of
from agentspoor._cli.output import clear_status, warn, write_json, write_lines
from agentspoor._engine.roots import Roots
from agentspoor._model.text import inert, plural, size

_OUTCOMES = ("added", "grown", "rewritten", "restored", "unchanged")
_EXTRACT = "the copy is an extract of its sessions, without the tables that hold credentials."
_UNFINISHED = "The last run of archive did not finish. Run it again to copy the rest."


@click.command(cls=options.Command)
@options.paths_argument
@click.option(
    "--out", required=True, type=options.ANY_PATH, metavar="DEST", help="The archive's folder."
)
@click.option("--host", metavar="NAME", help="Where the files came from. Default: this machine.")
@options.store_options
@options.session_filters
@click.option("-q", "--quiet", is_flag=True, help="Print only what went wrong.")
@options.json_option
@options.reveal_option
def archive(paths: tuple[str, ...], out: str, host: str | None, **given: Any) -> int:
    """Preserve whole sessions in a folder, byte for byte.

    Run it again to add what is new; nothing archived earlier is lost. Every command reads an
    archive as a PATH. The copies are not masked. Exits 1 if anything could not be copied.

    \b
    Examples:
      agentspoor archive --out ~/evidence
      agentspoor archive --out case-12 --session-id 3f2a
      agentspoor archive --out ~/evidence --host build-7 /mnt/disk/home/ci
    """
    asked = options.library_options(given)
    result = write_archive(paths or None, out=out, host=host, **asked)
    clear_status()
    warn_of(result.errors)
    if given["as_json"]:
        write_json(result.to_dict())
    elif not given["quiet"]:
        done = [f"{count:,} {name}" for name in _OUTCOMES if (count := getattr(result, name))]
        copied = f" ({size(result.bytes_copied)} copied)" if result.bytes_copied else ""
        gaps = f"; {plural(len(result.errors), 'problem')}" if result.errors else ""
        unread = Roots(paths or None, asked).remarks_on_unread()
        write_lines(
            [
                f"{', '.join(done) or 'Found nothing to archive'}{copied}{gaps}.",
                f"{inert(result.path)} holds {plural(result.files, 'file')}, {size(result.bytes)}.",
                *(f"{inert(path)}: {_EXTRACT}" for path in result.extracts),
                *(f"Not archived: {inert(remark)}." for remark in unread),
                f"Manifest SHA-256: {result.manifest_sha256}",
            ]
        )
    return 0 if result.complete else 1


@click.command()
@click.argument("dest", type=options.ANY_PATH)
@click.option("-q", "--quiet", is_flag=True, help="Print only what differs.")
@options.json_option
@options.reveal_option
def verify(dest: str, quiet: bool, as_json: bool, reveal: bool) -> int:
    """Check an archive against its manifest.

    Names each changed, missing or added file, and exits 1 if there is any.

    \b
    Example:
      agentspoor verify ~/evidence
    """
    result = verify_archive(dest, reveal=reveal)
    warn_of(result.errors)
    if result.interrupted and (quiet or as_json):
        warn(f"warning: the archive is unfinished. {_UNFINISHED}")
    if as_json:
        write_json(result.to_dict())
        return 0 if result.ok else 1
    differences = {"changed": result.changed, "missing": result.missing, "added": result.added}
    for how, paths in differences.items():
        write_lines(f"{how:8} {inert(path)}" for path in paths)
    if not quiet:
        faults = {**differences, "unreadable": result.errors}
        found = ", ".join(f"{len(items):,} {how}" for how, items in faults.items() if items)
        hosts = f", from {inert(', '.join(result.hosts))}" if result.hosts else ""
        extent = f"{plural(result.files, 'file')}, {size(result.bytes)}{hosts}"
        verdict = "UNFINISHED, but intact as far as it goes" if result.interrupted else "Intact"
        lines = [f"{verdict}: {extent}." if result.ok else f"NOT intact: {found} (of {extent})."]
        if result.interrupted:
            lines.append(_UNFINISHED)
            lines.append("Its journal vouches for some files, and the hash below leaves it out.")
        write_lines([*lines, f"Manifest SHA-256: {result.manifest_sha256}"])
    return 0 if result.ok else 1
