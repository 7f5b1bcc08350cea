"""`blame`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack, cast

from agentspoor._api.who import attributed
from agentspoor._engine.questions import file_spellings
from agentspoor._model.errors import UsageError
from agentspoor._model.options import FleetOptions, PathLike, Paths, as_list
from agentspoor._model.records import Change
from agentspoor._model.results import Results

if TYPE_CHECKING:
    from agentspoor._engine.requests import BlameQuestion

# As compilers, editors and code hosts name a place in a file.
_LINE = r"(?<=[^/\\]{2})(?::\d+(?:[-:,]\d+)*:?|#L\d+(?:-L?\d+)?)$"


def blame(
    file: PathLike | Iterable[PathLike],
    paths: Paths = None,
    *,
    reads: bool = False,
    possible: bool = False,
    **options: Unpack[FleetOptions],
) -> Results[Change]:
    """Every call that changed a file, or tried to, in time order.

    `file` is a file, a folder or a glob, or several. A relative one matches by suffix. `possible`
    adds the calls that may have changed it unnamed. No finding never means that a person did it.
    """
    given = as_list(file) or []
    if not given or not all(name.strip() for name in given):
        raise UsageError("blame needs the name or path of a file or folder")
    trimmed = [name.strip() for name in given]
    whole = [re.sub(_LINE, "", name) for name in trimmed]
    names = dict.fromkeys([*given, *whole])
    question: BlameQuestion = {
        "kind": "blame",
        "paths": [spelling for name in names for spelling in file_spellings(name)],
        "reads": bool(reads),
        "possible": bool(possible),
    }
    has_line = whole != trimmed
    notes = ["blame answers for the whole file; for one line, give its text to who"] * has_line
    found = attributed(question, None, paths, options, did_first=False, notes=notes)
    return cast("Results[Change]", found)
