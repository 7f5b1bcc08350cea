"""The scratch machine that every test and benchmark runs on."""

import os
import shutil
import tempfile

import pytest

from agentspoor._core import VARIABLES
from agentspoor._engine import unread


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the real home, config, cache, sockets and `claude`."""
    base = tmp_path_factory.mktemp("machine")
    home, programs = base / "home", base / "bin"
    home.mkdir()
    programs.mkdir()
    claude = programs / "claude"
    claude.write_text('#!/bin/sh\necho "this test has no claude" >&2\nexit 127\n')
    claude.chmod(0o755)
    # A socket's path must fit in about 100 bytes, which pytest's folders do not.
    sockets = tempfile.mkdtemp(prefix="as-")
    for name in unread.VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "COPILOT", "CURSOR", "XDG_", "AGENTSPOOR_")):
            monkeypatch.delenv(name)
    for name in (*VARIABLES, "NO_COLOR", "PAGER", "LESS", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(base / "cache"))
    monkeypatch.setenv("AGENTSPOOR_SOCKET_ROOT", sockets)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    yield home
    shutil.rmtree(sockets)
