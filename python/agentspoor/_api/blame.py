"""`blame`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Unpack, cast

from agentspoor._api.who import attributed
from agentspoor._engine.questions import as_text
from agentspoor._model.errors import UsageError
from agentspoor._model.options import FleetOptions, PathLike, Paths
from agentspoor._model.records import Change
from agentspoor._model.results import Results

if TYPE_CHECKING:
    from agentspoor._engine.requests import BlameQuestion


def blame(
    file: PathLike, paths: Paths = None, *, reads: bool = False, **options: Unpack[FleetOptions]
) -> Results[Change]:
    """Every call that changed `file`, or tried to, in time order.

    A bare name or relative path matches by suffix. No finding never means that a person did it.
    """
    name = os.path.expanduser(os.fsdecode(file))
    if not name.strip("./\\"):
        raise UsageError("blame needs the name or path of a file")
    question: BlameQuestion = {"kind": "blame", "file": as_text(name), "reads": bool(reads)}
    return cast("Results[Change]", attributed(question, None, paths, options, did_first=False))
