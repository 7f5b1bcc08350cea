"""Find which AI coding agent did something, through which calls, and on whose prompt.

>>> import agentspoor
>>> finding = next(agentspoor.who("Bash(curl:*)", demo=True))
>>> finding.role, finding.tool, finding.outcome
('did', 'Edit', 'ok')
"""

# Names load on first use: start-up time is most of a search on a small store.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentspoor import index, jobs, runs
    from agentspoor._account import Account, Problem
    from agentspoor._archive import archive, verify
    from agentspoor._archive.records import ArchiveResult, Verification
    from agentspoor._doctor import Health, doctor
    from agentspoor._errors import AgentspoorError, AmbiguousIdError, NotFoundError, UsageError
    from agentspoor._events import events, timeline
    from agentspoor._files import FileList, grep_files
    from agentspoor._records import (
        Agent,
        Change,
        Event,
        Finding,
        Hit,
        Link,
        Location,
        Prompt,
        Secret,
        Session,
    )
    from agentspoor._results import Results
    from agentspoor._search import blame, grep, who
    from agentspoor._secrets import secrets
    from agentspoor._sessions import gather, identity, locate, sessions
    from agentspoor._stats import Stats, Tokens, stats
    from agentspoor._web import replay

    __version__: str

_HOMES = {
    "_account": "Account Problem",
    "_archive": "archive verify",
    "_archive.records": "ArchiveResult Verification",
    "_core": "__version__",
    "_doctor": "Health doctor",
    "_errors": "AgentspoorError AmbiguousIdError NotFoundError UsageError",
    "_events": "events timeline",
    "_files": "FileList grep_files",
    "_records": "Agent Change Event Finding Hit Link Location Prompt Secret Session",
    "_results": "Results",
    "_search": "blame grep who",
    "_secrets": "secrets",
    "_sessions": "gather identity locate sessions",
    "_stats": "Stats Tokens stats",
    "_web": "replay",
}

__all__ = [
    "Account",
    "Agent",
    "AgentspoorError",
    "AmbiguousIdError",
    "ArchiveResult",
    "Change",
    "Event",
    "FileList",
    "Finding",
    "Health",
    "Hit",
    "Link",
    "Location",
    "NotFoundError",
    "Problem",
    "Prompt",
    "Results",
    "Secret",
    "Session",
    "Stats",
    "Tokens",
    "UsageError",
    "Verification",
    "archive",
    "blame",
    "doctor",
    "events",
    "gather",
    "grep",
    "grep_files",
    "identity",
    "index",
    "jobs",
    "locate",
    "replay",
    "runs",
    "secrets",
    "sessions",
    "stats",
    "timeline",
    "verify",
    "who",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("index", "jobs", "runs"):
            return import_module(f"agentspoor.{name}")
        for module, names in _HOMES.items():
            if name in names.split():
                value = globals()[name] = getattr(import_module(f"agentspoor.{module}"), name)
                return value
        raise AttributeError(f"module 'agentspoor' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


del TYPE_CHECKING
