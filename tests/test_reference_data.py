"""Recordings of the real harnesses, with known answers."""

import os
import subprocess
import sys

import pytest

import agentspoor


@pytest.mark.parametrize("name", ["recorded", "damaged"])
def test_known_answers(shared, name):
    programs = os.path.dirname(sys.executable)
    environment = os.environ | {"PATH": programs + os.pathsep + os.environ["PATH"]}
    command = [sys.executable, shared.parent / "tools/check_answers.py", shared / name]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout


def test_every_public_file_is_in_the_account_once(shared):
    account = agentspoor.grep_files("absent-0f3a", shared / "public", listing=True).account
    files = sorted(path for path in (shared / "public").rglob("*") if path.is_file())
    assert sorted(entry.path for entry in account.listing) == files
    assert {entry.status for entry in account.listing if entry.path.suffix == ".jsonl"} == {"read"}


def test_no_false_alarms_in_the_public_transcripts(shared):
    results = agentspoor.secrets(shared / "public")
    assert (list(results), results.account.files > 300) == ([], True)
