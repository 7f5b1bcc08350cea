"""Changing a job's name and colour, in files that Claude Code may be writing too."""

import json
import os
import random
import stat
import sys
import tempfile
import unicodedata
from dataclasses import replace
from pathlib import Path

from agentspoor._model.errors import UsageError
from agentspoor._model.json import dumps
from agentspoor.jobs._daemon import Daemon
from agentspoor.jobs._errors import JobError, cause
from agentspoor.jobs._records import Job, masked
from agentspoor.jobs._store import AnyPath, Store
from agentspoor.jobs._survey import Survey, probed, with_transcripts

COLORS = ("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan")


def rename(
    job_id: str, name: str, *, config_dir: AnyPath | None = None, reveal: bool = False
) -> Job:
    """Name a job, keeping the rest of its state.json, and return it."""
    name = name.strip()
    if not name or any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise UsageError("a name must be one line of text, without control characters")
    store = Store(config_dir)
    job = Survey(store).find_background(job_id, "renamed")
    if job.path is None or job.problem:
        raise JobError(f"cannot rename job {job.id}: {job.problem or 'it has no folder'}")
    try:
        _update(job.path / "state.json", {"name": name, "nameSource": "user"})
    except (OSError, ValueError) as error:
        message = f"cannot rename job {job.id}: {cause(error)}; state.json is unchanged"
        raise JobError(message) from None
    jobs = probed([replace(job, name=name)], Daemon(store))
    return masked(with_transcripts(jobs, store)[0], reveal)


def color(job_id: str, color: str | None = None, *, config_dir: AnyPath | None = None) -> str:
    """Colour a job and return the colour. `default` or `reset` clears it; None picks one."""
    return set_color(job_id, color, Store(config_dir))[1]


def set_color(job_id: str, color: str | None, store: Store) -> tuple[str, str]:
    """Return the job's full id and the colour that was written."""
    chosen = random.choice(COLORS) if color is None else color.lower()
    if chosen == "reset":
        chosen = "default"
    if chosen not in (*COLORS, "default"):
        raise UsageError(f"{color!r} is not a colour; use {', '.join(COLORS)}, or default")
    [job] = with_transcripts([Survey(store).find_background(job_id, "coloured")], store)
    if job.transcript is None:
        raise JobError(f"cannot colour job {job.id}: {job.problem or 'it has no transcript yet'}")
    record = {"type": "agent-color", "agentColor": chosen, "sessionId": job.session_id}
    try:
        _append_line(job.transcript, dumps(record))
    except OSError as error:
        raise JobError(f"cannot colour job {job.id}: {job.transcript}: {cause(error)}") from None
    return job.id, chosen


def _update(path: Path, changes: dict[str, str]) -> None:
    """Replace the file atomically, starting again if the job wrote to it meanwhile."""
    for _ in range(5):
        before = path.read_bytes()
        # The standard parser keeps big integers and lone surrogates, which orjson does not.
        fields = json.loads(before) | changes
        try:
            text = json.dumps(fields, indent=2, ensure_ascii=False, allow_nan=False)
        except ValueError:  # 1e400 is read as infinity, which JSON cannot express.
            raise ValueError("its state holds a number that cannot be written back") from None
        handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".state-")
        try:
            with open(handle, "wb") as file:
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                _copy_access(path, handle)
                os.fsync(handle)
            if path.read_bytes() == before:
                os.replace(temporary, path)
                return
        finally:
            Path(temporary).unlink(missing_ok=True)
    raise OSError("the job keeps rewriting its state")


def _copy_access(path: Path, handle: int) -> None:
    if sys.platform != "win32":
        old = path.stat()
        if os.geteuid() == 0:  # Otherwise the owner's daemon could no longer read it.
            os.fchown(handle, old.st_uid, old.st_gid)
        os.fchmod(handle, stat.S_IMODE(old.st_mode))


def _append_line(path: Path, line: bytes) -> None:
    with open(path, "a+b", buffering=0) as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
        data = (b"" if file.read(1) in (b"", b"\n") else b"\n") + line + b"\n"
        # One write in append mode, so that it cannot interleave with the job's own.
        written = file.write(data)
        if written < len(data):
            if file.seek(0, os.SEEK_END) == size + written:
                file.truncate(size)
            raise OSError("there is no room for a whole line")
