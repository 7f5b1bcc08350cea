"""What a cluster adds to a local search on the same cores. docs/performance.md has the figures."""

import os
import subprocess
import sys
from functools import partial

import pytest

pytest.importorskip("distributed")

import agentspoor
from fleet.fleet_cluster import Cluster

TARGET = 1.5
# Dask's round trips take a fixed time, so the target is for a store of about this size or more.
TYPICAL_BYTES = 1.5e9


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """One single-threaded worker for each core that a local scan would use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count())
    names = [f"worker{n}" for n in range(min(len(usable), 16))]
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.add(**dict.fromkeys(names))


@pytest.mark.parametrize("name", ["who", "grep_files", "sessions", "secrets"])
def test_shared_storage(compare, cluster, store, leak, name):
    words = [store.planted["text"]] if name in ("who", "grep_files") else []
    paths = [store.path, leak.parent] if name == "secrets" else store.path
    search = partial(getattr(agentspoor, name), *words, paths)
    found = compare(
        f"{name}, shared",
        lambda: list(search(client=cluster.client, shared=True)),
        baseline=("the local call", lambda: list(search())),
        target=TARGET if store.size > TYPICAL_BYTES else None,
        rounds=3 if name == "secrets" else None,
    )
    assert found and found == list(search())


def test_one_hosts_own_store(compare, cluster, store):
    search = partial(agentspoor.who, store.planted["text"], store.path)
    (found,) = compare(
        "who, one host",
        lambda: list(search(client=cluster.client)),
        baseline=("the local call", lambda: list(search())),
    )
    assert found.host and found.call_id == store.planted["call_id"]


def test_the_command(compare, cluster, store):
    """It also has to import Dask and connect."""

    def who(*more):
        words = [
            sys.executable,
            "-m",
            "agentspoor",
            "who",
            store.planted["text"],
            store.path,
            *more,
        ]
        return subprocess.run(words, capture_output=True, check=True).stdout

    printed = compare(
        "the who command, shared",
        lambda: who("--shared", "--scheduler", cluster.address),
        baseline=("the local command", who),
    )
    assert printed == who()
