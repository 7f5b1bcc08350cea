"""The screens of `who`, `blame` and `secrets`."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from agentspoor._joins.findings import sorted_by
from agentspoor._joins.spool import Spool
from agentspoor._model.records import Change, Finding, Link, Prompt, Secret, Trigger
from agentspoor._model.text import brief, inert, inert_lines, plural
from agentspoor._report.parts import (
    ROLE_COLOURS,
    actor,
    agent_name,
    authority,
    diff_line,
    outcome,
    place,
    rewrite,
    short_path,
    snippet,
    when,
    without_call,
)
from agentspoor._report.style import Style

_COPIES_SHOWN = 3
_PLACES_SHOWN = 10
_MAY_BE_CALLS = "Its calls cannot be told from its other text, so any of these may be a call."
# What comes before the text of a step or a fact.
_MARGIN = " " * 13


def joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def fact(label: str, value: str, style: Style) -> list[str]:
    """A dim line under a trail."""
    return style.wrap(style(f"    {label:8} ", "dim"), style(value, "dim"))


def _at(path: Path, line: int | None, base: Path, style: Style) -> str:
    return style.path(place(path, line, base), _MARGIN)


def _base(finding: Finding) -> Path:
    """The folder that holds all the files of a finding, so that it is printed only once."""
    paths = [
        finding.path,
        *(link.path for link in finding.chain),
        finding.prompt and finding.prompt.path,
        finding.trigger and finding.trigger.path,
    ]
    return Path(os.path.commonpath([path.parent for path in paths if path]))


def _spawn(link: Link, base: Path, style: Style) -> tuple[str, str, str]:
    said = f' "{brief(link.description, 80)}"' if link.description else ""
    what = f"{style(agent_name(link.agent_id, link.agent_type), 'cyan')}{said}"
    if link.candidates:
        calls = inert(", ".join(link.candidates))
        where = f"by one of {calls}; the evidence ({link.link}) fits them all"
    elif starter := without_call(link):
        where = f"by {starter}; no call did"
    elif link.call_id is None:
        where = "the spawning call is unknown"
    else:
        at = _at(link.path, link.line, base, style) if link.path else "the call's record is gone"
        where = joined(at, inert(f"{link.tool or 'call'} {link.call_id}"), f"link: {link.link}")
    return (
        "spawned",
        what,
        joined(where, link.resumed_by and f"resumed by {inert(link.resumed_by)}"),
    )


def _prompt(finding: Finding, base: Path, style: Style) -> tuple[str, str, str]:
    prompt, trigger = finding.prompt, finding.trigger
    if prompt:
        text = style(f'"{brief(prompt.text, 300)}"', "green")
        answered = f' in answer to "{brief(prompt.question, 300)}"' if prompt.question else ""
        return "prompt", text + answered, _source(prompt, base, style)
    if trigger or (finding.chain and finding.chain[-1].link == "harness"):
        return "prompt", style("none", "yellow"), "no person's words are known to lead here"
    lost = "no record leads from here to a person's words"
    return "prompt", style("unknown", "yellow"), lost


def _source(words: Prompt | Trigger, base: Path, style: Style) -> str:
    return joined(
        _at(words.path, words.line, base, style), when(words.time) if words.time else None
    )


def _action(finding: Finding, base: Path, style: Style) -> tuple[str, str, str]:
    result = finding.result and finding.role == "did" and f"result on line {finding.result.line}"
    action = f"{inert(finding.tool or finding.type)} by {style(actor(finding), 'cyan')}"
    where = joined(
        _at(finding.path, finding.line, base, style),
        finding.call_id and inert(finding.call_id),
        result or None,
    )
    return finding.role, action + (f": {outcome(finding, style)}" if finding.outcome else ""), where


def trail(finding: Finding, style: Style) -> Iterator[str]:
    """From the person's prompt, through each spawning call, down to the action."""
    base, trigger = _base(finding), finding.trigger
    steps = [] if finding.role == "asked" else [_prompt(finding, base, style)]
    spawns = [_spawn(link, base, style) for link in reversed(finding.chain)]
    if trigger and finding.role != "asked":
        what = f'{style(trigger.kind, "magenta")} "{brief(trigger.text, 160)}"'
        # A message comes after the spawn of the agent that it resumes.
        (spawns if trigger.kind == "resume" else steps).append(
            ("trigger", what, _source(trigger, base, style))
        )
    steps += [*spawns, _action(finding, base, style)]
    for i, (label, what, where) in enumerate(steps):
        last = i == len(steps) - 1
        corner = "─" if len(steps) == 1 else "┌" if i == 0 else "└" if last else "├"
        trunk = style(f"  {' ' if last else '│'} {'':8} ", "dim")
        yield from style.wrap(f"  {style(corner, 'dim')} {label:8} ", what, trunk)
        yield from style.wrap(trunk, style(where, "dim"), trunk)
    if instead := rewrite(finding, 300):
        yield from style.wrap(f"    {'instead':8} ", style(instead, "yellow"))
    if finding.error:
        yield from style.wrap(f"    {'error':8} ", inert(finding.error))
    facts = {
        "under": joined(*authority(finding)),
        "session": joined(
            inert(finding.session_id or "unknown"),
            finding.harness or "unknown harness",
            finding.cwd and style.path(inert(finding.cwd), _MARGIN),
        ),
        "job": finding.job and inert(finding.job),
        "host": finding.host and inert(finding.host),
        "files in": style.path(short_path(base), _MARGIN),
    }
    for label, value in facts.items():
        yield from fact(label, value, style) if value else ()
    for i, copy in enumerate(finding.copies[:_COPIES_SHOWN]):
        more = len(finding.copies) + finding.copies_omitted - _COPIES_SHOWN
        rest = f" and {more:,} more" if more > 0 and i == _COPIES_SHOWN - 1 else ""
        yield from fact("" if i else "copies", _at(copy.path, copy.line, base, style) + rest, style)
    if finding.uncertain:
        doubt = "The evidence does not show which copy or version is the original."
        yield from style.wrap("    ", style(doubt, "yellow"))


def _card(finding: Finding, style: Style) -> Iterator[str]:
    title = [style(inert(finding.tool or finding.type), "bold")]
    if isinstance(finding, Change):
        how = " (possible)" if finding.possible else " (inferred)" * finding.inferred
        title.insert(0, f"{style(finding.effect, 'bold')}{how} by")
    time = style(when(finding.time, estimated=finding.time_estimated), "dim")
    heading = joined(
        " ".join(title),
        finding.target and inert(finding.target),
        outcome(finding, style, why=False),
        time,
    )
    yield from style.wrap("", heading)
    if finding.snippet != finding.target or not isinstance(finding, Change):
        field = inert(finding.field or "text") + (f" ({finding.change})" if finding.change else "")
        yield from style.wrap("  ", f"{style(field + ':', 'dim')} {snippet(finding, style)}")
    if isinstance(finding, Change) and finding.diff:
        for line in inert_lines(finding.diff.rstrip("\n")):
            yield from style.wrap("    ", diff_line(line, style))
    yield ""
    yield from trail(finding, style)
    yield ""


def mention(finding: Finding, style: Style, *, text: bool = True) -> Iterator[str]:
    role = style(f"{finding.role:8}", ROLE_COLOURS[finding.role], "bold")
    spawned = finding.chain and finding.chain[0].description
    who = actor(finding) if finding.role != "context" else f"harness text for {actor(finding)}"
    within = {"saw": f"in the result of {finding.tool or 'a call'}", "context": finding.field}
    how = within.get(finding.role, finding.tool and f"in a call to {finding.tool}")
    how = "thinking" if finding.type == "thinking" else how and inert(how)
    if finding.field and finding.field.endswith("(base64 image)"):
        how = joined(how, "in base64 image data, probably by chance")
    said = f' "{brief(spawned, 60)}"' if spawned else ""
    ended = outcome(finding, style) if finding.role == "did" else None
    time = style(when(finding.time, estimated=finding.time_estimated), "dim")
    margin = " " * 11
    if finding.harness is None and finding.role == "context":
        yield from style.wrap(f"  {'unknown':8} ", joined(how, time))
    else:
        yield from style.wrap(f"  {role} ", joined(style(who, "cyan") + said, how, ended, time))
    if text:
        yield from style.wrap(margin, snippet(finding, style))
    host = f"{inert(finding.host)}:" if finding.host else ""
    copies = plural(len(finding.copies), "repeat") if finding.copies else None
    where = host + style.path(place(finding.path, finding.line), margin + host)
    yield from style.wrap(margin, style(joined(where, copies), "dim"))


def _arranged(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Keeps those of an unknown harness together. Where no call is known they come first."""
    rest = iter(findings)
    if (first := next(rest, None)) is None:
        return
    if first.role != "did":
        yield from sorted_by(chain([first], rest), lambda own: own.harness is not None)
        return
    unknown: Spool[Finding] = Spool()
    for finding in chain([first], rest):
        if finding.harness is None:
            unknown.add(0, finding, 1500)
        else:
            yield finding
    yield from (finding for _, finding in unknown)


def who_lines(findings: Iterable[Finding], style: Style) -> Iterator[str]:
    did: set[str | None] = set()
    unknown = others = context = own_results = 0
    # Harness text is shown only if there is nothing else, which is known only at the end.
    held: list[Finding] = []
    for finding in _arranged(findings):
        if finding.role == "did":
            if not did:
                yield from (style("DID", "bold", "red"), "")
            did.add(finding.call_id if len(did) < 100_000 else None)
            yield from _card(finding, style)
        elif finding.harness is None:
            if not unknown:
                yield from [""] * bool(others)
                yield style("IN A FILE OF AN UNKNOWN HARNESS", "bold", "yellow")
                yield from (*style.wrap("", _MAY_BE_CALLS), "")
            unknown += 1
            yield from mention(finding, style)
        elif finding.role == "context":
            context += 1
            held += [finding] if len(held) < 1000 else []
        elif finding.role == "saw" and finding.call_id and finding.call_id in did:
            own_results += 1
        else:
            if not others:
                lead = "" if did or unknown else "NO CALL DID THIS. "
                yield from [""] * bool(unknown)
                yield from (style(f"{lead}ONLY SAW, SAID OR ASKED", "bold"), "")
            others += 1
            yield from mention(finding, style)
    if context and not (did or others or unknown):
        yield from (style("NO CALL DID THIS. ONLY IN HARNESS TEXT", "bold"), "")
        for finding in held:
            yield from mention(finding, style)
        context -= len(held)
    rest = [
        f"the {'result' if own_results == 1 else 'results'} of {plural(own_results, 'call')} above"
        * bool(own_results),
        f"{plural(context, 'context record')} of harness text" * bool(context),
    ]
    if any(rest):
        yield from [""] * bool(others or unknown)
        also = f"Also in {' and in '.join(filter(None, rest))}; --json lists everything."
        yield from style.wrap("", style(also, "dim"))


def blame_lines(findings: Iterable[Finding], style: Style) -> Iterator[str]:
    for finding in findings:
        yield from _card(finding, style)


def secret_lines(secret: Secret, style: Style) -> Iterator[str]:
    value = secret.value and inert(secret.value)
    heading = joined(
        style(secret.kind, "bold", "red"),
        f"fingerprint {secret.fingerprint}",
        plural(secret.count, "place"),
        value,
    )
    yield from style.wrap("", heading)
    yield from style.wrap("  ", f"{style('first exposed:', 'dim')} {snippet(secret.first, style)}")
    yield ""
    yield from trail(secret.first, style)
    # What an agent did with it matters most.
    shown = sorted(secret.later, key=lambda finding: finding.role != "did")[:_PLACES_SHOWN]
    if shown:
        yield from ("", "  Where it went:")
    for finding in shown:
        yield from mention(finding, style, text=finding.role != "context")
    if (more := secret.count - 1 - len(shown)) > 0:
        yield style(f"  and {plural(more, 'more place')}; see --json", "dim")
    yield ""
