import pytest

import agentspoor
from claude_store import Store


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
