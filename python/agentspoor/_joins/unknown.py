"""Files of an unknown harness. Their text is searched, but their calls cannot be told."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from agentspoor._engine import UNRECOGNISED
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner

if TYPE_CHECKING:
    from agentspoor._engine.requests import Filter

REASON = "it is of an unknown harness, whose calls cannot be told"
_SLACK = 86400  # Seconds.


def unknown_files(plan: Plan) -> list[str]:
    """Those that the plan reads. No file is opened whose place already names its harness."""
    if "harness" in plan.filter:
        return []
    only: Filter = {"harness": [UNRECOGNISED["name"]], "include": plan.filter.get("include", [])}
    job = Scanner(plan, {"name": "heads", "everything": True}, files=plan.roots.paths, filter=only)
    files = []
    for path in sorted({chunk.path for chunk in job}):
        with suppress(OSError):
            stat = os.stat(path)
            # As for any file that `since` rules out: an mtime alone can be set back.
            latest = (max(stat.st_mtime, stat.st_ctime) + _SLACK) * 1e6
            if stat.st_size and latest >= plan.filter.get("since", 0):
                files.append(path)
    return files
