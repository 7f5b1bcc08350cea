"""Removing jobs: first a plan that names every path, then exactly that plan."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from agentspoor._engine import read_small
from agentspoor._model.json import loads
from agentspoor._model.times import When, parse_when
from agentspoor.jobs._daemon import Daemon
from agentspoor.jobs._errors import JobError, cause, caution
from agentspoor.jobs._live import worker_of
from agentspoor.jobs._records import FINISHED, Job, Removal, masked
from agentspoor.jobs._state import is_leftover, read_job, session_ids
from agentspoor.jobs._stop import TIMEOUT, checked_timeout, halt
from agentspoor.jobs._store import AnyPath, Store, is_id
from agentspoor.jobs._survey import Survey, probed


def rm(
    job_ids: str | Iterable[str],
    *,
    with_transcript: bool = False,
    dry_run: bool = False,
    timeout: float = TIMEOUT,
    config_dir: AnyPath | None = None,
    socket: AnyPath | None = None,
    reveal: bool = False,
) -> list[Removal]:
    """Remove jobs without asking, stopping live ones first. A wrong id removes nothing."""
    remover = Remover(config_dir, socket, timeout, with_transcript)
    plan = remover.plan_named([job_ids] if isinstance(job_ids, str) else job_ids)
    return [masked(item, reveal) for item in (plan if dry_run else remover.remove_all(plan))]


def clean(
    *,
    older_than: When | None = None,
    with_transcript: bool = False,
    dry_run: bool = False,
    timeout: float = TIMEOUT,
    config_dir: AnyPath | None = None,
    socket: AnyPath | None = None,
    reveal: bool = False,
) -> list[Removal]:
    """Remove finished jobs and leftover folders without asking."""
    remover = Remover(config_dir, socket, timeout, with_transcript)
    plan = remover.plan_finished(older_than)
    return [masked(item, reveal) for item in (plan if dry_run else remover.remove_all(plan))]


class Remover:
    def __init__(
        self,
        config_dir: AnyPath | None,
        socket: AnyPath | None,
        timeout: float,
        with_transcript: bool,
    ) -> None:
        self._store = Store(config_dir)
        self._timeout = checked_timeout(timeout)
        self._daemon = Daemon(self._store, socket, timeout)
        self._with_transcript = with_transcript
        self._survey = Survey(self._store)
        self._only_finished = False
        # A daemon that hangs is waited for once, not once for each job.
        self._silence: JobError | None = None

    def plan_named(self, handles: Iterable[str]) -> list[Removal]:
        jobs = dict.fromkeys(self._survey.find_background(name, "removed") for name in handles)
        for job in jobs:
            if obstacle := _obstacle(job):
                raise JobError(f"refusing to remove job {job.id}: {obstacle}", "unsafe")
        return self._plan(probed(jobs, self._daemon))

    def plan_finished(self, older_than: When | None) -> list[Removal]:
        cutoff = None if older_than is None else parse_when(older_than, "--older-than")
        self._only_finished = True
        # state.json can be stale, so also keep each job that `claude agents` calls unfinished.
        unfinished = {job.id for job in self._survey.live if job.state not in (*FINISHED, None)}
        chosen = []
        for job in probed(self._survey.jobs, self._daemon):
            if job.path is None or (cutoff and _last_active(job, job.path) >= cutoff):
                continue
            if is_leftover(job.path):
                if job.alive:  # It is starting, and has not written its state yet.
                    continue
            elif job.problem:
                caution(f"keeping job {job.id}: {job.problem}")
                continue
            elif job.state not in FINISHED or job.status in ("busy", "waiting"):
                continue
            elif job.id in unfinished:
                caution(f"keeping job {job.id}: `claude agents` says that it has not finished")
                continue
            if job.alive and job.id in self._pins():
                caution(f"keeping job {job.id}: it is pinned to keep running")
            elif obstacle := _obstacle(job):
                caution(f"keeping job {job.id}: {obstacle}")
            else:
                chosen.append(job)
        return self._plan(chosen)

    def remove_all(self, plan: list[Removal]) -> list[Removal]:
        """One job that cannot go does not keep the others."""
        removed, failures = [], []
        for item in plan:
            try:
                removed.append(self.remove(item))
            except JobError as error:
                failures.append(error)
        if failures:
            raise JobError("; ".join(map(str, failures)), failures[0].reason)
        return removed

    def remove(self, item: Removal) -> Removal:
        try:
            # The job may have been resumed while the user was being asked to confirm.
            folder = self._store.jobs / item.id
            if self._only_finished and read_job(folder).state != item.state:
                raise JobError("its state has changed since it was listed")
            self._settle(item)
            for path in reversed(item.paths):  # The job's folder goes last, so a retry finds it.
                _delete(path)
        except JobError as error:
            raise JobError(f"job {item.id} was not removed: {error}", error.reason) from None
        return replace(item, removed=True)

    def _settle(self, item: Removal) -> None:
        """A live job would write its folder again."""
        worker, _ = worker_of(item.id, self._survey.live)
        if self._held(item) or (worker and worker.running()):
            try:
                halt(self._survey, self._daemon, item.id, self._timeout)
            except JobError as error:
                if error.reason != "not-running":
                    raise
                if worker and worker.running():
                    message = f"pid {worker.pid} runs it without the daemon; use `stop --force`"
                    raise JobError(message, "still-running") from None

    def _held(self, item: Removal) -> bool:
        if self._silence is None:
            try:
                return any(self._daemon.has(item.id))
            except JobError as error:
                if error.reason == "no-daemon" and not self._daemon.chosen:
                    return bool(item.alive)
                self._silence = error
        raise self._silence

    def _plan(self, jobs: list[Job]) -> list[Removal]:
        files = self._transcripts(jobs) if self._with_transcript else {}
        return [
            Removal(
                id=job.id,
                name=job.name,
                state=read_job(job.path).state,
                alive=job.alive,
                leftover=is_leftover(job.path),
                paths=(job.path, *files.pop(job.session_id or "", ())),
            )
            for job in jobs
            if job.path
        ]

    def _transcripts(self, jobs: list[Job]) -> dict[str, list[Path]]:
        """Found by session id alone: a match on the prompt is too weak to delete by."""
        going = {job.path for job in jobs}
        sessions = {job.session_id for job in jobs if job.session_id and is_id(job.session_id)}
        for other in (job for job in self._survey.jobs if job.path not in going):
            for shared in sessions.intersection(session_ids(other)):
                caution(f"keeping the transcript of {shared}: {other.id} also uses it")
                sessions.remove(shared)
        return self._store.session_files(sessions)

    def _pins(self) -> list[object]:
        try:
            pins = loads(read_small(self._store.jobs / "pins.json"))
        except (OSError, ValueError):
            return []
        return pins if isinstance(pins, list) else []


def _last_active(job: Job, folder: Path) -> datetime:
    return job.updated or job.started or datetime.fromtimestamp(folder.lstat().st_mtime, UTC)


def _obstacle(job: Job) -> str | None:
    if job.path is None:
        return "it has no folder"
    if job.path.is_symlink():
        return f"{job.path} is a link"
    # A job may check work out into its own scratch folder. In a worktree, .git is a file.
    for folder, _, files in os.walk(job.path):
        if ".git" in files:
            return f"{folder} is a git worktree"
    return None


def _delete(path: Path) -> None:
    try:
        if path.is_dir():
            shutil.rmtree(path)  # It refuses a link, and follows none below.
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise JobError(f"cannot delete {path}: {cause(error)}") from None
