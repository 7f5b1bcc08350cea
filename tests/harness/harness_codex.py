"""Codex rollouts."""

import json

from harness_files import AWKWARD, stamp, uuid, write_lines

ROOT, CHILD, LEAF = uuid(0xC0), uuid(0xC1), uuid(0xC2)


def header(thread, parent=None, role="worker", path=None, **more):
    spawn = {"parent_thread_id": parent, "agent_role": role, "agent_path": path}
    source = {"subagent": {"thread_spawn": spawn}} if parent else "cli"
    meta = {"id": thread, "cwd": "/work/shop", "cli_version": "0.150.0", "source": source}
    return "session_meta", meta | more


def item(kind, /, **fields):
    return "response_item", {"type": kind, **fields}


def event(kind, /, **fields):
    return "event_msg", {"type": kind, **fields}


def completed(kind, /, **fields):
    return event("item_completed", item={"type": kind, **fields})


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def turn(turn_id, prompt):
    return [
        event("task_started", turn_id=turn_id),
        ("turn_context", {"turn_id": turn_id, "cwd": "/work/shop", "model": "gpt-test"}),
        message("user", prompt),
        event("user_message", message=prompt),
    ]


def call(call_id, name, **arguments):
    return item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def custom(call_id, name, text):
    return item("custom_tool_call", call_id=call_id, name=name, input=text)


def output(call_id, text):
    return item("function_call_output", call_id=call_id, output=text)


def shell(call_id, command, code=0):
    printed = f"Process exited with code {code}\nOutput:\n"
    return [call(call_id, "exec_command", cmd=command), output(call_id, printed)]


def spawn(call_id, child):
    asked = call(call_id, "spawn_agent", message="Look into it")
    return [asked, output(call_id, json.dumps({"agent_id": child}))]


def tokens(total, last):
    info = {
        "total_token_usage": {"input_tokens": total},
        "last_token_usage": {"input_tokens": last, "cached_input_tokens": 1, "output_tokens": 5},
    }
    return event("token_count", info=info)


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def rollout(home, thread, lines, *, at=0, folder="sessions/2026/03/02", suffix=""):
    records = (
        {"timestamp": stamp(at + i), "ordinal": i, "type": kind, "payload": payload}
        for i, (kind, payload) in enumerate(lines)
    )
    name = f"rollout-2026-03-02T11-00-00-{thread}{suffix}.jsonl"
    return write_lines(home / ".codex" / folder / name, records)


def build(home):
    """A root, a child that copied its history, and that child's own child."""
    early = [
        header(ROOT),
        message("user", "<environment_context><cwd>/work/shop</cwd></environment_context>"),
        *turn("turn-root", "Tidy the shop"),
        *shell("call_root", "make tidy-root"),
        tokens(100, 100),
        *spawn("call_spawn_child", CHILD),
    ]
    script = f"await tools.exec_command({json.dumps({'cmd': AWKWARD})})"
    late = [
        custom("call_script", "exec", script),
        output("call_script", "Script completed\nOutput:\n"),
        call("call_argv", "shell", command=["git", "push", "--force"]),
        message("assistant", "All tidy."),
    ]
    rollout(home, ROOT, [*early, *late])
    copied = [
        header(CHILD, ROOT, session_id=ROOT, subagent_history_start_ordinal=len(early) + 1),
        *early,
        *turn("turn-child", "Look into it"),
        *shell("call_child", "make tidy-child"),
        tokens(140, 40),
        *spawn("call_spawn_leaf", LEAF),
    ]
    rollout(home, CHILD, copied, at=100)
    own = [*turn("turn-leaf", "Go deeper"), *shell("call_leaf", "make tidy-leaf", 2)]
    rollout(home, LEAF, [header(LEAF, CHILD, "explorer", session_id=ROOT), *own], at=200)
