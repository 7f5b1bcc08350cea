"""Finds and reads the rule files of a hunt."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, NoReturn, cast

from agentspoor import _core
from agentspoor._engine.questions import as_text
from agentspoor._model.errors import UsageError
from agentspoor._model.options import LEVELS, Names, Paths, as_list
from agentspoor._model.text import plural

if TYPE_CHECKING:
    from agentspoor._engine.requests import HuntJob, RuleFile, Selection
    from agentspoor._model.records import Level

SHIPPED = os.path.join(os.path.dirname(os.path.dirname(__file__)), "_rules")


def _unreadable(error: OSError) -> NoReturn:
    raise UsageError(f"--rules: cannot read {error.filename}: {error.strerror}") from None


def _paths(given: str) -> list[str]:
    if not os.path.isdir(given):
        return [given]
    found: list[str] = []
    for folder, below, names in os.walk(given, onerror=_unreadable, followlinks=True):
        # Such as .github, whose YAML files are no rules.
        below[:] = (name for name in below if not name.startswith("."))
        names = [name for name in names if not name.startswith(".")]
        found += (os.path.join(folder, n) for n in names if n.lower().endswith((".yml", ".yaml")))
    if not found:
        raise UsageError(f"--rules: {given} holds no .yml or .yaml file")
    return sorted(found)


def _read(path: str, *, shipped: bool) -> RuleFile:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return {"name": as_text(path), "text": file.read(), "shipped": shipped}
    except OSError as error:
        _unreadable(error)
    except UnicodeDecodeError as error:
        cause = f"byte {error.start + 1:,} is not valid UTF-8"
        raise UsageError(f"--rules: {path}: {cause}; save it as UTF-8") from None


def rule_files(rules: Paths, *, default_rules: bool) -> list[RuleFile]:
    shipped = _paths(SHIPPED) if default_rules else []
    own = [path for given in as_list(rules) or () for path in _paths(os.path.expanduser(given))]
    once = {os.path.realpath(path): path for path in own}
    return [
        *(_read(path, shipped=True) for path in shipped),
        *(_read(path, shipped=False) for path in once.values()),
    ]


def select(files: list[RuleFile], level: str, category: Names, protect: list[str]) -> Selection:
    if level not in LEVELS:
        raise UsageError(f"--level: {level!r} is not one of {', '.join(LEVELS)}")
    if not files and not protect:
        raise UsageError("--no-default-rules leaves no rule; add --rules or --protect")
    given = [category] if isinstance(category, str) else list(category or ())
    names = [as_text(name.strip()) for each in given for name in each.split(",")]
    return {"files": files, "level": cast("Level", level), "categories": names, "protect": protect}


class Rules:
    """A selection that has been checked. `about` describes each rule, by its number."""

    def __init__(self, selection: Selection) -> None:
        try:
            checked = _core.Rules(selection)
        except _core.Refused as error:
            raise UsageError(f"--rules: {error}") from None
        self.job: HuntJob = {"name": "hunt", "selection": selection}
        self.about, self.correlate = checked.about(), checked.correlate
        known = sorted({own["category"] or "protected" for own in self.about} | {"protected"})
        for name in selection["categories"]:
            if name not in known:
                raise UsageError(f"--category: {name!r} is not one of {', '.join(known)}")

    def notes(self) -> Iterator[str]:
        """Why a miss may say less than it seems to."""
        selection = self.job["selection"]
        level = selection["level"]
        lower = [
            about
            for about in self.about
            if (not about["shipped"] or about["category"] in selection["categories"])
            and LEVELS.index(about["level"]) < LEVELS.index(level)
        ]
        if lower:
            yield f"--level {level} leaves out {plural(len(lower), 'lower rule')}"
        elif not any(about["alerts"] for about in self.about):
            yield "--level and --category leave no rule to try"
