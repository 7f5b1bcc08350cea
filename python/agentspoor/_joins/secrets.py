"""Finds the credentials in a store, then follows each one."""

from __future__ import annotations

import hashlib
import re
from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from agentspoor._engine.chunks import read_values
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import literals, search_job
from agentspoor._joins.findings import Attribution, Hits, collect, time_order
from agentspoor._joins.search import Search
from agentspoor._joins.spellings import plainest
from agentspoor._model.account import Account
from agentspoor._model.records import Finding, Secret
from agentspoor._model.results import Results

if TYPE_CHECKING:
    from agentspoor._engine.requests import ValuesQuestion
    from agentspoor._engine.rows import Handoff

# `Secret.later` lists at most this many places; `Secret.count` counts them all.
LISTED = 1000
# Kinds that say where a value stood rather than whose it is.
_GENERIC = ("generic", "assign", "authorization", "bearer", "url-", "password", "curl-")


def fingerprint(value: str) -> str:
    """The same for a key however its lines are broken, numbered, quoted or marked in a diff."""
    if "PRIVATE KEY" in value:
        lines = re.findall(r"[A-Za-z0-9+/]{40,}", re.sub(r"\\+[nrt]", " ", value))
        value = "".join(lines).replace("+", "") or value
    return hashlib.sha256(re.sub(r"\s|\\+[nr]", "", value).encode()).hexdigest()[:16]


def _order(finding: Finding) -> tuple[bool, tuple[float, str, str, int]]:
    # Bookkeeping can be stamped just before the call that it repeats.
    return finding.role == "context", time_order(finding)


def _exposure(secret: Secret) -> tuple[tuple[float, str, str, int], str]:
    return time_order(secret.first), secret.fingerprint


def _best_kind(kinds: Iterable[str]) -> str:
    return min(kinds, key=lambda kind: (kind.startswith(_GENERIC), kind))


def second_pass(plan: Plan, values: Iterable[str]) -> tuple[Plan, ValuesQuestion]:
    """Its plan and question. A value is masked everywhere, also where no rule would know it."""
    texts = list(values)
    if not plan.masking["reveal"]:
        plan = plan.with_secret(literals(texts))
    return plan, {"kind": "values", "values": texts}


def group(
    found: Iterable[tuple[Finding, int | None]], kinds: dict[str, list[str]], *, reveal: bool
) -> list[Secret]:
    values = list(kinds)
    prints = [fingerprint(plainest(value, kinds)) for value in values]
    places: dict[str, list[Finding]] = {}
    counts: Counter[str] = Counter()
    for finding, index in found:
        assert index is not None
        counts[prints[index]] += 1
        insort(known := places.setdefault(prints[index], []), finding, key=_order)
        del known[LISTED + 1 :]
    # Of a key's spellings, the shortest has no line numbers.
    named = dict(sorted(zip(prints, values, strict=True), key=lambda pair: -len(pair[1])))
    secrets = [
        Secret(
            kind=_best_kind(kinds[named[mark]]),
            fingerprint=mark,
            value=named[mark] if reveal else None,
            first=first,
            later=tuple(later),
            count=counts[mark],
        )
        for mark, (first, *later) in places.items()
    ]
    return sorted(secrets, key=_exposure)


def merge_hosts(found: Iterable[Secret]) -> Iterator[Secret]:
    """A credential that several hosts hold is one secret."""
    merged: dict[str, Secret] = {}
    for secret in found:
        if known := merged.get(secret.fingerprint):
            places = (known.first, *known.later, secret.first, *secret.later)
            first, *later = sorted(places, key=_order)[: LISTED + 1]
            secret = replace(
                known,
                kind=_best_kind([known.kind, secret.kind]),
                first=first,
                later=tuple(later),
                count=known.count + secret.count,
            )
        merged[secret.fingerprint] = secret
    yield from sorted(merged.values(), key=_exposure)


def trace(
    plan: Plan, kinds: dict[str, list[str]], hits: Hits, handoffs: list[Handoff]
) -> list[Secret]:
    """The secrets, from the hits of the second pass."""
    plan, question = second_pass(plan, kinds)
    groups = Attribution(plan, search_job(question, "findings"), handoffs).groups(hits)
    findings = ((finding, group.row["value"]) for finding, group in groups)
    return group(findings, kinds, reveal=bool(plan.masking["reveal"]))


def both_passes(first: Account, last: Account) -> Account:
    errors = tuple(dict.fromkeys(first.errors + last.errors))
    return replace(first, errors=errors, complete=first.complete and last.complete)


def follow(plan: Plan) -> Results[Secret]:
    scanners = [Search(plan, {"name": "values"})]

    def found() -> Iterator[Secret]:
        kinds = read_values(scanners[0])
        if not kinds:
            return
        following, question = second_pass(plan, kinds)
        scanners.append(scanner := Search(following, search_job(question, "findings")))
        hits = collect(scanner)
        yield from trace(plan, kinds, hits, scanner.handoffs())

    def account() -> Account:
        return both_passes(scanners[0].account(), scanners[-1].account())

    return Results(found(), account, lambda: scanners[-1].close())
