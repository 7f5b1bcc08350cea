import json
import math
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

import corpus
import ratios
from scratch import scratch_home  # noqa: F401

STORE_MB = 300
RATIOS = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption("--store", type=Path, help="A home to search; default: generated.")
    parser.addoption("--store-mb", type=int, default=STORE_MB, help="The generated store's size.")
    parser.addoption("--rounds", type=int, default=7)
    parser.addoption("--scale", action="store_true", help="Also the cases that write 25 GB.")
    parser.addoption(
        "--cold", action="store_true", help="Also the cases that empty the page cache."
    )


def pytest_terminal_summary(terminalreporter, config):
    if measured := config.stash.get(RATIOS, []):
        terminalreporter.section("ratios to the baseline in this run")
        for line in ratios.table(measured):
            terminalreporter.line(line)


@dataclass(frozen=True)
class Store:
    path: Path
    planted: dict
    transcripts: list[Path]
    size: int

    @property
    def projects(self):
        return self.path / ".claude" / "projects"

    @property
    def many_small(self):
        return self.size / len(self.transcripts) < 50_000


@pytest.fixture(scope="session")
def store(request, tmp_path_factory):
    """A real home has no planted command, so a copy of its transcripts is given one."""
    given = request.config.getoption("--store")
    is_ready = given and (given / "planted.json").exists()
    path = given.resolve() if is_ready else tmp_path_factory.mktemp("store")
    if given and not is_ready:
        shutil.copytree(given / ".claude" / "projects", path / ".claude" / "projects")
    if not is_ready:
        corpus.write_store(path, 0 if given else request.config.getoption("--store-mb"))
    transcripts = sorted(path.glob(".claude/projects/**/*.jsonl"))
    planted = json.loads((path / "planted.json").read_text())[-1]
    yield Store(path, planted, transcripts, sum(file.stat().st_size for file in transcripts))
    if not is_ready:
        shutil.rmtree(path)


@pytest.fixture
def leak(tmp_path):
    """A small transcript with one credential, since a generated store has none."""
    return corpus.write_leak(tmp_path / "leak")


@pytest.fixture(scope="session")
def ripgrep():
    """`ripgrep(path, *arguments)` lists the transcripts that match."""
    program = shutil.which("rg")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ripgrep is not installed")

    def run(path, *arguments):
        command = [program, "--no-config", "-l", "-uu", "-g", "*.jsonl", *arguments, path]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode in (0, 1), done.stderr
        return sorted(map(Path, done.stdout.splitlines()))

    return run


@pytest.fixture
def compare(benchmark, request, store, ripgrep):
    """Measures `work` against a baseline, by default `rg -lF` for the planted command."""
    option = request.config.getoption
    is_generated = not option("--store") and option("--store-mb") == STORE_MB

    def compare(name, work, *, target=None, usual=None, baseline=None, rounds=None, **more):
        label, run = baseline or (
            "rg -lF",
            lambda: ripgrep(store.projects, "-F", store.planted["text"]),
        )
        rounds = min(rounds or 99, request.config.getoption("--rounds"))
        ratio, result = ratios.measure(benchmark, name, work, label, run, target, rounds, **more)
        request.config.stash.setdefault(RATIOS, []).append(ratio)
        limit = usual.limit if usual and is_generated else math.inf
        if target and not usual:
            limit = ratios.GROSS * target
        ratio.guard(limit, lambda: ratios.quotient(work, run, rounds, **more))
        return result

    return compare
