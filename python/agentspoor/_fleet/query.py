"""A question as it travels to the workers."""

import os
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from agentspoor._engine.plan import Plan
from agentspoor._engine.requests import HuntJob, Patterns, SearchJob
from agentspoor._engine.scanner import Scanner
from agentspoor._model.errors import UsageError
from agentspoor._model.options import FLEET_OPTIONS, Options, Paths, as_list
from agentspoor._model.times import from_micros

Kind = Literal["hits", "counts", "findings", "alerts", "sessions", "secrets"]


class FileCount(NamedTuple):
    """One answer to a query for counts. `host` is None on shared storage."""

    host: str | None
    path: str
    hits: int


@dataclass(frozen=True, repr=False)
class Query:
    kind: Kind
    paths: list[str] | None
    options: Options
    # What the core is asked; None for sessions and secrets, which ask no question.
    job: SearchJob | HuntJob | None
    secret: Patterns | None
    # Each worker stops at one file.
    first_only: bool

    def offline_plan(self) -> Plan:
        """The filters and the masking, without a look at any store."""
        return Plan(
            None, self.options | Options(demo=True, all_users=False, homes=None), self.secret
        )

    def check(self) -> None:
        """Refuse here, once, what each worker would refuse."""
        plan = self.offline_plan()
        if self.kind == "sessions":
            plan.refuse_event_filters()
        Scanner(plan, self.job or {"name": "values"}, files=[]).close()


def _portable(path: str) -> str:
    """A worker's own folder means nothing to the user, but its home does."""
    return path if path.startswith(("~", "/")) or not path else os.path.abspath(path)


def make_query(
    kind: Kind,
    paths: Paths,
    options: Options,
    job: SearchJob | HuntJob | None,
    secret: Patterns | None,
    *,
    first_only: bool,
) -> Query:
    given = as_list(paths)
    if given == []:
        raise UsageError("no paths were given; pass None for the default roots")
    sent = {name: value for name, value in options.items() if name not in FLEET_OPTIONS}
    sent.pop("progress", None)
    for name in ("harness", "tool", "role", "outcome", "include"):
        if not isinstance(names := sent.get(name), str | None):
            sent[name] = list(cast("list[str]", names))
    if (homes := options.get("homes")) is not None:
        sent["homes"] = _portable(os.fsdecode(homes))
    query = Query(
        kind, given and list(map(_portable, given)), cast("Options", sent), job, secret, first_only
    )
    query.check()
    # "2d" and "." must mean the same on every host.
    settled = query.offline_plan().filter
    sent["since"] = from_micros(settled.get("since"))
    sent["until"] = from_micros(settled.get("until"))
    sent["cwd"] = settled.get("cwd")
    return query
