"""Watching a job after it was told to stop. An accepted request proves nothing."""

import re
import time
from dataclasses import replace
from typing import Literal

from agentspoor.jobs._daemon import Daemon
from agentspoor.jobs._errors import JobError
from agentspoor.jobs._live import live_sessions, reported
from agentspoor.jobs._process import Process
from agentspoor.jobs._records import FINISHED, Stop
from agentspoor.jobs._state import read_job
from agentspoor.jobs._store import Store

Via = Literal["socket", "claude", "signal"]

_POLL = 0.05
# Seconds for which a job must stay down to count as stopped. The wait is short once daemon.log
# says that the job "settled" (ended for good); until then the daemon may respawn it.
_QUIET_SETTLED, _QUIET_UNSETTLED = 0.3, 2.0


class Watch:
    """Made before the request, so that older lines of the log are not taken for its effect."""

    def __init__(self, store: Store, daemon: Daemon, job_id: str, worker: Process | None) -> None:
        self._store, self._daemon, self._id, self._worker = store, daemon, job_id, worker
        try:
            self._log_start = store.log.stat().st_size
        except OSError:
            self._log_start = 0

    def until_stopped(self, via: Via, timeout: float) -> Stop:
        deadline = time.monotonic() + timeout
        down_since: float | None = None
        while True:
            seen, now = self._look(via), time.monotonic()
            running = seen.alive or seen.worker_gone is False
            if seen.alive and (down_since is not None or self._logged("spawned|claimed-spare")):
                raise self._respawned()
            if not running and (seen.alive is False or seen.worker_gone or seen.settled):
                down_since = down_since or now
                complete = seen.settled and seen.state in (*FINISHED, None)
                quiet = _QUIET_SETTLED if complete else _QUIET_UNSETTLED
                if now - down_since >= min(quiet, timeout):
                    # Read the log and the state again: the daemon may have just written them.
                    return replace(seen, settled=self._logged("settled"), state=self._state())
            elif now >= deadline:
                raise self._gave_up(seen, timeout)
            time.sleep(_POLL)

    def _look(self, via: Via) -> Stop:
        return Stop(
            id=self._id,
            via=via,
            settled=self._logged("settled"),
            state=self._state(),
            alive=self._alive(),
            worker_gone=not self._worker.running() if self._worker else None,
        )

    def _state(self) -> str | None:
        return read_job(self._store.jobs / self._id).state

    def _alive(self) -> bool | None:
        try:
            alive, present = self._daemon.has(self._id)
        except JobError as error:
            if self._reported_pid():
                return True
            # A daemon that was started on demand exits after its last job.
            return False if error.reason == "no-daemon" else None
        # A job that the daemon still lists, with no worker and no recorded end, is about to be
        # respawned, so it counts as alive.
        return alive or (present and not self._logged("settled") and self._state() not in FINISHED)

    def _reported_pid(self) -> int | None:
        job = reported(self._id, live_sessions(self._store, quiet=True))
        return job.pid if job else None

    def _logged(self, events: str) -> bool:
        try:
            rotated = self._store.log.stat().st_size < self._log_start
            with self._store.log.open("rb") as log:
                log.seek(0 if rotated else self._log_start)
                added = log.read().decode(errors="replace")
        except OSError:
            return False
        return re.search(rf"\bbg (?:{events}) {self._id}\b", added) is not None

    def _respawned(self) -> JobError:
        return JobError(f"job {self._id} ended, but the daemon respawned it", "respawned")

    def _gave_up(self, seen: Stop, timeout: float) -> JobError:
        if (
            self._worker
            and seen.worker_gone
            and self._reported_pid() not in (None, self._worker.pid)
        ):
            return self._respawned()
        if seen.alive or seen.worker_gone is False:
            what = "the daemon still holds it" if seen.alive else "its worker has not exited"
            message = f"job {self._id} is still running after {timeout:g} s: {what}"
            return JobError(message, "still-running")
        message = f"no answer from the daemon on whether job {self._id} has stopped"
        return JobError(message, "no-answer")
