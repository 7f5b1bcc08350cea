"""Signs of life: what moves between two snapshots, and whether the supervisor is there."""

import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from agentspoor.runs._ending import LIVE, Ending
from agentspoor.runs._folder import EVENTS, STATE, Folder
from agentspoor.runs._records import Movement, Watch
from agentspoor.runs._values import integer, moment, text

_Snapshot = dict[str, str | int | datetime | None]


def watch_run(path: Path, seconds: float) -> Watch:
    before, over = _snapshot(path)
    if over:
        return Watch(status="ended", seconds=0, moved=())
    time.sleep(seconds)
    after, over = _snapshot(path)
    # Only values in both snapshots count: a file that was unreadable once is no sign of progress.
    moved = tuple(
        Movement(field=name, before=value, after=after[name])
        for name, value in before.items()
        if after.get(name, value) != value
    )
    return Watch(
        status="ended" if over else "moved" if moved else "quiet", seconds=seconds, moved=moved
    )


def _snapshot(path: Path) -> tuple[_Snapshot, bool]:
    """The values that show activity, and whether the run is over."""
    folder = Folder(path)
    state = folder.read_object(STATE) or {}
    now = Ending(folder, state).state
    values: _Snapshot = {} if now == "unknown" else {"state": now}
    if state:
        values |= {
            "turn": integer(state.get("turn")),
            "current_tool": text(state.get("current_tool")),
            "tool_call_count": integer(state.get("tool_call_count")),
            "last_output_at": moment(state.get("last_output_at")),
            "followup_status": text(state.get("followup_status")),
        }
    count = sum(1 for _ in folder.records(EVENTS))
    if folder.stored_as(EVENTS) in folder.sizes:
        values["event_count"] = count
    with suppress(OSError):
        values["heartbeat_at"] = moment(folder.stat(".heartbeat").st_mtime)
    following_up = state.get("resume_state") in ("claimed", "running")
    return values, now not in (*LIVE, "unknown") and not following_up


def supervisor_alive(state: dict[str, Any]) -> bool | None:
    """True if that very process runs here. Not seeing it proves nothing: it may be elsewhere."""
    pid = integer(state.get("supervisor_pid"))
    if pid is None:
        return None
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    except OSError:
        return None
    # In /proc/PID/stat the program's name is followed by its state (fields[0]) and its start time
    # in clock ticks (fields[19]). LingTai records those ticks with the boot id to name a process.
    same = fields[19:] and state.get("supervisor_start_identity") == f"linux:{boot}:{fields[19]}"
    return True if same and fields[0] != "Z" else None
