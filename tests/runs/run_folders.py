"""Builds LingTai run folders for the tests."""

import json

TOKEN = "ghp_" + "Zq7Rk2Lm9Xw4Tb6Vn1Yc8Hd3Jf5Gs0PaEuWo"
NO_TOKENS = {"input": 0, "output": 0, "thinking": 0, "cached": 0}


def write(path, content):
    """Write text, an object, or a list of objects as JSON Lines."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join(json.dumps(line) + "\n" for line in content)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def event(name, /, **fields):
    return {"event": name, "ts": "2026-03-01T10:00:05Z", **fields}


def update(folder, **fields):
    write(folder / "daemon.json", json.loads((folder / "daemon.json").read_text()) | fields)


def failure(message, kind="RuntimeError"):
    return {"state": "failed", "error": {"type": kind, "message": message}}


def make_run(root, name="em-4c1d", *, agent="planner", events=(), files=None, **fields):
    folder = root / ".lingtai" / agent / "daemons" / name
    state = {
        "data_version": 1,
        "run_id": name,
        "handle": name,
        "parent_addr": agent,
        "task": "tidy the changelog",
        "backend": "lingtai",
        "model": "small-model",
        "state": "done",
        "started_at": "2026-03-01T10:00:00Z",
        "finished_at": "2026-03-01T10:01:30Z",
        "elapsed_s": 90.0,
        "timeout_s": 600.0,
        "turn": 2,
        "tool_call_count": 1,
        "tokens": {"input": 700, "output": 50, "thinking": 5, "cached": 200},
        "cli_tokens": NO_TOKENS | {"calls": 0},
    } | fields
    content = {"logs/events.jsonl": [event("daemon_start"), *events]}
    if state["state"] == "running":
        state["finished_at"] = None
    else:
        content["artifacts.json"] = {"artifacts": [{"path": "daemon.json", "role": "status"}]}
    for relative, value in (content | {"daemon.json": state} | (files or {})).items():
        if value is not None:
            write(folder / relative, value)
    return folder


def problems(record):
    return {error.path.name: error.reason for error in record.errors}
