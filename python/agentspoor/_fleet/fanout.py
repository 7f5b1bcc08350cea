"""Spreads one query over a cluster, and keeps the account of what came back and what did not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agentspoor._engine.requests import Shard
from agentspoor._fleet.cluster import Cluster, Task, Worker
from agentspoor._fleet.hosts import label, own_stores, sharing
from agentspoor._fleet.query import Query
from agentspoor._fleet.views import View
from agentspoor._model.account import Account, Problem, merge_accounts
from agentspoor._model.errors import MissingPathError
from agentspoor._model.options import FleetOptions
from agentspoor._model.text import plural

_HOSTS_NAMED = 8


class Fanout:
    """Looks at the workers at once, so that a wrong PATH raises as early as it does locally."""

    def __init__(self, client: Any, query: Query, options: FleetOptions) -> None:
        self._query = query
        self._shared = bool(options.get("shared"))
        self._min_hosts = options.get("min_hosts") or 0
        self._progress = options.get("progress")
        self._accounts: list[Account] = []
        self._problems: list[Problem] = []
        self._notes: list[str] = []
        self._searched: list[str] = []
        self._finished = False
        # Those that shared work goes to.
        self._workers: list[Worker] = []
        self._cluster = Cluster(client, options.get("timeout"), self._tick)
        answers = self._cluster.survey(query, shared=self._shared)
        self._views = {each: view for each, view in answers.items() if isinstance(view, View)}
        self._unusable = {each: why for each, why in answers.items() if isinstance(why, str)}
        if not self._unusable:
            self._refuse_if_nothing(list(self._views.values()))

    def _refuse_if_nothing(self, views: list[View]) -> None:
        for path in views[0].missing:
            if all(path in view.missing for view in views):
                shown = self._query.offline_plan().mask(path or repr(path))
                raise MissingPathError(f"no such file or folder on any worker: {shown}")
        if not any(view.roots or view.refused for view in views):
            raise MissingPathError(
                "no transcripts found on any worker; pass a PATH, or --all-users if the "
                "workers run as another user than the agents"
            )

    def _tick(self) -> None:
        if self._progress:
            parts = self._accounts
            self._progress(sum(each.files for each in parts), sum(each.bytes for each in parts))

    def _missed(self, host: str | None, reason: str) -> None:
        place = Path((self._query.paths or ["~"])[0])
        self._problems.append(Problem(path=place, offset=None, reason=reason, host=host))

    def items(self) -> Iterator[Any]:
        """The records of each task, as soon as it has ended."""
        for task in self._on_shared_storage() if self._shared else self._on_each_host():
            assert task.reply is not None
            self._accounts.append(task.reply.account)
            yield from task.reply.items()
            task.reply = None
        self._finished = True

    def _on_each_host(self) -> Iterator[Task]:
        for worker, reason in self._unusable.items():
            self._missed(label(worker), reason)
        hosts = own_stores(self._views)
        if len(hosts) < self._min_hosts:
            self._missed(None, f"expected {plural(self._min_hosts, 'host')}, found {len(hosts)}")
        tasks = {
            Task("host", (host.name, host.taken), self._query, host.workers): host for host in hosts
        }
        for task in self._cluster.run(tasks, fetch=True):
            name, _, view, _ = tasks[task]
            if task.failure:
                self._missed(name, task.failure)
                continue
            self._searched.append(name)
            if not (view.roots or view.missing or view.refused):
                self._notes.append(f"{name} has no transcripts")
            yield task

    def _choose_workers(self) -> list[Worker]:
        """A worker that cannot help costs only time, unless it has files that no other has."""
        if not self._views:
            for worker, reason in self._unusable.items():
                self._missed(label(worker), reason)
            return []
        able, blind, others = sharing(self._views)
        left_out = self._unusable | dict.fromkeys(blind, "it does not see all of the storage")
        self._notes += [
            f"worker {label(each)} was not used: {why}" for each, why in left_out.items()
        ]
        for worker in others:
            reason = f"not searched: worker {label(able[0])} sees other files here"
            self._missed(label(worker), f"{reason}, so this storage is not shared")
        return able

    def _on_shared_storage(self) -> Iterator[Task]:
        self._workers = chosen = self._choose_workers()
        kind = self._query.kind
        if kind in ("hits", "counts"):
            yield from self._round(self._shares("share"), fetch=True)
        else:
            values: list[Task] = []
            shares = list(self._round(self._shares("scan")))
            if kind == "secrets" and shares:
                # These go from worker to worker, and are never fetched.
                values = shares
                shares = list(self._round(self._shares("scan", values)))
            if shares:
                join = self._task("join", len(values), inputs=values + shares)
                yield from self._round([join], fetch=True)
        if not self._problems and (alive := self._cluster.alive()):
            gone = (label(each) for each in chosen if each.address not in alive)
            self._notes += [f"worker {name} was lost; the others did its work" for name in gone]

    def _task(self, step: str, *arguments: Any, inputs: Sequence[Task]) -> Task:
        query = self._query
        # Several workers on a machine must not each start a thread for every core.
        threads = query.options.get("threads") or min(each.threads for each in self._workers)
        query = replace(query, options=query.options | {"threads": threads})
        return Task(step, arguments, query, self._workers, inputs)

    def _shares(self, step: str, inputs: Sequence[Task] = ()) -> list[Task]:
        """One for each worker: every share walks all the folders, so more would cost more."""
        count = len(self._workers)
        return [
            self._task(step, Shard(index=index, count=count), inputs=inputs)
            for index in range(count)
        ]

    def _round(
        self, tasks: Iterable[Task], *, fetch: bool = False, retry: bool = True
    ) -> Iterator[Task]:
        """The tasks that succeed. One that fails is tried once more on the other workers."""
        failed = []
        for task in self._cluster.run(tasks, fetch=fetch):
            if task.failure:
                failed.append(task)
            else:
                yield task
        reasons = {worker: str(task.failure) for task in failed for worker in task.culprits}
        others = [worker for worker in self._workers if worker not in reasons]
        if not (failed and retry and others):
            for worker, reason in reasons.items():
                self._missed(label(worker), reason)
            return
        self._workers = others
        for worker, reason in reasons.items():
            self._notes.append(f"the work of worker {label(worker)} went to the others: {reason}")
        again = [self._task(task.step, *task.arguments, inputs=task.inputs) for task in failed]
        yield from self._round(again, fetch=fetch, retry=False)

    def account(self) -> Account:
        hosts, notes = sorted(self._searched), sorted(self._notes)
        if hosts:
            more = f" and {len(hosts) - _HOSTS_NAMED} more" * (len(hosts) > _HOSTS_NAMED)
            names = ", ".join(hosts[:_HOSTS_NAMED])
            notes.append(f"{plural(len(hosts), 'host')} answered: {names}{more}")
        own = Account(
            errors=tuple(self._problems),
            complete=self._finished and not self._problems,
            hosts=tuple(hosts),
        )
        merged = merge_accounts([own, *self._accounts])
        # Hosts that are missing altogether come first, since few errors are printed.
        errors = sorted(
            merged.errors,
            key=lambda e: (
                e not in own.errors,
                e.searched,
                e.host or "",
                str(e.path),
                e.offset or 0,
            ),
        )
        return replace(
            merged,
            errors=tuple(errors),
            notes=(*sorted(merged.notes), *notes),
            listing=tuple(sorted(merged.listing, key=lambda e: (e.host or "", str(e.path)))),
        )

    def close(self) -> None:
        self._cluster.close()
