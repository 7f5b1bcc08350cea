"""From what the workers see to who searches what."""

from collections import Counter
from typing import NamedTuple

from agentspoor._fleet.cluster import Worker
from agentspoor._fleet.views import RootId, View


class Host(NamedTuple):
    """One store with the workers that see it. `taken` are roots that another host searches."""

    name: str
    workers: list[Worker]
    view: View
    taken: frozenset[RootId]


def _group(views: dict[Worker, View]) -> list[list[Worker]]:
    groups: dict[object, list[Worker]] = {}
    for worker, view in views.items():
        store = view.roots or view.home
        groups.setdefault((view.machine, store, view.missing, view.refused), []).append(worker)
    return list(groups.values())


def own_stores(views: dict[Worker, View]) -> list[Host]:
    """Each root of each machine belongs to one host, also where two stores overlap."""
    groups = _group(views)
    groups.sort(key=lambda group: (-len(views[group[0]].roots), min(w.name for w in group)))
    claimed: dict[object, frozenset[RootId]] = {}
    hosts = []
    for workers in groups:
        view = views[workers[0]]
        taken = claimed.get(view.machine, frozenset())
        claimed[view.machine] = taken | view.roots
        if not view.roots or view.roots - taken or view.missing or view.refused:
            hosts.append(Host(view.hostname, workers, view, taken & view.roots))
    namesakes = Counter(host.name for host in hosts)
    named = (
        host._replace(name=f"{host.name}/{min(label(worker) for worker in host.workers)}")
        if namesakes[host.name] > 1
        else host
        for host in hosts
    )
    return sorted(named, key=lambda host: host.name)


def label(worker: Worker) -> str:
    return worker.name.rpartition("://")[2]


def sharing(views: dict[Worker, View]) -> tuple[list[Worker], list[Worker], list[Worker]]:
    """The workers that see the most of the storage, those that see less, and the others."""
    votes = Counter(view.sample for view in views.values())
    fullest = max(votes, key=lambda sample: (len(sample), votes[sample]))
    return (
        [worker for worker, view in views.items() if view.sample == fullest],
        [worker for worker, view in views.items() if view.sample < fullest],
        [worker for worker, view in views.items() if not view.sample <= fullest],
    )
