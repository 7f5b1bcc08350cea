"""Lists sessions. Most are one Claude Code file and a folder of subagents, and take a short cut."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agentspoor._joins.grouping import read_heads
from agentspoor._json import loads
from agentspoor._lookup import Finder, admits
from agentspoor._paths import to_path
from agentspoor._records import Session
from agentspoor._scanner import Chunk
from agentspoor._times import from_micros

# The core sends an empty chunk for a subagent whose place names its session.
LISTING = {"heads": {"everything": False, "by_place": True}}


def _as_read(path: str, identity: dict[str, Any]) -> Session:
    return Session(
        harness="claude-code",
        session_id=identity["session_id"],
        path=to_path(path),
        cwd=identity["cwd"],
        started=from_micros(identity["started"]),
        updated=from_micros(identity["updated"]),
        version=identity["version"],
        title=identity["title"],
        first_prompt=identity["first_prompt"],
        model=identity["model"],
        permission_mode=identity["permission_mode"],
        branch=identity["branch"],
    )


def list_sessions(chunks: Iterable[Chunk], finder: Finder) -> list[Session]:
    plan, desktop = finder.plan, finder.overlay.desktop
    unopened: dict[str, dict[str, Path]] = {}
    # A session is made while the core is still scanning. Its chunk is kept as bytes, which the
    # garbage collector need not visit, in case another file turns out to share its id.
    simple: list[tuple[Session, str, bytes]] = []
    rest: list[Chunk] = []
    for chunk in chunks:
        path, _, data = chunk
        if not data:
            unopened.setdefault(path.rsplit(os.sep, 3)[1], {})[path] = to_path(path)
            continue
        body = loads(data)
        own = body["identities"][0] if body["harness"] == "claude-code" else None
        if (
            own is None
            or own["session_id"] is None
            or own["agent_id"]
            or plan.roots.archives
            or desktop(path, own["session_id"]) is not None
        ):
            rest.append(chunk)
        else:
            simple.append((_as_read(path, own), path, data))
    others = list(read_heads(rest, plan))
    counts = Counter(head.identity["session_id"] for head in others)
    counts.update(session.session_id for session, _, _ in simple)
    listed = []
    for session, path, data in simple:
        if counts[session.session_id] > 1:
            others += read_heads([(path, [], data)], plan)
            continue
        if below := unopened.pop(session.session_id, None):
            # No caller has seen the session yet, and `replace` costs as much as making it.
            object.__setattr__(session, "subagent_paths", tuple(map(below.get, sorted(below))))
        if not plan.filter or admits(plan, session, [*read_heads([(path, [], data)], plan)]):
            listed.append(session)
    if unopened:
        others += finder.heads([path for paths in unopened.values() for path in paths])
    return listed + [session for session, _ in finder.admitted(others)]
