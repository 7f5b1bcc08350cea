"""Memory, a cold cache, and stores far larger than the memory that the search may use."""

import os
import shutil
import sys
import uuid

import pytest

import agentspoor
import corpus
from peaks import capped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory figures from /proc")


def test_peak_memory(store, benchmark, capsys):
    arguments = ("who", "--threads", 2, store.planted["text"], store.path)
    output, peak = benchmark.pedantic(capped, arguments, rounds=1)
    benchmark.extra_info["peak_mb"] = peak
    with capsys.disabled():
        print(f"\nwho: peak memory {peak:.0f} MB")
    assert store.planted["call_id"] in output
    assert peak < 150


def test_peak_memory_of_hunt(store, benchmark, capsys):
    output, peak = benchmark.pedantic(capped, ("hunt", "--threads", 2, store.path), rounds=1)
    benchmark.extra_info["peak_mb"] = peak
    with capsys.disabled():
        print(f"\nhunt: peak memory {peak:.0f} MB")
    assert store.planted["call_id"] in output
    assert peak < 200


def evict(folder):
    """Drops a folder's transcripts from the page cache. The folders' own entries stay."""
    os.sync()
    for path in folder.glob("**/*.jsonl"):
        file = os.open(path, os.O_RDONLY)
        os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
        os.close(file)


def test_cold_cache(request, compare, store):
    if not request.config.getoption("--cold"):
        pytest.skip("needs --cold")
    files = compare(
        "grep_files, cold cache",
        lambda: agentspoor.grep_files(store.planted["text"], store.path),
        rounds=5,
        prepare=lambda: evict(store.path),
    )
    assert len(files) == 1


@pytest.fixture
def room(request, tmp_path):
    if not request.config.getoption("--scale"):
        pytest.skip("needs --scale and 25 GB of disk")
    yield tmp_path
    shutil.rmtree(tmp_path)


def check_growth(compare, capsys, name, text, small, large, **more):
    output, peak = compare(
        name,
        lambda: capped("who", "--threads", 2, text, large),
        baseline=("a tenth of it", lambda: capped("who", "--threads", 2, text, small)),
        target=10,
        rounds=3,
        **more,
    )
    with capsys.disabled():
        print(f"\n{name}: peak memory {peak:.0f} MB")
    assert text in output


def test_ten_times_the_store(room, compare, store, capsys):
    for copy in range(10):
        shutil.copytree(store.projects, room / f"host-{copy}" / ".claude" / "projects")
    name, text = f"who, {store.size / 1e8:.0f} GB store, cold, 512 MB cap", store.planted["text"]
    # The large store may not fit in the page cache, so neither may start there.
    check_growth(compare, capsys, name, text, room / "host-0", room, prepare=lambda: evict(room))


def test_five_gigabyte_file(room, compare, capsys):
    small, large = (room / f"{uuid.UUID(int=n)}.jsonl" for n in (1, 2))
    corpus.write_one_file(small, 500, "shred the ledger")
    corpus.write_one_file(large, 5000, "shred the ledger")
    check_growth(
        compare, capsys, "who, one 5 GB file, 512 MB cap", "shred the ledger", small, large
    )
