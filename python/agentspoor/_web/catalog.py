"""The dashboard's sessions. A request names one by an opaque key, and never by a path."""

from __future__ import annotations

import hashlib
import threading
from collections import defaultdict
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentspoor._api.sessions import sessions
from agentspoor._model.json import dumps
from agentspoor._model.times import rfc3339
from agentspoor._web import page
from agentspoor._web.conversation import title_of

if TYPE_CHECKING:
    from agentspoor._model.options import Options, Paths
    from agentspoor._model.records import Finding, Session


class Listing:
    """The sessions as they were at one moment."""

    def __init__(self, paths: Paths, options: Options) -> None:
        with sessions(paths, **options) as found:
            self.sessions = {_key(session): session for session in found}
            account = found.account.to_dict()
        self._keys: defaultdict[str | None, list[str]] = defaultdict(list)
        for key, session in self.sessions.items():
            self._keys[session.session_id].append(key)
        # The answers of `marks`, which hold as long as this listing does.
        self.marks: dict[str, bytes] = {}
        rows = [_row(key, session) for key, session in self.sessions.items()]
        self.json = dumps(
            {"sessions": rows, "account": account, "read": rfc3339(datetime.now(UTC))}
        )

    @cached_property
    def _by_path(self) -> dict[Path, str | None]:
        """None for a database, or any other file that holds several sessions."""
        owners: dict[Path, str | None] = {}
        for key, session in self.sessions.items():
            for file in set(_files(session)):
                owners[file] = None if file in owners else key
        return owners

    def key_of(self, finding: Finding) -> str | None:
        return self.key_at(finding.session_id, finding.path)

    def key_at(self, session_id: str | None, path: Path) -> str | None:
        """A record's session. Copies of a store repeat ids, and then the place decides."""
        keys = self._keys.get(session_id, [])
        if len(keys) < 2:
            # A file in which the session id changes is listed under one of them.
            return keys[0] if keys else self._by_path.get(path)

        above = {path, *path.parents}

        def nearness(key: str) -> int:
            files = _files(self.sessions[key])
            return max(len(above & {file, *file.parents}) for file in files)

        best, second, *_ = sorted(keys, key=nearness, reverse=True)
        return best if nearness(best) > nearness(second) else None


class Catalog:
    """The latest listing, read once however many requests wait for it."""

    def __init__(self, paths: Paths, options: Options) -> None:
        self.paths, self.options = paths, options
        self._listing: Listing | None = None
        self._lock = threading.Lock()

    def listing(self, *, refresh: bool = False) -> Listing:
        seen = self._listing
        if seen and not refresh:
            return seen
        with self._lock:
            if self._listing is None or self._listing is seen:
                self._listing = Listing(self.paths, self.options)
            return self._listing


def _files(session: Session) -> tuple[Path, ...]:
    return session.path, *session.subagent_paths, *session.other_paths


def _key(session: Session) -> str:
    identity = (session.harness, session.session_id, str(session.path))
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:20]


def _row(key: str, session: Session) -> dict[str, Any]:
    return page.known(
        key=key,
        id=session.session_id,
        harness=session.harness,
        title=title_of(session),
        cwd=session.cwd,
        branch=session.branch,
        model=session.model,
        agents=len(session.subagent_paths),
        started=page.millis(session.started),
        updated=page.millis(session.updated),
        orphan=session.orphan or None,
        expired=session.expired or None,
    )
