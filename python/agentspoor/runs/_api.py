"""`runs.list` and `runs.check`."""

import os
from datetime import UTC, datetime
from pathlib import Path

from agentspoor._engine import mask
from agentspoor._engine.masking import masked
from agentspoor._model.account import Account
from agentspoor._model.errors import AmbiguousIdError, NotFoundError, UsageError
from agentspoor._model.options import Names, PathLike, Paths
from agentspoor._model.times import When, parse_when
from agentspoor.runs._ending import LIVE
from agentspoor.runs._find import Walk, enclosing_run
from agentspoor.runs._folder import STATE, Folder
from agentspoor.runs._records import Report, Run, RunList
from agentspoor.runs._report import report
from agentspoor.runs._summary import summarise
from agentspoor.runs._values import seconds
from agentspoor.runs._watch import watch_run

STATES = ("running", "done", "failed", "cancelled", "timeout", "unknown")
_LONGEST_WATCH_S = 86_400
_NEVER = datetime.max.replace(tzinfo=UTC)


def list_runs(
    paths: Paths = None,
    *,
    state: Names = None,
    backend: Names = None,
    since: When | None = None,
    until: When | None = None,
    reveal: bool = False,
) -> RunList:
    """The runs below `paths` (default: the current folder), oldest first.

    `since` and `until` keep the runs that were under way in that period. A run with no
    recorded time passes them.
    """
    states, backends = _set(state), _set(backend)
    if unknown := states.difference(STATES):
        raise UsageError(f"state: {min(unknown)!r} is not one of {', '.join(STATES)}")
    first = None if since is None else parse_when(since, "since")
    last = None if until is None else parse_when(until, "until", end_of_day=True)

    def wanted(run: Run) -> bool:
        return not (
            (states and ("running" if run.state in LIVE else run.state) not in states)
            or (backends and run.backend not in backends)
            or (first and run.finished_at and run.finished_at < first)
            or (last and run.started_at and run.started_at > last)
        )

    walk = _walk(paths)
    found, errors = RunList(), list(walk.errors)
    sizes: list[int] = []
    for folder in map(Folder, walk.runs):
        run = summarise(folder, folder.read_object(STATE) or {})
        errors += run.errors
        if wanted(run):
            sizes += folder.sizes.values()
            found.append(run if reveal else masked(run))
    found.sort(key=lambda run: (run.started_at or _NEVER, run.path))
    account = Account(
        files=len(sizes),
        bytes=sum(sizes),
        filtered=len(walk.runs) - len(found),
        errors=tuple(errors),
        complete=not errors,
        roots=tuple(walk.roots),
    )
    found.account = account if reveal else masked(account)
    return found


def check(
    run: PathLike,
    paths: Paths = None,
    *,
    prompt: bool = False,
    events: bool = False,
    history: bool = False,
    ledger: bool = False,
    watch: float | None = None,
    reveal: bool = False,
) -> Report:
    """Report on one run, named by its id, its legacy handle or its folder.

    `watch` waits that many seconds between two snapshots, unless the run is already over.
    Raises NotFoundError, or AmbiguousIdError with `candidates`.
    """
    if watch is not None and not 0 < (seconds(watch) or 0) <= _LONGEST_WATCH_S:
        raise UsageError(f"watch: give seconds above 0 and up to {_LONGEST_WATCH_S}, not {watch!r}")
    try:
        path = _locate(run, paths)
    except AmbiguousIdError as error:
        raise (
            error if reveal else AmbiguousIdError(*masked((str(error), error.candidates)))
        ) from None
    except NotFoundError as error:
        raise error if reveal else type(error)(mask(str(error))) from None
    asked = {"prompt": prompt, "events": events, "history": history, "ledger": ledger}
    extras = [name for name, wanted in asked.items() if wanted]
    # The report is read after the wait, so that it shows the later state.
    watched = None if watch is None else watch_run(path, watch)
    result = report(path, extras, watched, reveal=reveal)
    return result if reveal else masked(result)


def _locate(run: PathLike, paths: Paths) -> Path:
    name = os.fspath(run)
    if not name:
        raise UsageError("the run id is empty")
    if isinstance(run, str) and os.path.basename(name) == name and name not in (".", ".."):
        return _walk(paths).select(name)
    path = Path(os.path.abspath(name))
    if not os.path.exists(path):
        raise NotFoundError(f"{name}: no such run folder")
    if folder := enclosing_run(path):
        return folder
    raise NotFoundError(f"{name} is not a run folder: it has no LingTai {STATE}")


def _walk(paths: Paths) -> Walk:
    if paths is None:
        paths = os.curdir
    return Walk(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def _set(value: Names) -> set[str]:
    given = [value] if isinstance(value, str) else value or ()
    return {name.strip() for names in given for name in names.split(",")}
