"""Every file of evidence that an archive should keep."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Unpack

from agentspoor._joins.grouping import Head, read_heads
from agentspoor._json import read_object
from agentspoor._lookup import Finder, admits
from agentspoor._options import Options, Paths
from agentspoor._plan import Plan
from agentspoor._records import Session
from agentspoor._results import Results
from agentspoor._scanner import Scanner

_SESSION_FILTERS = {"session_id", "cwd", "since", "until", "subagents_only"}


class Entry(NamedTuple):
    path: Path
    harness: str | None
    # "transcript", "spill", "database" or "metadata"
    kind: str
    session_id: str | None


def _kind(head: Head) -> str:
    if head.kind == "converted":
        return "transcript" if ".txt" in os.path.basename(head.path) else "database"
    return head.kind if head.kind in ("transcript", "spill") else "metadata"


def _session(head: Head, by_file: dict[str, str]) -> str | None:
    """The session of a file that is no transcript."""
    folder = os.path.dirname(head.path)
    if head.kind == "job record":
        try:
            return str(read_object(os.path.join(folder, "state.json"))["sessionId"])
        except (OSError, ValueError, KeyError):
            return None
    beside = (
        head.path.replace("-wal", ""),
        head.path.replace(".meta.json", ".jsonl"),
        os.path.join(folder, "store.db"),
    )
    return next(filter(None, map(by_file.get, beside)), head.identity["session_id"])


def _is_wanted_job(record: str, plan: Plan) -> bool:
    """For a job whose transcript has expired, or is not written yet."""
    from agentspoor.jobs._state import read_job

    job = read_job(Path(record).parent)
    as_session = Session(
        harness="claude-code",
        session_id=job.session_id or "",
        path=Path(record),
        cwd=job.cwd,
        started=job.started,
        updated=job.updated,
    )
    return job.session_id is not None and admits(plan, as_session, [])


def inventory(paths: Paths = None, **options: Unpack[Options]) -> Results[Entry]:
    """Filters choose whole sessions. A file of no one session is kept only if none is set."""
    plan = Plan(paths, options)
    scanner = Scanner(plan, {"heads": {"everything": True}})

    def entries() -> Iterator[Entry]:
        heads = sorted(read_heads(scanner, plan), key=lambda head: head.path)
        own = [
            h
            for h in heads
            if h.harness and (h.is_metadata or h.kind in ("transcript", "converted"))
        ]
        chosen = Finder(plan).admitted(own)
        by_file = {head.path: session.session_id for session, group in chosen for head in group}
        ids, transcripts = set(by_file.values()), {head.path for head in own}
        recorded = {head.identity["session_id"] for head in own}
        selective = plan.desktop_only or plan.filter.keys() & _SESSION_FILTERS
        for path, head in {head.path: head for head in heads}.items():
            session = by_file.get(path) if path in transcripts else _session(head, by_file)
            is_alone = head.kind == "job record" and session not in recorded
            if not selective or session in ids or (is_alone and _is_wanted_job(path, plan)):
                yield Entry(Path(path), head.harness, _kind(head), session)

    return Results(entries(), scanner.account, scanner.close)
