"""Runs one job in the core and yields its chunks. Light to import, for `grep -l`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agentspoor import _core
from agentspoor._engine.indexes import indexes_for
from agentspoor._engine.plan import Plan
from agentspoor._model.errors import UsageError

if TYPE_CHECKING:
    from agentspoor._engine.requests import Filter, Job, Settings, Shard
    from agentspoor._engine.rows import Chunk, Handoff, ScanAccount
    from agentspoor._model.account import Account

# The core starts no more than this.
_MOST_THREADS = 256


class Scanner:
    """Scans the plan's roots or, for a join, just `files`. The keywords override the plan."""

    def __init__(
        self,
        plan: Plan,
        job: Job,
        *,
        files: Sequence[str] | None = None,
        filter: Filter | None = None,
        threads: int | None = None,
        shard: Shard | None = None,
        indexes: Sequence[str] | None = None,
        relatives: _core.Relatives | None = None,
        spool: _core.Spool | None = None,
    ) -> None:
        options, whole = plan.options, files is None
        self.plan, self.job = plan, job
        self._roots = plan.roots.paths if files is None else files
        self._is_whole = whole
        self._problems = plan.roots.problems if whole else []
        self._progress = options.get("progress") if whole else None
        self._ending: ScanAccount | None = None
        self._account: Account | None = None
        # What the caller wants said in the account.
        self.notes: list[str] = []
        # Whether the notes name the unread stores, as they do when the answer is some kind of "no".
        self.names_unread = False
        if indexes is None:
            searching = whole and options.get("index", True) and job["name"] == "search"
            indexes = indexes_for(self._roots) if searching else []
        if filter is None:
            filter = plan.filter if job["name"] == "heads" else plan.event_filter
        threads = threads or options.get("threads")
        settings: Settings = {
            "filter": filter,
            "masking": plan.masking,
            "threads": threads and min(threads, _MOST_THREADS),
            "listing": bool(options.get("listing")),
            "shard": shard,
        }
        try:
            self._scan = _core.Scan(
                {"job": job, "settings": settings}, self._roots, indexes, relatives, spool
            )
        except _core.Refused as error:
            raise UsageError(self._explain(job, error)) from None

    def _explain(self, job: Job, error: _core.Refused) -> str:
        if error.pattern is None or job["name"] != "search":
            return str(error)
        question = job["question"]
        if question["kind"] == "blame" or question["kind"] == "trace":
            return f"{question['kind']}: {error}"
        if self.plan.is_secret or question["kind"] == "near" or question["kind"] == "values":
            return f"bad regex: {error}"
        return f"bad regex '{self.plan.mask(question['texts'][error.pattern])}': {error}"

    def __iter__(self) -> Iterator[Chunk]:
        try:
            while (chunks := self._scan.poll()) is not None:
                if self._progress:
                    self._progress(*self._scan.progress())
                yield from chunks
        finally:
            self.close()

    def close(self) -> None:
        if (ending := self._scan.finish()) is None:
            return
        ending["errors"].sort(key=lambda e: (e["searched"], e["path"], e["offset"] or 0))
        ending["errors"][:0] = self._problems
        ending["listing"].sort(key=lambda entry: entry["path"])
        ending["complete"] &= not self._problems
        self._ending = ending

    def _ended(self) -> ScanAccount:
        self.close()
        assert self._ending is not None
        return self._ending

    def handoffs(self) -> list[Handoff]:
        """Ends the scan."""
        return self._ended()["handoffs"]

    def unread_stores(self) -> list[str]:
        return [store.folder for store in self.plan.roots.unread] if self._is_whole else []

    def plain_account(self) -> ScanAccount:
        """Ends the scan. This form needs no record, and so no import."""
        return self._ended()

    def account(self) -> Account:
        """While the scan runs, it has only the counts so far and is not complete."""
        from pathlib import Path

        from agentspoor._model.account import Account, Entry, Problem

        if self._ending is None:
            files, size = self._scan.progress()
            return Account(files=files, bytes=size)
        plain, unread = self.plain_account(), self.unread_stores()
        remarks = self.plan.roots.remarks_on_unread() if unread and self.names_unread else ()
        self._account = self._account or Account(
            files=plain["files"],
            bytes=plain["bytes"],
            filtered=plain["filtered"],
            skipped=plain["skipped"],
            failed=plain["failed"],
            errors=tuple(
                Problem(
                    path=Path(e["path"]),
                    offset=e["offset"],
                    reason=e["reason"],
                    searched=e["searched"],
                )
                for e in plain["errors"]
            ),
            errors_omitted=plain["errors_omitted"],
            complete=plain["complete"],
            indexed=plain["indexed"],
            roots=tuple(map(Path, dict.fromkeys(self._roots))),
            unread_stores=tuple(map(Path, unread)),
            notes=(*plain["notes"], *self.notes, *remarks),
            listing=tuple(
                Entry(path=Path(entry["path"]), status=entry["status"], reason=entry["reason"])
                for entry in plain["listing"]
            ),
        )
        return self._account
