"""Jobs as lines for a terminal. Every line is inert."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from agentspoor._model.text import brief, inert, inert_lines
from agentspoor._report.style import Style
from agentspoor._report.table import Cell, Column, Table
from agentspoor.jobs._records import Job, Message, Removal, Stop

_LAYOUT = (
    *map(Column, ("ID", "STATE", "ALIVE", "STATUS", "AGE")),
    Column("NAME", "text", 16),
    Column("CWD", "path", 12),
    Column("RESULT OR DETAIL", "text", 30),
)
_LOOKS = {"working": "cyan", "blocked": "yellow", "done": "green", "failed": "red"}
_ALIVE = {True: "yes", False: "no", None: "unknown"}
_SPEAKERS = {"prompt": "user", "message": "assistant", "detail": "detail"}
_VIA = {"socket": "through the daemon", "claude": "with `claude stop`", "signal": "with a signal"}


def table(jobs: list[Job], style: Style) -> Iterator[str]:
    return Table(_LAYOUT, [_row(job) for job in jobs], style).lines("dim")


def _latest(job: Job) -> str:
    # A job that was given more work keeps the result of its last turn.
    working = job.state in ("working", "blocked")
    return (job.detail if working else None) or job.result or job.detail or ""


def _row(job: Job) -> tuple[Cell, ...]:
    state = "interactive" if job.kind == "interactive" else brief(job.state or "?", 24)
    return (
        inert(job.id),
        (state, look) if (look := _LOOKS.get(job.state or "")) else state,
        _ALIVE[job.alive],
        brief(job.status or "-", 12),
        _age(job.started),
        brief(job.name, 100) if job.name else brief(job.intent or "-", 32),
        inert(_tilde(job.cwd or "-")),
        brief(job.problem or job.waiting_for or _latest(job), 200),
    )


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
            yield from style.wrap(style(("" if number else label).ljust(12), "dim") + " ", line)


def conversation(messages: list[Message], style: Style) -> Iterator[str]:
    for number, message in enumerate(messages):
        speaker = inert(_SPEAKERS.get(message.type) or f"{message.tool or 'tool'} call")
        time = f"  {message.time:%Y-%m-%d %H:%M:%S} UTC" if message.time else ""
        if number:
            yield ""
        yield style(speaker, "bold") + style(time, "dim")
        for line in inert_lines(message.text.strip("\n")):
            yield from (part.rstrip() for part in style.wrap("  ", line))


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
