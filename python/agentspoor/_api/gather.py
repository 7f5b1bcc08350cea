"""`gather`."""

from dataclasses import replace
from typing import Unpack, cast

from agentspoor._joins.agents import agents_of, outlines_of
from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import make_session
from agentspoor._joins.lookup import Finder, SessionLike, find, plan_for
from agentspoor._model.options import LookupOptions, Options, Paths
from agentspoor._model.records import Session


def gather(
    session_id: SessionLike, paths: Paths = None, **options: Unpack[LookupOptions]
) -> Session:
    """The whole task that a session or any of its threads belongs to, with its `agents`."""
    return whole_task(session_id, paths, cast("Options", options))


def whole_task(session_id: SessionLike, paths: Paths, options: Options) -> Session:
    """The same for a command, whose filters have a `session_id` of their own."""
    finder = Finder(plan_for(session_id, paths, options))
    heads = finder.whole(find(finder, session_id, any_thread=True)[0])
    session = make_session(heads, finder.overlay)
    chains = Chains(finder.overlay)
    # A header has only the first mode, which can hide a later bypass.
    own = [
        identity
        for outline in outlines_of(heads, chains)
        for identity in outline.body["identities"]
        if len(outline.body["identities"]) == 1 or identity["session_id"] == session.session_id
    ]
    modes = dict.fromkeys(mode for each in own for mode in each.get("permission_modes", ()))
    return replace(
        session,
        agents=agents_of(session, heads, chains),
        permission_modes=tuple(modes),
        bypassed=any(each["bypassed"] for each in own) if modes else None,
    )
