"""Gemini CLI sessions."""

from harness_files import AWKWARD, stamp, uuid, write_json, write_lines, write_text

SESSION, CHILD, LEAF = uuid(0x1C0), uuid(0x1C1), uuid(0x1C2)
TOKENS = {"input": 100, "output": 5, "cached": 60, "thoughts": 7, "tool": 0, "total": 112}
DONE = "Output: (empty)\nProcess Group PGID: 7"


def user(*parts, **fields):
    content = [{"text": own} if isinstance(own, str) else own for own in parts]
    return {"type": "user", "content": content} | fields


def answer(*calls, words=""):
    own = {"type": "gemini", "content": words, "thoughts": [], "tokens": TOKENS, "model": "small-1"}
    return own | ({"toolCalls": list(calls)} if calls else {})


def call(name, tool, arguments, status="success", output="", error=None, **fields):
    response = {"output": output} if error is None else {"error": error}
    results = [{"functionResponse": {"id": name, "name": tool, "response": response}}]
    return {
        "id": name,
        "name": tool,
        "args": arguments,
        "result": results,
        "status": status,
    } | fields


def shell(name, command, output=DONE, **fields):
    return call(name, "run_shell_command", {"command": command}, output=output, **fields)


def spawn(name, child, ending="GOAL"):
    said = f"Subagent 'generalist' finished.\nTermination Reason: {ending}\nResult:\nDug."
    arguments = {"agent_name": "generalist", "prompt": f"Dig for {name}"}
    return call(name, "invoke_agent", arguments, output=said, agentId=child)


def opening(cwd="/shop"):
    words = f"<session_context>\n- **Workspace Directories:**\n  - {cwd}\n</session_context>"
    return {"id": "f" * 32, "timestamp": stamp(0)} | user(words)


def header(name, **fields):
    times = {"startTime": stamp(0), "lastUpdated": stamp(0)}
    return {"sessionId": name, "projectHash": "0" * 64} | times | fields


def numbered(name, messages):
    return [
        {"id": f"{name[:24]}{i:012x}", "timestamp": stamp(10 * i)} | own if "type" in own else own
        for i, own in enumerate(messages, 1)
    ]


def lines(name, messages):
    """As the harness writes them: a message first without its calls, and their results twice."""
    for own in numbered(name, messages):
        if "toolCalls" not in own:
            yield own
            continue
        yield {key: value for key, value in own.items() if key != "toolCalls"}
        yield {"$set": {"lastUpdated": own["timestamp"]}}
        yield own
        results = [part for each in own["toolCalls"] for part in each["result"]]
        yield {"id": f"r{own['id']}", "timestamp": own["timestamp"]} | user(*results)


def project(home, name="shop"):
    return home / ".gemini/tmp" / name


def place(home, name=SESSION, folder="shop", minute=0):
    return project(home, folder) / f"chats/session-2026-03-02T10-{minute:02}-{name[:8]}.jsonl"


def session(home, *messages, name=SESSION, **where):
    start = [
        header(name, kind="main"),
        {"$set": {"messages": [opening()], "lastUpdated": stamp(0)}},
    ]
    return write_lines(place(home, name, **where), [*start, *lines(name, messages)])


def one_object(home, *messages):
    whole = header(SESSION, messages=numbered(SESSION, messages))
    return write_json(place(home).with_suffix(".json"), whole)


def subagent(home, name, *messages):
    start = header(name, kind="subagent", directories=["/shop"])
    path = project(home) / "chats" / SESSION / f"{name}.jsonl"
    return write_lines(path, [start, *lines(name, messages)])


def build(home):
    """A child with a child, both in the session's folder."""
    subagent(home, CHILD, user("Dig"), answer(shell("c_1", AWKWARD)), answer(spawn("c_leaf", LEAF)))
    subagent(home, LEAF, user("Dig deeper"), answer(shell("l_1", "dig deep")))
    write_text(project(home) / ".project_root", "/shop")
    asked = user("Fix the till"), answer(spawn("m_child", CHILD)), answer(words="The till works.")
    return session(home, *asked, {"$set": {"summary": "The till"}})
