"""The screens of `stats` and `doctor`."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from agentspoor._engine import HARNESSES
from agentspoor._model.health import SOON_DAYS, Health
from agentspoor._model.stats import Stats, Tokens
from agentspoor._model.text import brief, inert, inert_lines, plural, size
from agentspoor._report.parts import place, short_path, when
from agentspoor._report.short_ids import short_ids
from agentspoor._report.style import Style
from agentspoor._report.table import Cell, Column, Table

_LISTED = 5


def _counts(counts: Mapping[str, int]) -> str:
    return inert(", ".join(f"{name} {count:,}" for name, count in counts.items())) or "none"


def _tokens(tokens: Tokens) -> str:
    recorded = {name.replace("_", " "): n for name, n in tokens.to_dict().items() if n is not None}
    return _counts(recorded) if recorded else "not recorded"


def _period(started: datetime | None, ended: datetime | None) -> str:
    return f"{when(started)} to {when(ended)}" if started and ended else "not recorded"


def _row(label: str, value: str, style: Style) -> list[str]:
    return style.wrap(f"  {style(f'{label:21} ', 'dim')}", value)


def _agents(agents: Sequence[Stats], style: Style) -> Iterator[str]:
    """A kind of token that no agent has recorded gets no column."""
    short = short_ids(agent.agent_id for agent in agents) if style.width else {}
    counts = [{"calls": agent.tool_calls} | agent.tokens.to_dict() for agent in agents]
    # It is the sum of the others.
    hidden = {"total_input"} if style.width and style.width < 100 else set()
    kinds = [k for k in counts[0] if k not in hidden and any(c[k] is not None for c in counts)]
    layout = [Column("agent"), *(Column(kind.replace("_", " "), "number") for kind in kinds)]
    rows: list[tuple[Cell, ...]] = [
        (
            (inert(short.get(agent.agent_id or "") or agent.agent_id or "main"), "cyan"),
            *("-" if own[kind] is None else f"{own[kind]:,}" for kind in kinds),
        )
        for agent, own in zip(agents, counts, strict=True)
    ]
    return Table(layout, rows, style, "  ").lines("dim")


def stats_lines(stats: Stats, style: Style, *, subagents: str | None = None) -> Iterator[str]:
    """`subagents` says which of them the figures leave out."""
    whole = plural(stats.sessions, "session")
    title = " · ".join(filter(None, (stats.session_id or whole, stats.agent_id, stats.harness)))
    yield from style.wrap("", style(inert(title), "bold"))
    calls = f"{stats.tool_calls:,} ({stats.failed_calls:,} failed, {stats.denied_calls:,} denied)"
    rows = {
        "host": stats.host and inert(stats.host),
        "subagents": subagents and style(subagents, "yellow"),
        "period": _period(stats.started, stats.ended),
        "prompts": f"{stats.user_messages:,}",
        "tool calls": calls,
        "by name": _counts(stats.tool_calls_by_name),
        "events": _counts(stats.event_counts),
        "tokens": _tokens(stats.tokens),
        "models": inert(", ".join(stats.models)) or "not recorded",
    }
    for label, value in rows.items():
        yield from _row(label, value, style) if value else ()
    if stats.agents:
        yield from ("", style("Calls and tokens of each agent", "bold"))
        yield from _agents(stats.agents, style)
    if stats.final_answer:
        yield from ("", style("Final answer", "bold"))
        for line in inert_lines(stats.final_answer.strip()):
            yield from (part.rstrip() for part in style.wrap("  ", line))


def health_lines(health: Health, style: Style, *, everything: bool) -> Iterator[str]:
    root = health.root if health.root.is_dir() else health.root.parent

    def at(path: Path, line: int | None = None) -> str:
        return style.path(place(path, line, root), "    ")

    def listed(
        label: str, items: Sequence[str], meaning: str, colour: str = "yellow"
    ) -> Iterator[str]:
        count = style(f"{len(items):,}", colour, "bold")
        yield from _row(label, f"{count}: {meaning}" if items else "none", style)
        shown = items if everything else items[:_LISTED]
        for item in shown:
            yield from style.wrap("    ", style(item, "dim"))
        if len(shown) < len(items):
            yield style(f"    and {len(items) - len(shown):,} more; -v lists them", "dim")

    yield style(style.path(short_path(health.root)), "bold")
    if health.hosts:
        yield from _row("archived from", inert(", ".join(health.hosts)), style)
    yield from _row("sessions", f"{health.sessions:,}", style)
    transcripts = f"{health.transcripts:,} ({health.subagent_transcripts:,} of subagents)"
    yield from _row("transcripts", transcripts, style)
    if health.transcripts:
        sizes = (health.smallest_bytes, health.median_bytes, health.largest_bytes)
        spread = "smallest {}, median {}, largest {}".format(*(size(n or 0) for n in sizes))
        yield from _row("sizes", spread, style)
    yield from _row("period", _period(health.started, health.ended), style)
    for harness, versions in health.versions.items():
        seen = ", ".join(f"{version} ({n:,})" for version, n in versions.items())
        yield from _row(harness, inert(seen), style)
    yield from listed(
        "empty", [at(p) for p in health.empty], "sessions in which nothing was recorded", "dim"
    )
    yield from listed(
        "orphans",
        [at(p) for p in health.orphans],
        "still searched, but the prompt behind them is gone",
    )
    yield from listed(
        "missing sidecars",
        [at(p) for p in health.missing_sidecars],
        "normal in older versions; the parent's records are used instead",
        "dim",
    )
    lost = [
        f"{at(link.path, link.line) if link.path else ''} "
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
        [at(result.path, result.line) for result in health.missing_spills],
        "only the start of these results can be searched",
    )
    damage = [
        f"{at(p.path)}{'' if p.offset is None else f' at byte {p.offset:,}'}: {inert(p.reason)}"
        for p in health.damage
    ]
    yield from listed("damage", damage, "records around it are recovered")
    unknown = _counts(health.unknown_record_types)
    yield from _row(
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
        yield from listed("soon deleted", [at(p) for p in health.expiring], meaning, "red")
    for note in health.notes:
        yield from style.wrap("  ", note)
    yield ""
