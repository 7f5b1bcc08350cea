"""`agentspoor grep`. The paths for -l, -c and -q import as little as they can."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from agentspoor._cli import account, options
from agentspoor._cli.options import Asked, Given
from agentspoor._cli.output import write_json, write_lines
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job
from agentspoor._joins.counts import count_hits
from agentspoor._model.options import is_for_fleet
from agentspoor._model.text import inert

if TYPE_CHECKING:
    from agentspoor._fleet.query import FileCount
    from agentspoor._model.results import Results


def _write_path(path: str, count: int | None, given: Given, host: str | None = None) -> None:
    name = f"{host}:{path}" if host else path
    if given["as_json"]:
        from agentspoor._model.record import path_fields

        known = {"count": count, "host": host}.items()
        write_json(path_fields("path", path) | {k: v for k, v in known if v is not None})
    elif given["null"] and not given["secret"]:
        sys.stdout.buffer.write(
            os.fsencode(name) + b"\0" + (b"" if count is None else b"%d\n" % count)
        )
    else:
        write_lines([inert(name) + ("" if count is None else f":{count}")])


def _fleet_files(results: "Results[FileCount]", counting: bool, given: Given) -> int:
    found = False
    with results:
        for host, path, count in sorted(results) if given["sort"] else results:
            if given["quiet"]:
                return 0
            found = True
            _write_path(path, count if counting else None, given, host)
    if given["quiet"] and results.account.complete and not (given["as_json"] or given["listing"]):
        return account.status(found=False, complete=True)
    return account.report(results.account, given, found=found)


def _files(asked: Asked, given: Given) -> int:
    question, secret, paths = asked.question, asked.secret, asked.paths
    counting = given["count"] and not given["quiet"] and not given["files_with_matches"]
    limit = given["max_count"] if counting or given["max_count"] == 0 else 1
    if is_for_fleet(chosen := options.search_options(given)):
        from agentspoor._api.grep_files import count_on_fleet

        results = count_on_fleet(question, secret, paths, chosen, limit, first_only=given["quiet"])
        return _fleet_files(results, counting, given)
    counts, scanner = count_hits(Plan(paths, chosen, secret), question, limit)
    found = False
    for path, count in sorted(counts) if given["sort"] else counts:
        if given["quiet"]:
            scanner.close()
            return 0
        found = True
        _write_path(path, count if counting else None, given)
    plain = scanner.plain_account()
    has_unread = not found and not given["quiet"] and scanner.unread_stores()
    if given["as_json"] or given["listing"] or plain["errors"] or has_unread:
        return account.report(scanner.account(), given, found=found)
    if not given["quiet"]:
        sys.stdout.flush()
        account.report_plain(plain, found=found)
    return account.status(found=found, complete=plain["complete"])


def _hits(asked: Asked, given: Given) -> int:
    from agentspoor._api.grep import matches
    from agentspoor._report.hits import hit_lines
    from agentspoor._report.style import Style

    job = search_job(asked.question, "hits", max_count=given["max_count"], context=given["context"])
    chosen = options.search_options(given)
    style, found = Style(sys.stdout, given["color"]), False
    with matches(job, asked.secret, asked.paths, chosen, sort=given["sort"]) as hits:
        for hit in hits:
            if given["as_json"]:
                write_json(hit.to_dict())
            else:
                write_lines(["--"] if found and given["context"] else [])
                write_lines(hit_lines(hit, style))
            found = True
    return account.report(hits.account, given, found=found)


@click.command(cls=options.Command)
@options.pattern_options
@click.option("-l", "--files-with-matches", is_flag=True, help="Print only the files.")
@click.option("-c", "--count", is_flag=True, help="Print each file with its number of hits.")
@click.option("-q", "--quiet", is_flag=True, help="Print nothing; stop at the first hit.")
@click.option("-m", "--max-count", type=int, metavar="N", help="At most N hits from each file.")
@click.option("-C", "--context", type=int, default=0, metavar="N", help="Show N events around.")
@click.option("-0", "--null", is_flag=True, help="With -l or -c: exact names, each ended by NUL.")
@click.option("--raw", is_flag=True, help="Match undecoded bytes, as grep does.")
@click.option("--sort", is_flag=True, help="Order by file and line.")
@options.store_options
@options.event_filters
@options.output_options
@options.fleet_options
def grep(**given: Any) -> int:
    """Show where TEXT occurs, however the files escape it.

    \b
    Examples:
      agentspoor grep curl --demo
      agentspoor grep -l 'rm -rf' /srv/archive
      agentspoor grep -E 'git push.*--force' --role did --since 7d
    """
    listing = given["files_with_matches"] or given["count"] or given["quiet"]
    return (_files if listing else _hits)(Asked(given), given)
