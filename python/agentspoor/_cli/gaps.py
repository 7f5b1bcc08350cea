"""Places that could not be read, folded so that each reason is given once."""

from collections.abc import Iterable, Sequence

from agentspoor._cli.output import warn
from agentspoor._model.account import Problem


def _spot(problem: Problem) -> str:
    offset = "" if problem.offset is None else f" at byte {problem.offset:,}"
    return f"{f'{problem.host}:' if problem.host else ''}{problem.path}{offset}"


def spelled(problem: Problem) -> str:
    return f"{_spot(problem)}: {problem.reason}"


def folded(problems: Iterable[Problem]) -> list[str]:
    """One line for each reason, with its first place."""
    alike: dict[str, list[Problem]] = {}
    for problem in problems:
        alike.setdefault(problem.reason, []).append(problem)
    return [
        f"{_spot(first)} and {len(rest):,} more: {reason}" if rest else spelled(first)
        for reason, (first, *rest) in alike.items()
    ]


def warn_of(problems: Sequence[Problem]) -> None:
    """For a command that has no account, and so no -v."""
    gaps = folded(problems)
    for gap in gaps:
        warn(gap)
    if len(gaps) < len(problems):
        warn("--json lists every place")
