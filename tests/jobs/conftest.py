import os
import shutil
import sys
from pathlib import Path

import pytest
from jobs_machine import Machine


@pytest.fixture
def machine(scratch_home, tmp_path, monkeypatch):
    """A config folder with no daemon, and a PATH with no `claude`."""
    if sys.platform == "win32":
        pytest.skip("the stand-in daemon needs Unix sockets")
    programs = tmp_path / "bin"
    programs.mkdir()
    if ps := shutil.which("ps"):
        (programs / "ps").symlink_to(ps)
    monkeypatch.setenv("PATH", str(programs))
    sockets = Path(os.environ["AGENTSPOOR_SOCKET_ROOT"])
    machine = Machine(scratch_home / ".claude", programs, sockets)
    yield machine
    machine.close()
