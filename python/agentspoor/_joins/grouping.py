"""Groups the identities of files into sessions."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from agentspoor._joins.overlay import Overlay
from agentspoor._json import loads, read_object
from agentspoor._plan import Plan
from agentspoor._records import Session
from agentspoor._roots import COWORK_STORE, DESKTOP_STORE
from agentspoor._scanner import Chunk
from agentspoor._times import from_micros

# These can hold the same session. It is listed once, under the first that has it.
_PREFERRED = ("claude-cowork", "claude-desktop", "claude-code", "cursor")
_METADATA = {"Desktop metadata": "claude-desktop", "Cowork metadata": "claude-cowork"}
_STORES = {DESKTOP_STORE: "Desktop metadata", COWORK_STORE: "Cowork metadata"}
_TEXTS = ("cwd", "version", "title", "first_prompt", "model", "permission_mode", "branch")
_FROM_APP = {
    "title": "title",
    "model": "model",
    "permission_mode": "permissionMode",
    "branch": "branch",
}


class Head(NamedTuple):
    path: str
    harness: str
    kind: str
    identity: dict[str, Any]
    records: int

    @property
    def is_metadata(self) -> bool:
        return self.kind in _METADATA

    @property
    def is_database(self) -> bool:
        return self.kind == "converted" and ".txt" not in os.path.basename(self.path)


def is_superseded(path: str) -> bool:
    """Whether this is an earlier version that an archive kept."""
    return ".v" in path[-8:] and os.path.splitext(path)[1].removeprefix(".v").isdigit()


def _from_app(meta: dict[str, Any], plan: Plan) -> dict[str, Any]:
    texts = {field: meta.get(name) for field, name in _FROM_APP.items()}
    return {
        field: plan.mask(text) for field, text in texts.items() if text and isinstance(text, str)
    }


def _metadata_head(path: str, kind: str, plan: Plan) -> Head:
    try:
        meta = read_object(path)
    except (OSError, ValueError):
        meta = {}
    own = meta.get("sessionId") or os.path.basename(path).partition(".json")[0]
    session = meta.get("cliSessionId") if kind == "Desktop metadata" else None
    identity: dict[str, Any] = dict.fromkeys((*_TEXTS, "agent_id")) | _from_app(meta, plan)
    identity["session_id"] = str(session or own).removeprefix("local_")
    identity["app_id"] = f"local_{str(own).removeprefix('local_')}"
    identity["cwd"] = meta["cwd"] if isinstance(meta.get("cwd"), str) else None
    for field, name in (("started", "createdAt"), ("updated", "lastActivityAt")):
        stamp = meta.get(name)
        identity[field] = (
            int(stamp * 1000) if isinstance(stamp, int | float) and 0 < stamp < 2e14 else None
        )
    return Head(path, _METADATA[kind], kind, identity, 0)


def metadata_head(path: str, plan: Plan) -> Head | None:
    """The head of a file that the user named, if it is an app's metadata."""
    name, folders = os.path.basename(path), path.split(os.sep)
    kinds = [kind for store, kind in _STORES.items() if store in folders]
    fits = kinds and name.startswith("local_") and name.endswith(".json")
    return _metadata_head(path, kinds[0], plan) if fits else None


def read_heads(chunks: Iterable[Chunk], plan: Plan) -> Iterator[Head]:
    for path, _, data in chunks:
        body = loads(data)
        if body["class"] in _METADATA:
            yield _metadata_head(path, body["class"], plan)
            continue
        for identity in body["identities"]:
            yield Head(path, body["harness"], body["class"], identity, body.get("records", 0))


def copy_name(harness: str, path: str, started: int | None) -> str:
    """Equal for the files that hold the same records of one agent."""
    if harness in ("cursor", "copilot", "antigravity"):
        return ""
    name = path.rpartition(os.sep)[2].partition(".json")[0]
    if harness == "codex":
        return name
    # The pieces of one agent share a name too, but each starts at its own time.
    return f"{name} {started}" if harness == "claude-code" and started else path


def _rank(head: Head) -> tuple[Any, ...]:
    """The file that best stands for an agent comes first."""
    name = os.path.basename(head.path)
    full_database = head.is_database and head.identity["first_prompt"]
    return (
        head.is_metadata,
        _PREFERRED.index(head.harness) if head.harness in _PREFERRED else 0,
        is_superseded(head.path),
        not full_database,
        head.kind == "converted" or name.startswith(("audit.", "chat_history.")),
        # Copilot leaves its older forms behind when it carries a session over.
        head.harness == "copilot" and not name.startswith("events."),
        head.identity["started"] is None,
        head.identity["started"] or 0,
        "archived_sessions" in head.path,
        head.path,
    )


def ranked(heads: Iterable[Head]) -> list[Head]:
    heads = list(heads)
    return sorted(heads, key=_rank) if len(heads) > 1 else heads


def rehomed(heads: Iterable[Head]) -> list[Head]:
    """Cursor may keep a child's transcript at the top level, where only its database says whose."""
    heads = list(heads)
    children = {
        head.identity["agent_id"]: head.identity["session_id"]
        for head in heads
        if head.kind == "converted" and head.is_database and head.identity["agent_id"]
    }
    for i, head in enumerate(heads if children else ()):
        own = head.identity["agent_id"] or head.identity["session_id"]
        if head.harness == "cursor" and own in children:
            moved = {"session_id": children[own], "agent_id": own}
            heads[i] = head._replace(identity=head.identity | moved)
    return heads


def _lingtai_folder(head: Head) -> str:
    """An agent folder's name is all the id that some LingTai sessions have, and names repeat."""
    folder = os.path.dirname(head.path)
    own = os.path.basename(folder) in ("logs", "history")
    for _ in range(own + 2 * bool(head.identity["agent_id"])):
        folder = os.path.dirname(folder)
    return folder


def group_heads(heads: Iterable[Head], overlay: Overlay) -> list[list[Head]]:
    groups: dict[tuple[Any, ...], list[Head]] = {}
    for head in rehomed(heads):
        session = head.identity["session_id"]
        # A database with no sessions in it has nothing to list.
        if session is not None or head.kind == "transcript":
            family = "" if head.harness in _PREFERRED else head.harness
            place = _lingtai_folder(head) if family == "lingtai" else ""
            key = (family, session or head.path, place, overlay.host(head.path))
            groups.setdefault(key, []).append(head)
    return list(groups.values())


def make_session(heads: list[Head], plan: Plan, overlay: Overlay) -> Session:
    own = ranked(head for head in heads if not head.identity["agent_id"])
    below = sorted((head for head in heads if head.identity["agent_id"]), key=lambda h: h.path)
    mains = [head for head in own if not head.is_metadata]
    first = (mains or below or own)[0]
    known = [head.identity for head in (own if mains else [*own, *below])]
    fields: dict[str, Any] = {
        name: next((i[name] for i in known if i[name]), None) for name in _TEXTS
    }
    harness = first.harness
    session = first.identity["session_id"] or os.path.basename(first.path).partition(".json")[0]
    if harness == "claude-code" and (meta := overlay.desktop(first.path, session)) is not None:
        harness = "claude-desktop"
        fields |= _from_app(meta, plan)
    for head in own:
        if head.is_metadata and _PREFERRED.index(head.harness) <= _PREFERRED.index(harness):
            harness = head.harness
            fields |= {name: head.identity[name] for name in _FROM_APP if head.identity[name]}
    subagents = dict.fromkeys(head.path for head in below if not mains or head.path != first.path)
    others = dict.fromkeys(
        h.path for h in mains if h.path != first.path and h.path not in subagents
    )
    return Session(
        harness=harness,
        session_id=session,
        path=Path(first.path),
        subagent_paths=tuple(map(Path, subagents)),
        other_paths=tuple(map(Path, others)),
        started=from_micros(min((i["started"] for i in known if i["started"]), default=None)),
        updated=from_micros(max((i["updated"] for i in known if i["updated"]), default=None)),
        orphan=bool(below) and not mains,
        expired=not below and not mains,
        host=overlay.host(first.path),
        **fields,
    )
