"""The exceptions. Bad evidence never raises: it goes into the account."""

from collections.abc import Iterable


class AgentspoorError(Exception):
    """Something that was asked for could not be done. Commands exit 1."""


class UsageError(AgentspoorError, ValueError):
    """A pattern, date or option is wrong. Commands exit 2."""


class NotFoundError(AgentspoorError, FileNotFoundError):
    """No session, job or run has that id."""


class UnsureMissError(NotFoundError):
    """No session has that id, but some places could not be read."""


# In the other order `__new__` would be ValueError's, which Dask's way of pickling cannot call.
class MissingPathError(NotFoundError, UsageError):
    """A PATH does not exist, or there is no store to search."""


class AmbiguousIdError(UsageError):
    """An id prefix or handle fits several things, which `candidates` lists."""

    def __init__(self, message: str, candidates: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.candidates = tuple(candidates)
