"""A run's state file as a `Run`."""

from typing import Any

from agentspoor._archive import reading
from agentspoor.runs._ending import Ending
from agentspoor.runs._find import handle_of
from agentspoor.runs._folder import STATE, Folder
from agentspoor.runs._records import Run, Usage
from agentspoor.runs._values import integer, mapping, moment, seconds, text

_DATA_VERSION = 1


def summarise(folder: Folder, state: dict[str, Any]) -> Run:
    version = integer(state.get("data_version"))
    if version and version > _DATA_VERSION:
        folder.note(STATE, f"data_version {version} is newer than this release knows")
    ending = Ending(folder, state)
    termination = ending.termination()
    error = ending.error
    backend = text(state.get("backend"))
    archive = reading.enclosing(folder.path)
    return Run(
        run_id=text(state.get("run_id")) or folder.path.name,
        handle=text(state.get("handle")) or handle_of(folder.path.name),
        state=ending.state,
        error=error if error.type or error.message else None,
        termination=termination,
        backend=backend,
        model=text(state.get("model")),
        task=text(state.get("task")),
        parent=text(state.get("parent_addr")),
        group_id=text(state.get("group_id")),
        started_at=moment(state.get("started_at")),
        finished_at=moment(state.get("finished_at") or ending.logged.get("ts")),
        elapsed_s=seconds(ending.logged.get("elapsed_s", state.get("elapsed_s"))),
        timeout_s=seconds(state.get("timeout_s")),
        turn=integer(state.get("turn")),
        current_tool=text(state.get("current_tool")),
        tool_call_count=integer(state.get("tool_call_count")),
        last_output=text(state.get("last_output")),
        last_output_at=moment(state.get("last_output_at")),
        tokens=_usage(state.get("tokens")),
        cli_tokens=_cli_usage(state.get("cli_tokens"), backend),
        cli_session_id=_cli_session(state, backend),
        path=folder.path,
        host=reading.host_of(archive, folder.path) if archive else None,
        errors=folder.errors,
    )


def _usage(value: object) -> Usage | None:
    counts = mapping(value)
    names = Usage.__dataclass_fields__
    return Usage(**{name: integer(counts.get(name)) for name in names}) if counts else None


def _cli_usage(value: object, backend: str | None) -> Usage | None:
    """A CLI reports usage when it finishes, so zeros from one mean that it never did."""
    return _usage(value) if backend == "lingtai" or any(mapping(value).values()) else None


def _cli_session(state: dict[str, Any], backend: str | None) -> str | None:
    """Each backend keeps its session id in a field named after the program."""
    program = (backend or "").replace("-", "_")
    return text(state.get(f"{'claude' if program.startswith('claude') else program}_session_id"))
