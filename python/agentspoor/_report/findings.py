"""The screens of `who`, `blame` and `secrets`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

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
)
from agentspoor._report.style import Style

_COPIES_SHOWN = 3
_PLACES_SHOWN = 10


def joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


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
    elif link.link == "command":
        where = "by the person's command; no call did"
    elif link.call_id is None:
        where = "the spawning call is unknown"
    else:
        at = place(link.path, link.line, base) if link.path else "the call's record is gone"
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
        return "prompt", text + answered, _source(prompt, base)
    if trigger:
        return "prompt", style("none", "yellow"), "no person's words are known to lead here"
    lost = "no record leads from here to a person's words"
    return "prompt", style("unknown", "yellow"), lost


def _source(words: Prompt | Trigger, base: Path) -> str:
    return joined(place(words.path, words.line, base), when(words.time) if words.time else None)


def _action(finding: Finding, base: Path, style: Style) -> tuple[str, str, str]:
    result = finding.result and finding.role == "did" and f"result on line {finding.result.line}"
    action = f"{inert(finding.tool or finding.type)} by {style(actor(finding), 'cyan')}"
    where = joined(
        place(finding.path, finding.line, base),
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
            ("trigger", what, _source(trigger, base))
        )
    steps += [*spawns, _action(finding, base, style)]
    for i, (label, what, where) in enumerate(steps):
        last = i == len(steps) - 1
        corner = "─" if len(steps) == 1 else "┌" if i == 0 else "└" if last else "├"
        yield f"  {style(corner, 'dim')} {label:8} {what}"
        yield style(f"  {' ' if last else '│'} {'':8} {where}", "dim")
    if instead := rewrite(finding, 300):
        yield f"    {'instead':8} {style(instead, 'yellow')}"
    if finding.error:
        yield f"    {'error':8} {inert(finding.error)}"
    facts = {
        "under": joined(*authority(finding)),
        "session": joined(
            inert(finding.session_id or "unknown"),
            finding.harness,
            finding.cwd and inert(finding.cwd),
        ),
        "job": finding.job and inert(finding.job),
        "host": finding.host and inert(finding.host),
        "files in": short_path(base),
    }
    yield from (style(f"    {label:8} {value}", "dim") for label, value in facts.items() if value)
    for i, copy in enumerate(finding.copies[:_COPIES_SHOWN]):
        more = len(finding.copies) + finding.copies_omitted - _COPIES_SHOWN
        rest = f" and {more:,} more" if more > 0 and i == _COPIES_SHOWN - 1 else ""
        yield style(
            f"    {'' if i else 'copies':8} {place(copy.path, copy.line, base)}{rest}", "dim"
        )
    if finding.uncertain:
        yield style(
            "    The evidence does not show which copy or version is the original.", "yellow"
        )


def _card(finding: Finding, style: Style) -> Iterator[str]:
    title = [style(inert(finding.tool or finding.type), "bold")]
    if isinstance(finding, Change):
        how = " (possible)" if finding.possible else " (inferred)" * finding.inferred
        title.insert(0, f"{style(finding.effect, 'bold')}{how} by")
    time = style(when(finding.time, estimated=finding.time_estimated), "dim")
    yield joined(
        " ".join(title),
        finding.target and inert(finding.target),
        outcome(finding, style, why=False),
        time,
    )
    if finding.snippet != finding.target or not isinstance(finding, Change):
        field = inert(finding.field or "text") + (f" ({finding.change})" if finding.change else "")
        yield f"  {style(field + ':', 'dim')} {snippet(finding, style)}"
    if isinstance(finding, Change) and finding.diff:
        yield from (
            f"    {diff_line(line, style)}" for line in inert_lines(finding.diff.rstrip("\n"))
        )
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
    yield f"  {role} {joined(style(who, 'cyan') + said, how, ended, time)}"
    if text:
        yield f"  {'':8} {snippet(finding, style)}"
    host = f"{inert(finding.host)}:" if finding.host else ""
    copies = plural(len(finding.copies), "repeat") if finding.copies else None
    yield style(f"  {'':8} {joined(host + place(finding.path, finding.line), copies)}", "dim")


def who_lines(findings: Iterable[Finding], style: Style) -> Iterator[str]:
    did: set[str | None] = set()
    others = context = own_results = 0
    # Harness text is shown only if there is nothing else, which is known only at the end.
    held: list[Finding] = []
    for finding in findings:
        if finding.role == "did":
            if not did:
                yield from (style("DID", "bold", "red"), "")
            did.add(finding.call_id if len(did) < 100_000 else None)
            yield from _card(finding, style)
        elif finding.role == "context":
            context += 1
            held += [finding] if len(held) < 1000 else []
        elif finding.role == "saw" and finding.call_id and finding.call_id in did:
            own_results += 1
        else:
            if not others:
                lead = "" if did else "NO CALL DID THIS. "
                yield from (style(f"{lead}ONLY SAW, SAID OR ASKED", "bold"), "")
            others += 1
            yield from mention(finding, style)
    if context and not did and not others:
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
        yield from [""] * bool(others)
        yield style(
            f"Also in {' and in '.join(filter(None, rest))}; --json lists everything.", "dim"
        )


def blame_lines(findings: Iterable[Finding], style: Style) -> Iterator[str]:
    for finding in findings:
        yield from _card(finding, style)


def secret_lines(secret: Secret, style: Style) -> Iterator[str]:
    value = secret.value and inert(secret.value)
    yield joined(
        style(secret.kind, "bold", "red"),
        f"fingerprint {secret.fingerprint}",
        plural(secret.count, "place"),
        value,
    )
    yield f"  {style('first exposed:', 'dim')} {snippet(secret.first, style)}"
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
