"""A query's options, checked once: what to walk, what to filter and what to mask."""

import os
from collections.abc import Iterable
from typing import Any

from agentspoor import _core
from agentspoor._errors import UsageError
from agentspoor._options import Names, Options, Paths
from agentspoor._roots import Roots

ROLES = ("did", "saw", "said", "asked", "context", "fragment")


def _names(value: Names, option: str, known: Iterable[str] | None = None) -> list[str]:
    given = [value] if isinstance(value, str) else list(value or ())
    names = (
        given if option == "--include" else [n.strip() for each in given for n in each.split(",")]
    )
    for name in names:
        if known is not None and name not in known:
            raise UsageError(f"{option}: {name!r} is not one of {', '.join(known)}")
    return names


def _filter(options: Options) -> dict[str, Any]:
    made: dict[str, Any] = {
        "harness": _names(options.get("harness"), "--harness", sorted(_core.HARNESSES)),
        "role": _names(options.get("role"), "--role", ROLES),
        "tool": _names(options.get("tool"), "--tool"),
        "include": _names(options.get("include"), "--include"),
        "session_id": options.get("session_id"),
        "subagents_only": bool(options.get("subagents_only")),
    }
    if (cwd := options.get("cwd")) is not None:
        cwd = os.fsdecode(cwd)
        recorded_elsewhere = cwd[1:2] == ":" or cwd.startswith(("/", "\\"))
        made["cwd"] = cwd if recorded_elsewhere else os.path.abspath(os.path.expanduser(cwd))
    for name, value in (("since", options.get("since")), ("until", options.get("until"))):
        if value is not None:
            from agentspoor._times import parse_when, to_micros

            made[name] = to_micros(parse_when(value, f"--{name}", end_of_day=name == "until"))
    if made.get("since", 0) > made.get("until", float("inf")):
        raise UsageError("--since is later than --until, so nothing could match")
    return {name: value for name, value in made.items() if value or (name in ("since", "until"))}


def patterns(text: str | Iterable[str], *, regex: bool, ignore_case: bool) -> dict[str, Any]:
    texts = [text] if isinstance(text, str) else list(text)
    if not all(isinstance(each, str) for each in texts):
        raise TypeError("a pattern must be a str")
    if not texts or not all(texts):
        raise UsageError("the pattern is empty")
    return {"texts": texts, "regex": bool(regex), "ignore_case": bool(ignore_case)}


class Plan:
    def __init__(
        self, paths: Paths, options: Options, secret: dict[str, Any] | None = None
    ) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        threads = options.get("threads")
        if threads is not None and threads < 1:
            raise UsageError("--threads must be at least 1")
        self.options = options
        self.filter = _filter(options)
        self.is_secret = secret is not None
        self.masking = {"reveal": bool(options.get("reveal")), "secret": secret}
        # Only Desktop's metadata tells its sessions from other Claude Code ones.
        harnesses = self.filter.get("harness", [])
        self.desktop_only = "claude-desktop" in harnesses and "claude-code" not in harnesses
        if {"claude-desktop", "claude-code"} & set(harnesses):
            self.filter["harness"] = [*harnesses, "claude-desktop", "claude-code"]
        try:
            self.mask = _core.Masker(_core.to_json(self.masking)).mask
        except ValueError as error:
            raise UsageError(f"bad regex: {error.args[1]}") from None
        try:
            self.roots = Roots(paths, options)
        except UsageError as error:
            # A secret given in the wrong place ends up as a PATH.
            raise type(error)(self.mask(str(error))) from None

    def hiding(self, texts: dict[str, Any]) -> "Plan":
        """The same plan, with these texts masked in transcript text as well."""
        import copy

        plan = copy.copy(self)
        plan.masking = {**self.masking, "secret": texts}
        plan.mask = _core.Masker(_core.to_json(plan.masking)).mask
        return plan
