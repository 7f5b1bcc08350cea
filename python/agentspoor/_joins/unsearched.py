"""LingTai runs whose calls a search did not see: a Codex run records none of its own."""

import os
from collections.abc import Iterable
from typing import Any

from agentspoor._joins.grouping import read_heads
from agentspoor._json import read_object
from agentspoor._plan import Plan
from agentspoor._scanner import Scanner
from agentspoor._times import recorded_micros


def _session(plan: Plan, state: str) -> str | None:
    scanner = Scanner(plan, {"heads": {"everything": True}}, files=[state], filter={})
    return next((head.identity["session_id"] for head in read_heads(scanner, plan)), None)


def _is_asked_about(run: dict[str, Any], state: str, plan: Plan) -> bool:
    wanted = plan.filter
    prefix = wanted.get("session_id", "")
    started, ended = (recorded_micros(run.get(name)) for name in ("started_at", "finished_at"))
    names = (str(run.get("run_id")), str(run.get("parent_addr")))
    return (
        (
            any(name.startswith(prefix) for name in names)
            or (_session(plan, state) or "").startswith(prefix)
        )
        and (ended is None or ended >= wanted.get("since", 0))
        and (started is None or started <= wanted.get("until", started))
    )


def _codex_threads(plan: Plan, ids: Iterable[str]) -> set[str]:
    """Those that lie in the PATH. A rollout has its id in its name, unless someone renamed it."""
    found: set[str] = set()
    job = {"heads": {"everything": False}}
    wanted = set(ids)
    names = [f"*{thread}*" for thread in wanted if thread.replace("-", "").isalnum()]
    for narrow in ({"include": names}, {}):
        if not wanted <= found:
            only = {"harness": ["codex"], **narrow}
            scanner = Scanner(plan, job, files=plan.roots.paths, filter=only)
            found.update(head.identity["session_id"] for head in read_heads(scanner, plan))
    return found


def unsearched_runs(plan: Plan, states: Iterable[str]) -> list[tuple[str, str]]:
    """The folder of each such run, with the reason. `states` are `daemon.json` files."""
    wanted = plan.filter
    # These leave the rollout, or the run, out on purpose.
    if wanted.keys() & {"include", "cwd", "subagents_only"}:
        return []
    if "harness" in wanted and not {"codex", "lingtai"} <= set(wanted["harness"]):
        return []
    threads = {}
    for state in sorted(states):
        try:
            run = read_object(state)
        except (OSError, ValueError):
            continue
        if isinstance(thread := run.get("codex_session_id"), str) and _is_asked_about(
            run, state, plan
        ):
            threads[os.path.dirname(state)] = thread
    present = _codex_threads(plan, threads.values())
    problems = []
    for folder, thread in threads.items():
        start = f"this run's calls are only in Codex session {plan.mask(thread)}"
        if thread not in present:
            problems.append((folder, f"{start}, which is not in the PATH"))
        elif not thread.startswith(wanted.get("session_id", "")):
            problems.append((folder, f"{start}, which --session-id leaves out"))
    return problems
