"""The branches that only Windows takes, run here by telling the modules that this is Windows."""

import os
import shutil
from types import SimpleNamespace

import pytest

from agentspoor import jobs
from agentspoor.jobs import _claude, _daemon, _process, _stop

JOB = "7c5d0a11"


@pytest.fixture
def windows(machine, monkeypatch):
    for module in (_claude, _daemon, _process, _stop):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(_process, "os", None)
    return machine


@pytest.fixture
def batch_file(windows, monkeypatch):
    windows.claude()
    program = (windows.programs / "claude").rename(windows.programs / "claude.CMD")
    monkeypatch.setattr(shutil, "which", lambda _: str(program))
    return windows


@pytest.mark.parametrize("prompt", ['say "a" & calc', "a|b", "%PATH%", "a>b", "one\ntwo"])
def test_text_that_cmd_would_read_never_reaches_a_batch_file(batch_file, prompt):
    with pytest.raises(jobs.JobError, match=r"cmd\.exe") as raised:
        jobs.spawn(prompt)
    assert (raised.value.reason, batch_file.claude_calls()) == ("unsafe", [])


def test_plain_text_reaches_a_batch_file(batch_file):
    assert jobs.spawn("Fix the tests, please.") == "5eed0001"


def test_any_text_reaches_a_real_program(windows):
    windows.claude()
    jobs.spawn('say "a" & calc')
    assert windows.claude_calls()[0]["operands"] == ['say "a" & calc']


def test_a_claude_in_the_current_folder_is_not_run(windows, monkeypatch):
    windows.claude()
    monkeypatch.chdir(windows.programs)
    monkeypatch.setattr(shutil, "which", lambda _: os.path.join(os.curdir, "claude"))
    with pytest.raises(jobs.JobError, match="current folder"):
        jobs.spawn("Fix it")
    assert windows.claude_calls() == []


@pytest.fixture
def worker(windows):
    windows.job(JOB)
    return windows.register(JOB, windows.process(r"C:\Users\A B\.local\bin\claude.exe"))


def test_a_running_job_is_seen_without_claude_and_not_removed(windows, worker):
    assert [(job.id, job.alive) for job in jobs.list()] == [(JOB, True)]
    with pytest.raises(jobs.JobError, match="was not removed"):
        jobs.rm(JOB)
    assert (windows.jobs / JOB).is_dir()


def test_force_sends_no_signal(worker):
    with pytest.raises(jobs.JobError, match="no signal was sent, because Windows has none"):
        jobs.stop(JOB, force=True)
    assert worker.poll() is None
