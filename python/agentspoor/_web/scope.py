"""The filters behind a page, for a reader who did not see the command."""

import shlex
from collections.abc import Mapping
from typing import Any

from agentspoor._engine import mask

_FILTERS = ("harness", "session_id", "cwd", "since", "until", "tool", "role", "outcome", "include")


def filters_as_typed(options: Mapping[str, Any]) -> str:
    words = []
    for name in _FILTERS:
        given = options.get(name) or ()
        for value in given if isinstance(given, tuple | list) else [given]:
            words += [f"--{name.replace('_', '-')}", str(value)]
    if options.get("subagents_only"):
        words.append("--subagents-only")
    return mask(shlex.join(words))
