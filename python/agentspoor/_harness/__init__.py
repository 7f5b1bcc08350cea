"""The joins that only one harness needs. Its fixed facts come from the core.

A harness that needs none has no module here, and no line below.
"""

from agentspoor._engine import HARNESSES
from agentspoor._harness.base import Harness
from agentspoor._harness.claude_code import ClaudeCode, ClaudeFormat
from agentspoor._harness.gemini_cli import GeminiCli
from agentspoor._harness.lingtai import LingTai

__all__ = ["Harness", "harnesses"]

_JOINS: dict[str | None, type[Harness]] = {
    "claude-code": ClaudeCode,
    "claude-cowork": ClaudeFormat,
    "gemini-cli": GeminiCli,
    "lingtai": LingTai,
}


def harnesses() -> dict[str | None, Harness]:
    """Each harness by name, and under None a stand-in for files of no known harness.

    They remember what they read, so each query takes a new set.
    """
    return {name: _JOINS.get(name, Harness)(name) for name in (*HARNESSES, None)}
