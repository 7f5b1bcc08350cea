"""Turns hits into findings: one for each original, with its chain and prompt."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from agentspoor._archive.layout import unversioned
from agentspoor._files import search_job
from agentspoor._garbage import seldom_collected
from agentspoor._joins.backends import Backends
from agentspoor._joins.chains import Actor, Chains
from agentspoor._joins.copies import ORIGIN_RANK, Copies, Group, Raw, same_key
from agentspoor._joins.grouping import is_superseded
from agentspoor._joins.outlines import may_read
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.rows import Place, Row, read_rows, weight
from agentspoor._plan import Plan
from agentspoor._records import Change, Finding, Location
from agentspoor._scanner import Chunk, Scanner
from agentspoor._spool import Spool

_BATCH = 4000
_COPIED = ("forked", "inherited")


def collect(chunks: Iterable[Chunk]) -> Spool[Raw]:
    """Puts a scan's hits where copies of one record come out together."""
    spool: Spool[Raw] = Spool()
    for hit in read_rows(chunks):
        spool.add((same_key(*hit), ORIGIN_RANK[hit[0]["clues"]["origin"]]), hit, weight(hit[0]))
    return spool


def _loose_key(hit: Raw) -> tuple[str, str, str]:
    """A copy may not know which session it came from, so a text's key leaves that out."""
    key = same_key(*hit)
    return key if key[0] else ("", str(hit[0].get("value")), key[2])


class Attribution:
    def __init__(self, plan: Plan, question: dict[str, Any], landmarks: Iterable[str]) -> None:
        self._plan = plan
        self._job = search_job(question, "findings")
        self._overlay = Overlay(plan)
        self._chains = Chains(plan, self._overlay)
        self._copies = Copies(self._overlay, self._chains)
        self._backends = Backends(landmarks, self._chains.outlines)
        self._other_pieces = lru_cache(256)(self._read_other_pieces)

    def findings(self, hits: Spool[Raw]) -> Iterator[tuple[Finding, int | None]]:
        """Each finding, in no set order, with the index of the credential that it is about."""
        groups = (
            group
            for key, same in groupby(hits, key=lambda item: item[0][0])
            for group in self._copies.groups(key[0], map(itemgetter(1), same))
            if self._overlay.is_wanted(group.row, group.place)
        )
        previews: list[Group] = []
        backed: list[Group] = []
        while batch := list(islice(groups, _BATCH)):
            batch = self._with_originals(batch)
            self._chains.outlines.expect(path for group in batch for path in group.place.parents)
            for group in batch:
                row, place = group.row, group.place
                if place.harness == "lingtai" and row["clues"]["origin"] == "mirror":
                    previews.append(group)
                elif self._backends.run_behind(row, place.path):
                    backed.append(group)
                else:
                    yield self._finding(group)
        yield from map(self._finding, self._without_previews(backed, previews))

    def _without_previews(self, backed: list[Group], previews: list[Group]) -> Iterator[Group]:
        """A run's preview of a call is a copy of that call in its backend's transcript."""
        calls: dict[tuple[Any, ...], list[Group]] = {}
        for group in backed:
            row = group.row
            calls.setdefault((row["session_id"], row["tool"], row["role"]), []).append(group)
        for preview in previews:
            row = preview.row
            found = calls.get(
                (self._backends.session_of(preview.place.path), row["tool"], row["role"])
            )
            if found:
                alike = (group for group in found if group.row["snippet"] == row["snippet"])
                next(alike, found[0]).copies.append((row, preview.place))
            else:
                yield preview
        yield from backed

    def _search(self, files: list[str], **request: Any) -> dict[tuple[str, str, str], Raw]:
        found: dict[tuple[str, str, str], Raw] = {}
        for hit in read_rows(Scanner(self._plan, self._job, files=files, **request)):
            if ORIGIN_RANK[hit[0]["clues"]["origin"]] <= ORIGIN_RANK["doubtful"]:
                found.setdefault(_loose_key(hit), hit)
        return found

    def _with_originals(self, batch: list[Group]) -> list[Group]:
        """Looks beyond the PATH for the originals of records that were found only as copies."""
        copied = [group for group in batch if group.row["clues"]["origin"] in _COPIED]
        if not copied:
            return batch
        relatives = self._chains.outlines.relatives
        paths = {
            path for own in {g.place.path for g in copied} for path in relatives.originals(own)
        }
        files = sorted(filter(may_read, paths))
        originals = self._search(files, filter={})
        admitted = self._search(files) if self._plan.filter else originals
        kept = [group for group in batch if group.row["clues"]["origin"] not in _COPIED]
        for group in copied:
            key = _loose_key((group.row, group.place))
            if key not in originals:
                kept.append(replace(group, uncertain=True))
            # An original within the PATH has its own finding; one that is filtered out has none.
            elif key in admitted and (key[0] or not self._was_searched(admitted[key][1].path)):
                row, place = admitted[key]
                kept.append(Group(dict(row), place, [(group.row, group.place), *group.copies]))
        return kept

    def _was_searched(self, path: str) -> bool:
        return any(self._overlay.path(path).is_relative_to(root) for root in self._plan.roots.paths)

    def _is_prompt_disputed(self, group: Group) -> bool:
        """Whether an archive's versions of a main transcript put the record under other prompts."""
        place = group.place
        if not self._plan.roots.archives:
            return False
        # Nothing says which version of the transcript a replaced spill file went with.
        if place.kind == "spill" and is_superseded(place.path):
            return bool(self._chains.versions(place.transcript))
        own = unversioned(place.transcript)
        prompts = {
            (row["clues"]["prompt"] or {}).get("text")
            for row, at in ((group.row, place), *group.copies)
            if unversioned(at.transcript) == own
        }
        return len(prompts) > 1 and any(is_superseded(at.path) for _, at in group.copies)

    def _read_other_pieces(self, transcript: str, session: str | None) -> dict[str, str]:
        """An agent that moves to a worktree goes on in a file of the same name."""
        name = os.sep + os.path.basename(transcript)
        family = self._chains.outlines.relatives.family(transcript, session)
        pieces = [p for p in family if p.endswith(name) and p != transcript and may_read(p)]
        outcomes: dict[str, str] = {}
        if pieces:
            for event, _ in read_rows(Scanner(self._plan, {"events": {}}, files=pieces, filter={})):
                if event["type"] == "result":
                    outcomes.setdefault(event["call_id"], event["outcome"])
        return outcomes

    def _outcome_in_another_piece(self, row: Row, place: Place) -> str:
        if place.harness != "claude-code" or not row["agent_id"] or not row["call_id"]:
            return "unknown"
        outcomes = self._other_pieces(place.transcript, row["session_id"])
        return outcomes.get(row["call_id"], "unknown")

    def _finding(self, group: Group) -> tuple[Finding, int | None]:
        row, place, overlay = group.row, group.place, self._overlay
        clues, session = row["clues"], row["session_id"]
        if row["outcome"] == "unknown":
            known = (copy["outcome"] for copy, _ in group.copies if copy["outcome"] != "unknown")
            row["outcome"] = next(known, None) or self._outcome_in_another_piece(row, place)
        superseded = is_superseded(place.path)
        if row["agent_id"]:
            actor = Actor(session, row["agent_id"], place.transcript, place.parents, place.identity)
            chain, prompt, disputed = self._chains.chain(actor, row["time"], superseded=superseded)
            row["agent_type"] = row["agent_type"] or chain[0].agent_type
        else:
            chain, prompt = [], self._chains.prompt(clues["prompt"], place.transcript)
            disputed = self._is_prompt_disputed(group)
        if run := self._backends.run_behind(row, place.path):
            # What looks like a person's prompt in such a session is the run's brief.
            outer, prompt, doubted = self._chains.chain(run, row["time"], superseded=superseded)
            disputed |= doubted
            chain += outer
            if row["type"] == "prompt":
                row.update(role="said", type="brief")
        places = {(copy_place.path, copy["line"]): None for copy, copy_place in group.copies}
        result = clues["result_line"]
        value = row.pop("value", None)
        record = Change if "effect" in row else Finding
        finding = record(
            job=overlay.job(place, session),
            **overlay.fields(row, place),
            result=Location(path=overlay.path(place.transcript), line=result) if result else None,
            chain=tuple(chain),
            prompt=prompt,
            copies=tuple(Location(path=overlay.path(path), line=line) for path, line in places),
            copies_omitted=group.omitted,
            uncertain=group.uncertain or disputed or clues["origin"] == "doubtful",
        )
        return finding, value


def time_order(finding: Finding) -> tuple[float, str, str, int]:
    """Records without a time come last."""
    time = finding.time.timestamp() if finding.time else float("inf")
    return time, finding.host or "", str(finding.path), finding.line or 0


def in_order(findings: Iterable[Finding], *, did_first: bool) -> Iterator[Finding]:
    spool: Spool[Finding] = Spool()
    with seldom_collected():
        for finding in findings:
            key = (did_first and finding.role != "did", *time_order(finding), finding.call_id or "")
            spool.add(key, finding, 1500 + (len(finding.prompt.text) if finding.prompt else 0))
    for _, finding in spool:
        yield finding
