"""Copilot CLI sessions."""

from harness_files import AWKWARD, stamp, uuid, write_lines, write_text

SESSION = uuid(0xB0)


def line(kind, agent=None, /, **data):
    return {"type": kind, "data": data} | ({"agentId": agent} if agent else {})


def request(call, name, arguments, agent=None, **more):
    asked = [{"toolCallId": call, "name": name, "arguments": arguments}]
    started = {"toolCallId": call, "toolName": name, "arguments": arguments}
    return [
        line("assistant.message", agent, content="", toolRequests=asked, **more),
        line("tool.execution_start", agent, **started, **more),
    ]


def complete(call, agent=None, content="", **more):
    fields = {"toolCallId": call, "success": True, "result": {"content": content}} | more
    return line("tool.execution_complete", agent, **fields)


def session(home, *lines, name=f"{SESSION}/events.jsonl"):
    opening = [
        line("session.start", sessionId=SESSION, copilotVersion="1.0.90", context={"cwd": "/shop"}),
        line("user.message", content="Fix the till", transformedContent="<now/>Fix the till"),
    ]
    records = (
        own | {"id": uuid(i + 1), "parentId": uuid(i), "timestamp": stamp(i)}
        for i, own in enumerate([*opening, *lines])
    )
    return write_lines(home / ".copilot/session-state" / name, records)


def task(call, child, agent=None):
    return [
        *request(call, "task", {"description": f"Job of {child}", "prompt": "Dig"}, agent),
        line("subagent.started", child, toolCallId=call, agentName="explore"),
        line("user.message", child, content="Dig", source=f"agent-{SESSION}"),
    ]


def build(home):
    """Two children side by side, one of which has a child and outlives its call."""
    path = session(
        home,
        *task("call_north", "north"),
        *task("call_south", "south"),
        *request("call_n", "bash", {"command": "dig north-field"}, "north"),
        *request("call_s", "bash", {"command": AWKWARD}, "south"),
        complete("call_n", "north"),
        complete("call_s", "south"),
        *task("call_deep", "deep", "north"),
        complete("call_north"),
        line("subagent.completed", "north", toolCallId="call_north"),
        *request("call_m", "bash", {"command": "dig main-field"}),
        *request("call_d", "bash", {"command": "dig deep-field"}, "deep"),
        line("assistant.message", content="The till works.", outputTokens=7),
        line("assistant.message", "deep", content="Dug.", outputTokens=3),
    )
    write_text(path.with_name("workspace.yaml"), f"id: {SESSION}\nname: 'The till''s fix'\n")
    write_text(path.parent / "checkpoints/index.md", "dig main-field")
    return path
