"""`doctor`: how much of what agents did a store can still show."""

import glob
import os
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Unpack

from agentspoor._account import Account, Problem
from agentspoor._joins.chains import Actor, Chains
from agentspoor._joins.grouping import Head, group_heads
from agentspoor._joins.outlines import Outline, read_outline
from agentspoor._json import read_object
from agentspoor._lookup import Finder
from agentspoor._options import Options, Paths
from agentspoor._plan import Plan
from agentspoor._record import Record
from agentspoor._records import Link, Location
from agentspoor._scanner import Scanner
from agentspoor._times import from_micros

SOON_DAYS = 7
_DEFAULT_RETENTION = 30
_BUFFERS = "task output buffer"
_TO_DO = "to-do item in tasks/"


@dataclass(frozen=True, slots=True, kw_only=True)
class Health(Record):
    """The health of one root. docs/reference.md describes each field."""

    root: Path
    hosts: tuple[str, ...]
    sessions: int
    transcripts: int
    subagent_transcripts: int
    empty: tuple[Path, ...]
    smallest_bytes: int | None
    median_bytes: int | None
    largest_bytes: int | None
    orphans: tuple[Path, ...]
    missing_sidecars: tuple[Path, ...]
    spawns_without_transcript: tuple[Link, ...]
    missing_spills: tuple[Location, ...]
    damage: tuple[Problem, ...]
    versions: dict[str, dict[str, int]] = field(hash=False)
    unknown_record_types: dict[str, int] = field(hash=False)
    started: datetime | None
    ended: datetime | None
    retention_days: int | None
    expiring: tuple[Path, ...]
    notes: tuple[str, ...]
    account: Account


def _retention(transcript: str) -> int:
    config = transcript.rpartition(f"{os.sep}projects{os.sep}")[0]
    try:
        days = read_object(os.path.join(config, "settings.json")).get("cleanupPeriodDays")
    except (OSError, ValueError):
        return _DEFAULT_RETENTION
    return days if isinstance(days, int) and days >= 0 else _DEFAULT_RETENTION


def _lost_spawns(outlines: list[Outline], chains: Chains) -> list[Link]:
    """The calls that started an agent of which nothing is left."""
    accounted: set[str | None] = set()
    for outline in outlines:
        for identity in outline.body["identities"]:
            agents = (
                {identity["agent_id"]}
                if len(outline.body["identities"]) > 1
                else {identity["agent_id"], *outline.body["briefs"]}
            )
            for agent in filter(None, agents):
                actor = Actor(
                    identity["session_id"], agent, outline.path, outline.parents, identity
                )
                link = chains.step(actor).link
                accounted |= {link.call_id, *link.candidates}
    lost = {
        call: Link(
            call_id=call,
            agent_id=next(
                (name for name, links in outline.links.items() if call in dict(links)), None
            ),
            description=spawn["description"],
            tool=spawn["tool"],
            time=from_micros(spawn["time"]),
            path=Path(outline.path),
            line=spawn["line"],
        )
        for outline in outlines
        for call, spawn in outline.spawns.items()
        if call not in accounted
        and spawn["spawns"]
        and spawn["origin"] not in ("forked", "echo")
        # A call that failed or was denied may never have started one.
        and spawn["outcome"] in ("ok", "unknown")
    }
    return list(lost.values())


def _spills(projects: Path, session: str) -> set[str]:
    files = projects.glob(f"*/{glob.escape(session)}/tool-results/*")
    return {file.name.partition(".")[0] for file in files}


def _lost_spills(outlines: list[Outline]) -> Iterator[Location]:
    """The results whose full output was saved to a file that is gone."""
    spills_of = cache(_spills)
    for outline in (each for each in outlines if each.body["spills"]):
        path = Path(outline.path)
        own = path.with_name(path.name.partition(".jsonl")[0])
        folder = next((up.parent for up in path.parents if up.name == "subagents"), own)
        # A session's folder can lie under several projects.
        sessions = {folder.name, os.path.basename(outline.identity["session_id"] or "")} - {""}
        kept = set().union(*(spills_of(folder.parent.parent, name) for name in sessions))
        for name, line in outline.body["spills"]:
            if name.partition(".")[0] not in kept:
                yield Location(path=path, line=line)


def _notes(account: Account) -> list[str]:
    notes = []
    if count := account.skipped.get(_BUFFERS):
        notes.append(
            f"{count:,} tasks/**/*.output files are output buffers. One of 0 bytes has been "
            "drained, which is normal and no sign of a lost transcript."
        )
    if count := account.skipped.get(_TO_DO):
        notes.append(
            f"{count:,} files in tasks/ are to-do lists, not actions, and are not searched."
        )
    return notes


def _examine(plan: Plan, root: str) -> Health:
    scanner = Scanner(plan, "outline")
    outlines = sorted(map(read_outline, scanner), key=lambda outline: outline.path)
    finder = Finder(plan)
    chains = Chains(plan, finder.overlay)
    heads = []
    versions: dict[str, Counter[str]] = {}
    unknown: Counter[str] = Counter()
    for outline in outlines:
        chains.outlines.keep(outline)
        body, harness = outline.body, outline.body["harness"]
        unknown.update({f"{harness}: {plan.mask(name)}": n for name, n in body["unknown"].items()})
        if harness:
            heads += [
                Head(outline.path, harness, body["class"], i, body["records"])
                for i in body["identities"]
            ]
            if outline.body["records"]:
                versions.setdefault(harness, Counter())[
                    outline.identity["version"] or "unknown"
                ] += 1
    sessions = [finder.session(group) for group in group_heads(heads, finder.overlay)]
    agents = [o for o in outlines if o.identity["agent_id"] and len(o.body["identities"]) == 1]
    # Older versions wrote no sidecars, and no version does for the flat layout.
    nested = [o for o in agents if "claude" in o.body["harness"] and f"subagents{os.sep}" in o.path]
    claude = [o for o in outlines if o.body["harness"] == "claude-code"]
    retention = _retention(claude[0].path) if claude and not plan.roots.archives else None
    # The clean-up goes by a file's modification time, so here that is the time that counts.
    deadline = (time.time() - ((retention or 0) - SOON_DAYS) * 86400) * 1e6
    sizes = sorted(outline.body["size"] for outline in outlines)
    account = scanner.account()
    return Health(
        root=Path(root),
        hosts=tuple(sorted({session.host for session in sessions if session.host})),
        sessions=len(sessions),
        transcripts=len(outlines),
        subagent_transcripts=len(agents),
        empty=tuple(
            Path(o.path) for o in outlines if not o.body["records"] and not o.body["damaged"]
        ),
        smallest_bytes=sizes[0] if sizes else None,
        median_bytes=round(statistics.median(sizes)) if sizes else None,
        largest_bytes=sizes[-1] if sizes else None,
        orphans=tuple(
            path for session in sessions if session.orphan for path in session.subagent_paths
        ),
        missing_sidecars=tuple(
            Path(o.path) for o in nested if finder.overlay.sidecar(o.path) is None
        ),
        spawns_without_transcript=tuple(_lost_spawns(outlines, chains)),
        missing_spills=tuple(_lost_spills(outlines)),
        damage=account.errors,
        versions={
            harness: dict(sorted(found.items())) for harness, found in sorted(versions.items())
        },
        unknown_record_types=dict(unknown.most_common()),
        started=min((session.started for session in sessions if session.started), default=None),
        ended=from_micros(max((h.identity["updated"] or 0 for h in heads), default=0) or None),
        retention_days=retention,
        expiring=tuple(
            Path(o.path) for o in claude if retention is not None and o.body["modified"] < deadline
        ),
        notes=tuple(_notes(account)),
        account=account,
    )


def doctor(paths: Paths = None, **options: Unpack[Options]) -> list[Health]:
    """Reads every record under each root and reports what is missing, damaged or about to go."""
    plan = Plan(paths, options)
    roots, problems = list(dict.fromkeys(plan.roots.paths)), plan.roots.problems
    # A root that could not be entered gets a report of its own, which says why.
    refused = [path for path, _ in problems if not path.startswith(tuple(roots))]
    reports = []
    for root in dict.fromkeys(roots + refused):
        plan.roots.paths = [root] if root in roots else []
        plan.roots.problems = [problem for problem in problems if problem[0].startswith(root)]
        reports.append(_examine(plan, root))
    return reports
