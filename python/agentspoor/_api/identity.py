"""`identity`."""

import os
from pathlib import Path

from agentspoor._joins.lookup import Finder, find, plan_for
from agentspoor._model.options import Options, PathLike
from agentspoor._model.records import Session


def identity(path: PathLike, *, reveal: bool = False) -> Session:
    """Whose transcript a file is, from its header. `agent_id` is set for a subagent's file."""
    file = Path(os.fsdecode(path))
    finder = Finder(plan_for(file, None, Options(reveal=reveal)))
    return finder.reference(*find(finder, file), path=os.path.abspath(file))
