"""`secrets`."""

from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._joins.secrets import follow, merge_hosts
from agentspoor._model.options import FleetOptions, Paths, is_for_fleet
from agentspoor._model.records import Secret
from agentspoor._model.results import Results


def secrets(paths: Paths = None, **options: Unpack[FleetOptions]) -> Results[Secret]:
    """The credentials that reached a transcript or spill file, in order of first exposure.

    `value` is None unless `reveal=True`. Nothing is checked against any service.
    """
    if is_for_fleet(options):
        from agentspoor._fleet.search import search

        return search("secrets", paths, options, merge_hosts)
    return follow(Plan(paths, options))
