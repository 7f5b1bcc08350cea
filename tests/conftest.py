import subprocess
import sys
from pathlib import Path

import pytest

import agentspoor
from claude_store import Store
from scratch import scratch_home  # noqa: F401

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture
def shared():
    """The reference data beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED / "data"


@pytest.fixture
def run():
    """Run the command line in a new process."""

    def run(*args, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        command = [sys.executable, "-m", "agentspoor", *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    return run


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def did(store):
    """The one finding with the role "did"."""

    def did(text, paths=None, **options):
        found = list(agentspoor.who(text, paths or store.home, **options))
        (only,) = [finding for finding in found if finding.role == "did"]
        return only

    return did
