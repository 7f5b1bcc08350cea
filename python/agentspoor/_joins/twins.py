"""Which files hold the same records of one agent. A harness or a backup can keep them twice."""

import os

from agentspoor._engine import HARNESSES

Twin = tuple[str | int | None, ...]


def twin_key(
    harness: str | None,
    path: str,
    session_id: str | None,
    agent_id: str | None,
    started: int | None,
) -> Twin | None:
    """Equal for twins. None for a file that can have none."""
    if harness is None or session_id is None:
        return None
    facts = HARNESSES[harness]
    owner = (
        (agent_id or session_id,) if facts["agent_ids"] == "everywhere" else (session_id, agent_id)
    )
    name = path.rpartition(os.sep)[2].partition(".json")[0]
    match facts["twins"]:
        case "all":
            return harness, *owner
        case "same_name":
            return harness, *owner, name
        case "same_name_and_start" if started:
            return harness, *owner, name, started
        case _:
            return None
