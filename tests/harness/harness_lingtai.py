"""A LingTai agent and its runs."""

import json

from harness_files import AWKWARD, moment, stamp, write_json, write_lines, write_text

AGENT = "20260302-100000-0a1b"
FOLDER = "shop/.lingtai/lead"


def dispatch(call, ids, at, group=None):
    about = {"tool_name": "daemon", "tool_call_id": call}
    tasks = [{"task": f"Task of {name}"} for name in ids]
    return [
        (at, "text_input", {"text": f"[Current time: now]\n\nPrompt before {call}"}),
        (at, "tool_call", about | {"tool_args": {"action": "emanate", "input": {"tasks": tasks}}}),
        (at + 1, "tool_result", about | {"result": {"ids": ids, "group_id": group}}),
    ]


def lead(folder, *lines):
    write_json(folder / ".agent.json", {"agent_id": AGENT})
    records = (
        {"type": kind, "address": "lead", "ts": moment(at).timestamp(), **fields}
        for at, kind, fields in lines
    )
    return write_lines(folder / "logs/events.jsonl", records)


def preview(name, arguments):
    text = json.dumps(arguments)
    cut = text if len(text) <= 500 else f"{text[:500]}...[truncated]"
    return [
        ("tool_call", {"name": name, "args_preview": cut}),
        ("tool_result", {"name": name, "status": "ok"}),
    ]


def stages(call, name, action, given, **result):
    about = {"tool_call_id": call, "tool_name": name}
    about["tool_args"] = {"action": action, "input": given}
    return [
        ("daemon_tool_call_normalized", about),
        ("daemon_tool_call", about),
        ("daemon_tool_call_dispatch_start", about),
        ("daemon_tool_result", about | {"status": "ok", "result": result}),
    ]


def native(call, name, action, given, **result):
    asked, answered = preview(name, {"action": action, "input": given})
    return [asked, *stages(call, name, action, given, **result), answered]


def daemon(folder, name, *lines, at=0, **state):
    run = folder / "daemons" / name
    about = {"run_id": name, "handle": name, "parent_addr": "lead", "task": f"Task of {name}"}
    write_json(run / "daemon.json", about | {"backend": "lingtai", "started_at": stamp(at)} | state)
    events = enumerate([("daemon_start", {}), *lines], at)
    records = ({"event": event, "ts": stamp(i), **fields} for i, (event, fields) in events)
    write_lines(run / "logs/events.jsonl", records)
    return run


def build(home, below=FOLDER):
    """One call starts two native runs."""
    folder = home / below
    lead(folder, *dispatch("call_both", ["em-0a0a", "em-0b0b"], 0))
    calls = [
        *native("call_sh", "shell", "run", {"command": AWKWARD}, exit_code=1),
        *native("call_w", "file", "write", {"file_path": "a.txt", "content": "x" * 600 + " tail"}),
    ]
    tokens = {"input": 60, "output": 6, "thinking": 0, "cached": 20}
    run = daemon(folder, "em-0a0a", *calls, at=2, tokens=tokens)
    said = [("Starting.", 1), ("Written down.", 30)]
    history = ({"role": "assistant", "text": text, "ts": stamp(at)} for text, at in said)
    write_lines(run / "history/chat_history.jsonl", history)
    write_text(run / "result.txt", "Written down.")
    write_text(run / ".prompt", "You are a careful pelican.")
    for ledger in (run, folder):
        write_lines(ledger / "logs/token_ledger.jsonl", [{"run_id": "em-0a0a", **tokens}])
    daemon(folder, "em-0b0b", at=2)
    return folder
