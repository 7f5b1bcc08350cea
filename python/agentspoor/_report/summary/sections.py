"""What a summary says, in no format yet. The product's words and recorded text are kept apart."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from agentspoor._model.records import Alert
from agentspoor._model.stats import Tokens
from agentspoor._model.summary import AgentEnding, Call, ChangedFile, Citation, Summary
from agentspoor._model.text import brief, inert, one_line, plural
from agentspoor._report.parts import agent_name, outcome_colour, outcome_words, rewrite

_LONGEST = 160
# With the heading and the caveats, two screens.
_LINES = 76
# Only for choosing which commands to show: words for effects that outlast a session.
_WEIGHTY = re.compile(
    r"(?<![\w/.-])(push|reset|rebase|merge|create|delete|apply|deploy|publish|release|install"
    r"|migrate|drop|restart|p?kill|sudo|rm|chmod|ssh|scp)(?![\w/.-])"
)
# Agents start many commands like this, and the rest says more.
CD = re.compile(r"^cd \S+ && ")
_UNCONFIRMED = "not confirmed"
_HERE = ("localhost", "127.0.0.1", "::1")
_LEVELS = {"critical": "red", "high": "red", "medium": "yellow", "low": "dim"}
_STATUSES = {"completed": "green", "failed": "red", "killed": "red"}


class Item(NamedTuple):
    """`text` and `detail` are recorded, and inert. `label` and `note` never hold recorded text."""

    label: str
    text: str
    locations: tuple[Citation, ...] = ()
    note: str = ""
    detail: str = ""
    colour: str = "dim"
    is_path: bool = False
    # If not all fit, those with the highest are shown.
    weight: float = 0


class Section(NamedTuple):
    title: str
    items: list[Item]
    # What the items stand for, if that is not their number.
    extent: str = ""
    omitted: int = 0
    # Each citation of an item is a call that `extent` counts.
    counts_calls: bool = False
    # More would drown the other sections, even where there is room.
    most: int = _LINES
    # Of the room, if not all fit.
    share: int = 1


def _at(record: Call | Alert) -> tuple[Citation, ...]:
    return (Citation(path=record.path, line=record.line, call_id=record.call_id),)


def _notes(*notes: object) -> str:
    return ", ".join(str(note) for note in notes if note)


class _Clock:
    """A time of day is enough while a session stays within its first day."""

    def __init__(self, summary: Summary) -> None:
        start, end = summary.session.started, summary.session.updated
        self._form = "%H:%M" if start and end and start.date() == end.date() else "%m-%d %H:%M"

    def __call__(self, time: datetime | None) -> str:
        return format(time, self._form) if time else "-"


def _prompts(summary: Summary, clock: _Clock) -> Iterator[Item]:
    last = len(summary.prompts) - 1
    for at, prompt in enumerate(summary.prompts):
        where = (Citation(path=prompt.path, line=prompt.line),)
        # The first and the last frame the session. Of the rest, long ones say more than "yes".
        weight = 1000 if at in (0, last) else min(len(prompt.text), 200)
        yield Item(clock(prompt.time), brief(prompt.text, 2 * _LONGEST), where, weight=weight)


def _file(file: ChangedFile, cwd: str | None) -> Item:
    path, home = PurePosixPath(file.path), (cwd or "").replace("\\", "/")
    is_inside = bool(home) and path.is_relative_to(home) and path != PurePosixPath(home)
    label = {"delete": "deleted", "move": "moved"}.get(file.effect, "written")
    if file.effect == "write" and file.added is not None:
        label = f"{'~' * file.estimated}+{file.added:,} -{file.removed:,}"
    size = (file.added or 0) + (file.removed or 0)
    is_scratch = file.path.startswith(("/tmp/", "/private/tmp/", "/var/folders/"))
    # Its folder is unknown, so it must not read as a path in the project.
    is_partial = bool(home) and not re.match(r"/|~/|[A-Z]:", file.path)
    return Item(
        label,
        inert(path.relative_to(home) if is_inside else "…/" * is_partial + file.path),
        file.locations,
        _notes(
            file.calls > 1 and plural(file.calls, "call"),
            file.inferred and "by a command",
            file.uncertain and _UNCONFIRMED,
        ),
        colour="red" if file.effect == "delete" else "green",
        is_path=True,
        weight=-1 if is_scratch else size + 1000 * (file.effect == "delete" or not is_inside),
    )


def _what(call: Call) -> str:
    if call.command:
        return one_line(call.command, _LONGEST)
    return brief(f"{call.tool or ''} {call.target or call.text}", _LONGEST)


def _alike(calls: Iterable[Call]) -> Iterator[tuple[Call, tuple[Citation, ...]]]:
    """The same call with the same end is listed once."""
    groups: dict[object, list[Call]] = {}
    for call in calls:
        same = call.role, call.command or call.text, call.target, call.ran_instead
        groups.setdefault((*same, call.outcome_reason, call.exit_code), []).append(call)
    for group in groups.values():
        yield group[0], tuple(place for call in group for place in _at(call))


def _times(places: tuple[Citation, ...]) -> str:
    return f"{len(places):,} times" if len(places) > 1 else ""


def _commands(summary: Summary) -> Iterator[Item]:
    felt = {place for file in summary.files for place in file.locations}
    felt |= {place for own in summary.hosts if own.host not in _HERE for place in own.locations}
    # Those that failed have their own section.
    ran = (own for own in summary.commands if own.outcome != "failed")
    earlier: Counter[str] = Counter()
    for call, places in _alike(ran):
        # A fifth run of a formatter says less than the first of anything else.
        earlier[start := " ".join(CD.sub("", _what(call)).split()[:2])] += 1
        yield Item(
            "typed" if call.role == "asked" else call.outcome or "unknown",
            _what(call),
            places,
            _notes(_times(places), call.role == "asked" and "by a person"),
            rewrite(call, _LONGEST),
            outcome_colour(call),
            weight=2 * bool(_WEIGHTY.search(call.command or ""))
            + (places[0] in felt)
            + len(places) / 1000
            - min(earlier[start] - 1, 4) / 2,
        )


def _setbacks(summary: Summary) -> Iterator[Item]:
    for call, places in _alike((*summary.denied, *summary.failed)):
        # The label says already that it failed, or that it never ran.
        why = outcome_words(call).replace("never ran", "").removeprefix(call.outcome or "")
        is_repeat = call.error == f"Exit code {call.exit_code}"
        yield Item(
            call.outcome or "",
            _what(call),
            places,
            _notes(why.strip(" (),"), _times(places)),
            "" if is_repeat else brief(call.error or "", _LONGEST),
            outcome_colour(call),
            weight=2 * (call.outcome == "denied") + (call.outcome_reason != "error"),
        )


def _alerts(summary: Summary) -> Iterator[Item]:
    groups: dict[object, list[Alert]] = {}
    for alert in summary.alerts:
        groups.setdefault((alert.rule, alert.outcome), []).append(alert)
    for first, *rest in groups.values():
        places = tuple(place for alert in (first, *rest) for place in _at(alert))
        yield Item(
            first.level,
            "",
            places,
            f"{first.title}: {_notes(first.outcome or 'no outcome', _times(places))}",
            one_line(first.snippet, _LONGEST),
            _LEVELS[first.level],
        )


def _modes(summary: Summary, clock: _Clock) -> Iterator[Item]:
    for period in summary.permission_modes:
        who = f" in {agent_name(period.agent_id, None)}" if period.agent_id else ""
        yield Item(
            clock(period.time),
            inert(period.mode) + who,
            period.locations,
            _notes(period.bypassed and "checks bypassed", plural(period.calls, "call")),
            colour="red" if period.bypassed else "dim",
            weight=period.calls + 1e9 * period.bypassed,
        )


def _agent(agent: AgentEnding) -> Item:
    return Item(
        agent.status,
        agent_name(agent.agent_id, agent.agent_type),
        agent.locations[::-1],
        _notes(
            agent.status == "running" and "when last seen", not agent.path and "transcript gone"
        ),
        brief(agent.description or "", _LONGEST),
        _STATUSES.get(agent.status, "yellow"),
        weight=2 * (agent.status in ("failed", "killed")) + (agent.status != "completed"),
    )


def _tokens(model: str, tokens: Tokens) -> Item:
    counts = {"in": tokens.total_input, "of them cached": tokens.cache_read, "out": tokens.output}
    said = (f"{count:,} {name}" for name, count in counts.items() if count is not None)
    return Item("", inert(model), note=_notes(*said))


def _spending(summary: Summary) -> Iterator[Item]:
    yield from (_tokens(model, tokens) for model, tokens in summary.tokens_by_model.items())
    if (usd := summary.cost_usd) is not None and summary.cost_location:
        note = f"${usd:,.{2 if usd >= 0.1 else 4}f} in all, by the harness's own records"
        yield Item("", "", (summary.cost_location,), note, weight=1)


def sections(summary: Summary) -> list[Section]:
    """Every section, empty or not, with every item."""
    clock = _Clock(summary)
    hosts = [
        Item("", inert(own.host), own.locations, note, weight=own.calls)
        for own in summary.hosts
        for note in [_notes(plural(own.calls, "call"), own.uncertain and _UNCONFIRMED)]
    ]
    commits = [
        Item(own.hash or "no hash", brief(own.subject or "", _LONGEST), own.locations[::-1], note)
        for own in summary.commits
        for note in [
            _notes(not own.subject and "subject not shown", own.uncertain and _UNCONFIRMED)
        ]
    ]
    files = [_file(file, summary.session.cwd) for file in summary.files]
    cancelled = sum(call.outcome_reason == "cancelled" for call in summary.denied)
    setbacks = f"{len(summary.failed):,} failed, {len(summary.denied) - cancelled:,} refused"
    setbacks += f", {cancelled:,} cancelled" * bool(cancelled)
    ran = sum(call.outcome != "failed" for call in summary.commands)
    return [
        Section("Asked", list(_prompts(summary, clock))),
        Section("Alerts", list(_alerts(summary)), f"{len(summary.alerts):,}", counts_calls=True),
        Section("Files changed", files, share=2),
        Section(
            "Commands that mattered",
            list(_commands(summary)),
            f"{ran:,}",
            counts_calls=True,
            most=10,
        ),
        Section("Hosts contacted", hosts),
        Section("Commits", commits),
        Section("Failed or refused", list(_setbacks(summary)), setbacks, counts_calls=True),
        Section("Permission modes", list(_modes(summary, clock))),
        Section("Subagents", list(map(_agent, summary.agents))),
        Section("Tokens and cost", list(_spending(summary)), "-"),
    ]


def heading(section: Section) -> str:
    extent = section.extent or f"{len(section.items) + section.omitted:,}"
    return section.title if extent == "-" else f"{section.title} ({extent})"


def _cut(section: Section, most: int) -> Section:
    """A line that says "and 1 more" could as well show it."""
    if len(section.items) <= most + (not section.omitted):
        return section
    whole = section.items
    order = sorted(range(len(whole)), key=lambda at: -whole[at].weight)
    omitted = sum(len(whole[at].locations) if section.counts_calls else 1 for at in order[most:])
    return section._replace(
        items=[whole[at] for at in sorted(order[:most])], omitted=section.omitted + omitted
    )


def fitted(whole: list[Section]) -> list[Section]:
    """The longest sections lose their least telling items, until all fit two screens."""
    cut = whole
    for most in range(_LINES, 2, -1):
        cut = [_cut(section, min(most * section.share, section.most)) for section in cut]
        items = sum(1 + bool(item.detail) for section in cut for item in section.items)
        if items + sum(2 + bool(section.omitted) for section in cut if section.items) <= _LINES:
            break
    return cut


def caveats(summary: Summary, whole: list[Section]) -> Iterator[str]:
    """What a reader needs to know before relying on the rest."""
    calls = plural(summary.calls, "call")
    unknown = summary.unknown_calls
    yield f"{calls} in all" + (f"; how {unknown:,} of them ended is unknown." if unknown else ".")
    empty = [section.title.lower() for section in whole if not section.items]
    # Commands that failed are in another section.
    if empty := [title for title in empty if not (summary.commands and "commands" in title)]:
        yield f"None recorded: {', '.join(empty).replace('asked', 'prompts')}."
    if any(
        own.estimated and own.added is not None and own.effect == "write" for own in summary.files
    ):
        yield "~ marks a count that leaves out what the transcript does not show."
    if any(_UNCONFIRMED in item.note for section in whole for item in section.items):
        yield '"Not confirmed": its call did not end well, or its own failure would not have shown.'
    if gone := sum(agent.path is None for agent in summary.agents):
        yield f"The work of {plural(gone, 'subagent')} with no transcript may be missing."
    unplaced = summary.calls - sum(period.calls for period in summary.permission_modes)
    if summary.permission_modes and unplaced > 0:
        yield f"The permission mode of {plural(unplaced, 'call')} is not recorded."
    if summary.session.orphan:
        yield "The main transcript is gone, and its work is missing."
    if summary.session.forked_from or summary.copied_calls:
        calls = f", with {plural(summary.copied_calls, 'call')}," * bool(summary.copied_calls)
        cost = " The harness may count its cost." if summary.cost_usd is not None else ""
        yield f"History from before the fork{calls} is left out.{cost}"
    if summary.account and not summary.account.complete:
        yield "Not everything could be read, so this may be incomplete."
