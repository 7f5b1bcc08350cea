"""`timeline`."""

from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._joins.timeline import Timeline
from agentspoor._model.options import Options, Paths
from agentspoor._model.records import Event
from agentspoor._model.results import Results


def timeline(paths: Paths = None, **options: Unpack[Options]) -> Results[Event]:
    """The events of all agents and harnesses in time order; those with no time come last."""
    found = Timeline(Plan(paths, options))
    return Results(found.events(), found.scanner.account, found.scanner.close)
