"""Files of an unknown harness. Their text is searched, but their calls cannot be told."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from agentspoor._engine import UNRECOGNISED, latest_record
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner

if TYPE_CHECKING:
    from agentspoor._engine.requests import Filter

REASON = "it is of an unknown harness, whose calls cannot be told"


def unknown_files(plan: Plan) -> list[str]:
    """Those that the plan reads. No file is opened whose place already names its harness."""
    if "harness" in plan.filter:
        return []
    only: Filter = {"harness": [UNRECOGNISED["name"]], "include": plan.filter.get("include", [])}
    job = Scanner(plan, {"name": "heads", "everything": True}, files=plan.roots.paths, filter=only)
    files = []
    for path in sorted({chunk.path for chunk in job}):
        with suppress(OSError):
            latest = latest_record(path)
            if os.stat(path).st_size and (latest is None or latest >= plan.filter.get("since", 0)):
                files.append(path)
    return files
