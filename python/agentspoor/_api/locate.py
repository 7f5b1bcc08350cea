"""`locate`."""

from typing import Unpack, cast

from agentspoor._joins.lookup import Finder, find, plan_for
from agentspoor._model.options import LookupOptions, Options, Paths
from agentspoor._model.records import Session


def locate(session_id: str, paths: Paths = None, **options: Unpack[LookupOptions]) -> Session:
    """A reference to the session with this id or prefix.

    Where a harness files each thread apart, it is that one thread; `gather` gives the whole task.
    """
    finder = Finder(plan_for(session_id, paths, cast("Options", options)))
    heads, agent = find(finder, session_id)
    if finder.overlay.harnesses[heads[0].harness].facts["locates_one_thread"]:
        return finder.thread(heads, agent)
    return finder.reference(heads, agent)
