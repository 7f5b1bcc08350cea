"""`doctor`."""

from typing import Unpack

from agentspoor._engine.plan import Plan
from agentspoor._joins.health import examine, unread_by_root
from agentspoor._model.health import Health
from agentspoor._model.options import Options, Paths


def doctor(paths: Paths = None, **options: Unpack[Options]) -> list[Health]:
    """Reads every record under each root and reports what is missing, damaged or about to go."""
    plan = Plan(paths, options, unread_will_do=True)
    roots, problems = list(dict.fromkeys(plan.roots.paths)), plan.roots.problems
    # A root that could not be entered gets a report of its own, which says why.
    refused = [each["path"] for each in problems if not each["path"].startswith(tuple(roots))]
    unread = unread_by_root(plan.roots)
    reports = []
    for root in dict.fromkeys([*roots, *refused, *unread]):
        plan.roots.paths = [root] if root in roots else []
        plan.roots.problems = [each for each in problems if each["path"].startswith(root)]
        reports.append(examine(plan, root, unread.get(root, ())))
    return reports
