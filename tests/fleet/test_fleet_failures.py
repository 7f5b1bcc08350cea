"""Workers that die, hang, fail or cannot help."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import agentspoor
from fleet.fleet_cluster import WITHOUT_AGENTSPOOR, Cluster, wait_for
from fleet.fleet_stores import PASSPHRASE, SESSIONS, make_home

CEDAR = f"{socket.gethostname()}/cedar"

# Holds each of a worker's scans at its first chunk, as a slow disk would. Only the first worker
# to get there is held, since a folder can be made only once.
STALL = """
import os, time
from agentspoor._engine.scanner import Scanner

plain = Scanner.__iter__

def held(scanner):
    for chunk in plain(scanner):
        try:
            os.mkdir({mark!r})
        except FileExistsError:
            yield chunk
            continue
        open(os.path.join({mark!r}, {name!r}), "w").close()
        try:
            while True:
                time.sleep(0.02)
                scanner._progress(0, 0)
        finally:
            open({mark!r} + ".stopped", "w").close()

Scanner.__iter__ = held
"""
FAIL = f"""
from agentspoor._engine.scanner import Scanner

def fail(scanner):
    raise RuntimeError({PASSPHRASE[:6]!r} + {PASSPHRASE[6:]!r})

Scanner.__iter__ = fail
"""


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "held"


@pytest.fixture
def cedar(tmp_path):
    return make_home(tmp_path / "cedar", 8)


def add_stalling(cluster, mark, **homes):
    cluster.add(**homes)
    for name in homes:
        cluster.execute(name, STALL.format(mark=str(mark), name=name))


def killing_the_held_worker(cluster, mark, search):
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(search)
        (held,) = wait_for(lambda: answer.done() or (mark.exists() and list(mark.iterdir())))
        cluster.kill(held.name)
        return answer.result()


def test_a_host_that_dies_mid_scan_is_named(cluster, cedar, mark, run):
    add_stalling(cluster, mark, cedar=cedar)
    words = ("who", "release 8.1", "--json", "--scheduler", cluster.address)
    done = killing_the_held_worker(cluster, mark, lambda: run(*words))
    assert (done.returncode, done.stdout) == (3, "")
    account = json.loads(done.stderr)
    assert [(e["host"], e["reason"]) for e in account["errors"]] == [
        (CEDAR, "lost during the search")
    ]
    assert not account["complete"] and len(account["hosts"]) == 2


def test_another_worker_of_the_host_takes_over(cluster, cedar, mark):
    add_stalling(cluster, mark, cedar=cedar, cedar2=cedar)
    results = agentspoor.who("--release 8", client=cluster.client)
    findings = killing_the_held_worker(cluster, mark, lambda: list(results))
    assert [finding.host for finding in findings] == [CEDAR] * SESSIONS
    assert results.account.complete


@pytest.mark.parametrize("words", [("who", "deploy"), ("secrets",)])
def test_shared_work_is_done_elsewhere_when_a_worker_dies(cluster, storage, mark, words):
    add_stalling(cluster, mark, cedar=None)
    search = getattr(agentspoor, words[0])
    local = search(*words[1:], storage)
    fleet = search(*words[1:], storage, client=cluster.client, shared=True)
    assert killing_the_held_worker(cluster, mark, lambda: list(fleet)) == list(local)
    assert fleet.account.complete and fleet.account.files == local.account.files
    assert fleet.account.notes == ("worker cedar was lost; the others did its work",)


def test_a_host_that_times_out_is_named_and_stops_scanning(cluster, cedar, mark):
    add_stalling(cluster, mark, cedar=cedar)
    results = agentspoor.who("--release", client=cluster.client, timeout=3)
    assert len(list(results)) == 2 * SESSIONS
    (problem,) = results.account.errors
    assert (problem.host, problem.reason) == (CEDAR, "timed out after 3 s")
    assert not results.account.complete
    wait_for(mark.with_suffix(".stopped").exists)


def test_shared_work_that_times_out_is_done_elsewhere(cluster, storage, mark):
    add_stalling(cluster, mark, cedar=None)
    fleet = agentspoor.sessions(storage, client=cluster.client, shared=True, timeout=3)
    assert list(fleet) == list(agentspoor.sessions(storage))
    assert fleet.account.complete
    assert fleet.account.notes == (
        "the work of worker cedar went to the others: timed out after 3 s",
    )


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs a way to freeze a process")
def test_a_frozen_worker_does_not_hold_up_the_rest(cluster):
    cluster.add(cedar=None).nodes["cedar"].process.send_signal(signal.SIGSTOP)
    files = agentspoor.grep_files("--release", client=cluster.client, timeout=3)
    assert len(files) == 2 * SESSIONS and not files.account.complete
    (problem,) = files.account.errors
    assert (problem.host, problem.reason) == ("cedar", "timed out: no answer in 3 s")


def test_a_failure_on_a_worker_is_named_without_the_secret(cluster, cedar, storage):
    cluster.add(cedar=cedar).execute("cedar", FAIL)
    results = agentspoor.who(PASSPHRASE, secret=True, client=cluster.client)
    assert len(list(results)) == 2 * SESSIONS
    (problem,) = results.account.errors
    assert (problem.host, problem.reason) == (
        CEDAR,
        "the search failed on the worker: RuntimeError",
    )
    assert PASSPHRASE not in cluster.logs()

    results = agentspoor.who("deploy", storage, client=cluster.client, shared=True)
    assert list(results) == list(agentspoor.who("deploy", storage))
    assert results.account.complete


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        (WITHOUT_AGENTSPOOR, "agentspoor is not installed on this worker"),
        ("from agentspoor import _core; _core.__version__ = '0.0.0'", "has agentspoor 0.0.0, not"),
        ("import sys; sys.modules['agentspoor._fleet'] = None", "broken or another version"),
    ],
    ids=["absent", "another version", "a version without the fleet"],
)
def test_a_worker_without_this_version_is_named(cluster, storage, run, setup, message):
    cluster.add(cedar=None, setup=setup)
    done = run("who", "--secret", PASSPHRASE + "!", "--scheduler", cluster.address)
    assert done.returncode == 3
    assert "cedar" in done.stderr and message in done.stderr
    assert f"install {agentspoor.__version__} there" in done.stderr
    assert PASSPHRASE not in done.stderr + cluster.logs()

    results = agentspoor.who("deploy", storage, client=cluster.client, shared=True)
    assert list(results) == list(agentspoor.who("deploy", storage))
    assert results.account.complete and message in results.account.notes[0]


def test_an_empty_cluster_and_a_lost_scheduler(tmp_path, cedar, mark):
    with Cluster(tmp_path) as cluster:
        with pytest.raises(agentspoor.UsageError, match="has no workers"):
            agentspoor.who("deploy", client=cluster.client)
        add_stalling(cluster, mark, cedar=cedar)

        def kill_once_held(_files, _bytes):
            if mark.exists() and "scheduler" in cluster.nodes:
                cluster.kill("scheduler")

        results = agentspoor.who("deploy", client=cluster.address, progress=kill_once_held)
        assert list(results) == [] and not results.account.complete
        assert [problem.reason for problem in results.account.errors] == ["the scheduler was lost"]


def test_a_lost_scheduler_prints_only_the_account(tmp_path, cedar, mark, run):
    with Cluster(tmp_path) as cluster, ThreadPoolExecutor() as pool:
        add_stalling(cluster, mark, cedar=cedar)
        running = pool.submit(run, "who", "deploy", "--scheduler", cluster.address)
        wait_for(mark.exists)
        cluster.kill("scheduler")
        done = running.result()
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "the scheduler was lost" in line) == (3, True)
