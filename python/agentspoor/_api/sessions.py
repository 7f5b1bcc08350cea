"""`sessions`."""

from collections.abc import Iterator
from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.garbage import collecting_seldom
from agentspoor._joins.listing import LISTING, in_order, list_sessions
from agentspoor._joins.lookup import Finder
from agentspoor._model.options import FleetOptions, Paths, is_for_fleet
from agentspoor._model.records import Session
from agentspoor._model.results import Results


def sessions(paths: Paths = None, **options: Unpack[FleetOptions]) -> Results[Session]:
    """The sessions under `paths`, oldest first. Only the heads and tails of files are read."""
    if is_for_fleet(options):
        from agentspoor._fleet.search import search

        return search("sessions", paths, options, in_order)
    plan = Plan(paths, options)
    plan.refuse_event_filters()
    scanner = Scanner(plan, LISTING)

    def listed() -> Iterator[Session]:
        with collecting_seldom():
            found = in_order(list_sessions(scanner, Finder(plan)))
        scanner.names_unread = not found
        yield from found

    return Results(listed(), scanner.account, scanner.close)
