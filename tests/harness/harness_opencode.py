"""OpenCode sessions, in each of its stores."""

import json
import sqlite3
from contextlib import closing

from harness_files import AWKWARD, moment, write_json

SESSION, CHILD, LEAF = (f"ses_{name}{'0' * 22}" for name in ("root", "kid1", "kid2"))
ROOT = ".local/share/opencode"
TOKENS = {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 100, "write": 20}}
# What only the tables of credentials hold.
PRIVATE = "private-to-the-account"
SCHEMA = """
create table if not exists session (id text primary key, parent_id text, directory text,
  title text, version text, time_created integer, time_updated integer);
create table if not exists session_v2 (id text primary key, parent_id text, directory text,
  title text, version text, time_created integer, time_updated integer);
create table if not exists message (id text primary key, session_id text, time_created integer,
  data text);
create table if not exists part (id text primary key, message_id text, session_id text, data text);
create table if not exists session_message (id text primary key, session_id text, type text,
  seq integer, time_created integer, data text);
create index if not exists message_session on message (session_id);
create index if not exists part_message on part (message_id);
create table if not exists control_account (email text, access_token text);
create table if not exists session_share (session_id text, secret text);
"""


def millis(seconds):
    return int(moment(seconds).timestamp() * 1000)


def text(words, **fields):
    return {"type": "text", "text": words} | fields


def user(*parts, **info):
    return {"role": "user"} | info, [text(own) if isinstance(own, str) else own for own in parts]


def answer(*parts, **info):
    own = {"role": "assistant", "modelID": "small-1", "tokens": TOKENS, "cost": 0.25}
    return own | info, [*parts, {"type": "step-finish", "tokens": TOKENS, "cost": 0.25}]


def tool(call, name, arguments, status="completed", **state):
    state = {"status": status, "input": arguments} | state
    return {"type": "tool", "callID": call, "tool": name, "state": state}


def bash(call, command, **state):
    return tool(
        call, "bash", {"command": command}, **{"output": "", "metadata": {"exit": 0}} | state
    )


def task(call, child, output="Dug.", **arguments):
    arguments = {"description": "A job", "prompt": "Dig", "subagent_type": "explore"} | arguments
    return tool(call, "task", arguments, output=output, metadata={"sessionId": child})


def session(name, *messages, parent=None, at=0, created=None):
    """In the form of an export. Each answer is to the message in the user's role before it."""
    times = {"created": millis(at if created is None else created), "updated": millis(at + 9)}
    info = {
        "id": name,
        "directory": "/shop",
        "title": "The till",
        "version": "1.2.0",
        "time": times,
    }
    made, asked = [], None
    for i, (own, parts) in enumerate(messages, 1):
        ids = {"id": f"msg_{name[4:8]}{i:03}", "sessionID": name}
        own = ids | {"time": {"created": millis(at + i)}} | own
        if own["role"] == "user":
            asked = own["id"]
        else:
            own = {"parentID": asked} | own
        ids = {"sessionID": name, "messageID": own["id"]}
        parts = [{"id": f"prt_{own['id'][4:]}{j}"} | ids | part for j, part in enumerate(parts)]
        made.append({"info": own, "parts": parts})
    return {"info": info | ({"parentID": parent} if parent else {}), "messages": made}


def connect(home, name="opencode.db"):
    (home / ROOT).mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(home / ROOT / name, isolation_level=None)
    connection.execute("pragma journal_mode=wal")
    connection.executescript(SCHEMA)
    connection.execute("insert into control_account values ('a@example.com', ?)", [PRIVATE])
    connection.execute("insert into session_share values ('ses_1', ?)", [PRIVATE])
    return connection


def _data(record):
    columns = ("id", "sessionID", "messageID")
    return json.dumps({key: value for key, value in record.items() if key not in columns})


def _add_session(connection, table, info):
    row = [info.get(key) for key in ("id", "parentID", "directory", "title", "version")]
    connection.execute(
        f"insert into {table} values (?,?,?,?,?,?,?)", [*row, *info["time"].values()]
    )


def add(connection, whole):
    """Rows are stored in no set order."""
    _add_session(connection, "session", whole["info"])
    for message in reversed(whole["messages"]):
        own = message["info"]
        row = [own["id"], own["sessionID"], own["time"]["created"], _data(own)]
        connection.execute("insert into message values (?,?,?,?)", row)
        for part in reversed(message["parts"]):
            row = [part["id"], own["id"], own["sessionID"], _data(part)]
            connection.execute("insert into part values (?,?,?,?)", row)


def database(home, *sessions, name="opencode.db"):
    with closing(connect(home, name)) as connection:
        for whole in sessions:
            add(connection, whole)
    return home / ROOT / name


def newer(home, name, *rows, parent=None):
    """A session of 2.x. Each row is a type and its data."""
    with closing(connect(home)) as connection:
        _add_session(connection, "session_v2", session(name, parent=parent)["info"])
        for i, (kind, data) in enumerate(rows, 1):
            data = json.dumps({"time": {"created": millis(i)}} | data)
            row = [f"msg_{name[4:8]}v{99 - i}", name, kind, 3 * i, millis(i), data]
            connection.execute("insert into session_message values (?,?,?,?,?,?)", row)
    return home / ROOT / "opencode.db"


def newer_call(call, name, arguments, status="completed", **state):
    state = {"status": status, "input": arguments, "content": [text("")]} | state
    content = [{"type": "tool", "id": call, "name": name, "executed": False, "state": state}]
    return "assistant", {"model": {"id": "small-1"}, "tokens": TOKENS, "content": content}


def tree(home, *sessions, shared=True):
    top = home / ROOT / ("storage" if shared else "project/shop/storage/session")
    for whole in sessions:
        name = whole["info"]["id"]
        write_json(top / ("session/global" if shared else "info") / f"{name}.json", whole["info"])
        for message in whole["messages"]:
            own = message["info"]["id"]
            write_json(top / "message" / name / f"{own}.json", message["info"])
            for part in message["parts"]:
                write_json(
                    top / "part" / ("" if shared else name) / own / f"{part['id']}.json", part
                )
    return top


def family():
    """A child with a child."""
    below = answer(bash("call_c", AWKWARD), task("call_leaf", LEAF))
    return (
        session(
            SESSION, user("Fix the till"), answer(task("call_child", CHILD)), answer(text("Done."))
        ),
        session(CHILD, user("Dig"), below, parent=SESSION, at=2),
        session(LEAF, user("Dig"), answer(bash("call_l", "dig deep")), parent=CHILD, at=4),
    )


def build(home):
    return database(home, *family())
