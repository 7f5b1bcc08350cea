"""Claude Code's `agent-<id>.meta.json`. The file, and every field in it, is optional."""

import re
from typing import Any

from agentspoor import _core
from agentspoor._json import loads

_TEXTS = ("agentType", "description", "toolUseId", "parentAgentId", "name", "teamName")
_MEMBER = re.compile(rb'"(\w+)"\s*:\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|true)')


def _members(data: bytes) -> Any:
    try:
        return loads(data)
    except ValueError:
        # A sidecar that was cut, or edited by hand, still has the members that are whole.
        return {name.decode(): loads(value) for name, value in _MEMBER.findall(data[: 1 << 16])}


def read_sidecar(transcript: str) -> dict[str, str] | None:
    """The fields that joins use. None if there is no sidecar or nothing in it can be read."""
    stem, found, _ = transcript.rpartition(".jsonl")
    for suffix in ("", ".gz", ".zst") if found else ():
        try:
            meta = _members(_core.read_small(f"{stem}.meta.json{suffix}"))
        except (OSError, ValueError):
            continue
        if not meta or not isinstance(meta, dict):
            continue
        fields = {
            name: value if value.isascii() else value.encode(errors="replace").decode()
            for name in _TEXTS
            if isinstance(value := meta.get(name), str) and value
        }
        return fields | {"isFork": "true"} if meta.get("isFork") is True else fields
    return None
