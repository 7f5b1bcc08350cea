"""How much of what agents did one root can still show."""

from __future__ import annotations

import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentspoor._engine import HARNESSES
from agentspoor._engine.chunks import Head, PlainChunk, plain
from agentspoor._engine.outlines import Actor, Outline
from agentspoor._engine.plan import Plan
from agentspoor._engine.roots import Roots
from agentspoor._engine.scanner import Scanner
from agentspoor._engine.unread import Store, remarks
from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import group_heads
from agentspoor._joins.lookup import Finder
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.spool import Spool
from agentspoor._model.account import Account
from agentspoor._model.health import SOON_DAYS, Health
from agentspoor._model.records import Link, Location
from agentspoor._model.text import inert
from agentspoor._model.times import from_micros

if TYPE_CHECKING:
    from datetime import datetime

    from agentspoor._engine.rows import Chunk


class _File(NamedTuple):
    """The little that is kept of each outline."""

    path: str
    harness: str | None
    size: int
    modified: int
    # None if it has no records, or no known harness.
    version: str | None
    unknown: tuple[tuple[str, int], ...]
    is_empty: bool
    is_agents: bool
    lacks_sidecar: bool
    lost_spills: tuple[Location, ...]


def _ids(outline: Outline) -> Iterator[str]:
    for identity in outline.body["identities"]:
        yield from filter(None, (identity["session_id"], identity["agent_id"]))


def _by_session(chunks: Iterable[Chunk]) -> Iterator[list[Outline]]:
    """The outlines in lots that split no session, so that only one lot is in memory."""
    spool: Spool[PlainChunk] = Spool()
    # A file of several sessions, or a database, can tie together files that name different ones.
    tied: list[Outline] = []
    for chunk in map(plain, chunks):
        outline = Outline(chunk)
        if len(outline.body["identities"]) > 1 or outline.body["kind"] == "database":
            tied.append(outline)
        else:
            key = outline.identity["session_id"] or outline.path
            spool.add(key, chunk, 1000 + len(chunk.json))
    named = {name for outline in tied for name in _ids(outline)}
    for _, same in groupby(spool, key=itemgetter(0)):
        outlines = [Outline(chunk) for _, chunk in same]
        if named and any(name in named for outline in outlines for name in _ids(outline)):
            tied += outlines
        else:
            yield outlines
    yield tied


def _agents(outline: Outline) -> Iterator[Actor]:
    """Those whose transcript is in this file."""
    body = outline.body
    identities = body["identities"]
    briefed = body["briefs"].keys() - body["mirrored"] if len(identities) == 1 else ()
    for identity in identities:
        for agent in filter(None, {identity["agent_id"], *briefed}):
            own = identity if identity["agent_id"] == agent else None
            yield outline.actor(identity["session_id"], agent)._replace(own=own)


def _lost_spawns(outline: Outline, accounted: set[str]) -> Iterator[Link]:
    """The calls that started an agent whose transcript is gone."""
    for call, spawn in outline.spawns.items() if outline.body["spawns"] else ():
        if (
            call not in accounted
            and spawn["spawns"]
            and spawn["origin"] not in ("forked", "echo")
            # A call that failed or was denied may never have started one.
            and spawn["outcome"] in ("ok", "unknown")
        ):
            yield Link(
                call_id=call,
                agent_id=next((link["name"] for link in outline.call_links.get(call, ())), None),
                description=spawn["description"],
                tool=spawn["tool"],
                time=from_micros(spawn["time"]),
                path=Path(outline.path),
                line=spawn["line"],
            )


def _file(outline: Outline, overlay: Overlay) -> _File:
    path, body = outline.path, outline.body
    harness = overlay.harnesses[body["harness"]]
    is_agents = bool(outline.identity["agent_id"]) and len(body["identities"]) == 1
    version = outline.identity["version"] or "unknown"
    return _File(
        path,
        body["harness"] and sys.intern(body["harness"]),
        body["size"],
        body["modified"],
        version=sys.intern(version) if body["harness"] and body["records"] else None,
        unknown=tuple(body["unknown"].items()),
        is_empty=not body["records"] and not body["damaged"],
        is_agents=is_agents,
        lacks_sidecar=is_agents and harness.expects_sidecar(path) and not harness.sidecar(path),
        lost_spills=tuple(
            Location(path=Path(path), line=spill["line"])
            for spill in body["spills"]
            if not harness.has_spill(outline, spill["name"])
        ),
    )


class _Survey:
    """What is learnt from one lot of outlines after another."""

    def __init__(self, plan: Plan) -> None:
        self._finder = Finder(plan)
        self.overlay = self._finder.overlay
        self._chains = Chains(self.overlay)
        self._accounted: set[str] = set()
        self._lost: list[tuple[str, Link]] = []
        self._orphans: list[tuple[str, tuple[Path, ...]]] = []
        self.files: list[_File] = []
        self.sessions = self.ended = 0
        self.hosts: set[str] = set()
        self.started: datetime | None = None

    def add(self, outlines: list[Outline]) -> None:
        outlines.sort(key=attrgetter("path"))
        self._chains.turn_to(outlines)
        heads = []
        for outline in outlines:
            self.files.append(_file(outline, self.overlay))
            for actor in _agents(outline):
                self._accounted.update(self._chains.calls(actor))
            body = outline.body
            for identity in body["identities"] if body["harness"] else ():
                self.ended = max(self.ended, identity["updated"] or 0)
                heads.append(
                    Head(outline.path, body["harness"], body["kind"], body["standing"], identity)
                )
        for outline in outlines:
            self._lost += ((outline.path, link) for link in _lost_spawns(outline, self._accounted))
        for group in group_heads(heads, self.overlay):
            session = self._finder.session(group)
            self.sessions += 1
            self.started = min(filter(None, (self.started, session.started)), default=None)
            if session.host:
                self.hosts.add(session.host)
            if session.orphan:
                self._orphans.append((group[0].path, session.subagent_paths))

    def orphans(self) -> tuple[Path, ...]:
        return tuple(path for _, own in sorted(self._orphans, key=itemgetter(0)) for path in own)

    def lost_spawns(self) -> tuple[Link, ...]:
        # A fork repeats a call, whose agent can belong to a session that came later.
        lost = {link.call_id: link for _, link in sorted(self._lost, key=itemgetter(0))}
        return tuple(link for call, link in lost.items() if call not in self._accounted)


def _expiry(files: list[_File], overlay: Overlay) -> tuple[int | None, tuple[Path, ...]]:
    """The days for which the root's harness keeps transcripts, and those that may soon go."""
    harnesses = overlay.harnesses
    mortal = [file for file in files if harnesses[file.harness].facts["retention_days"]]
    if not mortal or overlay.plan.roots.archives:
        return None, ()
    days = harnesses[mortal[0].harness].retention_days(mortal[0].path)
    if days is None:
        return None, ()
    # The clean-up goes by a file's modification time, so here that is the time that counts.
    deadline = (time.time() - (days - SOON_DAYS) * 86400) * 1e6
    return days, tuple(overlay.path(file.path) for file in mortal if file.modified < deadline)


def _notes(account: Account) -> Iterator[str]:
    for each in (each for facts in HARNESSES.values() for each in facts["skip_notes"]):
        if count := account.skipped.get(each["reason"]):
            yield f"{count:,} {each['note']}"


def unread_by_root(roots: Roots) -> dict[str, list[Store]]:
    """A home's unread stores are reported with its last root, or with itself if it has none."""
    found: dict[str, list[Store]] = {}
    for store, home in roots.unread.items():
        found.setdefault([home, *roots.homes[home]][-1], []).append(store)
    return found


def examine(plan: Plan, root: str, unread: Sequence[Store]) -> Health:
    scanner = Scanner(plan, {"name": "outline"})
    survey = _Survey(plan)
    for outlines in _by_session(scanner):
        survey.add(outlines)
    files, path = sorted(survey.files, key=attrgetter("path")), survey.overlay.path
    versions: dict[str, Counter[str]] = {}
    unknown: Counter[str] = Counter()
    for file in files:
        for name, count in file.unknown:
            unknown[f"{file.harness}: {plan.mask(name)}"] += count
        if file.harness and file.version:
            versions.setdefault(file.harness, Counter())[file.version] += 1
    retention, expiring = _expiry(files, survey.overlay)
    sizes = sorted(file.size for file in files)
    account = replace(scanner.account(), unread_stores=tuple(Path(own.folder) for own in unread))
    return Health(
        root=Path(root),
        hosts=tuple(sorted(survey.hosts)),
        sessions=survey.sessions,
        transcripts=len(files),
        subagent_transcripts=sum(file.is_agents for file in files),
        empty=tuple(path(file.path) for file in files if file.is_empty),
        smallest_bytes=sizes[0] if sizes else None,
        median_bytes=round(statistics.median(sizes)) if sizes else None,
        largest_bytes=sizes[-1] if sizes else None,
        orphans=survey.orphans(),
        missing_sidecars=tuple(path(file.path) for file in files if file.lacks_sidecar),
        spawns_without_transcript=survey.lost_spawns(),
        missing_spills=tuple(place for file in files for place in file.lost_spills),
        damage=account.errors,
        versions={
            harness: dict(sorted(found.items())) for harness, found in sorted(versions.items())
        },
        unknown_record_types=dict(unknown.most_common()),
        started=survey.started,
        ended=from_micros(survey.ended or None),
        retention_days=retention,
        expiring=expiring,
        notes=(*_notes(account), *map(inert, remarks(unread, most=None))),
        account=account,
    )
