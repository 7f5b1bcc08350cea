"""What an installed copy must do on any system. It needs only pytest, and no program on the PATH.

`./dev package` and the wheel workflow run this file against what they have built.
"""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import harness_cursor
import pytest
from harness_files import chain, did
from harness_stores import STORES, build_all

import agentspoor
import agentspoor.index


@pytest.fixture
def home(tmp_path):
    """Its name has what a URI or a code page would spoil."""
    return build_all(tmp_path / "100% 東京 #1")


def command(*args):
    program = Path(sysconfig.get_path("scripts"), "agentspoor")
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    return subprocess.run([program, *args], capture_output=True, encoding="utf-8", env=environment)


def test_the_command_answers_from_the_demo():
    done = command("who", "Bash(curl:*)", "--demo")
    assert done.returncode == 0 and "Unblock the download" in done.stdout
    assert command("who", "never said", "--demo").returncode == 1


def test_the_pages_and_rules_are_packed(tmp_path):
    page = tmp_path / "replay.html"
    assert command("replay", "5f3a", "--demo", "-o", page).returncode == 0
    assert "Unblock the download" in page.read_text(encoding="utf-8")
    assert json.loads(command("hunt", "--demo", "--json").stdout.splitlines()[0])["rule"]


def test_every_harness_is_found_in_a_home(home):
    assert {session.harness for session in agentspoor.sessions(home)} == STORES.keys()


@pytest.mark.parametrize("in_log", [False, True])
def test_a_database_is_read_and_left_alone(tmp_path, in_log):
    home = tmp_path / "100% 東京 #1"
    call = harness_cursor.answered("c1", "Shell", {"command": "fold towels"})
    database = harness_cursor.chat(home, harness_cursor.CHAT, *call, in_log=in_log)
    before = {path: path.read_bytes() for path in database.parent.iterdir()}
    assert did("fold towels", home).path == database
    assert {path: path.read_bytes() for path in database.parent.iterdir()} == before


def test_a_subagent_leads_back_to_its_prompt(store):
    worker = store.session("Tidy the shed").spawn("a1")
    worker.bash("sweep --all")
    finding = did("sweep --all", store.home)
    assert (chain(finding), finding.prompt.text) == ([(worker.spawned_by, "a1")], "Tidy the shed")


def test_an_index_and_an_archive_give_the_same_answer(store, tmp_path):
    call = store.session("Tidy the shed").bash("sweep --all")
    agentspoor.index.build(store.home)
    missed = agentspoor.who("never said", store.home)
    assert not list(missed) and missed.account.indexed == 1
    assert not agentspoor.archive(store.home, out=tmp_path / "kept").errors
    for place in (store.home, tmp_path / "kept"):
        assert did("sweep --all", place).call_id == call
