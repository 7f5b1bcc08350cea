"""OpenClaw sessions."""

from harness_files import AWKWARD, uuid, write_json, write_lines
from harness_pi import call, entries, result, say, user

SESSION, CHILD, LEAF = uuid(0x1B0), uuid(0x1B1), uuid(0x1B2)
MAIN = "agent:main:main"


def key(child, agent="main"):
    """The UUID in a key is not the child's id."""
    return f"agent:{agent}:subagent:{child[::-1]}"


def folder(home, agent="main", state=".openclaw"):
    return home / state / "agents" / agent / "sessions"


def session(home, name, *lines, agent="main", state=".openclaw", suffix="", **header):
    path = folder(home, agent, state) / f"{name}.jsonl{suffix}"
    return write_lines(path, entries(name, lines, **header))


def index(home, children, agent="main", current=SESSION, **fields):
    listed = {key(own, agent): {"sessionId": own, "spawnedBy": MAIN} | fields for own in children}
    listed[f"agent:{agent}:main"] = {"sessionId": current}
    return write_json(folder(home, agent) / "sessions.json", listed)


def ran(name, command, **details):
    details = details or {"status": "completed", "exitCode": 0}
    return call(name, "exec", command=command), result(name, "exec", details=details)


def spawn(name, child, task, agent="main"):
    details = {"status": "accepted", "childSessionKey": key(child, agent)}
    asked = call(name, "sessions_spawn", task=task, label=f"Job of {name}")
    return asked, result(name, "sessions_spawn", details=details)


def brief(task):
    opening = "[Subagent Context] You are running as a subagent.\n\n[Subagent Task]"
    return user(f"{opening}\n\n{task}\n\nBegin. Execute the assigned task to completion.")


def build(home):
    """A child that belongs to another agent, and has a child of its own."""
    index(home, [])
    index(home, [CHILD, LEAF], "helper", current=uuid(0x1BF))
    below = spawn("call_leaf", LEAF, "Dig deeper", "helper")
    session(home, CHILD, brief("Dig"), *ran("call_c", AWKWARD), *below, agent="helper", at=3)
    session(home, LEAF, brief("Dig deeper"), *ran("call_l", "dig deep"), agent="helper", at=8)
    lines = user("Fix the till"), *spawn("call_child", CHILD, "Dig", "helper"), say("It works.")
    return session(home, SESSION, *lines)
