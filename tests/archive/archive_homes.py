"""Builds small stores to archive."""

import json
import sqlite3

SESSION = "0a1b2c3d-1111-4222-8333-444455556666"
OTHER = "9f8e7d6c-1111-4222-8333-444455556666"


def line(session, command, number=1, *, cwd="/srv/shop", day="2026-03-01", **fields):
    call = {"type": "tool_use", "id": f"toolu_{command}", "name": "Bash"}
    record = {
        "type": "assistant",
        "sessionId": session,
        "uuid": f"{command}-{number}",
        "cwd": cwd,
        "timestamp": f"{day}T10:00:{number:02}.000Z",
        "message": {"role": "assistant", "content": [call | {"input": {"command": command}}]},
    }
    return json.dumps(record | fields) + "\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def transcript(home, session=SESSION, command="first", **fields):
    path = home / ".claude" / "projects" / "-srv-shop" / f"{session}.jsonl"
    return write(path, line(session, command, **fields))


def append(path, command):
    with path.open("a") as file:
        file.write(line(path.stem, command, 2))


def cursor_database(home):
    """An open connection, so that its rows stay in the write-ahead log."""
    path = home / ".config/Cursor/User/globalStorage/state.vscdb"
    path.parent.mkdir(parents=True)
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.execute("pragma journal_mode=wal")
    connection.execute("create table cursorDiskKV (key text primary key, value blob)")
    add_chat(connection, "chat-1")
    return path, connection


def add_chat(connection, name):
    header = {"composerId": name, "fullConversationHeadersOnly": [{"bubbleId": "b", "type": 1}]}
    rows = {f"composerData:{name}": header, f"bubbleId:{name}:b": {"type": 1, "text": f"in {name}"}}
    for key, value in rows.items():
        connection.execute("insert into cursorDiskKV values (?, ?)", (key, json.dumps(value)))


def copy_of(out, source, host="box"):
    return out / host / source.relative_to("/")


def entries(out):
    return json.loads((out / "agentspoor-archive.json").read_text())["files"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
