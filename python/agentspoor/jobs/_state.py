"""Reading a job's state.json. Fields are taken by name, so providerEnv never gets out."""

import os
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from agentspoor._engine.files import read_object
from agentspoor.jobs._errors import cause
from agentspoor.jobs._records import Job
from agentspoor.jobs._store import is_id


def text_of(value: object) -> str | None:
    if not isinstance(value, str) or not value:
        return None
    # JavaScript cuts names in the middle of an emoji, which leaves a lone surrogate.
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def time_of(value: object) -> datetime | None:
    """Read RFC 3339 text or Unix milliseconds."""
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return datetime.fromtimestamp(value / 1000, UTC)
    except (ValueError, OverflowError, OSError):
        pass
    return None


def is_leftover(folder: Path) -> bool:
    try:
        os.lstat(folder / "state.json")
    except OSError as error:
        return isinstance(error, FileNotFoundError) and not folder.is_symlink()
    return False


def read_job(folder: Path) -> Job:
    """The job as its folder records it. A state that cannot be read becomes its `problem`."""
    try:
        fields = _fields(folder)
    except (OSError, ValueError) as error:
        return Job(id=folder.name, path=folder, problem=f"cannot read state.json: {cause(error)}")
    output = fields.get("output")
    result = output.get("result") if isinstance(output, dict) else output
    return Job(
        id=folder.name,
        path=folder,
        state=text_of(fields.get("state")),
        name=text_of(fields.get("name")),
        cwd=text_of(fields.get("cwd")),
        started=time_of(fields.get("createdAt")),
        updated=time_of(fields.get("updatedAt")),
        intent=text_of(fields.get("intent")),
        detail=text_of(fields.get("detail")),
        result=text_of(result),
        session_id=text_of(fields.get("sessionId")),
    )


def session_ids(job: Job) -> list[str]:
    """Every session id that the job's records give, its own first."""
    try:
        fields = _fields(job.path) if job.path else {}
    except (OSError, ValueError):
        fields = {}
    # linkScanPath is the path of a transcript, whose name is a session id. The path itself is never
    # opened: it goes stale in a copied store, and could lead anywhere.
    scanned = PureWindowsPath(text_of(fields.get("linkScanPath")) or "").stem
    named = [job.session_id, text_of(fields.get("resumeSessionId")), scanned]
    return list(dict.fromkeys(name for name in named if name and is_id(name)))


def _fields(folder: Path) -> dict[str, Any]:
    path = folder / "state.json"
    if folder.is_symlink() or path.is_symlink():
        raise ValueError("behind a link, which is not followed")
    return read_object(path)
