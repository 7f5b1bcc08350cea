"""What the joins may ask of a harness, with the answers of one that has nothing to add."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._engine import HARNESSES, UNRECOGNISED

if TYPE_CHECKING:
    from agentspoor._engine.outlines import Actor, Outline, Outlines
    from agentspoor._engine.plan import Plan
    from agentspoor._engine.rows import ProblemRow, Row


class Sidecar(NamedTuple):
    """What a file beside a subagent's transcript says about that agent."""

    agent_type: str | None = None
    description: str | None = None
    call_id: str | None = None
    parent_id: str | None = None
    # Where that parent's transcript would be.
    parent_transcript: str | None = None
    # Another name by which its spawning call may know it.
    alias: str | None = None
    # It opens with a copy of its parent's history.
    is_fork: bool = False
    # A person's command started it, and no call did.
    is_typed: bool = False


class App(NamedTuple):
    """The app that a session was run from, and what it says about it. Not yet masked."""

    harness: str
    title: str | None
    model: str | None
    permission_mode: str | None
    branch: str | None


class Handoffs:
    """The sessions of other harnesses that one harness started."""

    def agent_behind(self, row: Row, path: str) -> Actor | None:
        """The agent that had this row's work done, given the file that the row is in."""
        return None


class Harness:
    """No method may raise on a file that is missing or damaged."""

    def __init__(self, name: str | None) -> None:
        self.facts = HARNESSES[name] if name else UNRECOGNISED

    def app(self, path: str, session_id: str | None) -> App | None:
        """The app whose metadata claims this session, given one of its files."""
        return None

    def job(self, path: str, session_id: str | None) -> str | None:
        """The background job that ran this session, given one of its files."""
        return None

    def sidecar(self, transcript: str) -> Sidecar | None:
        """None if the transcript has none, or nothing in it can be read."""
        return None

    def expects_sidecar(self, transcript: str) -> bool:
        """Whether today's versions write one for a subagent whose transcript lies here."""
        return False

    def own_agent(self, agent_id: str) -> str | None:
        """What to call an agent that the harness starts itself, with no call, if this is one."""
        return None

    def replays(self, agent_id: str, transcript: str) -> bool:
        """Whether this agent's records may be copies of those of the agent above it."""
        return False

    def subagents_beside(self, transcript: str) -> dict[str, str]:
        """By id, the agents whose transcripts lie where only this one's subagents are put."""
        return {}

    def family_scope(self, transcript: str) -> str | None:
        """Equal for the transcripts of a session that have the same relatives and originals.

        None if all have the same relatives, and each may have originals of its own.
        """
        return None

    def id_scope(self, path: str, *, is_subagent: bool) -> str | None:
        """The folder outside which the same session id may mean another session."""
        return None

    def agent_place(self, transcript: Path) -> Path:
        """Equal for the transcripts of one agent."""
        return transcript

    def retention_days(self, transcript: str) -> int | None:
        """After how many days the harness will delete this transcript, if it does."""
        return self.facts["retention_days"]

    def has_spill(self, outline: Outline, name: str) -> bool:
        """Whether the spill file that a result in this transcript promises is still there."""
        return True

    def handed_to(self, transcript: str) -> str | None:
        """The session, of another harness, whose calls this transcript only previews."""
        return None

    def handoffs(self, files: Iterable[str], outlines: Outlines) -> Handoffs:
        """`files` are those of its handoffs that a scan came by."""
        return Handoffs()

    def unsearched(self, plan: Plan, files: Iterable[str]) -> list[ProblemRow]:
        """The work that these handoffs name, and that a search with this plan did not see."""
        return []
