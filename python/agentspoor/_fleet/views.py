"""On a worker: which machine this is, and which of a query's files it sees."""

import os
import socket
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from agentspoor._engine.plan import Plan
from agentspoor._fleet.query import Query
from agentspoor._model.errors import MissingPathError
from agentspoor._model.options import Options

_SAMPLED = 200

# Device, inode, and whether this worker's user may read it.
RootId = tuple[int, int, bool]


class View(NamedTuple):
    hostname: str
    # Equal only where device and inode numbers can be compared.
    machine: tuple[str, ...]
    roots: frozenset[RootId]
    # The places that were asked for and are not here, and those that cannot be read.
    missing: tuple[str, ...]
    refused: tuple[str, ...]
    home: RootId
    sample: frozenset[str]


def root_id(path: str) -> RootId:
    try:
        info = os.stat(path)
    except OSError:
        return 0, 0, False
    return info.st_dev, info.st_ino, os.access(path, os.R_OK)


def _is_missing(path: str) -> bool:
    try:
        os.stat(os.path.expanduser(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return True
    except OSError:
        pass  # It may well be there, and the plan says why it cannot be read.
    return False


def local_plan(query: Query) -> tuple[Plan, list[str]]:
    """A plan for what is on this host, which may be nothing, and the places that are not."""
    options, paths = query.options.copy(), query.paths
    missing = list(filter(_is_missing, paths or ()))
    if paths is not None:
        paths = [os.path.expanduser(path) for path in paths if path not in missing]
    if (homes := options.get("homes")) is not None:
        options["homes"] = folder = os.path.expanduser(homes)
        if not os.path.isdir(folder):
            missing.append(os.fspath(homes))
            options.update(Options(homes=None, all_users=False))
    if paths != [] or any(map(options.get, ("demo", "all_users", "homes"))):
        with suppress(MissingPathError):
            return Plan(paths, options, query.secret, unread_will_do=True), missing
    plan = query.offline_plan()
    plan.roots.paths.clear()
    return plan, missing


def _machine() -> tuple[str, ...]:
    """Clones of one image can share a name, and those of one snapshot even a boot id."""
    import psutil

    marks = [socket.gethostname()]
    with suppress(OSError), open("/proc/sys/kernel/random/boot_id") as file:
        marks.append(file.read())
    with suppress(OSError):
        addresses = (each for card in psutil.net_if_addrs().values() for each in card)
        marks += sorted(each.address for each in addresses if each.family == socket.AF_INET)
    return tuple(marks)


def _sample(roots: list[str]) -> frozenset[str]:
    """The topmost names, which tell shared storage from an empty mount point or a lookalike."""
    found, pending = sorted(roots), deque(sorted(roots))
    limit = len(found) + _SAMPLED
    while pending and len(found) < limit:
        folder = pending.popleft()
        with suppress(OSError):
            names = sorted(os.listdir(folder))[: limit - len(found)]
            found += (paths := [os.path.join(folder, name) for name in names])
            pending += paths
    return frozenset(found)


def look(query: Query, *, shared: bool) -> View:
    plan, missing = local_plan(query)
    return View(
        hostname=socket.gethostname(),
        machine=_machine(),
        roots=frozenset(map(root_id, plan.roots.paths)),
        missing=tuple(missing),
        refused=tuple(problem["path"] for problem in plan.roots.problems),
        home=root_id(os.path.expanduser("~")),
        sample=_sample(plan.roots.paths) if shared else frozenset(),
    )
