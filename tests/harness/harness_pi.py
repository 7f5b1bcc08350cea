"""Pi sessions. OpenClaw's have the same entries."""

from harness_files import AWKWARD, moment, stamp, uuid, write_lines

SESSION = uuid(0x1A0)
HELPER = "call_helper:0"
USAGE = {"input": 10, "output": 5, "cacheRead": 100, "cacheWrite": 20, "cost": {"total": 0.25}}


def message(role, content=None, /, **fields):
    return {"type": "message", "message": {"role": role, "content": content} | fields}


def text(words):
    return [{"type": "text", "text": words}]


def user(words, **fields):
    return message("user", text(words), **fields)


def say(words, **fields):
    fields = {"model": "small-1", "usage": USAGE, "stopReason": "stop"} | fields
    return message("assistant", text(words), **fields)


def call(name, tool, stop="toolUse", **arguments):
    block = {"type": "toolCall", "id": name, "name": tool, "arguments": arguments}
    return message("assistant", [block], model="small-1", usage=USAGE, stopReason=stop)


def result(name, tool, words="", **fields):
    fields = {"toolCallId": name, "toolName": tool, "isError": False} | fields
    return message("toolResult", text(words), **fields)


def ran(name, command, words="", **fields):
    return call(name, "bash", command=command), result(name, "bash", words, **fields)


def entries(name, lines, at=0, **header):
    """Entry `e<n>` is the child of the one before, unless it names a parent."""
    yield {
        "type": "session",
        "version": 3,
        "id": name,
        "timestamp": stamp(at),
        "cwd": "/shop",
    } | header
    for i, line in enumerate(lines, 1):
        own = {
            "id": f"e{i}",
            "parentId": f"e{i - 1}" if i > 1 else None,
            "timestamp": stamp(at + i),
        }
        own |= line
        if "message" in own:
            own["message"] = {"timestamp": int(moment(at + i).timestamp() * 1000)} | own["message"]
        yield own


def place(home, name=SESSION):
    return home / f".pi/agent/sessions/--shop--/2026-03-02T10-00-00-000Z_{name}.jsonl"


def session(home, *lines, name=SESSION, **header):
    return write_lines(place(home, name), entries(name, lines, **header))


def build(home):
    """The subagent extension keeps its agent's messages in its result."""
    inner = [user("Task: Dig"), *ran("call_dig", "dig north-field"), say("Dug.")]
    run = {"agent": "scout", "exitCode": 0, "messages": [own["message"] for own in inner]}
    return session(
        home,
        {"type": "model_change", "provider": "local", "modelId": "small-1"},
        user("Fix the till"),
        *ran("call_awkward", AWKWARD),
        call("call_helper", "subagent", agent="scout", task="Dig"),
        result("call_helper", "subagent", "Dug.", details={"results": [run]}),
        say("The till works."),
        {"type": "session_info", "name": "The till"},
    )
