"""Small Claude Code stores for the pages to show."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

SESSION = "5e551011-0000-4000-8000-000000000001"
# In two parts, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "Zk3Vq8Lm1Xc7Rb5Tn9Wd2Hs6Jf4Gy0PaUe8K"
HOSTILE = (
    "</script><script>window.pwned=1</script><!--<script>"
    '"><img src=x onerror="window.pwned=1"></title></style>'
    "<a href='https://example.invalid/'>a</a> [b](javascript:window.pwned=1) "
    "![c](https://example.invalid/c.png) &lt;"
)


class Transcript:
    def __init__(self, root, session=SESSION, *, cwd="/srv/shop", start="2026-03-02T09:00:00"):
        self.root, self.session, self.cwd, self.agent = root, session, cwd, None
        self.path = root / "projects" / "-srv-shop" / f"{session}.jsonl"
        self.clock = [datetime.fromisoformat(start).replace(tzinfo=UTC)]
        self.records, self.children, self.sidecar = [], [], None

    def add(self, kind, content, **extra):
        self.clock[0] += timedelta(seconds=2)
        name = f"{self.session}-{self.agent}-{len(self.records)}"
        message = {"role": kind, "content": content}
        if kind == "assistant":
            usage = {"input_tokens": 10, "output_tokens": 5}
            message |= {"id": f"msg-{name}", "model": "claude-test-1", "usage": usage}
        record = {
            "type": kind,
            "uuid": name,
            "parentUuid": self.records[-1].get("uuid") if self.records else None,
            "isSidechain": bool(self.agent),
            "sessionId": self.session,
            "cwd": self.cwd,
            "gitBranch": "checkout-fix",
            "version": "2.1.200",
            "timestamp": self.clock[0].strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "message": message,
        }
        self.records.append(record | ({"agentId": self.agent} if self.agent else {}) | extra)
        return self

    def prompt(self, text):
        return self.add("user", text, permissionMode="acceptEdits")

    def say(self, text):
        return self.add("assistant", [{"type": "text", "text": text}])

    def think(self, text):
        return self.add("assistant", [{"type": "thinking", "thinking": text}])

    def title(self, text):
        self.records.append(
            {"type": "custom-title", "customTitle": text, "sessionId": self.session}
        )
        return self

    def call(self, call_id, tool, arguments, result=None, *, error=False):
        self.add(
            "assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}]
        )
        if result is not None:
            block = {"type": "tool_result", "tool_use_id": call_id, "content": result}
            self.add("user", [block | {"is_error": error}])
        return self

    def spawn(self, call_id, agent, description, *, kind="general-purpose"):
        """A subagent; without `call_id`, one that nothing links to a call."""
        child = Transcript(self.root, self.session, cwd=self.cwd)
        child.agent, child.clock = agent, self.clock
        child.path = child.path.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"
        brief = f"Your task: {description}"
        if call_id:
            arguments = {"description": description, "prompt": brief, "subagent_type": kind}
            self.call(call_id, "Agent", arguments, "Finished.")
            child.sidecar = {"agentType": kind, "description": description, "toolUseId": call_id}
        self.children.append(child)
        return child.add("user", brief)

    def write(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        if self.sidecar:
            self.path.with_suffix(".meta.json").write_text(json.dumps(self.sidecar))
        for child in self.children:
            child.write()
        return self.path


def story(root):
    """Two prompts, each kind of event and outcome, and an agent two levels down."""
    main = Transcript(root).prompt("Fix the checkout total")
    main.add("user", "Harness reminder about zebras", isMeta=True)
    main.think("First thought.\n" + "Still pondering the rounding.\n" * 20 + "Last thought.")
    main.say("I will run **the tests** with `pytest`.")
    log = "\n".join(f"test line {n}" for n in range(200))
    main.call("call_test", "Bash", {"command": "pytest -x"}, f"Exit code 1\n{log}", error=True)
    edit = {"file_path": "/srv/shop/total.py", "old_string": "int(x)", "new_string": "round(x)"}
    main.call("call_edit", "Edit", edit, "Updated.")
    main.prompt("Now audit the payment code")
    outer = main.spawn("call_outer", "aouter", "Audit payments")
    outer.call("call_read", "Read", {"file_path": "/srv/shop/pay.py"}, f"KEY = '{TOKEN}'")
    inner = outer.spawn("call_inner", "ainner", "Probe the gateway", kind="Explore")
    inner.call("call_curl", "Bash", {"command": "echo 🦊🦊 && curl gateway.test/ping"}, "pong")
    refusal = "The user doesn't want to proceed with this tool use."
    main.call("call_push", "Bash", {"command": "git push"}, refusal, error=True)
    main.say("The audit is done.")
    main.call("call_last", "Bash", {"command": "sleep 100"})
    return main.title("Checkout total")


def hostile(root):
    """Markup in every place that a transcript can put text."""
    main = Transcript(root, cwd=f"/srv/{HOSTILE}").prompt(HOSTILE).think(HOSTILE).say(HOSTILE)
    main.call(HOSTILE, HOSTILE, {HOSTILE: HOSTILE, "__proto__": {"a": 1}}, HOSTILE, error=True)
    main.call("call_write", "Write", {"file_path": "/srv/x", "content": HOSTILE}, "ok")
    main.spawn("call_spawn", "ahostile", HOSTILE, kind=HOSTILE).call(
        "call_deep", "Bash", {"command": f"marker {HOSTILE}"}, "ok"
    )
    return main.title(HOSTILE)


def cursor_database(folder, chats):
    """Cursor's one database for all chats: `chats` maps an id to its texts, the person's first."""
    rows = {}
    for chat, texts in chats.items():
        headers = [{"bubbleId": f"b{n}", "type": 1 + n % 2} for n in range(len(texts))]
        rows[f"composerData:{chat}"] = {
            "composerId": chat,
            "name": texts[0],
            "fullConversationHeadersOnly": headers,
        }
        for header, text in zip(headers, texts, strict=True):
            rows[f"bubbleId:{chat}:{header['bubbleId']}"] = header | {"text": text}
    path = folder / "Cursor" / "User" / "globalStorage" / "state.vscdb"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)")
        pairs = [(key, json.dumps(value)) for key, value in rows.items()]
        database.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", pairs)
    return path
