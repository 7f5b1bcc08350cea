"""The sessions that have a process now, from `claude agents` or from the files behind it."""

from typing import Any

from agentspoor._engine.files import read_object
from agentspoor.jobs import _claude, _process
from agentspoor.jobs._errors import JobError, caution
from agentspoor.jobs._records import Job
from agentspoor.jobs._state import text_of, time_of
from agentspoor.jobs._store import Store, is_id


def live_sessions(store: Store, *, quiet: bool = False) -> list[Job]:
    """What Claude Code reports. In these, `started` is when the process took up the session."""
    entries = None
    if _claude.installed():
        try:
            entries = _claude.agents(store)
        except JobError as error:
            if not quiet:
                caution(f"{error}; going by the files alone")
    if entries is None:
        entries = _registered(store)
    return [job for entry in entries if (job := _job(entry))]


def reported(job_id: str, live: list[Job]) -> Job | None:
    """The job, if it has a process. An interactive session never counts."""
    return next((j for j in live if j.id == job_id and j.kind == "background" and j.pid), None)


def worker_of(job_id: str, live: list[Job]) -> tuple[_process.Process | None, str | None]:
    """The job's process, or the reason that there is none to trust."""
    job = reported(job_id, live)
    if job is None or job.pid is None:
        return None, "no worker process is known"
    process = _process.inspect(job.pid)
    doubt = process.doubt(job.started) if process else "is not running"
    return (None, f"pid {job.pid} {doubt}") if doubt else (process, None)


def _registered(store: Store) -> list[dict[str, Any]]:
    """Each process writes sessions/<pid>.json, and leaves it behind if it crashes."""
    entries = []
    for path in sorted(store.root.glob("sessions/*.json")):
        try:
            entry = read_object(path)
        except (OSError, ValueError):
            continue
        process = _process.inspect(pid) if (pid := _pid(entry)) else None
        started = time_of(entry.get("startedAt"))
        if process and not process.doubt(started) and not entry.get("spare"):
            entries.append(entry)
    return entries


def _pid(entry: dict[str, Any]) -> int | None:
    pid = entry.get("pid")
    return pid if type(pid) is int and pid > 0 else None


def _job(entry: dict[str, Any]) -> Job | None:
    pid, session_id = _pid(entry), text_of(entry.get("sessionId"))
    # An interactive session has no job id, so it gets one as a job does: the first eight characters
    # of its session id.
    job_id = entry.get("id") or entry.get("jobId") or (session_id or "")[:8] or f"pid-{pid}"
    if not is_id(job_id):
        return None
    return Job(
        id=job_id,
        kind="background" if entry.get("kind") in ("background", "bg") else "interactive",
        state=text_of(entry.get("state")),
        alive=pid is not None,
        status=text_of(entry.get("status")),
        waiting_for=text_of(entry.get("waitingFor")),
        name=text_of(entry.get("name")),
        cwd=text_of(entry.get("cwd")),
        started=time_of(entry.get("startedAt")),
        session_id=session_id,
        pid=pid,
    )
