"""The filters and rules behind a page, for a reader who did not see the command."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from agentspoor._engine import mask

_FILTERS = (
    "harness", "session_id", "cwd", "since", "until", "tool", "role", "outcome", "include",
    "category", "subagents_only",
)  # fmt: skip


def _as_typed(options: Mapping[str, Any], names: Iterable[str]) -> str:
    words = []
    for name in names:
        given, flag = options.get(name) or (), f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, tuple | list) else [given]:
            words += [flag] if value is True else [flag, str(value)]
    return mask(shlex.join(words))


def filters_as_typed(options: Mapping[str, Any]) -> str:
    return _as_typed(options, _FILTERS)


def rules_as_typed(options: Mapping[str, Any]) -> str:
    return _as_typed(options, ("no_default_rules", "rules", "protect"))
