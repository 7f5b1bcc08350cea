"""`timeline`."""

from typing import Unpack

from agentspoor._engine.chunks import read_events
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.events import in_time_order
from agentspoor._joins.overlay import Overlay
from agentspoor._model.options import Options, Paths
from agentspoor._model.records import Event
from agentspoor._model.results import Results


def timeline(paths: Paths = None, **options: Unpack[Options]) -> Results[Event]:
    """The events of all agents and harnesses in time order; those with no time come last."""
    plan = Plan(paths, options)
    scanner, overlay = Scanner(plan, {"name": "events"}), Overlay(plan)
    wanted = (event for event in read_events(scanner) if overlay.is_wanted(*event))
    made = (overlay.event(row, source) for row, source in in_time_order(wanted, overlay))
    return Results(made, scanner.account, scanner.close)
