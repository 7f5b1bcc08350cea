"""One view of the jobs, merged from their folders, Claude Code's list and the daemon."""

from collections.abc import Iterable
from dataclasses import replace

from agentspoor._engine import mask
from agentspoor._model.errors import AmbiguousIdError, NotFoundError, UsageError
from agentspoor._model.ids import starts_id
from agentspoor.jobs._daemon import Daemon
from agentspoor.jobs._errors import JobError, caution
from agentspoor.jobs._live import live_sessions
from agentspoor.jobs._records import FINISHED, Job, masked
from agentspoor.jobs._state import is_leftover, read_job
from agentspoor.jobs._store import AnyPath, Store, is_id


def list_jobs(
    *,
    all: bool = False,
    config_dir: AnyPath | None = None,
    socket: AnyPath | None = None,
    reveal: bool = False,
) -> list[Job]:
    """The jobs and interactive sessions, newest first.

    Jobs that have finished and have no process are left out unless `all` is true.
    """
    store = Store(config_dir)
    survey = Survey(store)
    jobs = probed(survey.jobs, Daemon(store, socket))
    jobs = [job for job in jobs if job.alive or not (job.path and is_leftover(job.path))]
    jobs = [job for job in jobs if all or is_current(job)]
    jobs.sort(key=lambda job: -job.started.timestamp() if job.started else 0)
    return [masked(job, reveal) for job in with_transcripts(jobs, store)]


def show(
    job_id: str,
    *,
    config_dir: AnyPath | None = None,
    socket: AnyPath | None = None,
    reveal: bool = False,
) -> Job:
    """One job or interactive session."""
    store = Store(config_dir)
    jobs = probed([Survey(store).find(job_id)], Daemon(store, socket))
    return masked(with_transcripts(jobs, store)[0], reveal)


def is_current(job: Job) -> bool:
    return bool(job.alive) or job.state not in FINISHED


class Survey:
    """The jobs before the daemon is asked about them. Leftover folders are among them."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.live = live_sessions(store)
        reported = {job.id: job for job in self.live if job.kind == "background"}
        self.jobs = [
            _merged(read_job(folder), reported.pop(folder.name, None))
            for folder in store.job_folders()
        ]
        self.jobs += reported.values()
        self.jobs += [job for job in self.live if job.kind == "interactive"]

    def find(self, handle: str) -> Job:
        """The job with this id, or the only one whose id or session id starts so."""
        shown = mask(repr(handle))
        if not is_id(handle):
            raise UsageError(f"{shown} is not a job id; `agentspoor jobs list --all` shows them")
        # A job that was resumed in a terminal shares its id with that interactive session. The job
        # wins, since it comes first in the list.
        if exact := next((job for job in self.jobs if job.id.lower() == handle.lower()), None):
            return exact
        fits = [
            job
            for job in self.jobs
            if starts_id(handle, job.id) or starts_id(handle, job.session_id or "")
        ]
        if not fits:
            raise NotFoundError(f"no job {shown} in {self.store.root}")
        if len(ids := sorted({job.id for job in fits})) > 1:
            raise AmbiguousIdError(f"{shown} fits several jobs: {', '.join(ids)}", ids)
        return fits[0]

    def find_background(self, handle: str, done: str) -> Job:
        job = self.find(handle)
        if job.kind == "interactive":
            message = f"{job.id} is an interactive session, which cannot be {done} from here"
            raise JobError(message, "interactive")
        return job


def _merged(recorded: Job, live: Job | None) -> Job:
    if live is None:
        return replace(recorded, alive=False)
    return replace(
        recorded,
        alive=live.alive,
        pid=live.pid,
        status=live.status,
        waiting_for=live.waiting_for,
        state=recorded.state or live.state,
        name=recorded.name or live.name,
        cwd=recorded.cwd or live.cwd,
        started=recorded.started or live.started,
        session_id=recorded.session_id or live.session_id,
    )


def probed(jobs: Iterable[Job], daemon: Daemon) -> list[Job]:
    """Let the daemon say which jobs are alive. After one failure it is not asked again."""
    failure: JobError | None = None
    answered = []
    for job in jobs:
        if job.kind == "background" and not failure:
            try:
                job = replace(job, alive=daemon.has(job.id).alive)
            except JobError as error:
                failure = error
                if error.reason != "no-daemon" or daemon.chosen:
                    caution(str(error))
        if failure and failure.reason != "no-daemon" and not job.alive:
            job = replace(job, alive=None)
        answered.append(job)
    return answered


def with_transcripts(jobs: list[Job], store: Store) -> list[Job]:
    found = store.transcripts(job.session_id for job in jobs if job.session_id)
    return [
        replace(job, transcript=max(paths, key=lambda path: path.stat().st_mtime))
        if (paths := found.get(job.session_id or ""))
        else job
        for job in jobs
    ]
