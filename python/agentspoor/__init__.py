"""Find which AI coding agent did something, through which calls, and on whose prompt.

>>> import agentspoor
>>> finding = next(agentspoor.who("Bash(curl:*)", demo=True))
>>> finding.role, finding.tool, finding.outcome
('did', 'Edit', 'ok')
"""

import sys as _sys

# Names load on first use: start-up time is most of a search on a small store.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentspoor import index, jobs, runs
    from agentspoor._api.archive import archive
    from agentspoor._api.blame import blame
    from agentspoor._api.doctor import doctor
    from agentspoor._api.events import events
    from agentspoor._api.gather import gather
    from agentspoor._api.grep import grep
    from agentspoor._api.grep_files import grep_files
    from agentspoor._api.hunt import hunt
    from agentspoor._api.identity import identity
    from agentspoor._api.locate import locate
    from agentspoor._api.secrets import secrets
    from agentspoor._api.sessions import sessions
    from agentspoor._api.stats import stats
    from agentspoor._api.summary import summary
    from agentspoor._api.timeline import timeline
    from agentspoor._api.trace import trace
    from agentspoor._api.verify import verify
    from agentspoor._api.who import who
    from agentspoor._archive.records import ArchiveResult, Verification
    from agentspoor._model.account import Account, Problem
    from agentspoor._model.errors import (
        AgentspoorError,
        AmbiguousIdError,
        NotFoundError,
        UsageError,
    )
    from agentspoor._model.health import Health
    from agentspoor._model.records import (
        Agent,
        Alert,
        Change,
        Event,
        Finding,
        Hit,
        Link,
        Location,
        Prompt,
        Secret,
        Session,
        Span,
        Trigger,
    )
    from agentspoor._model.results import FileList, Results
    from agentspoor._model.stats import Stats, Tokens
    from agentspoor._model.summary import Summary
    from agentspoor._web.conversation import replay

    __version__: str

# Any other public name is a function in the module of its own name under `_api`.
_HOMES = {
    "_archive.records": "ArchiveResult Verification",
    "_engine": "__version__",
    "_model.account": "Account Problem",
    "_model.errors": "AgentspoorError AmbiguousIdError NotFoundError UsageError",
    "_model.health": "Health",
    "_model.records": "Agent Alert Change Event Finding Hit Link Location Prompt Secret Session "
    "Span Trigger",
    "_model.results": "FileList Results",
    "_model.stats": "Stats Tokens",
    "_model.summary": "Summary",
    "_web.conversation": "replay",
}
# A pickle names the module that its class was in, so the first release's names must import.
_MOVED = {
    "_account": "_model.account",
    "_doctor": "_model.health",
    "_errors": "_model.errors",
    "_files": "_model.results",
    "_records": "_model.records",
    "_stats": "_model.stats",
}

__all__ = [
    "Account",
    "Agent",
    "AgentspoorError",
    "Alert",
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
    "Span",
    "Stats",
    "Summary",
    "Tokens",
    "Trigger",
    "UsageError",
    "Verification",
    "archive",
    "blame",
    "doctor",
    "events",
    "gather",
    "grep",
    "grep_files",
    "hunt",
    "identity",
    "index",
    "jobs",
    "locate",
    "replay",
    "runs",
    "secrets",
    "sessions",
    "stats",
    "summary",
    "timeline",
    "trace",
    "verify",
    "who",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("index", "jobs", "runs"):
            return import_module(f"agentspoor.{name}")
        homes = [module for module, names in _HOMES.items() if name in names.split()]
        if not homes and name not in __all__:
            raise AttributeError(f"module 'agentspoor' has no attribute {name!r}")
        module = import_module(f"agentspoor.{homes[0] if homes else f'_api.{name}'}")
        value = globals()[name] = getattr(module, name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

    class _Moved(type(_sys)):
        """Stands for a module of the first release, and gives the classes that were in it."""

        def __getattr__(self, name: str) -> object:
            if not name[:1].isupper():
                raise AttributeError(name)
            from importlib import import_module

            home = _MOVED[self.__name__.removeprefix("agentspoor.")]
            return getattr(import_module(f"agentspoor.{home}"), name)

    _sys.modules.update({f"agentspoor.{old}": _Moved(f"agentspoor.{old}") for old in _MOVED})


del TYPE_CHECKING
