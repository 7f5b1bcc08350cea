"""Read LingTai's delegated runs: what each did, and why it ended. Nothing is written.

>>> from agentspoor import runs
>>> for run in runs.list("project", state="failed"):  # doctest: +SKIP
...     print(run.run_id, run.termination.cause, runs.check(run.path).result)
"""

from agentspoor.runs._api import check
from agentspoor.runs._api import list_runs as list
from agentspoor.runs._records import (
    Artifact,
    Evidence,
    Failure,
    Movement,
    Report,
    Run,
    RunList,
    Termination,
    Usage,
    Watch,
)

__all__ = [
    "Artifact",
    "Evidence",
    "Failure",
    "Movement",
    "Report",
    "Run",
    "RunList",
    "Termination",
    "Usage",
    "Watch",
    "check",
    "list",
]
