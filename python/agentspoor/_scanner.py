"""Runs one job in the core and yields its chunks. Light to import, for `grep -l`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from agentspoor import _core
from agentspoor._errors import UsageError
from agentspoor._index_place import indexes_for
from agentspoor._plan import Plan

if TYPE_CHECKING:
    from agentspoor._account import Account

Chunk = tuple[str, list[str], bytes]


class Scanner:
    """Scans the plan's roots or, for a join, just `files`. `request` overrides the plan."""

    def __init__(
        self,
        plan: Plan,
        job: Any,
        *,
        files: Sequence[str] | None = None,
        indexes: Sequence[str] | None = None,
        **request: Any,
    ) -> None:
        options, whole = plan.options, files is None
        self._plan = plan
        self._roots = plan.roots.paths if files is None else files
        self._problems = plan.roots.problems if whole else []
        self._progress = options.get("progress") if whole else None
        self._fields: dict[str, Any] | None = None
        self._account: Account | None = None
        self._is_search = whole and ("search" in job or job == "values")
        self.landmarks: list[str] = []
        # What the caller wants said in the account.
        self.notes: list[str] = []
        if indexes is None:
            searching = whole and options.get("index", True) and "search" in job
            indexes = indexes_for(self._roots) if searching else []
        request = {
            "job": job,
            "filter": plan.filter,
            "masking": plan.masking,
            "threads": options.get("threads"),
            "listing": bool(options.get("listing")),
            **request,
        }
        prefix = request["filter"].get("session_id", "")
        if prefix.startswith("local_") and "heads" not in job:
            from agentspoor._joins.desktop import recorded_id

            request["filter"] = request["filter"] | {
                "session_id": recorded_id(prefix, plan.roots.paths)
            }
        try:
            self._scan = _core.Scan(_core.to_json(request), self._roots, indexes)
        except ValueError as error:
            raise UsageError(self._explain(job, *error.args)) from None

    def _explain(self, job: Any, pattern: int | None, reason: str) -> str:
        if pattern is None:
            return reason
        question = job["search"]["question"]
        texts = (question.get("text") or question.get("raw") or {}).get("texts")
        if self._plan.is_secret or not texts:
            return f"bad regex: {reason}"
        return f"bad regex '{self._plan.mask(texts[pattern])}': {reason}"

    def __iter__(self) -> Iterator[Chunk]:
        try:
            while (chunks := self._scan.poll()) is not None:
                if self._progress:
                    self._progress(*self._scan.progress())
                yield from chunks
        finally:
            self.close()

    def close(self) -> None:
        if (fields := self._scan.finish()) is None:
            return
        self.landmarks = fields.pop("landmarks")
        problems = self._problems
        if self.landmarks and self._is_search:
            from agentspoor._joins.unsearched import unsearched_runs

            problems = problems + unsearched_runs(self._plan, self.landmarks)
        early = [(path, None, reason, False) for path, reason in problems]
        errors = sorted(fields["errors"], key=lambda error: (error[3], error[0], error[1] or 0))
        fields["errors"] = early + errors
        fields["listing"].sort()
        fields["complete"] &= not early
        fields["roots"] = list(dict.fromkeys(self._roots))
        self._fields = fields

    @property
    def fields(self) -> dict[str, Any]:
        """The account as plain values, once the scan has ended."""
        self.close()
        assert self._fields is not None
        return self._fields

    def account(self) -> Account:
        """While the scan runs, it has only the counts so far and is not complete."""
        from agentspoor._account import Account, make_account

        if self._fields is None:
            files, size = self._scan.progress()
            return Account(files=files, bytes=size)
        self._account = self._account or make_account(
            self._fields | {"notes": self._fields["notes"] + self.notes}
        )
        return self._account
