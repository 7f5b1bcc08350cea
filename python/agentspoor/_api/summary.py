"""`summary`."""

from typing import Unpack

from agentspoor._api.gather import whole_task
from agentspoor._api.hunt import load_rules
from agentspoor._joins.lookup import SessionLike
from agentspoor._joins.selection import select
from agentspoor._joins.summary.whole import summarise
from agentspoor._model.options import Options, Paths
from agentspoor._model.summary import Summary


def summary(session: SessionLike, paths: Paths = None, **options: Unpack[Options]) -> Summary:
    """What a session (an id, prefix, file or `Session`) and all its subagents did.

    History that a fork or child copied belongs to its source, and is left out. The alerts are those
    of `hunt` with its default rules and level.
    """
    task = whole_task(session, paths, options)
    rules = load_rules(None, default_rules=True, level="medium", category=None, protect=None)
    return summarise(task, select(task, paths, options, subagents=True), rules)
