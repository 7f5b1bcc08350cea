"""The library as a program sees it."""

import dataclasses
import doctest
import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
from datetime import UTC

import pytest

import agentspoor


def imported_by(code):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True
        ).stdout.split()
    )


def test_the_library_imports_little():
    modules = imported_by("import agentspoor; list(agentspoor.who('curl', demo=True))")
    assert "agentspoor._core" in modules
    assert not modules & {"click", "dask", "distributed", "pyarrow", "bottle"}


def test_listing_files_imports_less():
    modules = imported_by(
        "sys.argv[1:] = ['grep', '-l', 'curl', '--demo']; import agentspoor.__main__"
    )
    assert "agentspoor._core" in modules
    assert not modules & {"orjson", "agentspoor._model.records", "agentspoor._model.account"}


def test_every_exported_name_exists():
    assert all(getattr(agentspoor, name) for name in agentspoor.__all__)
    assert doctest.testmod(agentspoor) == (0, 3)


def test_records_are_immutable_values():
    finding = next(agentspoor.who("Bash(curl:*)", demo=True))
    assert {pickle.loads(pickle.dumps(finding))} == {finding}
    assert (finding.time.tzinfo, finding.path.is_file()) == (UTC, True)
    assert finding.snippet[slice(*finding.span)] == "Bash(curl:*)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        finding.outcome = "denied"


def test_errors_are_raised_at_the_call():
    with pytest.raises(ValueError, match="regex"):
        agentspoor.grep("(", demo=True, regex=True)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        agentspoor.who("x", "nowhere")
    with pytest.raises(TypeError, match="sinse"):
        agentspoor.who("x", demo=True, sinse="2d")


@pytest.fixture
def large(store):
    main = store.session("Go.")
    main.path.write_bytes(main.path.read_bytes() * 100_000)
    return store.home


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_closing_early_ends_the_threads_and_is_not_complete(large):
    before = set(os.listdir("/proc/self/task"))
    with agentspoor.grep("Go", large) as hits:
        next(hits)
        started = set(os.listdir("/proc/self/task")) - before
    assert started
    assert (list(hits), hits.account.complete) == ([], False)
    assert len(set(os.listdir("/proc/self/task")) & started) < len(started)


def in_the_child(inherited, queue):
    queue.put(len(agentspoor.grep_files("curl", demo=True)))
    try:
        list(inherited)
    except RuntimeError as error:
        queue.put(str(error))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_search(large):
    context = multiprocessing.get_context("fork")
    with agentspoor.grep("Go", large) as hits:
        next(hits)
        queue = context.Queue()
        child = context.Process(target=in_the_child, args=(hits, queue))
        child.start()
        assert queue.get(timeout=30) == len(agentspoor.grep_files("curl", demo=True))
        assert "fork" in queue.get(timeout=30)
        child.join(30)
        assert sum(1 for _ in hits) == 99_999


def test_the_collectors_settings_are_left_as_they_were(store):
    store.session("Go.").bash("make deploy")
    before = gc.get_threshold()
    for results in (agentspoor.who("deploy", store.home), agentspoor.sessions(store.home)):
        with results:
            next(results)
            assert gc.get_threshold() == before
