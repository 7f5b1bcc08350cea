"""How much of what agents did one root can still show."""

import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentspoor._engine import HARNESSES
from agentspoor._engine.chunks import Head
from agentspoor._engine.outlines import Outline, read_outline
from agentspoor._engine.plan import Plan
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.chains import Chains
from agentspoor._joins.grouping import group_heads
from agentspoor._joins.lookup import Finder
from agentspoor._joins.overlay import Overlay
from agentspoor._model.account import Account
from agentspoor._model.health import SOON_DAYS, Health
from agentspoor._model.records import Link, Location
from agentspoor._model.times import from_micros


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
                own = identity if identity["agent_id"] == agent else None
                actor = outline.actor(identity["session_id"], agent)._replace(own=own)
                link = chains.step(actor).link
                accounted |= {link.call_id, *link.candidates}
    lost = {
        call: Link(
            call_id=call,
            agent_id=next(
                (link["name"] for link in outline.body["links"] if link["call_id"] == call), None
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


def _lost_spills(outlines: list[Outline], overlay: Overlay) -> Iterator[Location]:
    """The results whose full output was saved to a file that is gone."""
    for outline in outlines:
        for spill in outline.body["spills"]:
            if not overlay.harnesses[outline.body["harness"]].has_spill(outline, spill["name"]):
                yield Location(path=Path(outline.path), line=spill["line"])


def _lacks_sidecar(outline: Outline, overlay: Overlay) -> bool:
    harness = overlay.harnesses[outline.body["harness"]]
    return harness.expects_sidecar(outline.path) and harness.sidecar(outline.path) is None


def _expiry(outlines: list[Outline], overlay: Overlay) -> tuple[int | None, tuple[Path, ...]]:
    """The days for which the root's harness keeps transcripts, and those that may soon go."""
    harnesses = overlay.harnesses
    mortal = [o for o in outlines if harnesses[o.body["harness"]].facts["retention_days"]]
    if not mortal or overlay.plan.roots.archives:
        return None, ()
    days = harnesses[mortal[0].body["harness"]].retention_days(mortal[0].path)
    # The clean-up goes by a file's modification time, so here that is the time that counts.
    deadline = (time.time() - ((days or 0) - SOON_DAYS) * 86400) * 1e6
    return days, tuple(Path(o.path) for o in mortal if o.body["modified"] < deadline)


def _notes(account: Account) -> Iterator[str]:
    for each in (each for facts in HARNESSES.values() for each in facts["skip_notes"]):
        if count := account.skipped.get(each["reason"]):
            yield f"{count:,} {each['note']}"


def examine(plan: Plan, root: str) -> Health:
    scanner = Scanner(plan, {"name": "outline"})
    outlines = sorted(map(read_outline, scanner), key=lambda outline: outline.path)
    finder = Finder(plan)
    chains = Chains(finder.overlay)
    heads = []
    versions: dict[str, Counter[str]] = {}
    unknown: Counter[str] = Counter()
    for outline in outlines:
        chains.outlines.keep(outline)
        body, harness = outline.body, outline.body["harness"]
        unknown.update({f"{harness}: {plan.mask(name)}": n for name, n in body["unknown"].items()})
        if harness:
            heads += [
                Head(outline.path, harness, body["kind"], body["standing"], i)
                for i in body["identities"]
            ]
            if outline.body["records"]:
                versions.setdefault(harness, Counter())[
                    outline.identity["version"] or "unknown"
                ] += 1
    sessions = [finder.session(group) for group in group_heads(heads, finder.overlay)]
    agents = [o for o in outlines if o.identity["agent_id"] and len(o.body["identities"]) == 1]
    retention, expiring = _expiry(outlines, finder.overlay)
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
        missing_sidecars=tuple(Path(o.path) for o in agents if _lacks_sidecar(o, finder.overlay)),
        spawns_without_transcript=tuple(_lost_spawns(outlines, chains)),
        missing_spills=tuple(_lost_spills(outlines, finder.overlay)),
        damage=account.errors,
        versions={
            harness: dict(sorted(found.items())) for harness, found in sorted(versions.items())
        },
        unknown_record_types=dict(unknown.most_common()),
        started=min((session.started for session in sessions if session.started), default=None),
        ended=from_micros(max((h.identity["updated"] or 0 for h in heads), default=0) or None),
        retention_days=retention,
        expiring=expiring,
        notes=tuple(_notes(account)),
        account=account,
    )
