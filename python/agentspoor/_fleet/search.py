"""Runs a search on a cluster, and puts its answers in the order of a local one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from agentspoor._engine.requests import HuntJob, Patterns, SearchJob
from agentspoor._fleet.connection import check_limits, connect, require_dask
from agentspoor._fleet.query import Kind, make_query
from agentspoor._joins.search import NOTHING_SEARCHED
from agentspoor._model.account import Account
from agentspoor._model.options import FleetOptions, Paths
from agentspoor._model.results import Results


def search(
    kind: Kind,
    paths: Paths,
    options: FleetOptions,
    arrange: Callable[[Iterator[Any]], Iterable[Any]] = iter,
    *,
    job: SearchJob | HuntJob | None = None,
    secret: Patterns | None = None,
    first_only: bool = False,
    notes: Iterable[str] = (),
) -> Results[Any]:
    """`arrange` orders or merges what the tasks return, and `notes` go into the account."""
    check_limits(options)
    query = make_query(kind, paths, options, job, secret, first_only=first_only)
    require_dask()
    from agentspoor._fleet.fanout import Fanout

    with ExitStack() as stack:
        client = options["client"]
        if isinstance(client, str):
            client = connect(client, options.get("timeout"))
            stack.callback(client.close)
        fanout = Fanout(client, query, options)
        stack.callback(fanout.close)
        cleanup = stack.pop_all()

    def items() -> Iterator[Any]:
        with cleanup:
            yield from arrange(fanout.items())

    def account() -> Account:
        whole = fanout.account()
        whole = replace(whole, notes=(*whole.notes, *notes))
        if whole.complete and not whole.files and kind != "sessions":
            return replace(whole, complete=False, notes=(*whole.notes, NOTHING_SEARCHED))
        return whole

    return Results(items(), account, cleanup.close)
