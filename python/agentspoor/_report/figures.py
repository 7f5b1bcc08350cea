"""The screens of `stats` and `doctor`."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from agentspoor._engine import HARNESSES
from agentspoor._model.health import SOON_DAYS, Health
from agentspoor._model.stats import Stats, Tokens
from agentspoor._model.text import brief, inert, inert_lines, plural, size
from agentspoor._report.parts import place, short_path, when
from agentspoor._report.style import Style

_LISTED = 5


def _counts(counts: Mapping[str, int]) -> str:
    return inert(", ".join(f"{name} {count:,}" for name, count in counts.items())) or "none"


def _tokens(tokens: Tokens) -> str:
    recorded = {name.replace("_", " "): n for name, n in tokens.to_dict().items() if n is not None}
    return _counts(recorded) if recorded else "not recorded"


def _period(started: datetime | None, ended: datetime | None) -> str:
    return f"{when(started)} to {when(ended)}" if started and ended else "not recorded"


def _row(label: str, value: str, style: Style) -> str:
    return f"  {style(f'{label:22}', 'dim')}{value}"


def stats_lines(stats: Stats, style: Style) -> Iterator[str]:
    whole = plural(stats.sessions, "session")
    yield style(
        inert(" · ".join(filter(None, (stats.session_id or whole, stats.agent_id, stats.harness)))),
        "bold",
    )
    if stats.host:
        yield _row("host", inert(stats.host), style)
    yield _row("period", _period(stats.started, stats.ended), style)
    yield _row("prompts", f"{stats.user_messages:,}", style)
    yield _row(
        "tool calls",
        f"{stats.tool_calls:,} ({stats.failed_calls:,} failed, {stats.denied_calls:,} denied)",
        style,
    )
    yield _row("by name", _counts(stats.tool_calls_by_name), style)
    yield _row("events", _counts(stats.event_counts), style)
    yield _row("tokens", _tokens(stats.tokens), style)
    yield _row("models", inert(", ".join(stats.models)) or "not recorded", style)
    if stats.agents:
        yield from ("", style("Agents", "bold"))
        width = max(len(inert(agent.agent_id or "main")) for agent in stats.agents)
        for agent in stats.agents:
            name = style(inert(agent.agent_id or "main").ljust(width), "cyan")
            calls = plural(agent.tool_calls, "call")
            yield f"  {name}  {calls:>9}; tokens: {_tokens(agent.tokens)}"
    if stats.final_answer:
        yield from ("", style("Final answer", "bold"))
        yield from (f"  {line}".rstrip() for line in inert_lines(stats.final_answer.strip()))


def health_lines(health: Health, style: Style, *, everything: bool) -> Iterator[str]:
    def listed(
        label: str, items: Sequence[str], meaning: str, colour: str = "yellow"
    ) -> Iterator[str]:
        yield _row(
            label,
            f"{style(f'{len(items):,}', colour, 'bold')}: {meaning}" if items else "none",
            style,
        )
        shown = items if everything else items[:_LISTED]
        yield from (f"    {style(item, 'dim')}" for item in shown)
        if len(shown) < len(items):
            yield style(f"    and {len(items) - len(shown):,} more; -v lists them", "dim")

    root = health.root if health.root.is_dir() else health.root.parent
    yield style(short_path(health.root), "bold")
    if health.hosts:
        yield _row("archived from", inert(", ".join(health.hosts)), style)
    yield _row("sessions", f"{health.sessions:,}", style)
    yield _row(
        "transcripts",
        f"{health.transcripts:,} ({health.subagent_transcripts:,} of subagents)",
        style,
    )
    if health.transcripts:
        sizes = (health.smallest_bytes, health.median_bytes, health.largest_bytes)
        yield _row(
            "sizes",
            "smallest {}, median {}, largest {}".format(*(size(n or 0) for n in sizes)),
            style,
        )
    yield _row("period", _period(health.started, health.ended), style)
    for harness, versions in health.versions.items():
        yield _row(
            harness,
            inert(", ".join(f"{version} ({n:,})" for version, n in versions.items())),
            style,
        )
    yield from listed(
        "empty",
        [place(p, None, root) for p in health.empty],
        "sessions in which nothing was recorded",
        "dim",
    )
    yield from listed(
        "orphans",
        [place(p, None, root) for p in health.orphans],
        "still searched, but the prompt behind them is gone",
    )
    yield from listed(
        "missing sidecars",
        [place(p, None, root) for p in health.missing_sidecars],
        "normal in older versions; the parent's records are used instead",
        "dim",
    )
    lost = [
        f"{place(link.path, link.line, root) if link.path else ''} "
        f"{inert(link.call_id)} {brief(link.description or '', 50)}"
        for link in health.spawns_without_transcript
    ]
    yield from listed(
        "spawns, no transcript",
        lost,
        "a real capture gap; what these agents did cannot be searched",
        "red",
    )
    yield from listed(
        "missing spill files",
        [place(result.path, result.line, root) for result in health.missing_spills],
        "only the start of these results can be searched",
    )
    damage = [
        f"{place(p.path, None, root)}"
        f"{'' if p.offset is None else f' at byte {p.offset:,}'}: {inert(p.reason)}"
        for p in health.damage
    ]
    yield from listed("damage", damage, "records around it are recovered")
    unknown = _counts(health.unknown_record_types)
    yield _row(
        "unknown record types",
        unknown + " (searched as context)" * bool(health.unknown_record_types),
        style,
    )
    if health.retention_days is not None:
        deleting = (HARNESSES[name] for name in health.versions)
        title = next((own["title"] for own in deleting if own["retention_days"]), "The harness")
        meaning = (
            f"{title}'s {health.retention_days}-day clean-up can delete these "
            f"within {SOON_DAYS} days; "
            "'agentspoor archive' keeps them"
        )
        yield from listed(
            "soon deleted", [place(p, None, root) for p in health.expiring], meaning, "red"
        )
    yield from (f"  {note}" for note in health.notes)
    yield ""
