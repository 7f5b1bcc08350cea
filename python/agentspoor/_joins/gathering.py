"""Whole sessions, also where a PATH or `include` names only a part of one."""

import os
from collections.abc import Iterator
from pathlib import Path

from agentspoor._archive.layout import BOOKKEEPING
from agentspoor._archive.sources import Evidence
from agentspoor._engine import HARNESSES, Relatives, about, companions, open_tables
from agentspoor._engine.files import may_read
from agentspoor._engine.roots import roots_of
from agentspoor._joins.inventory import inventory
from agentspoor._model.account import Account, Problem
from agentspoor._model.options import Options, Paths, as_list

_STORES = {facts["store"] for facts in HARNESSES.values() if not facts["writes_as"]}
_OUTER_STORES = {facts["store"] for facts in HARNESSES.values() if facts["nests_stores"]}
_SHARING = {name for name, facts in HARNESSES.items() if facts["shares_companions"]}
# For each harness that keeps only metadata, the store in which its transcripts lie.
_WRITERS_STORES = {
    name: HARNESSES[writer]["store"]
    for name, facts in HARNESSES.items()
    if (writer := facts["writes_as"])
}


def gather(paths: Paths, options: Options) -> tuple[list[Evidence], list[Problem]]:
    """The files to copy, and what went wrong in listing them."""
    given = as_list(paths)
    files, account = _list(given, options)
    named = [Path(os.path.abspath(path)) for path in given or ()]
    roots = set(map(Path, account.roots))
    # A home is not among the roots, and holds its stores whole.
    parts = {path for path in named if path in roots}
    loose = [file for file in files if not _store(file.path) and _within(file.path, parts)]
    places = {*_stores_around(parts), *_relatives(loose)}
    places = {place for place in places if not _within(place, roots)}
    if options.get("include"):
        places |= roots
    if not places:
        sharing = [file for file in files if file.harness in _SHARING]
        return [*files, *_beside(loose + sharing, files)], list(account.errors)

    wide = options | Options(include=None, demo=False, all_users=False, homes=None)
    outermost = sorted(str(place) for place in places if places.isdisjoint(place.parents))
    around, beyond = _list(outermost, wide)
    # A sidecar or job record that is named by itself is known for one only in a walk.
    seeds = {file.path for file in files} | (set() if options.get("include") else parts)
    sessions = {_session(file) for file in (*files, *around) if file.path in seeds}
    sessions = {(store, session) for store, session in sessions if session}

    def is_theirs(path: Path) -> bool:
        """For what cannot be read, and so has only its place to go by."""
        names = {part.partition(".")[0] for part in path.parts}
        return any((_store(path), name) in sessions for name in names)

    more = [f for f in around if (_session(f) in sessions if f.session_id else is_theirs(f.path))]
    sharing = [file for file in (*files, *more) if file.harness in _SHARING]
    more += _beside(more + loose, around) + _beside(sharing, files)
    errors = [error for error in beyond.errors if is_theirs(error.path)]
    return [*files, *more], [*account.errors, *errors]


def _with_tables(file: Evidence) -> Evidence:
    return file._replace(tables=tuple(open_tables(file.path)))


def _undecodable(account: Account) -> Iterator[Evidence]:
    """The files that the inventory opened and could make nothing of. A refused link is not one."""
    for error in account.errors:
        path = error.path
        plain = os.path.isfile(path) and not os.path.islink(path)
        if plain and not error.searched and path.name not in BOOKKEEPING:
            is_database = path.suffix == ".db" or about(path)["kind"] == "database"
            yield _with_tables(Evidence(path, None, None, is_database))


def _list(paths: list[str] | None, options: Options) -> tuple[list[Evidence], Account]:
    with inventory(paths, options) as found:
        files = [_with_tables(file) if file.is_database else file for file in found]
    # A file too damaged to name its session is evidence too, and may be of any time or cwd.
    if not options.get("session_id"):
        files = [*_undecodable(found.account), *files]
    return files, found.account


def _within(path: Path, folders: set[Path]) -> bool:
    return path in folders or not folders.isdisjoint(path.parents)


def _store(path: Path) -> Path | None:
    """The harness's store that a path lies in."""
    parts = path.parts[:-1]
    ends = [i for i, name in enumerate(parts) if name in _OUTER_STORES]
    ends = ends or [i for i, name in enumerate(parts) if name in _STORES]
    return Path(*parts[: ends[-1] + 1]) if ends else None


def _session(file: Evidence) -> tuple[Path | None, str | None]:
    """Copies of a store repeat ids. An app's metadata counts as part of its writer's store."""
    if file.harness and (name := _WRITERS_STORES.get(file.harness)):
        stores = (above / name for above in file.path.parents)
        return next(filter(os.path.isdir, stores), None), file.session_id
    return _store(file.path), file.session_id


def _stores_around(parts: set[Path]) -> Iterator[Path]:
    for store in filter(None, set(map(_store, parts))):
        yield store
        for app in (app for app, name in _WRITERS_STORES.items() if name == store.name):
            yield from map(Path, roots_of(app, str(store.parent)))


def _relatives(files: list[Evidence]) -> Iterator[Path]:
    """Where the rest of a session lies outside a known root, whose surroundings are not walked."""
    relatives = Relatives()
    starts = {(f.session_id, f.harness): f.path for f in files if f.session_id and f.harness}
    for (session, harness), start in starts.items():
        for path in map(Path, filter(may_read, relatives.family(start, session))):
            yield path
            folders = [Path(beside) for beside in companions(harness, path)]
            folders += (above for above in path.parents if above.name == session)
            yield from (at for at in folders if os.path.isdir(at) and not os.path.islink(at))


def _beside(files: list[Evidence], listed: list[Evidence]) -> list[Evidence]:
    """The side files of these transcripts that no walk came by."""
    known = {file.path for file in (*files, *listed)}
    return [
        file._replace(path=Path(beside), is_database=False, tables=())
        for file in files
        for beside in (companions(file.harness, file.path) if file.harness else ())
        if Path(beside) not in known and may_read(beside)
    ]
