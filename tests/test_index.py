"""The index as users meet it. rust/core/tests/index.rs holds it equal to a scan."""

import json
import subprocess
import sys

import pytest

import agentspoor


@pytest.fixture
def threads(store):
    made = [store.session(f"Prompt number {n:04}.") for n in range(40)]
    for n, thread in enumerate(made):
        thread.bash(f"make target-{n:04}", "a line of output\n" * 200)
    return made


def search(store, **options):
    return agentspoor.grep_files("make target-0007", store.home, **options)


def test_it_is_opt_in_private_small_and_can_be_dropped(store, threads):
    assert (search(store).account.indexed, agentspoor.index.status(store.home)[0].exists) == (
        0,
        False,
    )
    (status,) = agentspoor.index.build(store.home)
    assert (status.indexed_files, status.index_bytes <= 0.15 * status.store_bytes) == (40, True)
    assert all(path.stat().st_mode & 0o077 == 0 for path in (status.path, *status.path.iterdir()))
    assert (search(store), search(store).account.indexed >= 35) == ([threads[7].path], True)
    assert search(store, index=False).account.indexed == 0
    assert agentspoor.grep_files("make target-0007", store.projects).account.indexed >= 35
    assert agentspoor.index.drop(store.home) == [status.path]
    assert search(store).account.indexed == 0


def test_an_update_reads_only_what_changed(store, threads):
    agentspoor.index.build(store.home)
    threads[0].bash("make target-0007")
    assert search(store) == [threads[0].path, threads[7].path]
    assert agentspoor.index.status(store.home)[0].indexed_files == 39
    (status,) = agentspoor.index.build(store.home)
    assert (status.updated_files, status.indexed_files) == (1, 40)


def test_another_version_falls_back_with_a_note(store, threads, run):
    (status,) = agentspoor.index.build(store.home)
    (segment,) = status.path.glob("*.segment")
    data = segment.read_bytes()
    segment.write_bytes(data[:7] + b"\x63" + data[8:])
    done = run("grep", "-l", "make target-0007", store.home)
    assert (done.stdout, "index was not used" in done.stderr) == (f"{threads[7].path}\n", True)
    assert json.loads(run("index", "status", "--json", store.home).stdout)["damaged_segments"] == 1


def test_an_index_that_others_can_write_is_ignored(store, threads):
    agentspoor.index.build(store.home)[0].path.chmod(0o777)
    assert search(store).account.indexed == 0


def test_builds_and_searches_at_the_same_time(store, threads):
    command = [sys.executable, "-m", "agentspoor", "index", "build", store.home]
    builders = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    while any(builder.poll() is None for builder in builders):
        assert search(store) == [threads[7].path]
    assert [builder.returncode for builder in builders] == [0, 0, 0]
    (status,) = agentspoor.index.status(store.home)
    assert (status.indexed_files, len(list(status.path.glob("*.segment")))) == (40, 1)


def test_a_folder_says_whose_index_covers_it(store, threads, run):
    [built] = agentspoor.index.build(store.projects)
    below = threads[0].path.parent
    assert [built.covered_by, agentspoor.index.status(below)[0].covered_by] == [
        None,
        store.projects,
    ]
    assert "covers it" in run("index", "status", below).stdout
    assert "still covers" in run("index", "drop", below).stderr
