"""Small Claude Code stores for the hosts of a fleet."""

import json
import shutil
from datetime import UTC, datetime, timedelta

from agentspoor._engine.roots import DEMO

# In two parts, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "Qw7Er2Ty9Ui4Op1As6Df3Gh8Jk5Lz0XcVb2N"
# No rule knows this one, so only --secret hides it.
PASSPHRASE = "violet-otter-rides-at-noon"
SESSIONS = 12


def _call(name, tool, arguments, result):
    yield "assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]
    yield "user", [{"type": "tool_result", "tool_use_id": name, "content": result}]


def _records(session, start, turns, agent=None):
    parent = None
    for index, (role, content) in enumerate(turns):
        name = f"{session}-{agent}-{index}"
        yield {
            "type": role,
            "uuid": name,
            "parentUuid": parent,
            "sessionId": session,
            "isSidechain": bool(agent),
            "cwd": "/srv/app",
            "timestamp": (start + timedelta(seconds=index)).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "message": {"role": role, "content": content},
        } | ({"agentId": agent} if agent else {})
        parent = name


def _write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def make_home(home, number):
    """Sessions that each have a subagent and a fork, so that any split parts some of them."""
    project = home / ".claude" / "projects" / "-srv-app"
    for n in range(SESSIONS):
        session = f"{number:04}{n:04}-0000-4000-8000-000000000000"
        start = datetime(2026, 3, 1 + n, number, tzinfo=UTC)
        agent, call = f"a{number:08}{n:08}", f"toolu_{number:012}{n:012}"
        edit = {"file_path": "/srv/app/deploy.yaml", "old_string": "a", "new_string": f"b{n}"}
        turns = [
            ("user", f"Ship release {number}.{n}"),
            *_call(f"{call}r", "Bash", {"command": "cat .env"}, f"GH={TOKEN}\n{PASSPHRASE}"),
            *_call(f"{call}e", "Edit", edit, "Updated."),
            *_call(f"{call}s", "Agent", {"description": "Roll out", "prompt": "Go"}, "Done."),
        ]
        main = list(_records(session, start, turns))
        _write(project / f"{session}.jsonl", main)
        fork = session[:-1] + "f"
        origins = ({"sessionId": session, "messageUuid": record["uuid"]} for record in main)
        copied = [
            r | {"sessionId": fork, "forkedFrom": o} for r, o in zip(main, origins, strict=True)
        ]
        _write(project / f"{fork}.jsonl", copied)
        command = {"command": f"deploy --release {number}.{n}"}
        below = [("user", "Go"), *_call(f"{call}d", "Bash", command, "rolled out")]
        path = project / session / "subagents" / f"agent-{agent}.jsonl"
        _write(path, _records(session, start + timedelta(minutes=1), below, agent))
        sidecar = {"agentType": "general-purpose", "toolUseId": f"{call}s"}
        path.with_suffix(".meta.json").write_text(json.dumps(sidecar))
    return home


def make_storage(folder):
    """Two hosts' homes and the demo store, as if collected on one disk."""
    make_home(folder / "one", 3)
    make_home(folder / "two", 4)
    shutil.copytree(DEMO, folder / "demo")
    return folder
