"""All that is asked of Dask: who is there, and to run tasks until they end, fail or time out."""

import asyncio
import concurrent.futures
import operator
import pickle
import pkgutil
import time
import uuid
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dask.config
import distributed
from dask.utils import parse_timedelta

from agentspoor._engine import __version__
from agentspoor._fleet import worker
from agentspoor._fleet.query import Query
from agentspoor._fleet.views import View
from agentspoor._fleet.wire import Reply, seal, unseal
from agentspoor._model.errors import UsageError

_TICK = 0.25
# Named by text, so that the scheduler, which unpickles every task, needs no agentspoor.
_RUN = (pkgutil.resolve_name, f"{worker.__name__}:run")
_INSTALL = f"install {__version__} there, from a clone: pip install '.[fleet]'"


@dataclass(frozen=True)
class Worker:
    """`name` is the one that it was started with, or else its address."""

    address: str
    name: str
    threads: int


@dataclass(eq=False)
class Task:
    """A call of one of `Steps`. It ends with a `reply`, if fetched, or with a `failure`."""

    step: str
    arguments: tuple[Any, ...]
    query: Query
    workers: Sequence[Worker]
    inputs: Sequence["Task"] = ()
    future: Any = None
    reply: Reply | None = None
    failure: str | None = None
    # Those of `workers` that the failure is about.
    culprits: Sequence[Worker] = ()


def _read_probe(answer: Any) -> View | str:
    if isinstance(answer, BaseException):
        # The scheduler passes on only the text of a failure to load the probe.
        text = f"{type(answer).__name__}: {answer}"
        if "No module named 'agentspoor'" in text:
            return f"agentspoor is not installed on this worker; {_INSTALL}"
        if any(kind in text for kind in ("ModuleNotFoundError", "ImportError", "AttributeError")):
            return f"this worker's agentspoor is broken or another version; {_INSTALL}"
        return f"the worker did not answer ({type(answer).__name__})"
    version, packed = answer
    if packed is None:
        return f"this worker has agentspoor {version}, not {__version__}; {_INSTALL}"
    view: View | str = pickle.loads(packed)
    return view


class Cluster:
    """`timeout` is for each round of tasks. `tick` is called now and then while they run."""

    def __init__(self, client: Any, timeout: float | None, tick: Callable[[], object]) -> None:
        if not isinstance(client, distributed.Client):
            raise TypeError("client must be a distributed.Client or a scheduler's address")
        if client.asynchronous:
            raise UsageError("the Dask client is asynchronous; pass a blocking one")
        if client.status != "running":
            raise UsageError(f"the Dask client is {client.status}")
        self._client: Any = client
        self._timeout = timeout
        self._tick = tick
        usual = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._patience = min(timeout or usual, usual)
        self._submitted: list[Any] = []
        self._waiting: dict[concurrent.futures.Future[Any], Task] = {}

    def _start(self, work: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        """Dask's blocking calls would wait for ever on a frozen worker or scheduler."""
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    def _ask(self, method: str, **arguments: Any) -> Any:
        """The scheduler's answer, or None if there is none."""

        async def ask() -> Any:
            call = getattr(self._client.scheduler, method)
            return await asyncio.wait_for(call(**arguments), max(self._patience, 5))

        if self._client.status == "running":
            with suppress(Exception):
                return self._start(ask()).result()
        return None

    def alive(self) -> set[str] | None:
        """The addresses of the workers, or None if the scheduler is lost."""
        threads = self._ask("ncores")
        return None if threads is None else set(threads)

    def survey(self, query: Query, *, shared: bool) -> dict[Worker, View | str]:
        """What each worker sees, or why it cannot be used. Busy workers answer too."""
        # Newer schedulers describe only a few workers unless told otherwise.
        about = self._ask("identity", n_workers=-1) or self._ask("identity")
        if about is None:
            raise UsageError("the scheduler does not answer")
        if not about["workers"]:
            raise UsageError(f"the scheduler at {about['address']} has no workers")
        sealed = seal((query, shared))

        async def probe(address: str) -> View | str:
            try:
                async with asyncio.timeout(self._patience):
                    answers = await self._client.run(
                        worker.probe,
                        __version__,
                        sealed,
                        workers=[address],
                        on_error="return",
                    )
            except TimeoutError:
                return f"timed out: no answer in {self._patience:g} s"
            except Exception as error:
                return _read_probe(error)
            return _read_probe(answers[address])

        probes = {
            Worker(address, str(info["name"]), info["nthreads"]): self._start(probe(address))
            for address, info in sorted(about["workers"].items())
        }
        return {each: answer.result() for each, answer in probes.items()}

    def _submit(self, task: Task, *, fetch: bool) -> None:
        # A random key says nothing about the query, and never brings back an earlier answer.
        key = f"agentspoor-{task.step}-{uuid.uuid4().hex}"
        sealed = seal((task.query, task.step, task.arguments))
        graph = {key: (operator.call, _RUN, sealed, *(each.future for each in task.inputs))}
        addresses = [each.address for each in task.workers]

        async def outcome() -> Reply | None:
            task.future = future = self._client.get(graph, key, workers=addresses, sync=False)
            self._submitted.append(future)
            if fetch:
                reply: Reply = unseal(await future)
                return reply
            if error := await future.exception():
                raise error
            if future.cancelled():
                raise concurrent.futures.CancelledError
            return None

        self._waiting[self._start(outcome())] = task

    def run(self, tasks: Iterable[Task], *, fetch: bool) -> Iterator[Task]:
        """Yields each task as it ends. Dask moves that of a lost worker to another of its own."""
        for task in tasks:
            self._submit(task, fetch=fetch)
        deadline = time.monotonic() + (self._timeout or float("inf"))
        look_at = time.monotonic() + _TICK
        while self._waiting:
            done, _ = concurrent.futures.wait(self._waiting, _TICK, "FIRST_COMPLETED")
            for waited in done:
                yield self._ended(waited)
            self._tick()
            if self._waiting and (now := time.monotonic()) >= look_at:
                yield from self._given_up(late=now >= deadline)
                look_at = time.monotonic() + _TICK

    def _ended(self, waited: concurrent.futures.Future[Any]) -> Task:
        task = self._waiting.pop(waited)
        task.culprits = task.workers
        try:
            task.reply = waited.result()
        except worker.StepError as error:
            task.failure, address = error.args
            task.culprits = [each for each in task.workers if each.address == address]
            task.culprits = task.culprits or task.workers
        except distributed.KilledWorker:
            task.failure = "lost: every worker that began this search died"
        except Exception as error:
            lost = self.alive() is None
            task.failure = "the scheduler was lost" if lost else f"failed ({type(error).__name__})"
        return task

    def _given_up(self, *, late: bool) -> list[Task]:
        """Dask would wait for ever for a task whose workers are all gone."""
        alive = self.alive()
        busy = (self._ask("processing") or {}) if late else {}
        ended = []
        for waited, task in list(self._waiting.items()):
            if waited.done():
                continue
            task.culprits = task.workers
            if alive is None:
                task.failure = "the scheduler was lost"
            elif not any(each.address in alive for each in task.workers):
                task.failure = "lost during the search"
            elif late:
                task.failure = f"timed out after {self._timeout:g} s"
                key = task.future and task.future.key
                holders = [each for each in task.workers if key in busy.get(each.address, ())]
                task.culprits = holders or task.workers
            else:
                continue
            waited.cancel()
            if task.future is not None:
                task.future.release()
            ended.append(self._waiting.pop(waited))
        return ended

    def close(self) -> None:
        """Stop what still runs, and let the workers forget every result."""
        while self._waiting:
            self._waiting.popitem()[0].cancel()
        while self._submitted:
            self._submitted.pop().release()
