"""How an operation on a job says that it failed, or that it went only partly as planned."""

import warnings
from typing import Literal

from agentspoor._engine import mask
from agentspoor._model.errors import AgentspoorError

Reason = Literal[
    "not-running",
    "no-daemon",
    "no-answer",
    "no-claude",
    "refused",
    "still-running",
    "respawned",
    "interactive",
    "unsafe",
    "failed",
]


class JobError(AgentspoorError):
    """An operation on a job failed. `reason` is one fixed word that says how."""

    def __init__(self, message: str, reason: Reason = "failed") -> None:
        super().__init__(mask(message))
        self.reason = reason


class JobWarning(UserWarning):
    """A source could not be asked, or something was left undone or unconfirmed."""


def caution(message: str) -> None:
    warnings.warn(mask(message), JobWarning, stacklevel=2)


def cause(error: Exception) -> str:
    """An error's own words, without the number and path that OSError adds."""
    return getattr(error, "strerror", None) or str(error)
