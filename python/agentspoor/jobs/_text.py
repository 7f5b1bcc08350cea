"""Jobs as lines for a terminal. Every line is inert."""

import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from agentspoor._model.text import brief, inert, inert_lines
from agentspoor._report.style import Style
from agentspoor.jobs._records import Job, Message, Removal, Stop

_HEADINGS = ("ID", "STATE", "ALIVE", "STATUS", "AGE", "NAME", "CWD", "RESULT OR DETAIL")
_LOOKS = {"working": "cyan", "blocked": "yellow", "done": "green", "failed": "red"}
_ALIVE = {True: "yes", False: "no", None: "unknown"}
_SPEAKERS = {"prompt": "user", "message": "assistant", "detail": "detail"}
_VIA = {"socket": "through the daemon", "claude": "with `claude stop`", "signal": "with a signal"}


def table(jobs: list[Job], style: Style, width: int) -> Iterator[str]:
    rows = [_row(job) for job in jobs]
    widths = [max(map(_columns, cells)) for cells in zip(_HEADINGS[:-1], *rows, strict=False)]
    room = width - sum(widths) - 2 * len(widths)
    # In a narrow terminal the outcome gets a line of its own.
    beside = room >= 30
    yield style("  ".join(_padded(_HEADINGS, widths) + [_HEADINGS[-1]] * beside).rstrip(), "dim")
    for job, row in zip(jobs, rows, strict=True):
        cells = _padded(row, widths)
        if look := _LOOKS.get(job.state or ""):
            cells[1] = style(cells[1], look)
        outcome = job.problem or job.waiting_for or _latest(job)
        yield "  ".join([*cells, brief(outcome, room) if beside else ""]).rstrip()
        if outcome and not beside:
            indent = widths[0] + 2
            yield " " * indent + style(brief(outcome, max(width - indent, 20)), "dim")


def _latest(job: Job) -> str:
    # A job that was given more work keeps the result of its last turn.
    working = job.state in ("working", "blocked")
    return (job.detail if working else None) or job.result or job.detail or ""


def _row(job: Job) -> tuple[str, ...]:
    cwd = inert(_tilde(job.cwd or "-"))
    return (
        inert(job.id),
        "interactive" if job.kind == "interactive" else brief(job.state or "?", 24),
        _ALIVE[job.alive],
        brief(job.status or "-", 12),
        _age(job.started),
        brief(job.name or job.intent or "-", 32),
        cwd if len(cwd) <= 40 else "…" + cwd[-39:],
    )


def _columns(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)


def _padded(cells: tuple[str, ...], widths: list[int]) -> list[str]:
    return [cell + " " * (n - _columns(cell)) for cell, n in zip(cells, widths, strict=False)]


def _tilde(path: str) -> str:
    home = str(Path.home())
    return "~" + path[len(home) :] if path == home or path.startswith(home + "/") else path


def _age(time: datetime | None) -> str:
    if time is None:
        return "-"
    seconds = max(0, int((datetime.now(UTC) - time).total_seconds()))
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length}{unit}"
    return f"{seconds}s"


def _moment(time: datetime | None) -> str | None:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC ({_age(time)} ago)" if time else None


def details(job: Job, style: Style) -> Iterator[str]:
    fields = {
        "id": job.id,
        "name": job.name,
        "kind": job.kind,
        "state": job.state,
        "alive": _ALIVE[job.alive],
        "status": job.status,
        "waiting for": job.waiting_for,
        "pid": job.pid,
        "started": _moment(job.started),
        "updated": _moment(job.updated),
        "cwd": job.cwd,
        "intent": job.intent,
        "detail": job.detail,
        "result": job.result,
        "session": job.session_id,
        "transcript": job.transcript,
        "folder": job.path,
        "problem": job.problem,
    }
    for label, value in fields.items():
        for number, line in enumerate(inert_lines(str(value)) if value is not None else ()):
            yield f"{style(('' if number else label).ljust(12), 'dim')} {line}"


def conversation(messages: list[Message], style: Style) -> Iterator[str]:
    for number, message in enumerate(messages):
        speaker = inert(_SPEAKERS.get(message.type) or f"{message.tool or 'tool'} call")
        time = f"  {message.time:%Y-%m-%d %H:%M:%S} UTC" if message.time else ""
        if number:
            yield ""
        yield style(speaker, "bold") + style(time, "dim")
        yield from (f"  {line}".rstrip() for line in inert_lines(message.text.strip("\n")))


def stopped(stop: Stop) -> Iterator[str]:
    worker = {True: "gone", False: "running", None: "not checked: its pid is not known"}
    yield f"Stopped {stop.id} {_VIA[stop.via]}."
    yield f"  daemon.log  {'settled' if stop.settled else 'no settled line'}"
    yield f"  state       {inert(stop.state or 'not recorded')}"
    yield f"  alive       {_ALIVE[stop.alive]}"
    yield f"  worker      {worker[stop.worker_gone]}"


def planned(item: Removal, style: Style) -> Iterator[str]:
    what = "leftover folder" if item.leftover else item.state or "unknown state"
    notes = [brief(what, 24), brief(item.name or "", 60), "(stopped first)" if item.alive else ""]
    yield "  ".join([style(item.id, "bold"), *filter(None, notes)])
    yield from (f"  {inert(path)}" for path in item.paths)
