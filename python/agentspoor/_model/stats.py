"""What `stats` returns."""

from dataclasses import field
from datetime import datetime
from typing import Any

from agentspoor._model.account import Account
from agentspoor._model.record import Record, record


@record
class Tokens(Record):
    """None was not recorded. `input` is as the harness counts it; `total_input` has the cache."""

    input: int | None
    output: int | None
    cache_read: int | None
    cache_write: int | None
    reasoning: int | None
    total_input: int | None


@record
class Stats(Record):
    """The figures of a session, an agent or a store. `agents` has those of each agent."""

    harness: str | None
    session_id: str | None
    agent_id: str | None
    sessions: int
    user_messages: int
    tool_calls: int
    tool_calls_by_name: dict[str, int] = field(hash=False)
    failed_calls: int
    denied_calls: int
    event_counts: dict[str, int] = field(hash=False)
    tokens: Tokens
    models: tuple[str, ...]
    started: datetime | None
    ended: datetime | None
    final_answer: str | None
    agents: tuple["Stats", ...] = ()
    host: str | None = None
    account: Account | None = field(default=None, compare=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        fields = Record.to_dict(self)
        del fields["account"]
        return fields
