"""What a call's copies and the other pieces of its transcript add to its verdict."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import Source, read_events
from agentspoor._engine.files import may_read
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.chains import Chains
from agentspoor._joins.copies import Group
from agentspoor._joins.overlay import Overlay

if TYPE_CHECKING:
    from agentspoor._engine.rows import HitRow, Row


def _take(row: HitRow, other: Row) -> None:
    row["outcome"], row["outcome_reason"] = other["outcome"], other["outcome_reason"]
    row["exit_code"], row["allowed_by"] = other["exit_code"], other["allowed_by"]


class Verdicts:
    def __init__(self, overlay: Overlay, chains: Chains) -> None:
        self._overlay, self._chains = overlay, chains
        self._other_pieces = lru_cache(256)(self._read_other_pieces)

    def _read_other_pieces(
        self, harness: str | None, transcript: str, session: str | None
    ) -> dict[str | None, Row]:
        """An agent that moves to a worktree goes on in a file of the same name."""
        named = self._chains.family(harness, transcript, session).by_name
        alike = named.get(os.path.basename(transcript), ())
        pieces = [path for path in alike if path != transcript and may_read(path)]
        results: dict[str | None, Row] = {}
        if pieces:
            scanner = Scanner(self._overlay.plan, {"name": "events"}, files=pieces, filter={})
            for event, _ in read_events(scanner):
                if event["type"] == "result":
                    event["text"] = ""
                    results.setdefault(event["call_id"], event)
        return results

    def _in_another_piece(self, row: HitRow, source: Source) -> Row | None:
        moves = self._overlay.harnesses[source.harness].facts["agents_move"]
        if not (moves and row["agent_id"] and row["call_id"]):
            return None
        results = self._other_pieces(source.harness, source.transcript, row["session_id"])
        return results.get(row["call_id"])

    def complete(self, group: Group) -> None:
        row = group.row
        if row["outcome"] == "unknown":
            known = (copy for copy, _ in group.copies if copy["outcome"] != "unknown")
            if copy := next(known, None):
                _take(row, copy)
                row["error"] = copy["error"]
            elif result := self._in_another_piece(row, group.source):
                _take(row, result)
        if (row["blamed"] or row["raised"]) and row["ran_instead"] is not None:
            rows = [row, *(copy for copy, _ in group.copies)]
            # The hook's version lacks what was found, or nothing says what it was.
            if all(each["origin"] != "rewritten" for each in rows):
                row["outcome"] = "denied" if row["ran_instead"] else "unknown"
                row["outcome_reason"] = "hook" if row["ran_instead"] else "unrecognised"
                row["exit_code"] = row["allowed_by"] = row["error"] = None
