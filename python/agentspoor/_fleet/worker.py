"""The two functions that Dask calls on a worker.

Neither lets an exception through as it is: Dask would log it, and its text could hold a secret.
"""

import asyncio
import io
from collections.abc import Callable

from distributed import Worker, get_worker

from agentspoor._engine import __version__, mask
from agentspoor._engine.roots import unreadable
from agentspoor._fleet.query import Query
from agentspoor._fleet.steps import Steps
from agentspoor._fleet.views import local_plan, look
from agentspoor._fleet.wire import pack, seal, unseal


class StepError(Exception):
    """Why a task failed, in words that are safe to log, and the address of its worker."""


class _Abandoned(Exception):
    """The client has stopped waiting."""


def _describe(error: BaseException, query: Query) -> str:
    private = query.secret or query.kind == "secrets"
    detail = "" if private else f": {mask(str(error))}"
    return f"the search failed on the worker: {type(error).__name__}{detail}"


async def probe(version: str, sealed: io.BytesIO) -> tuple[str, bytes | None]:
    """This version and, if it is the client's, a `View` or the reason why there is none.

    Every version must keep this name and signature, to be able to say that it differs.
    """
    if version != __version__:
        return __version__, None
    query, shared = unseal(sealed)
    try:
        # A slow disk must not stop the worker's event loop.
        return version, pack(await asyncio.to_thread(look, query, shared=shared))
    except Exception as error:
        return version, pack(_describe(error, query))


def _watch(worker: Worker) -> Callable[[], None]:
    """Dask cannot stop a running task. It only marks it, so the task has to look."""
    task = worker.state.tasks.get(worker.get_current_task())

    def check() -> None:
        if task is not None and task.state == "cancelled":
            raise _Abandoned

    return check


def run(sealed: io.BytesIO, *inputs: io.BytesIO) -> io.BytesIO:
    """The `Reply` of one of `Steps`, given those of the tasks before it."""
    query, step, arguments = unseal(sealed)
    worker = get_worker()
    try:
        replies = list(map(unseal, inputs))
        plan, missing = local_plan(query)
        plan.roots.problems += [unreadable(path, "no such file or folder") for path in missing]
        return seal(getattr(Steps(query, plan, _watch(worker)), step)(*arguments, *replies))
    except BaseException as error:  # A Rust panic is a BaseException.
        reason = _describe(error, query)
    raise StepError(reason, worker.address)
