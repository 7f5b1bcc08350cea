"""The state file of `hunt`: what has been reported, and which files need not be read again.

It is a SQLite database, so a kill leaves it as the last finished run did. docs/hunting.md has
its format.
"""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from agentspoor._model.errors import AgentspoorError, UsageError
from agentspoor._model.records import Alert

_APPLICATION = int.from_bytes(b"spor")
_FORMAT = 1
_TABLES = (
    "alerts (id TEXT PRIMARY KEY, outcome TEXT, reason TEXT) WITHOUT ROWID",
    "files (path BLOB PRIMARY KEY, version INTEGER) WITHOUT ROWID",
    "steps (session BLOB, path BLOB, PRIMARY KEY (session, path)) WITHOUT ROWID",
    "question (digest BLOB, since INTEGER)",
)
# Seconds to wait for another hunt that is using the file.
_PATIENCE = 30
_ALWAYS = -(2**63)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="backslashreplace")).digest()[:16]


def _is_news(alert: Alert, outcome: str | None, reason: str | None) -> bool:
    """A copy of a call may lack its result, which takes nothing back."""
    if alert.outcome != "unknown":
        return alert.outcome != outcome
    return outcome == "unknown" and alert.outcome_reason not in (reason, "no-result", "running")


class Ledger:
    """Without a path it lasts as long as the process."""

    def __init__(self, path: str | None) -> None:
        self.path = path and os.path.abspath(os.path.expanduser(path))
        if path is not None:
            self._create()
        with self._explained():
            self._db = sqlite3.connect(
                self.path or ":memory:", _PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            with self.round():
                self._check()
        except BaseException:
            self.close()
            raise

    def _create(self) -> None:
        if not self.path:
            raise UsageError("--state needs the name of a file")
        try:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
            if os.path.isfile(self.path) and not os.path.getsize(self.path):
                os.chmod(self.path, 0o600)
        except OSError as error:
            raise UsageError(f"--state: cannot write {self.path}: {error.strerror}") from None

    def _foreign(self) -> UsageError:
        return UsageError(f"--state: {self.path} is not a state file of hunt; it was left as it is")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", None)
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from None
            cause = {
                sqlite3.SQLITE_BUSY: "another hunt is using it",
                sqlite3.SQLITE_CORRUPT: "it is damaged; without it, every alert comes once more",
            }.get(code or 0, error)
            raise AgentspoorError(f"--state: {self.path}: {cause}") from None

    def _one(self, query: str) -> int:
        value: int = self._db.execute(query).fetchone()[0]
        return value

    def _check(self) -> None:
        if not self._one("SELECT count(*) FROM sqlite_master"):
            for table in _TABLES:
                self._db.execute(f"CREATE TABLE {table}")
            self._db.execute(f"PRAGMA application_id = {_APPLICATION}")
            self._db.execute(f"PRAGMA user_version = {_FORMAT}")
        elif self._one("PRAGMA application_id") != _APPLICATION:
            raise self._foreign()
        elif (own := self._one("PRAGMA user_version")) > _FORMAT:
            raise UsageError(f"--state: {self.path} has format {own}; upgrade agentspoor to use it")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def round(self) -> Iterator[None]:
        """Nothing that is noted within it lasts unless it ends well."""
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def versions(self, question: str, since: int | None) -> list[int]:
        """Those of the files that have been read for this question, or for a wider period."""
        digest, since = _digest(question), _ALWAYS if since is None else since
        before = self._db.execute("SELECT digest, since FROM question").fetchone()
        if before is None or before[0] != digest or since < before[1]:
            self._db.execute("DELETE FROM files")
            self._db.execute("DELETE FROM steps")
        if before != (digest, since):
            self._db.execute("DELETE FROM question")
            self._db.execute("INSERT INTO question VALUES (?, ?)", (digest, since))
        return [version for (version,) in self._db.execute("SELECT version FROM files")]

    def note_file(self, path: str, version: int | None) -> None:
        """With no version, it will be read again."""
        if version is None:
            self._db.execute("DELETE FROM files WHERE path = ?", (os.fsencode(path),))
        else:
            self._db.execute("REPLACE INTO files VALUES (?, ?)", (os.fsencode(path), version))

    def with_steps(self, steps: Iterable[tuple[str, str]]) -> set[str]:
        """Notes each session with a file that holds a step, and gives all such files of theirs."""
        pairs = [(_digest(session), os.fsencode(path)) for session, path in steps]
        self._db.executemany("INSERT OR IGNORE INTO steps VALUES (?, ?)", pairs)
        query = "SELECT path FROM steps WHERE session = ?"
        sessions = {session for session, _ in pairs}
        return {os.fsdecode(p) for own in sessions for (p,) in self._db.execute(query, (own,))}

    def __contains__(self, alert_id: object) -> bool:
        return bool(self._db.execute("SELECT 1 FROM alerts WHERE id = ?", (alert_id,)).fetchone())

    def news(self, alerts: Iterable[Alert]) -> Iterator[Alert]:
        """Those that are new, and as updates those whose calls have since ended."""
        for alert in alerts:
            with self._explained():
                query = "SELECT outcome, reason FROM alerts WHERE id = ?"
                before = self._db.execute(query, (alert.alert_id,)).fetchone()
                if before and not _is_news(alert, *before):
                    continue
                now = (alert.alert_id, alert.outcome, alert.outcome_reason)
                self._db.execute("REPLACE INTO alerts VALUES (?, ?, ?)", now)
            yield replace(alert, update=True) if before else alert
