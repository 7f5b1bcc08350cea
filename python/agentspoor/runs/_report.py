"""Everything that `runs check` says about one run."""

from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

from agentspoor._engine import mask
from agentspoor.runs._artifacts import read_artifacts, resolve
from agentspoor.runs._ending import ENDINGS, LIVE
from agentspoor.runs._folder import EVENTS, STATE, Folder
from agentspoor.runs._records import Lines, Report, Run, Watch
from agentspoor.runs._spawn import find_spawn
from agentspoor.runs._summary import summarise
from agentspoor.runs._values import moment, text
from agentspoor.runs._watch import supervisor_alive

_RESULT = "result.txt"
_PREVIEW = 200
_LONGEST_TEXT = 4 << 20
# Read beyond a cut, so that a credential which straddles it is still recognised.
_MARGIN = 16 << 10
_LOGS = {"history": "history/chat_history.jsonl", "ledger": "logs/token_ledger.jsonl"}


def report(path: Path, extras: Collection[str], watch: Watch | None, *, reveal: bool) -> Report:
    folder = Folder(path)
    state = folder.read_object(STATE) or {}
    run = summarise(folder, state)
    result, result_path, result_truncated = _result(folder, state, run, reveal)
    artifacts = read_artifacts(folder, run.run_id, ended=run.state not in (*LIVE, "unknown"))

    events, count, last_event_at = [], 0, None
    for line, event in folder.records(EVENTS):
        count += 1
        if run.state in LIVE and (name := text(event.get("event"))) in ENDINGS:
            folder.note(STATE, f"it says {run.state}, but line {line} of the log is {name}")
        last_event_at = moment(event.get("ts")) or last_event_at
        if "events" in extras:
            events.append(event)
    logs = {extra: _log(folder, run, name) for extra, name in _LOGS.items() if extra in extras}
    prompt = _text(folder, ".prompt", reveal)[0] if "prompt" in extras else None

    summary = {field.name: getattr(run, field.name) for field in fields(run)}
    summary["errors"] = folder.errors
    return Report(
        **summary,
        result=result,
        result_path=result_path,
        result_truncated=result_truncated,
        followup_status=text(state.get("followup_status")),
        spawn=find_spawn(run),
        event_count=count if folder.stored_as(EVENTS) in folder.sizes else None,
        last_event_at=last_event_at,
        supervisor_alive=supervisor_alive(state) if run.state in LIVE else None,
        artifacts=artifacts.files,
        artifacts_source=artifacts.source,
        artifacts_total=artifacts.total,
        artifacts_truncated=artifacts.truncated,
        unlisted=artifacts.unlisted,
        watch=watch,
        prompt=prompt,
        events=tuple(events) if "events" in extras else None,
        history=logs.get("history"),
        ledger=logs.get("ledger"),
    )


def _result(
    folder: Folder, state: dict[str, Any], run: Run, reveal: bool
) -> tuple[str | None, Path | None, bool]:
    """The result, its file, and whether it is cut. The preview stands in for a lost file."""
    name = _RESULT
    if stored := text(state.get("result_path")):
        if inside := resolve(folder, run.run_id, stored):
            name = inside
        else:
            folder.note(STATE, f"result_path points outside the run and is ignored: {stored}")
    if stored or folder.has(name):
        result, cut = _text(folder, name, reveal)
        if result is not None:
            return result, folder.path / name, cut
    preview = text(state.get("result_preview"))
    return preview, None, len(preview or "") >= _PREVIEW


def _text(folder: Folder, name: str, reveal: bool) -> tuple[str | None, bool]:
    content = folder.read_text(name, _LONGEST_TEXT + _MARGIN)
    if content is None or len(content) < _LONGEST_TEXT + _MARGIN:
        return content, False
    folder.note(name, f"only about the first {_LONGEST_TEXT:,} characters are shown")
    return (content if reveal else mask(content))[:-_MARGIN], True


def _log(folder: Folder, run: Run, name: str) -> Lines:
    # Only LingTai's own backend writes these, and only once the model has answered.
    if not folder.stored_as(name) and not (run.backend == "lingtai" and run.turn):
        return ()
    return tuple(record for _, record in folder.records(name))
