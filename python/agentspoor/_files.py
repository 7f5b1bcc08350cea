"""Which files hold a text. No record is built, and little is imported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Unpack

from agentspoor._errors import UsageError
from agentspoor._options import FleetOptions, Options, Paths, is_for_fleet
from agentspoor._plan import Plan, patterns
from agentspoor._scanner import Scanner

if TYPE_CHECKING:
    from pathlib import Path

    from agentspoor._account import Account
    from agentspoor._results import Results


class FileList(list["Path"]):
    """A list of paths with the `account` of the search that made it.

    `hosts` has the host of each path, which is None unless a fleet's own stores were searched.
    """

    account: Account
    hosts: tuple[str | None, ...]


def text_question(
    text: str | Iterable[str],
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
    secret: bool = False,
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The question of a search for text, and the secret to mask, if it is one."""
    wanted = patterns(text, regex=regex, ignore_case=ignore_case)
    return {"raw" if raw else "text": wanted}, wanted if secret else None


def prepare(
    text: str | Iterable[str], paths: Paths, options: Options, **matching: bool
) -> tuple[Plan, dict[str, Any]]:
    """The plan and the question of a search for text."""
    question, secret = text_question(text, **matching)
    return Plan(paths, options, secret), question


def search_job(question: dict[str, Any], output: str, **options: Any) -> dict[str, Any]:
    for name, value in options.items():
        if value is not None and value < 0:
            raise UsageError(f"--{name.replace('_', '-')} cannot be negative")
    return {"search": {"question": question, "options": {"output": output, **options}}}


def count_hits(
    plan: Plan,
    question: dict[str, Any],
    max_count: int | None,
    shard: tuple[int, int] | None = None,
) -> tuple[Iterator[tuple[str, int]], Scanner]:
    """Each file that has hits, with how many, up to `max_count`."""
    if plan.desktop_only:
        from collections import Counter

        from agentspoor._search import scan_hits

        hits, scanner = scan_hits(plan, question, shard, max_count=max_count)
        return iter(Counter(str(hit.path) for hit in hits).items()), scanner
    output = "files" if max_count == 1 else "counts"
    scanner = Scanner(plan, search_job(question, output, max_count=max_count), shard=shard)
    return ((path, int(count)) for path, _, count in scanner), scanner


def count_on_fleet(
    text: str | Iterable[str],
    paths: Paths,
    options: FleetOptions,
    max_count: int | None,
    first_only: bool = False,
    **matching: bool,
) -> Results[tuple[str | None, str, int]]:
    """The same with each file's host first. With `first_only`, each worker stops at one file."""
    from agentspoor._fleet.search import search

    question, secret = text_question(text, **matching)
    settings = {"max_count": max_count, "first_only": first_only}
    return search("counts", paths, options, question=question, secret=secret, settings=settings)


def grep_files(
    text: str | Iterable[str],
    paths: Paths = None,
    *,
    regex: bool = False,
    ignore_case: bool = False,
    raw: bool = False,
    secret: bool = False,
    **options: Unpack[FleetOptions],
) -> FileList:
    """The files that hold `text` (or any of several texts), sorted, like `grep -rl`."""
    from pathlib import Path

    matching = {"regex": regex, "ignore_case": ignore_case, "raw": raw, "secret": secret}
    if is_for_fleet(options):
        found = sorted(results := count_on_fleet(text, paths, options, 1, **matching))
        files = FileList(Path(path) for _, path, _ in found)
        files.account, files.hosts = results.account, tuple(host for host, _, _ in found)
        return files
    plan, question = prepare(text, paths, options, **matching)
    counts, scanner = count_hits(plan, question, 1)
    files = FileList(map(Path, sorted(path for path, _ in counts)))
    files.account, files.hosts = scanner.account(), (None,) * len(files)
    return files
