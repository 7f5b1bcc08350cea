"""The call in the parent agent's log that started a run. The run itself does not record it."""

from datetime import datetime
from typing import Any, NamedTuple

from agentspoor._model.records import Link
from agentspoor.runs._folder import EVENTS, Folder
from agentspoor.runs._records import Run
from agentspoor.runs._values import mapping, moment, text

# A run starts between the call that asks for it and that call's result. Its start is recorded in
# whole seconds, so it may seem to lie this far outside them.
_SLACK_S = 2


class _Logged(NamedTuple):
    """Where and when the parent's log records a call."""

    line: int
    time: datetime | None


def find_spawn(run: Run) -> Link | None:
    if run.path.parent.name != "daemons":
        return None
    parent = Folder(run.path.parent.parent)
    calls: dict[str, _Logged] = {}
    results: dict[str, _Logged] = {}
    for line, event in parent.records(EVENTS, containing='"daemon"'):
        call_id = text(event.get("tool_call_id"))
        if call_id and event.get("tool_name") == "daemon":
            logged = _Logged(line, moment(event.get("ts")))
            if event.get("type") == "tool_call":
                calls[call_id] = logged
            elif event.get("type") == "tool_result" and _started(run, event, calls.get(call_id)):
                results[call_id] = calls.get(call_id, logged)
    if not results:
        return None
    path = parent.path / EVENTS
    if len(results) > 1:
        return Link(call_id=None, agent_id=run.run_id, path=path, candidates=tuple(results))
    [(call_id, call)] = results.items()
    return Link(
        call_id=call_id,
        agent_id=run.run_id,
        tool="daemon",
        time=call.time,
        path=path,
        line=call.line,
        link="result",
    )


def _started(run: Run, event: dict[str, Any], call: _Logged | None) -> bool:
    result = mapping(event.get("result"))
    ids = result.get("ids")
    if not isinstance(ids, list) or (run.run_id not in ids and run.handle not in ids):
        return False
    if run.group_id and result.get("group_id"):
        return bool(result["group_id"] == run.group_id)
    if run.run_id in ids:
        return True
    # Only the handle matched. Older LingTai reuses handles such as em-1, so the time must fit too.
    answered = moment(event.get("ts"))
    asked = (call and call.time) or answered
    if not (run.started_at and asked and answered):
        return False
    start = run.started_at.timestamp()
    return asked.timestamp() - _SLACK_S <= start <= answered.timestamp() + _SLACK_S
