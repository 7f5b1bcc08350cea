"""Claude Code transcripts, and the Desktop and Cowork stores around them."""

from harness_files import AWKWARD, moment, stamp, uuid, write_json, write_lines, write_text

CODE, DESKTOP, APP, COWORK, INNER = (uuid(0xD0 + i) for i in range(5))
LINUX = ".config/Claude"


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def assistant(block, name, output=1, **more):
    usage = {"input_tokens": 10, "output_tokens": output}
    message = {"id": f"msg_{name}", "model": "claude-test", "content": [block], "usage": usage}
    return {"type": "assistant", "message": message, **more}


def say(text, output=1, **more):
    return assistant({"type": "text", "text": text}, text, output, **more)


def use(call, name, arguments, **more):
    block = {"type": "tool_use", "id": call, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call, "content": "fine"}
    return [assistant(block, call, **more), user([result], **more)]


def transcript(root, session, lines, *, agent=None, at=0, cwd="/shop"):
    about = {"sessionId": session, "cwd": cwd, "version": "2.1.100"}
    about |= {"agentId": agent, "isSidechain": True} if agent else {}
    records = (
        {"uuid": uuid(at + i + 1), "timestamp": stamp(at + i), **about, **line}
        for i, line in enumerate(lines)
    )
    name = f"{session}/subagents/agent-{agent}.jsonl" if agent else f"{session}.jsonl"
    path = write_lines(root / ".claude/projects/-shop" / name, records)
    if agent:
        write_json(path.with_suffix(".meta.json"), {"toolUseId": f"toolu_{agent}"})
    return path


def metadata(store, own, **fields):
    about = {"sessionId": f"local_{own}", "cwd": "/shop"}
    about["createdAt"] = int(moment(0).timestamp() * 1000)
    return write_json(store / f"local_{own}.json", about | fields)


def desktop(home, app=LINUX):
    store = home / app / "claude-code-sessions/one/two"
    laid_over = {"model": "claude-app", "permissionMode": "plan", "branch": "shelves"}
    return metadata(store, APP, cliSessionId=DESKTOP, title="Stock the shelves", **laid_over)


def cowork(home, app=LINUX, below="", name=f"local_{COWORK}"):
    """Writes the metadata, and returns the session's folder."""
    store = home / app / "local-agent-mode-sessions/one/two" / below
    metadata(store, COWORK, cliSessionId=INNER, title="Sort the receipts", cwd="/sessions/calm")
    return store / name


def audit(folder, lines):
    signed = (
        {"uuid": uuid(900 + i), "session_id": INNER, "_audit_timestamp": stamp(i), **line}
        for i, line in enumerate(lines)
    )
    return write_lines(folder / "audit.jsonl", signed)


def turn_end(output):
    return {"type": "result", "usage": {"input_tokens": 10, "output_tokens": output}}


def build_code(home):
    spawn = use("toolu_a1", "Agent", {"description": "Sweep", "prompt": "Sweep the floor"})
    transcript(home, CODE, [user("Clean up"), *spawn, say("Clean.")])
    swept = [user("Sweep the floor"), *use("toolu_sweep", "Bash", {"command": AWKWARD})]
    transcript(home, CODE, swept, agent="a1", at=10)


def build_desktop(home, app=LINUX):
    lines = [user("Stock up"), *use("toolu_stock", "Bash", {"command": AWKWARD})]
    transcript(home, DESKTOP, lines, at=20)
    return desktop(home, app)


def build_cowork(home, app=LINUX):
    """The audit log and the nested copy hold the same turn, with a subagent."""
    folder = cowork(home, app)
    opening = [user("Sort them"), *use("toolu_a2", "Agent", {"prompt": "Add them up"})]
    closing = [*use("toolu_sort", "mcp__workspace__bash", {"command": AWKWARD}), say("Sorted.")]
    child = [user("Add them up"), *use("toolu_sum", "Bash", {"command": "sum receipts"})]
    transcript(folder, INNER, [*opening, *closing], at=30)
    transcript(folder, INNER, child, agent="a2", at=40)
    streamed = [line | {"parent_tool_use_id": "toolu_a2"} for line in child]
    replay = user("Sort them", isReplay=True, uuid=uuid(900))
    audit(folder, [opening[0], replay, *opening[1:], *streamed, *closing, turn_end(3)])
    write_text(folder / ".audit-key", "sum receipts")
    write_lines(folder / "uploads/given.jsonl", child)
    return folder
