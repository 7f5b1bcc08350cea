"""Cursor's transcripts and databases."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from harness_files import AWKWARD, stamp, uuid, write_lines, write_text

CHAT, HELPER, COMPOSER, WORKER, PLAIN = (uuid(0xE0 + i) for i in range(5))
TRANSCRIPTS = ".cursor/projects/work-shop/agent-transcripts"
LINUX = ".config/Cursor/User"


def database(path, tables, *, in_log=False, padding=0):
    """With `in_log`, the rows are only in the write-ahead log, as while Cursor runs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        live = Path(folder, "live.db")
        with closing(sqlite3.connect(live, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            for table in tables:
                connection.execute(f"CREATE TABLE {table}")
            connection.execute(f"CREATE TABLE padding AS SELECT zeroblob({padding})")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            for table, rows in tables.items():
                insert = f"INSERT INTO {table.partition('(')[0]} VALUES (?, ?)"
                connection.executemany(insert, rows)
            if in_log:
                shutil.copy(f"{live}-wal", f"{path}-wal")
            else:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            shutil.copy(live, path)
    return path


def query(text, time=""):
    stamped = f"<timestamp>{time}</timestamp>\n" if time else ""
    return "user", {"type": "text", "text": f"{stamped}<user_query>\n{text}\n</user_query>"}


def tool(name, **arguments):
    return "assistant", {"type": "tool_use", "name": name, "input": arguments}


def transcript(home, name, *blocks):
    lines = [{"role": role, "message": {"content": [block]}} for role, block in blocks]
    ended = [{"type": "turn_ended", "status": "success"}]
    return write_lines(home / TRANSCRIPTS / f"{name}.jsonl", lines + ended)


def answered(call, name, arguments, result="Exit code: 0"):
    return [
        (
            "assistant",
            {"type": "tool-call", "toolCallId": call, "toolName": name, "args": arguments},
        ),
        ("tool", {"type": "tool-result", "toolCallId": call, "result": result}),
    ]


def chat(home, name, *blocks, root=".cursor", in_log=False, **meta):
    injected = "user", {"type": "text", "text": "<user_info>\nWorkspace Path: /work/shop\n"}
    messages = (
        own if isinstance(own, dict) else {"role": own[0], "content": [own[1]]}
        for own in (injected, *blocks)
    )
    listed = [json.dumps(own).encode() for own in messages]
    top = b"".join(b"\n\x20" + hashlib.sha256(blob).digest() for blob in listed)
    blobs = dict.fromkeys([top, *listed])
    meta["latestRootBlobId"] = hashlib.sha256(top).hexdigest()
    about = {"agentId": name, "name": "A chat", "createdAt": 1772445600000, **meta}
    tables = {
        "meta(key TEXT PRIMARY KEY, value TEXT)": [("0", json.dumps(about).encode().hex())],
        "blobs(id TEXT PRIMARY KEY, data BLOB)": [
            (hashlib.sha256(b).hexdigest(), b) for b in blobs
        ],
    }
    return database(home / root / "chats/0a1b" / name / "store.db", tables, in_log=in_log)


def typed(text):
    return {"type": 1, "text": text}


def ran(call, name, arguments, result=None, **more):
    data = {"name": name, "toolCallId": call, "rawArgs": json.dumps(arguments), **more}
    return {"type": 2, "toolFormerData": data | ({"result": json.dumps(result)} if result else {})}


def composer(name, *bubbles, chunked=False, **about):
    """Neither the keys nor the rows are in the conversation's order."""
    order = [{"bubbleId": f"b{99 - i}"} for i in range(len(bubbles))]
    rows = [
        (f"bubbleId:{name}:b{99 - i}", {"createdAt": stamp(i), **bubble})
        for i, bubble in enumerate(bubbles)
        if bubble
    ]
    if chunked:
        rows += [(f"composerConvHeaders:{name}:{8 + i}", [own]) for i, own in enumerate(order)]
    else:
        about["fullConversationHeadersOnly"] = order
    return [*reversed(rows), (f"composerData:{name}", {"name": "A composer", **about})]


def ide(home, rows, *, user=LINUX, headers=(), **options):
    values = [(key, json.dumps(value)) for key, value in rows]
    tables = {
        "cursorDiskKV(key TEXT UNIQUE, value BLOB)": [
            (key, value.encode() if i % 2 else value) for i, (key, value) in enumerate(values)
        ],
        "ItemTable(key TEXT UNIQUE, value BLOB)": [("secret:token", "hidden-pelican")],
        "composerHeaders(composerId TEXT, value TEXT)": headers,
    }
    return database(home / user / "globalStorage/state.vscdb", tables, **options)


def build_ide(home, user=LINUX):
    spawn = ran("tool_task", "task_v2", {"description": "Weigh"}, {"agentId": WORKER})
    weigh = ran("tool_weigh", "run_terminal_cmd", {"command": 'weigh "flour"'}, {"exitCode": 1})
    rows = composer(COMPOSER, typed("Bake bread"), spawn, subagentComposerIds=[WORKER])
    return ide(home, rows + composer(WORKER, typed("Weigh it"), weigh), user=user, in_log=True)


def build(home):
    """A chat with its transcript and its child, a composer with its child, and a text file."""
    spawn = answered("call_task", "Task", {"prompt": "Fold it"}, "Folded")
    chat(
        home, CHAT, query("Do the laundry"), *answered("c1", "Shell", {"command": AWKWARD}), *spawn
    )
    info = {"parentAgentId": CHAT, "toolCallId": "call_task", "typeName": "folder"}
    folded = answered("c2", "Shell", {"command": "fold towels"})
    chat(home, HELPER, query("Fold it"), *folded, subagentInfo=info)
    transcript(home, f"{CHAT}/{CHAT}", query("Do the laundry"), tool("Shell", command=AWKWARD))
    build_ide(home)
    text = "user:\nWater the ferns\nassistant:\n[Thinking] Dry\n[Tool call] Shell\n"
    text += "  command: pour water\n[Tool result]\nSplash\nassistant:\nWatered.\n"
    write_text(home / TRANSCRIPTS / f"{PLAIN}.txt", text)
