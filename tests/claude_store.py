"""Builds Claude Code stores for tests."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count


def line(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n"


class Store:
    def __init__(self, home):
        self.home = home
        self.projects = home / ".claude" / "projects"
        self._numbers = count(1)
        self._time = datetime(2026, 3, 1, 9, tzinfo=UTC)

    def set_time(self, time):
        self._time = time

    def tick(self):
        self._time += timedelta(seconds=1)
        return f"{self._time:%Y-%m-%dT%H:%M:%S}.000Z"

    def new_id(self):
        number = next(self._numbers)
        return str(uuid.UUID(int=number << 96 | number))

    def session(self, prompt=None, slug="-work-app", cwd="/work/app"):
        session = self.new_id()
        thread = Thread(self, self.projects / slug / f"{session}.jsonl", session, None, cwd)
        if prompt:
            thread.user(prompt)
        return thread


class Thread:
    """One transcript. Each record is appended to its file at once."""

    def __init__(self, store, path, session, agent, cwd):
        self.store, self.path, self.session, self.agent, self.cwd = store, path, session, agent, cwd
        self.last = None
        self.stamp = {"isSidechain": bool(agent)} | ({"agentId": agent} if agent else {})
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    @property
    def records(self):
        return [json.loads(text) for text in self.path.read_bytes().splitlines()]

    def raw(self, record):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(line(record))
        return record

    def add(self, kind, **fields):
        parent, self.last = self.last, self.store.new_id()
        envelope = {"parentUuid": parent, **self.stamp, "type": kind, "uuid": self.last}
        about = {"cwd": self.cwd, "sessionId": self.session, "version": "2.1.177"}
        return self.raw(envelope | {"timestamp": self.store.tick()} | about | fields)

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def say(self, text):
        self.add("assistant", message={"content": [{"type": "text", "text": text}]})

    def call(self, tool, **arguments):
        call = f"toolu_01{self.store.new_id().replace('-', '')}"
        block = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
        self.add("assistant", message={"content": [block]})
        return call

    def result(self, call, content="done", error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": error}
        self.user([block], **fields)

    def tool(self, name, output="done", error=False, **arguments):
        call = self.call(name, **arguments)
        self.result(call, output, error)
        return call

    def bash(self, command, output="done", error=False):
        return self.tool("Bash", output, error, command=command)

    def child(self, agent, brief, folder="subagents", sidecar=None):
        """An agent's transcript, with nothing that ties it to a call but what is given."""
        project = self.store.projects / self.path.relative_to(self.store.projects).parts[0]
        place = project / self.session / folder if folder else project
        thread = Thread(self.store, place / f"agent-{agent}.jsonl", self.session, agent, self.cwd)
        thread.user(brief)
        if sidecar is not None:
            thread.sidecar.write_text(json.dumps(sidecar))
        return thread

    @property
    def sidecar(self):
        return self.path.with_suffix(".meta.json")

    def spawn(self, agent, brief="Do the part."):
        call = self.call("Agent", description=f"Task of {agent}", prompt=brief)
        sidecar = {"agentType": "worker", "description": f"Task of {agent}", "toolUseId": call}
        thread = self.child(agent, brief, sidecar=sidecar)
        thread.spawned_by = call
        return thread
