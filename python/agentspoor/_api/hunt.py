"""`hunt`."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import file_spellings
from agentspoor._engine.roots import Roots
from agentspoor._engine.rules import Rules, rule_files, select
from agentspoor._joins.alerts import worst_first
from agentspoor._joins.hunting import scan_alerts, scan_changes
from agentspoor._model.account import Account
from agentspoor._model.errors import MissingPathError, UsageError
from agentspoor._model.options import FleetOptions, Names, PathLike, Paths, as_list, is_for_fleet
from agentspoor._model.records import Alert
from agentspoor._model.results import Results

if TYPE_CHECKING:
    from agentspoor._joins.ledger import Ledger

Rounds = Generator[Results[Alert], None, None]


def _is_from_here(name: str) -> bool:
    """As CODEOWNERS and .gitignore spell a path that starts in the project's folder."""
    first = name.split("/")[1] if name.startswith("/") else ""
    return os.path.exists(first) and not os.path.exists(f"/{first}")


def load_rules(
    rules: Paths, *, default_rules: bool, level: str, category: Names, protect: Paths
) -> Rules:
    names = [name.strip() for name in as_list(protect) or ()]
    if not all(names):
        raise UsageError("--protect needs a file, a folder or a glob")
    # As CODEOWNERS and .gitignore spell a path from the project's folder.
    names += [name[1:] for name in names if _is_from_here(name)]
    protected = [spelling for name in names for spelling in file_spellings(name)]
    return Rules(select(rule_files(rules, default_rules=default_rules), level, category, protected))


class Hunt:
    """Gives alerts in rounds: one, or with `follow` one more for each change.

    A round counts as reported when the next is asked for, so a caller can write it out first.
    """

    def __init__(
        self, paths: Paths, rules: Rules, options: FleetOptions, state: Paths, *, follow: bool
    ) -> None:
        self._paths, self._rules, self._options = as_list(paths), rules, options
        self._plan = None if is_for_fleet(options) else Plan(self._paths, options)
        self._follow = follow
        if follow and not self._plan:
            raise UsageError("--follow watches this machine, so it cannot go with --scheduler")
        self._ledger: Ledger | None = None
        if state is not None or follow:
            from agentspoor._joins.ledger import Ledger

            self._ledger = Ledger(next(iter(as_list(state) or ()), None))

    def _roots(self) -> list[str]:
        """A harness that is used for the first time brings a new root."""
        assert self._plan
        with suppress(MissingPathError):
            self._plan.roots = Roots(self._paths, self._options)
        return list(filter(os.path.exists, self._plan.roots.paths))

    def _scan(self, places: list[str] | None) -> Results[Alert]:
        plan, rules, ledger = self._plan, self._rules, self._ledger

        def arranged(alerts: Iterator[Alert]) -> Iterator[Alert]:
            return worst_first(ledger.news(alerts) if ledger else alerts)

        if plan is None:
            from agentspoor._fleet.search import search

            on_fleet = partial(search, job=rules.job, notes=list(rules.notes()))
            return on_fleet("alerts", self._paths, self._options, arranged)
        plan.is_part = places is not None
        alerts, scan = (
            scan_changes(plan, rules, ledger, places) if ledger else scan_alerts(plan, rules)
        )
        scan.notes += rules.notes()
        scan.names_unread = True
        return Results(arranged(alerts), scan.account, scan.close)

    def rounds(self) -> Rounds:
        ledger = self._ledger
        wanted: Iterator[list[str] | None] = iter([None])
        if self._follow:
            from agentspoor._joins.following import changes

            wanted = changes(self._roots, ledger.path if ledger else None)
        try:
            for places in wanted:
                with ExitStack() as stack:
                    if ledger:
                        stack.enter_context(ledger.round())
                    yield stack.enter_context(self._scan(places))
        finally:
            if ledger:
                ledger.close()


def hunt(
    paths: Paths = None,
    *,
    rules: Paths = None,
    default_rules: bool = True,
    level: str = "medium",
    category: Names = None,
    protect: Paths = None,
    state: PathLike | None = None,
    follow: bool = False,
    **options: Unpack[FleetOptions],
) -> Results[Alert]:
    """The risky things that agents did, by the shipped Sigma rules and those in `rules`.

    The most severe alerts come first. With `state`, each comes once across runs, and counts as
    reported when the results are exhausted. With `follow`, they never are: it waits for more.
    """
    loaded = load_rules(
        rules, default_rules=default_rules, level=level, category=category, protect=protect
    )
    rounds = Hunt(paths, loaded, options, state, follow=follow).rounds()
    # Without `follow` the scan starts now, so that what is wrong with it is raised here.
    latest = None if follow else next(rounds)

    def alerts() -> Iterator[Alert]:
        nonlocal latest
        yield from latest or ()
        for latest in rounds:
            yield from latest

    return Results(alerts(), lambda: latest.account if latest else Account(), rounds.close)
