"""Turns hits into findings: one for each original, with its chain and prompt."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

from agentspoor._archive.layout import is_superseded, unversioned
from agentspoor._engine import Relatives
from agentspoor._engine.chunks import read_hits
from agentspoor._engine.files import may_read
from agentspoor._engine.outlines import Actor
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.chains import Chains
from agentspoor._joins.copies import ORIGIN_RANK, Copies, Group, Key, same_key
from agentspoor._joins.garbage import collecting_seldom
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.search import Search
from agentspoor._joins.shelf import Shelf
from agentspoor._joins.spool import Spool
from agentspoor._joins.verdicts import Verdicts
from agentspoor._model.record import draft, finished
from agentspoor._model.records import Change, Finding, Location

if TYPE_CHECKING:
    from pathlib import Path

    from agentspoor._engine.chunks import RawHit, Source
    from agentspoor._engine.requests import Filter, HuntJob, Question, SearchJob
    from agentspoor._engine.rows import Chunk, Handoff

# Groups are attributed in batches of about this weight, so that their parents are read together.
_BATCH = 12 << 20
_COPIED = ("forked", "inherited")

F = TypeVar("F", bound=Finding)


class Hits:
    """Gives hits back once, each with its key, so that copies come out together."""

    def __init__(self, hits: Iterable[RawHit]) -> None:
        self._shelf = Shelf()
        self._spool: Spool[tuple[RawHit, int | None]] = Spool()
        for hit in hits:
            row = hit[0]
            prompt, place = row["prompt"], None
            if prompt and (place := self._shelf.put(prompt["text"])) is not None:
                prompt = row["prompt"] = {**prompt, "text": ""}
            weight = 2000 + (len(prompt["text"]) if prompt else 0)
            self._spool.add((same_key(*hit), ORIGIN_RANK[row["origin"]]), (hit, place), weight)

    def __iter__(self) -> Iterator[tuple[Key, RawHit]]:
        for (key, _), (hit, place) in self._spool:
            if place is not None and (prompt := hit[0]["prompt"]):
                prompt["text"] = self._shelf.texts[place]
            yield key, hit


def collect(chunks: Iterable[Chunk]) -> Hits:
    return Hits(read_hits(chunks))


def _batches(groups: Iterable[Group]) -> Iterator[list[Group]]:
    batch: list[Group] = []
    weight, counted = 0, set[int]()
    for group in groups:
        batch.append(group)
        weight += 3000
        if (prompt := group.row["prompt"]) and id(prompt["text"]) not in counted:
            counted.add(id(prompt["text"]))
            weight += len(prompt["text"])
        if weight > _BATCH:
            yield batch
            batch, weight, counted = [], 0, set()
    if batch:
        yield batch


def _transcript(group: Group) -> str:
    """In this order, what was read of a session is used up before the next one displaces it."""
    return group.source.transcript


def _loose_key(hit: RawHit) -> Key:
    """A copy may not know which session it came from, so a text's key leaves that out."""
    key = same_key(*hit)
    return key if key.id else key._replace(aspect="")


def _location(path: Path, line: int | None) -> Location:
    location = draft(Location)()
    location.path, location.line = path, line
    return cast("Location", finished(location))


class Attribution:
    def __init__(
        self,
        plan: Plan,
        job: SearchJob | HuntJob,
        handoffs: list[Handoff],
        relatives: Relatives | None = None,
    ) -> None:
        """`relatives` are those that the search was given, with the outlines that it gathered."""
        self._plan = plan
        self._job = job
        self._overlay = Overlay(plan)
        self._harnesses = self._overlay.harnesses
        self._chains = Chains(self._overlay, relatives)
        self._copies = Copies(self._overlay, self._chains)
        self._handoffs = [
            harness.handoffs(
                [own["path"] for own in handoffs if own["harness"] == name], self._chains.outlines
            )
            for name, harness in self._harnesses.items()
            if harness.facts["hands_off"]
        ]
        self._verdicts = Verdicts(self._overlay, self._chains)

    def groups(self, hits: Hits) -> Iterator[tuple[Finding, Group]]:
        """Each finding, in no set order, with the hits that it was made from."""
        groups = (
            group
            for key, same in groupby(hits, key=itemgetter(0))
            for group in self._copies.groups(key, map(itemgetter(1), same))
            if self._overlay.is_wanted(group.row, group.source)
        )
        previews: list[Group] = []
        handed: list[Group] = []
        for found in _batches(groups):
            batch = self._with_originals(found)
            ordered = sorted(batch, key=_transcript)
            for group in ordered:
                self._verdicts.complete(group)
            # In the order of their use, so that the first is joined while the rest are being read.
            wanted = filter(self._has_wanted_outcome, ordered)
            self._chains.outlines.expect(path for group in wanted for path in self._parents(group))
            plain = []
            for group in filter(self._has_wanted_outcome, batch):
                row, source = group.row, group.source
                if row["origin"] == "mirror" and self._harnesses[source.harness].facts["hands_off"]:
                    previews.append(group)
                elif self._agent_behind(group):
                    handed.append(group)
                else:
                    plain.append(group)
            for group in sorted(plain, key=_transcript):
                yield self._finding(group, None), group
        for group in self._without_previews(handed, previews):
            yield self._finding(group, self._agent_behind(group)), group

    def _parents(self, group: Group) -> list[str]:
        source = group.source
        harness = self._harnesses[source.harness]
        sidecar = harness.sidecar(source.transcript) if source.identity["agent_id"] else None
        named = sidecar.parent_transcript if sidecar else None
        return [named, *source.parents] if named else source.parents

    def _agent_behind(self, group: Group) -> Actor | None:
        """The agent of another harness that had this work done."""
        for handoffs in self._handoffs:
            if actor := handoffs.agent_behind(group.row, group.source.path):
                return actor
        return None

    def _without_previews(self, handed: list[Group], previews: list[Group]) -> Iterator[Group]:
        """An agent's preview of work that it handed off is a copy of the call that did it."""
        first: dict[tuple[str | None, ...], Group] = {}
        for group in handed:
            row = group.row
            call = (row["session_id"], row["tool"], row["role"])
            first.setdefault(call, group)
            first.setdefault((*call, row["snippet"]), group)
        for preview in previews:
            row, source = preview.row, preview.source
            session = self._harnesses[source.harness].handed_to(source.path)
            call = (session, row["tool"], row["role"])
            if original := first.get((*call, row["snippet"])) or first.get(call):
                original.copies.append((row, source))
            else:
                yield preview
        yield from handed

    def _search(self, files: list[str], filter: Filter | None, keys: set[Key]) -> dict[Key, RawHit]:
        found: dict[Key, RawHit] = {}
        for hit in read_hits(Scanner(self._plan, self._job, files=files, filter=filter)):
            key = _loose_key(hit)
            if key in keys and ORIGIN_RANK[hit[0]["origin"]] <= ORIGIN_RANK["doubtful"]:
                found.setdefault(key, hit)
        return found

    def _files_behind(self, sources: Iterable[Source]) -> list[str]:
        """Those that these files may have copied history from."""
        paths: set[str] = set()
        asked: set[tuple[str, str | None]] = set()
        for path, source in {source.path: source for source in sources}.items():
            scope = self._harnesses[source.harness].family_scope(path) or path
            if (key := (scope, source.identity["session_id"])) not in asked or path not in paths:
                asked.add(key)
                paths.update(self._chains.outlines.relatives.originals(path))
        return sorted(filter(may_read, paths))

    def _with_originals(self, batch: list[Group]) -> list[Group]:
        """Looks beyond the PATH for the originals of records that were found only as copies."""
        copied = [group for group in batch if group.row["origin"] in _COPIED]
        if not copied:
            return batch
        files = self._files_behind(group.source for group in copied)
        keys = {_loose_key((group.row, group.source)) for group in copied}
        originals = self._search(files, {}, keys)
        admitted = self._search(files, None, keys) if self._plan.filter else originals
        kept = [group for group in batch if group.row["origin"] not in _COPIED]
        for group in copied:
            key = _loose_key((group.row, group.source))
            if key not in originals:
                group.uncertain = True
                kept.append(group)
            # An original within the PATH has its own finding; one that is filtered out has none.
            elif key in admitted and (key.id or not self._was_searched(admitted[key][1].path)):
                row, source = admitted[key]
                kept.append(original := Group(row.copy(), source))
                original.copies = [(group.row, group.source), *group.copies]
        return kept

    def _was_searched(self, path: str) -> bool:
        return any(self._overlay.path(path).is_relative_to(root) for root in self._plan.roots.paths)

    def _is_prompt_disputed(self, group: Group) -> bool:
        """Whether an archive's versions of a main transcript put the record under other prompts."""
        source = group.source
        if not self._plan.roots.archives:
            return False
        # Nothing says which version of the transcript a replaced spill file went with.
        if source.kind == "spill" and is_superseded(source.path):
            return bool(self._chains.versions(source.transcript))
        own = unversioned(source.transcript)
        prompts = {
            row["prompt"] and row["prompt"]["text"]
            for row, at in ((group.row, source), *group.copies)
            if unversioned(at.transcript) == own
        }
        return len(prompts) > 1 and any(is_superseded(at.path) for _, at in group.copies)

    def _has_wanted_outcome(self, group: Group) -> bool:
        wanted = self._plan.filter.get("outcome")
        # A hunt decides later: a step of a sequence, and an update, count whatever their outcome.
        return not wanted or group.row["outcome"] in wanted or bool(group.row["raised"])

    def _finding(self, group: Group, behind: Actor | None) -> Finding:
        row, source, overlay, chains = group.row, group.source, self._overlay, self._chains
        session, agent, time = row["session_id"], row["agent_id"], row["time"]
        harness, superseded = self._harnesses[source.harness], is_superseded(source.path)
        links, cause = [], chains.cause(row["prompt"], row["trigger"], source.transcript)
        if agent:
            own = source.identity if source.identity["agent_id"] == agent else None
            actor = Actor(source.harness, session, agent, source.transcript, source.parents, own)
            chain = chains.chain(actor, time, superseded=superseded)
            links, disputed = chain.links, chain.is_disputed
            cause = cause if cause.prompt else chains.behind(chain)
            row["agent_type"] = row["agent_type"] or links[0].agent_type
            if chain.permission_mode in harness.facts["inherited_modes"]:
                row["permission_mode"] = row["permission_mode"] or chain.permission_mode
        else:
            disputed = self._is_prompt_disputed(group)
        if behind:
            # What looks like a person's prompt in such a session is the other agent's brief.
            outer = chains.chain(behind, time, superseded=superseded)
            links, cause = links + outer.links, chains.behind(outer)
            disputed |= outer.is_disputed
            if row["type"] == "prompt":
                row["role"], row["type"] = "said", "brief"
        span, line, blamed = row["span"], row["result_line"], row["blamed"]
        found = overlay.placed(Change if blamed else Finding, row, source)
        found.snippet, found.span = row["snippet"], (span[0], span[1]) if span else None
        found.target, found.change, found.error = row["target"], row["change"], row["error"]
        found.result = _location(overlay.path(source.transcript), line) if line else None
        found.chain, (found.prompt, found.trigger) = tuple(links), cause
        found.copies, found.copies_omitted = (), group.omitted
        if group.copies:
            copies = {(at.path, copy["line"]): None for copy, at in group.copies}
            found.copies = tuple([_location(overlay.path(path), line) for path, line in copies])
        found.uncertain = group.uncertain or disputed or row["origin"] == "doubtful"
        found.job = harness.job(source.path, session)
        if blamed:
            found.effect, found.inferred = blamed["effect"], blamed["inferred"]
            found.diff, found.possible = blamed["diff"], blamed["possible"]
        return cast("Finding", finished(found))


def attribute(
    plan: Plan, question: Question, hits: Hits, handoffs: list[Handoff]
) -> Iterator[Finding]:
    attribution = Attribution(plan, search_job(question, "findings"), handoffs)
    return (finding for finding, _ in attribution.groups(hits))


def scan_findings(plan: Plan, question: Question) -> tuple[Iterator[Finding], Search]:
    job, relatives = search_job(question, "findings"), Relatives()
    search = Search(plan, job, relatives=relatives)

    def findings() -> Iterator[Finding]:
        hits, is_done = collect(search), False
        for finding, _ in Attribution(plan, job, search.handoffs(), relatives).groups(hits):
            is_done |= finding.role == "did"
            yield finding
        search.names_unread = not is_done

    return findings(), search


def time_order(finding: Finding) -> tuple[float, str, str, int]:
    """Records without a time come last."""
    time = finding.time.timestamp() if finding.time else float("inf")
    return time, finding.host or "", str(finding.path), finding.line or 0


def _with_prompt(finding: F, text: str) -> F:
    return replace(finding, prompt=finding.prompt and replace(finding.prompt, text=text))


def in_order(findings: Iterable[Finding], *, did_first: bool) -> Iterator[Finding]:
    return sorted_by(
        findings, lambda own: (did_first and own.role != "did", *time_order(own), own.call_id or "")
    )


def sorted_by(findings: Iterable[F], key_of: Callable[[F], Any]) -> Iterator[F]:
    """Within bounded memory. Equal keys keep their order."""
    spool: Spool[tuple[F, int | None]] = Spool()
    shelf = Shelf()
    with collecting_seldom():
        for finding in findings:
            key, prompt = key_of(finding), finding.prompt
            if (place := shelf.put(prompt.text) if prompt else None) is not None:
                finding = _with_prompt(finding, "")
            weight = 1500 + (len(finding.prompt.text) if finding.prompt else 0)
            spool.add(key, (finding, place), weight)
    for _, (finding, place) in spool:
        yield finding if place is None else _with_prompt(finding, shelf.texts[place])
