"""A query's options, checked once: what to walk, what to filter and what to mask."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from agentspoor import _core
from agentspoor._engine import HARNESSES
from agentspoor._engine.questions import as_text
from agentspoor._engine.roots import Roots
from agentspoor._model.errors import AmbiguousIdError, UsageError
from agentspoor._model.options import OUTCOMES, ROLES, Names, Options, Paths

if TYPE_CHECKING:
    from agentspoor._engine.requests import Filter, Masking, Patterns


def _names(value: Names, option: str, known: Iterable[str] | None = None) -> list[str]:
    given = [value] if isinstance(value, str) else list(value or ())
    names = (
        given if option == "--include" else [n.strip() for each in given for n in each.split(",")]
    )
    for name in names:
        if known is not None and name not in known:
            raise UsageError(f"{option}: {name!r} is not one of {', '.join(known)}")
    return list(map(as_text, names))


def _folder(given: str) -> str:
    """Absolute and without `..`. It may be a folder of another system than this one."""
    if given[1:2] == ":" or given.startswith("\\"):
        import ntpath

        return ntpath.normpath(given)
    if given.startswith("/"):
        import posixpath

        return posixpath.normpath(given)
    return os.path.abspath(os.path.expanduser(given))


def _filter(options: Options) -> Filter:
    made: Filter = {}
    if harnesses := _names(options.get("harness"), "--harness", sorted(HARNESSES)):
        made["harness"] = harnesses
    if roles := _names(options.get("role"), "--role", ROLES):
        made["role"] = roles
    if outcomes := _names(options.get("outcome"), "--outcome", OUTCOMES):
        made["outcome"] = outcomes
    if tools := _names(options.get("tool"), "--tool"):
        made["tool"] = tools
    if globs := _names(options.get("include"), "--include"):
        made["include"] = globs
    if prefix := options.get("session_id"):
        made["session_id"] = as_text(prefix).strip()
    if options.get("subagents_only"):
        made["subagents_only"] = True
    if (cwd := options.get("cwd")) is not None:
        made["cwd"] = as_text(_folder(os.fsdecode(cwd)))
    since, until = options.get("since"), options.get("until")
    if since is not None or until is not None:
        from agentspoor._model.times import parse_when, to_micros

        if since is not None:
            made["since"] = to_micros(parse_when(since, "--since"))
        if until is not None:
            made["until"] = to_micros(parse_when(until, "--until", end_of_day=True))
    if made.get("since", 0) > made.get("until", float("inf")):
        raise UsageError("--since is later than --until, so nothing could match")
    return made


class Plan:
    def __init__(
        self,
        paths: Paths,
        options: Options,
        secret: Patterns | None = None,
        *,
        unread_will_do: bool = False,
    ) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        threads = options.get("threads")
        if threads is not None and threads < 1:
            raise UsageError("--threads must be at least 1")
        self.options = options
        self.filter = _filter(options)
        # Other workers search the rest, so this one need not have any transcript.
        self.is_part = False
        self.is_secret = secret is not None
        self.masking: Masking = {"reveal": bool(options.get("reveal")), "secret": secret}
        # Harnesses that were not asked for, but write the transcripts of one that was. Only a
        # join can tell which of their sessions are wanted.
        self.unasked: set[str] = set()
        self._add_writers()
        try:
            self.mask = _core.Masker(self.masking).mask
        except _core.Refused as error:
            raise UsageError(f"bad regex: {error}") from None
        try:
            self.roots = Roots(paths, options, unread_will_do=unread_will_do)
        except UsageError as error:
            # A secret given in the wrong place ends up as a PATH.
            raise type(error)(self.mask(str(error))) from None

    def _add_writers(self) -> None:
        asked = set(self.filter.get("harness", ()))
        for name, description in HARNESSES.items():
            if (writer := description["writes_as"]) and asked & {name, writer}:
                self.filter["harness"] += [name, writer]
                self.unasked |= {writer} - asked

    @cached_property
    def event_filter(self) -> Filter:
        """The filter with its session id as records have it, which an app's own id is not."""
        prefix = self.filter.get("session_id")
        ids = _core.recorded_ids(prefix.lower(), self.roots.paths) if prefix else None
        if ids is None:
            return self.filter
        if len(ids) > 1:
            message = f"--session-id {prefix} fits {len(ids)} sessions; give more of the id"
            raise AmbiguousIdError(message, ids)
        return {**self.filter, "session_id": ids[0]}

    @cached_property
    def session_filter(self) -> _core.SessionFilter:
        return _core.SessionFilter(self.filter)

    def refuse_event_filters(self) -> None:
        if self.filter.keys() & {"tool", "role", "outcome"}:
            raise UsageError(
                "--outcome, --tool and --role select events; a session's header has none"
            )

    def with_secret(self, secret: Patterns) -> Plan:
        """The same plan, with these texts masked in transcript text as well."""
        import copy

        plan = copy.copy(self)
        plan.masking = {"reveal": self.masking["reveal"], "secret": secret}
        plan.mask = _core.Masker(plan.masking).mask
        return plan
