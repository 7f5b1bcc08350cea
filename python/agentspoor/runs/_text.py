"""Runs as text for a terminal. The records are already masked."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from agentspoor._model.text import brief, inert, inert_lines, plural, size
from agentspoor._report.style import Style
from agentspoor._report.table import Cell, Column, Table
from agentspoor.runs._ending import LIVE
from agentspoor.runs._log_text import event_lines, history_lines, ledger_lines
from agentspoor.runs._records import Artifact, Report, Run, Usage, Watch

_COLOURS = {"done": "green", "failed": "red", "running": "cyan", "active": "cyan"}
_LAYOUT = (
    *map(Column, ("ID", "STATE", "BACKEND", "ELAPSED", "TURN")),
    Column("TOOL", "text", 6),
    Column("TASK", "text", 20),
    Column("LAST OUTPUT", "text", 20),
)


def table(runs: Sequence[Run], style: Style) -> Iterator[str]:
    """One row a run, grouped by the folder that holds it, because ids are unique only there."""
    whole = Table(_LAYOUT, [_cells(run) for run in runs], style)
    groups: dict[tuple[Path, str | None], list[str]] = {}
    for number, run in enumerate(runs):
        groups.setdefault((run.path.parent, run.host), []).extend(whole.row(number))
    for number, ((folder, host), rows) in enumerate(groups.items()):
        if number:
            yield ""
        where = f"  (host {inert(host)})" if host else ""
        yield style(style.path(inert(folder), where) + where, "bold")
        yield whole.heading("dim")
        yield from rows


def _cells(run: Run) -> list[Cell]:
    return [
        inert(run.run_id),
        (brief(run.state, 12), _COLOURS.get(run.state, "yellow")),
        brief(run.backend or "-", 20),
        _duration(run.elapsed_s) + ("+" if run.state in LIVE and run.elapsed_s else ""),
        "-" if run.turn is None else str(run.turn),
        brief(run.current_tool or "-", 20),
        brief(run.task or "-", 100),
        brief(run.last_output or "-", 100),
    ]


def report_lines(report: Report, style: Style) -> Iterator[str]:
    def section(title: str, body: Sequence[str]) -> list[str]:
        lines = (part.rstrip() for line in body for part in style.wrap("  ", line))
        return ["", *style.wrap("", style(title, "bold")), *lines]

    yield f"{style(inert(report.run_id), 'bold')}  {_coloured(inert(report.state), report, style)}"
    yield from _labelled(_outcome(report), style)
    if report.watch:
        yield from section("Watch", list(_watch(report.watch)))
    if report.result is None:
        yield from section("Result", ["none yet" if report.state in LIVE else "none recorded"])
    else:
        source = _near(report.result_path, report) if report.result_path else "the preview only"
        title = f"Result ({source}{', truncated' if report.result_truncated else ''})"
        yield from section(title, inert_lines(report.result.rstrip("\n") or "(empty)"))
    yield from section("Run", [])
    yield from _labelled(_details(report), style)
    yield from section(_artifacts_title(report), _artifacts(report))
    if report.errors:
        named = [f"{_near(error.path, report)}: {inert(error.reason)}" for error in report.errors]
        yield from section("Problems", named)
    if report.prompt is not None:
        yield from section("Prompt", inert_lines(report.prompt.rstrip("\n")))
    for title, records, render in (
        ("Events", report.events, event_lines),
        ("History", report.history, history_lines),
        ("Token ledger", report.ledger, ledger_lines),
    ):
        if records is not None:
            yield from section(title, list(render(records)) if records else ["none recorded"])


def _labelled(rows: Iterator[tuple[str, str]], style: Style) -> Iterator[str]:
    for label, value in rows:
        for number, line in enumerate(inert_lines(value.strip())):
            lead = f"  {style(('' if number else label).ljust(10), 'dim')}  "
            yield from (part.rstrip() for part in style.wrap(lead, line))


def _outcome(report: Report) -> Iterator[tuple[str, str]]:
    if report.error:
        yield "error", ": ".join(filter(None, (report.error.type, report.error.message)))
    if report.termination:
        yield "cause", f"{report.termination.cause}. {report.termination.summary}"
        for number, fact in enumerate(report.termination.evidence):
            place = _near(fact.path, report) + (f":{fact.line}" if fact.line else "")
            yield "" if number else "evidence", f"{place}: {fact.text}"
    elif report.supervisor_alive:
        yield "note", "Its supervisor process is alive on this machine."
    elif not report.watch:
        yield "note", "That is the last recorded state. --watch SECONDS shows whether it moves."


def _details(report: Report) -> Iterator[tuple[str, str]]:
    yield "task", report.task or "unknown"
    # A CLI backend records its own name as the model.
    model = f", model {report.model}" if report.model not in (None, report.backend) else ""
    yield "backend", (report.backend or "unknown") + model
    yield "started", _shown(report.started_at, "unknown")
    if report.finished_at:
        yield "finished", _shown(report.finished_at)
    elif report.last_event_at:
        yield "last event", _shown(report.last_event_at)
    if report.elapsed_s is not None:
        limit = f" of {_duration(report.timeout_s)} allowed" if report.timeout_s else ""
        when = ", when last recorded" if report.state in LIVE else ""
        yield "elapsed", _duration(report.elapsed_s) + limit + when
    counts = {"turn": report.turn, "tool call": report.tool_call_count, "event": report.event_count}
    if known := [plural(count, noun) for noun, count in counts.items() if count is not None]:
        yield "progress", ", ".join(known)
    if report.current_tool:
        yield "in tool", report.current_tool
    if report.last_output:
        when = f" ({_shown(report.last_output_at)})" if report.last_output_at else ""
        yield "output", brief(report.last_output, 200) + when
    if report.followup_status:
        yield "follow-up", report.followup_status
    yield "tokens", _usage(report.tokens)
    if report.backend != "lingtai" or (report.cli_tokens and report.cli_tokens.calls):
        yield "cli_tokens", _usage(report.cli_tokens)
    if report.cli_session_id:
        yield "session", f"{report.cli_session_id} (the CLI's transcript; see `agentspoor show`)"
    if spawn := report.spawn:
        call = spawn.call_id or "one of " + ", ".join(spawn.candidates)
        yield "started by", f"{call} in {spawn.path}" + (f":{spawn.line}" if spawn.line else "")
    if report.host:
        yield "host", report.host
    yield "folder", inert(report.path)


def _watch(watch: Watch) -> Iterator[str]:
    if not watch.seconds:
        yield "The run was already over, so there was nothing to wait for."
    elif watch.status == "quiet":
        yield f"Nothing moved in {watch.seconds:g} s. That alone proves nothing:"
        yield "a long tool call or model reply writes nothing until it ends."
    else:
        yield f"The run {watch.status} within {watch.seconds:g} s:"
    for move in watch.moved:
        yield f"  {move.field}: {_shown(move.before)} -> {_shown(move.after)}"


def _artifacts_title(report: Report) -> str:
    count = len(report.artifacts)
    if report.artifacts_source == "listing":
        cut = f", truncated to the first {count}" if report.artifacts_truncated else ""
        return f"Artifacts (no manifest; a listing of the folder{cut})"
    total = f" of {report.artifacts_total}" if (report.artifacts_total or 0) > count else ""
    cut = f", truncated: {count}{total} named" if report.artifacts_truncated else ""
    return f"Artifacts (artifacts.json{cut})"


def _artifacts(report: Report) -> list[str]:
    def row(artifact: Artifact, note: str | None) -> str:
        length = "missing" if artifact.size is None else size(artifact.size)
        return f"{length:>9}  {inert(artifact.name)}" + (f"  ({inert(note)})" if note else "")

    return [
        *(row(artifact, artifact.role) for artifact in report.artifacts),
        *(row(artifact, "not in the manifest") for artifact in report.unlisted),
    ]


def _usage(usage: Usage | None) -> str:
    counts = usage.to_dict() if usage else {}
    known = [f"{name} {count:,}" for name, count in counts.items() if count is not None]
    return ", ".join(known) or "unknown (none recorded)"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if 0 < seconds < 0.1:
        return "<0.1s"
    if seconds < 60:
        return f"{round(seconds, 1):g}s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes}m{rest:02}s" if rest else f"{minutes}m"
    return f"{minutes // 60}h{minutes % 60:02}m"


def _shown(value: object, absent: str = "none") -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return absent if value is None else inert(value)


def _near(path: Path, run: Run) -> str:
    return inert(path.relative_to(run.path) if path.is_relative_to(run.path) else path)


def _coloured(text: str, run: Run, style: Style) -> str:
    return style(text, _COLOURS.get(run.state, "yellow"))
