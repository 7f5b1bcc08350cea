"""Every file of evidence that an archive should keep."""

from collections.abc import Iterator
from pathlib import Path

from agentspoor._archive.sources import Evidence
from agentspoor._engine.chunks import Head, read_heads
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.lookup import Finder
from agentspoor._model.options import Options, Paths
from agentspoor._model.results import Results

_SESSION_FILTERS = {"session_id", "cwd", "since", "until", "subagents_only"}
_MAKE_SESSIONS = ("transcript", "database", "converted", "session_metadata")


def _is_wanted_job(head: Head, plan: Plan) -> bool:
    """For a job whose transcript has expired, or is not written yet."""
    job = head.identity
    if job["session_id"] is None or head.harness in plan.unasked:
        return False
    return plan.session_filter.admits(
        ids=[job["session_id"]],
        cwd=job["cwd"],
        started=job["started"],
        ended=job["updated"],
        has_subagent=False,
    )


def inventory(paths: Paths, options: Options) -> Results[Evidence]:
    """Filters choose whole sessions. A file of no one session is kept only if none is set."""
    plan = Plan(paths, options)
    scanner = Scanner(plan, {"name": "heads", "everything": True})

    def files() -> Iterator[Evidence]:
        heads = sorted(read_heads(scanner), key=lambda head: head.path)
        own = [head for head in heads if head.harness and head.kind in _MAKE_SESSIONS]
        chosen = Finder(plan).admitted(own, {})
        by_file = {head.path: session.session_id for session, group in chosen for head in group}
        ids, transcripts = set(by_file.values()), {head.path for head in own}
        recorded = {head.identity["session_id"] for head in own}
        selective = plan.unasked or plan.filter.keys() & _SESSION_FILTERS
        for path, head in {head.path: head for head in heads}.items():
            session = by_file.get(head.transcript or path)
            if path not in transcripts:
                session = session or head.identity["session_id"]
            is_alone = head.kind == "job" and session not in recorded
            if not selective or session in ids or (is_alone and _is_wanted_job(head, plan)):
                yield Evidence(Path(path), head.harness, session, head.kind == "database")

    return Results(files(), scanner.account, scanner.close)
