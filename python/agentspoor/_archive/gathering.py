"""Whole sessions, also where a PATH or `include` names only a part of one."""

import os
from collections.abc import Iterator
from pathlib import Path

from agentspoor import _core
from agentspoor._account import Account, Problem
from agentspoor._archive.sources import undecodable
from agentspoor._inventory import Entry as Found
from agentspoor._inventory import inventory
from agentspoor._joins.outlines import may_read
from agentspoor._options import Options, Paths
from agentspoor._roots import COWORK_STORE, DESKTOP_STORE, as_list

_STORES = frozenset({".claude", ".codex", ".copilot", ".cursor", ".lingtai", "antigravity-cli"})


def gather(paths: Paths, options: Options) -> tuple[list[Found], list[Problem]]:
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
        return [*files, *_beside(loose, files)], list(account.errors)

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
    more += _beside(more + loose, around)
    errors = [error for error in beyond.errors if is_theirs(error.path)]
    return [*files, *more], [*account.errors, *errors]


def _list(paths: list[str] | None, options: Options) -> tuple[list[Found], Account]:
    with inventory(paths, **options) as found:
        files = list(found)
    # A file too damaged to name its session is evidence too, and may be of any time or cwd.
    if not options.get("session_id"):
        files = [*undecodable(found.account), *files]
    return files, found.account


def _within(path: Path, folders: set[Path]) -> bool:
    return path in folders or not folders.isdisjoint(path.parents)


def _store(path: Path) -> Path | None:
    """The harness root above a path. Cowork's holds a .claude for each session."""
    parts = path.parts[:-1]
    ends = [i for i, name in enumerate(parts) if name == COWORK_STORE]
    ends = ends or [i for i, name in enumerate(parts) if name in _STORES]
    return Path(*parts[: ends[-1] + 1]) if ends else None


def _session(file: Found) -> tuple[Path | None, str | None]:
    """Copies of a store repeat ids. Desktop's metadata counts as part of its home's .claude."""
    if DESKTOP_STORE in file.path.parts:
        stores = (above / ".claude" for above in file.path.parents)
        return next(filter(os.path.isdir, stores), None), file.session_id
    return _store(file.path), file.session_id


def _stores_around(parts: set[Path]) -> Iterator[Path]:
    for store in filter(None, set(map(_store, parts))):
        yield store
        if store.name == ".claude":
            roots = _core.home_roots(store.parent, {})[0]
            yield from (Path(root) for root in roots if root.endswith(DESKTOP_STORE))


def _relatives(files: list[Found]) -> Iterator[Path]:
    """Where the rest of a session lies outside a known root, whose surroundings are not walked."""
    relatives = _core.Relatives()
    starts = {(f.session_id, f.harness): f.path for f in files if f.session_id and f.harness}
    for (session, _), start in starts.items():
        for path in map(Path, filter(may_read, relatives.family(start, session))):
            yield path
            folders = [path.with_name(path.name.partition(".")[0] or path.name)]
            folders += (above for above in path.parents if above.name == session)
            if path.parent.parent.name == "projects":
                folders.append(path.parents[2] / "jobs")
            yield from (at for at in folders if os.path.isdir(at) and not os.path.islink(at))


def _beside(files: list[Found], listed: list[Found]) -> list[Found]:
    """The sidecars of these transcripts that no walk came by."""
    known = {file.path for file in (*files, *listed)}
    found = []
    for file in files:
        stem, is_jsonl, _ = str(file.path).rpartition(".jsonl")
        sidecar = f"{stem}.meta.json"
        if is_jsonl and Path(sidecar) not in known and may_read(sidecar):
            found.append(file._replace(path=Path(sidecar), kind="metadata"))
    return found
