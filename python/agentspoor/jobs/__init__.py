"""List, start, stop and remove Claude Code's background jobs.

Each function mirrors the `agentspoor jobs` command of the same name. A job is named by its id,
a prefix of it, or its session id. `config_dir` is Claude Code's config folder, and `socket`
replaces the control socket that belongs to it.
"""

from agentspoor.jobs._edit import color, rename
from agentspoor.jobs._errors import JobError, JobWarning
from agentspoor.jobs._records import Job, Message, Removal, Stop
from agentspoor.jobs._remove import clean, rm
from agentspoor.jobs._spawn import spawn
from agentspoor.jobs._stop import stop
from agentspoor.jobs._survey import list_jobs as list
from agentspoor.jobs._survey import show
from agentspoor.jobs._tail import tail

__all__ = [
    "Job",
    "JobError",
    "JobWarning",
    "Message",
    "Removal",
    "Stop",
    "clean",
    "color",
    "list",
    "rename",
    "rm",
    "show",
    "spawn",
    "stop",
    "tail",
]
