"""A question as it travels to the workers."""

import os
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from agentspoor._errors import UsageError
from agentspoor._files import search_job
from agentspoor._options import FLEET_OPTIONS, Options, Paths
from agentspoor._plan import Plan
from agentspoor._roots import as_list
from agentspoor._scanner import Scanner
from agentspoor._times import from_micros

Kind = Literal["hits", "counts", "findings", "sessions", "secrets"]


@dataclass(frozen=True, repr=False)
class Query:
    """`question` is the core's. `settings` are the keywords of the local search of this kind."""

    kind: Kind
    paths: list[str] | None
    options: Options
    question: dict[str, Any] = field(default_factory=dict)
    secret: dict[str, Any] | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def offline_plan(self) -> Plan:
        """The filters and the masking, without a look at any store."""
        return Plan(
            None, self.options | Options(demo=True, all_users=False, homes=None), self.secret
        )

    def check(self) -> None:
        """Refuse here, once, what each worker would refuse."""
        plan = self.offline_plan()
        if self.kind == "sessions" and plan.filter.keys() & {"tool", "role"}:
            raise UsageError("--tool and --role select events; a session's header has none")
        limits = {name: self.settings.get(name) or 0 for name in ("max_count", "context")}
        job = search_job(self.question, "hits", **limits) if self.question else "values"
        Scanner(plan, job, files=[]).close()


def _portable(path: str) -> str:
    """A worker's own folder means nothing to the user, but its home does."""
    return path if path.startswith(("~", "/")) or not path else os.path.abspath(path)


def make_query(kind: Kind, paths: Paths, options: Options, **parts: Any) -> Query:
    given = as_list(paths)
    if given == []:
        raise UsageError("no paths were given; pass None for the default roots")
    sent = {name: value for name, value in options.items() if name not in FLEET_OPTIONS}
    sent.pop("progress", None)
    for name in ("harness", "tool", "role", "include"):
        if not isinstance(names := sent.get(name), str | None):
            sent[name] = list(cast("list[str]", names))
    if (homes := options.get("homes")) is not None:
        sent["homes"] = _portable(os.fsdecode(homes))
    query = Query(kind, given and list(map(_portable, given)), cast("Options", sent), **parts)
    query.check()
    # "2d" and "." must mean the same on every host.
    settled = query.offline_plan().filter
    sent.update({name: from_micros(settled.get(name)) for name in ("since", "until")})
    sent["cwd"] = settled.get("cwd")
    return query
