"""A home with a store, jobs and a run, on which every command has something to say."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from jobs.jobs_machine import Machine, session_of
from runs.run_folders import event, failure, make_run, write

HOST = "demo-host"
# The home that a pinned archive was made from, and where the archive keeps its copy.
HOME = Path("/srv/demo")
ARCHIVED_HOME = f"{HOST}{HOME.as_posix()}"

FINISHED_JOB, LIVE_JOB, OLD_JOB = "aaaa0001", "bbbb0002", "cccc0003"
RUN = "em-4c1d"


@contextmanager
def sample(home, projects):
    """Fills the scratch `home`, with a copy of `projects` as its store."""
    config, programs = home / ".claude", home / "bin"
    shutil.copytree(projects, config / "projects")
    programs.mkdir()
    machine = Machine(config, programs, Path(os.environ["AGENTSPOOR_SOCKET_ROOT"]))
    try:
        _add_jobs(machine)
        _add_run(home / "work")
        with mock.patch.dict(os.environ, PATH=str(programs)):
            yield
    finally:
        machine.close()
        machine.socket_path().unlink(missing_ok=True)


def _add_jobs(machine):
    machine.claude(agents={"out": "[]"})
    machine.daemon().run(LIVE_JOB)
    machine.job(OLD_JOB, "done")
    machine.job(FINISHED_JOB, "done", output={"result": "They pass."})
    prompt = {
        "type": "user",
        "uuid": "00000000-0000-4000-8000-000000000001",
        "timestamp": "2026-03-01T09:00:00.000Z",
        "message": {"role": "user", "content": "Make the invoice tests pass."},
    }
    transcript = machine.transcript(session_of(FINISHED_JOB), prompt)
    # A torn line, so that there is a problem to report.
    transcript.write_text('{"type": "user", "mess\n' + transcript.read_text())


def _add_run(root):
    files = {"result.txt": "half tidy", ".prompt": "Be brief.", "history/chat_history.jsonl": [{}]}
    folder = make_run(root, RUN, events=[event("cli_output")], files=files, **failure("no disk"))
    call = {"tool_name": "daemon", "tool_call_id": "call_1", "ts": 1772359200}
    log = [call | {"type": "tool_call"}, call | {"type": "tool_result", "result": {"ids": [RUN]}}]
    write(folder.parents[1] / "logs/events.jsonl", log)


def command_line(words, **places):
    """The command for `words`, in which `{name}` stands for one of `places`."""
    return [sys.executable, "-m", "agentspoor", *(w.format(**places) for w in shlex.split(words))]


def output_of(words, **places):
    command = command_line(words, **places)
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=120
    )
