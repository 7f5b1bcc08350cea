"""Finding a job's conversation, and the end of it."""

import re
import sys
from collections import deque
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from agentspoor._api.events import events as events_of
from agentspoor._api.grep import grep
from agentspoor._model.errors import UsageError
from agentspoor._model.json import dumps
from agentspoor._model.records import Event
from agentspoor.jobs._errors import caution
from agentspoor.jobs._records import Job, Message, masked
from agentspoor.jobs._state import session_ids
from agentspoor.jobs._store import AnyPath, Store
from agentspoor.jobs._survey import Survey

_TITLE = re.compile(rb'"type": ?"(?:ai-title|custom-title|agent-name|summary)"')
_NEVER = datetime.min.replace(tzinfo=UTC)
_CLOCK_SLACK = timedelta(seconds=5)


def tail(
    job_id: str, *, n: int = 10, config_dir: AnyPath | None = None, reveal: bool = False
) -> list[Message]:
    """The last `n` prompts, replies and tool calls of a job, oldest first.

    A job that has no conversation yet gives its `detail`.
    """
    if n < 1:
        raise UsageError(f"-n must be at least 1, not {n}")
    survey = Survey(Store(config_dir))
    job = survey.find(job_id)
    own = [path for paths in survey.store.transcripts(session_ids(job)).values() for path in paths]
    if endings := [found for path in own if (found := _ending(path, n, "session", reveal))]:
        return max(endings, key=lambda messages: messages[-1].time or _NEVER)
    if path := _by_intent(job, survey, titled=any(map(_has_title, own))):
        return _ending(path, n, "intent", reveal)
    if job.problem:
        caution(f"job {job.id}: {job.problem}")
    if job.path is None or job.detail is None:
        return []
    state = job.path / "state.json"
    detail = Message(type="detail", text=job.detail, time=job.updated, path=state, link="state")
    return [masked(detail, reveal)]


def _ending(path: Path, n: int, link: Literal["session", "intent"], reveal: bool) -> list[Message]:
    last: deque[Message] = deque(maxlen=min(n, sys.maxsize))
    with events_of(path, reveal=reveal) as events:
        for event in events:
            if event.agent_id is None and event.type in ("prompt", "message", "call"):
                last.append(
                    Message(
                        type=event.type,
                        text=_gist(event),
                        tool=event.tool,
                        time=event.time,
                        path=event.path,
                        line=event.line,
                        link=link,
                    )
                )
        if not events.account.complete:
            caution(f"{path} could not be read in full")
    return list(last)


def _gist(event: Event) -> str:
    """A message's text, or the part of a call's input that says what it does."""
    if event.type != "call" or not isinstance(event.input, dict):
        return event.text
    for key in ("command", "file_path", "url", "pattern", "query", "description"):
        if isinstance(value := event.input.get(key), str):
            return value
    return dumps(event.input).decode()


def _has_title(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return any(map(_TITLE.search, file))
    except OSError:
        return False


def _by_intent(job: Job, survey: Survey, *, titled: bool) -> Path | None:
    """The newest transcript in which a person typed the start of the job's prompt."""
    start = (job.intent or "").strip().partition("\n")[0][:60].rstrip()
    if not start or not survey.store.projects.is_dir():
        return None
    taken = {other.session_id for other in survey.jobs if other.path and other is not job}
    # If the job's own transcript has a title, its conversation exists somewhere, and a match of any
    # age may be it. Otherwise the job may have said nothing yet, so a match from before it started
    # is another session with the same prompt.
    earliest = _NEVER if titled or not job.started else job.started
    with grep(start, survey.store.projects, role="asked") as hits:
        found = [
            (hit.time or _NEVER, hit.path)
            for hit in hits
            if hit.agent_id is None and hit.path.stem not in taken
        ]
    fitting = (match for match in found if earliest - match[0] <= _CLOCK_SLACK)
    return max(fitting, default=(_NEVER, None))[1]
