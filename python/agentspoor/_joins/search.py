"""A scan whose miss must be trustworthy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

from agentspoor._engine.scanner import Scanner

if TYPE_CHECKING:
    from agentspoor._engine.rows import ProblemRow, ScanAccount

_T = TypeVar("_T")
NOTHING_SEARCHED = "no transcript was searched, so check the PATH and the filters"
_OF_FILES = ("harness", "include")
_OF_EVENTS = ("session_id", "cwd", "since", "until", "tool", "role", "outcome", "subagents_only")
_OF_CALLS = {"tool", "role", "outcome"}


class Search(Scanner):
    """Its account also says why a miss may be no answer to the question that was meant."""

    _is_checked = False
    # The joins turned down every hit that the core gave.
    _is_empty = False

    def watch(self, answers: Iterator[_T]) -> Iterator[_T]:
        """Passes the final answers on, to learn whether there are any."""
        is_empty = True
        for answer in answers:
            is_empty = False
            yield answer
        self._is_empty = is_empty

    def _flags(self, names: tuple[str, ...]) -> str:
        given = (name for name in names if name in self.plan.filter)
        return " and ".join(f"--{name.replace('_', '-')}" for name in given)

    def _remarks_on_miss(self, account: ScanAccount) -> Iterator[str]:
        from agentspoor._model.text import plural

        if account["matched"] and (flags := self._flags(_OF_EVENTS) or self._flags(_OF_FILES)):
            yield f"{flags} removed {plural(account['matched'], 'hit')}"
        else:
            yield from account["hints"]
        if too_old := account["too_old"]:
            yield f"--since left {plural(too_old, 'file')} unopened, as last changed before then"
        if (others := account["filtered"] - too_old) and (flags := self._flags(_OF_FILES)):
            yield f"{flags} left {plural(others, 'file')} unsearched"

    def _untold(self, account: ScanAccount) -> list[ProblemRow]:
        """The files of an unknown harness that may hold a call which was asked for."""
        job, plan = self.job, self.plan
        kind = job["question"]["kind"] if job["name"] == "search" else job["name"]
        is_of_calls = kind in ("blame", "trace")
        was_removed = account["matched"] and plan.filter.keys() & _OF_CALLS
        if plan.is_part or not (account["unclaimed"] and (is_of_calls or was_removed)):
            return []
        from agentspoor._engine.roots import unreadable
        from agentspoor._joins.unknown import REASON, unknown_files

        files = unknown_files(plan)
        if files and not is_of_calls:
            files = sorted({chunk.path for chunk in Scanner(plan, job, files=files, filter={})})
        return [unreadable(path, REASON) for path in files]

    def _check(self, account: ScanAccount) -> None:
        """Work that was handed to a session which the scan did not see makes it incomplete."""
        if account["handoffs"]:
            from agentspoor._harness import harnesses

            unseen = []
            for name, harness in harnesses().items():
                if files := [own["path"] for own in account["handoffs"] if own["harness"] == name]:
                    unseen += harness.unsearched(self.plan, files)
            account["errors"][:0] = unseen
            account["complete"] &= not unseen
        if account["admitted"] and not self._is_empty:
            return
        self.names_unread = True
        account["notes"] += self._remarks_on_miss(account)
        if account["complete"] and not account["transcripts"] and not self.plan.is_part:
            account["complete"] = False
            account["notes"].append(NOTHING_SEARCHED)
        if unknown := self._untold(account):
            account["errors"][:0] = unknown
            account["complete"] = False

    def plain_account(self) -> ScanAccount:
        account = super().plain_account()
        if not self._is_checked:
            self._is_checked = True
            self._check(account)
        return account
