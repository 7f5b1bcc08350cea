"""Stopping a job: by the daemon, else by `claude stop`, and by a signal only when forced."""

import os
import re
import signal as signals
import sys

from agentspoor._model.errors import NotFoundError, UsageError
from agentspoor.jobs import _claude
from agentspoor.jobs._daemon import Daemon
from agentspoor.jobs._errors import JobError, cause, caution
from agentspoor.jobs._live import worker_of
from agentspoor.jobs._process import Process
from agentspoor.jobs._records import FINISHED, Stop, masked
from agentspoor.jobs._store import AnyPath, Store
from agentspoor.jobs._survey import Survey
from agentspoor.jobs._verify import Via, Watch

TIMEOUT = 10.0
_SIGNALS = {"TERM": "SIGTERM", "15": "SIGTERM", "KILL": "SIGKILL", "9": "SIGKILL"}


def stop(
    job_id: str,
    *,
    signal: str | int = "SIGTERM",
    force: bool = False,
    timeout: float = TIMEOUT,
    config_dir: AnyPath | None = None,
    socket: AnyPath | None = None,
) -> Stop:
    """Stop a job and check that it stayed down, or raise a JobError whose `reason` says why not.

    `signal` is SIGTERM or SIGKILL. With `force`, the worker process is signalled if the daemon
    does not stop it. `timeout` limits the wait for an answer, and then for the job to end.
    """
    name = _SIGNALS.get(str(signal).upper().removeprefix("SIG"))
    if name is None:
        raise UsageError(f"--signal must be TERM or KILL, not {signal!r}")
    store = Store(config_dir)
    daemon = Daemon(store, socket, checked_timeout(timeout))
    survey = Survey(store)
    try:
        job_id = survey.find_background(job_id, "stopped").id
    except NotFoundError as unknown:
        # The daemon may still run a job whose folder was deleted.
        if not re.fullmatch("[0-9a-f]{8}", job_id):
            raise
        try:
            # This raises if there is no daemon, before `halt` would try `claude stop` in vain.
            daemon.has(job_id)
            return masked(halt(survey, daemon, job_id, timeout, name), reveal=False)
        except JobError as error:
            if error.reason in ("not-running", "no-daemon"):
                raise NotFoundError(f"{unknown}; {error}") from None
            raise
    return masked(halt(survey, daemon, job_id, timeout, name, force=force), reveal=False)


def checked_timeout(timeout: float) -> float:
    if not 0 < timeout <= 86400:
        raise UsageError(f"--timeout must be above 0 and at most 86400 seconds, not {timeout:g}")
    return timeout


def halt(
    survey: Survey,
    daemon: Daemon,
    job_id: str,
    timeout: float,
    signal: str = "SIGTERM",
    *,
    force: bool = False,
) -> Stop:
    worker, doubt = worker_of(job_id, survey.live)
    watch = Watch(survey.store, daemon, job_id, worker)
    try:
        via = _ask(survey.store, daemon, job_id, signal, timeout)
        stopped = watch.until_stopped(via, timeout)
    except JobError as error:
        if not force or error.reason == "respawned":
            raise
        if sys.platform == "win32":
            worker, doubt = None, "Windows has none"
        if worker is None or not worker.running():
            message = f"{error}; no signal was sent, because {doubt or 'its worker has ended'}"
            raise JobError(message, error.reason) from None
        caution(f"{error}; sending {signal} to pid {worker.pid}. The daemon may respawn the job")
        _signal(worker, signal)
        return watch.until_stopped("signal", timeout)
    if not stopped.settled:
        caution(f"job {job_id} is not running, but daemon.log does not say that it settled")
    elif stopped.state not in (*FINISHED, None):
        caution(f"job {job_id} has settled, but its state.json still says {stopped.state}")
    return stopped


def _ask(store: Store, daemon: Daemon, job_id: str, signal: str, timeout: float) -> Via:
    try:
        daemon.kill(job_id, signal)
        return "socket"
    except JobError as error:
        # `claude stop` would reach the config folder's daemon, which a chosen socket may not be.
        if error.reason != "no-daemon" or daemon.chosen or not _claude.installed():
            raise
        missing = error
    if signal != "SIGTERM":
        caution(f"there is no socket, and `claude stop` cannot be asked for {signal}")
    try:
        _claude.run(store, "stop", job_id, timeout=max(timeout, TIMEOUT))
    except JobError as failure:
        hung = failure.reason == "no-answer"
        raise JobError(f"{missing}, and {failure}", "no-answer" if hung else "no-daemon") from None
    return "claude"


def _signal(worker: Process, name: str) -> None:
    try:
        os.kill(worker.pid, signals.Signals[name])
    except ProcessLookupError:
        pass
    except OSError as error:
        raise JobError(f"cannot signal pid {worker.pid}: {cause(error)}") from None
