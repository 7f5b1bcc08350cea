"""Writes a seeded Claude Code store for benchmarks.

    python benches/corpus.py OUT [--mb 2000] [--agent-kb 138] [--seed 1]

Text is drawn from a made-up vocabulary and shaped like source code, logs and prose, with the
quotes, line breaks and non-ASCII that make JSON escape it. `OUT/planted.json` lists rare
commands with the file and calls that must be found for each.
"""

import argparse
import json
import os
import random
import subprocess
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

SYLLABLES = "an ar ba co de di el en fo ga he in is ka lo ma ne or pa qu re ri sa st te to un ve wi"
COMMON = "the a of to and in is for with return if self const import error value file test key"
SHAPES = (
    "    {0} = {1}({2}, {3})",
    '    if {0}.{1} == "{2}":',
    "def {0}_{1}({2}, {3}=None):",
    'const {0} = require("./{1}/{2}");',
    "src/{0}/{1}.py:{n}: {2} {3} {0}",
    "The {0} {1} is {2} because {3} was {0} — see {1}.",
    '  "{0}": {{"{1}": {n}, "{2}": "{3}"}},',
    "\t{0} {1} {2} {3} ✓ {n} ms",
)
PLANTED = 8
# Each subagent has this in its brief and in the call that spawned it.
DELEGATION = "Handle part"


def _json(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


class Writer:
    def __init__(self, seed, agent_kb):
        self.rng = rng = random.Random(seed)
        made_up = [
            "".join(rng.choices(SYLLABLES.split(), k=rng.randint(2, 5))) for _ in range(6000)
        ]
        self.words = made_up + COMMON.split() * 150
        self.median = agent_kb * 1000
        self.steps = [self._step() for _ in range(3000)]

    def text(self, lines):
        rng = self.rng
        return "\n".join(
            rng.choice(SHAPES).format(*rng.choices(self.words, k=4), n=rng.randrange(999))
            for _ in range(lines)
        )

    def _step(self):
        rng = self.rng
        folder, name = rng.choices(self.words, k=2)
        file = f"/srv/app/{folder}/{name}.py"
        longest = max(1, self.median // 60)
        output = self.text(min(longest, 1 + int(rng.lognormvariate(2.6, 1.3))))
        commands = (
            f"pytest -q {file}",
            f"git diff -- {file}",
            f"rg -n {name} src | head",
            f"rm -f /tmp/{name}.log",
            f"git commit -am 'Mend {name}'",
            f"rm -rf build/{name}",
        )
        tool, arguments = rng.choice(
            [
                ("Read", {"file_path": file}),
                ("Grep", {"pattern": name, "path": "/srv/app"}),
                ("Bash", {"command": rng.choices(commands, (16, 16, 16, 2, 5, 1))[0]}),
                (
                    "Edit",
                    {"file_path": file, "old_string": self.text(4), "new_string": self.text(5)},
                ),
            ]
        )
        return tool, _json(arguments), _json(output), _json(self.text(2))

    def hex(self, digits):
        return f"{self.rng.getrandbits(4 * digits):0{digits}x}"


class Transcript:
    def __init__(self, writer, session, time, agent=None):
        self.writer, self.time, self.lines, self.size = writer, time, [], 0
        self.parent = "null"
        self.side = f'"isSidechain":true,"agentId":"{agent}"' if agent else '"isSidechain":false'
        self.owner = (
            f'"cwd":"/srv/app","sessionId":"{session}","version":"2.1.177","gitBranch":"main"'
        )

    def _record(self, role, content):
        self.time += timedelta(seconds=3)
        own = f'"{uuid.UUID(self.writer.hex(32))}"'
        reply = (
            f',"id":"msg_01{self.writer.hex(22)}","model":"claude-sonnet-4-6","stop_reason":null,'
            '"usage":{"input_tokens":4,"cache_creation_input_tokens":300,'
            '"cache_read_input_tokens":18000,"output_tokens":90}'
        )
        self.lines.append(
            f'{{"parentUuid":{self.parent},{self.side},"type":"{role}","message":{{"role":"{role}",'
            f'"content":{content}{reply if role == "assistant" else ""}}},"uuid":{own},'
            f'"timestamp":"{self.time.isoformat()[:19]}.000Z",{self.owner}}}\n'
        )
        self.parent = own
        self.size += len(self.lines[-1])

    def prompt(self, text):
        self._record("user", _json(text))

    def call(self, tool, arguments, output, prose='"Next step."'):
        call = f"toolu_01{self.writer.hex(22)}"
        self._record("assistant", f'[{{"type":"text","text":{prose}}}]')
        self._record(
            "assistant",
            f'[{{"type":"tool_use","id":"{call}","name":"{tool}","input":{arguments}}}]',
        )
        self._record(
            "user", f'[{{"type":"tool_result","tool_use_id":"{call}","content":{output}}}]'
        )
        return call

    def work(self, scale):
        goal = self.size + scale * self.writer.median * self.writer.rng.lognormvariate(0, 0.8)
        while self.size < goal:
            self.call(*self.writer.rng.choice(self.writer.steps))

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.write_bytes("".join(self.lines).encode())


def write_store(out, mb, agent_kb=138, seed=1):
    writer = Writer(seed, agent_kb)
    rng, goal, written, planted = writer.rng, mb * 1_000_000, 0, []
    while written < goal or not planted:
        session = str(uuid.UUID(writer.hex(32)))
        project = out / ".claude" / "projects" / f"-srv-app-{rng.randrange(150)}"
        main = Transcript(
            writer, session, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=rng.randrange(8000))
        )
        main.prompt(f"Look into report {rng.randrange(10_000)}.")
        main.work(2)
        for _ in range(rng.choice((0, 0, 1, 2, 4, 5))):
            agent, brief = f"a{writer.hex(16)}", f"{DELEGATION} {writer.hex(12)}."
            task = {"description": "One part", "subagent_type": "general-purpose", "prompt": brief}
            spawn = main.call("Agent", _json(task), '"Finished."')
            child = Transcript(writer, session, main.time, agent)
            child.prompt(brief)
            child.work(1)
            path = project / session / "subagents" / f"agent-{agent}.jsonl"
            if written >= goal * len(planted) / PLANTED:
                text = f"vault kv destroy payments-{writer.hex(8)}"
                call = child.call("Bash", _json({"command": text}), '"done"')
                where = str(path.relative_to(out))
                planted.append(
                    {"text": text, "path": where, "call_id": call, "spawn_call_id": spawn}
                )
            written += child.save(path)
            sidecar = {
                "agentType": "general-purpose",
                "description": "One part",
                "toolUseId": spawn,
            }
            path.with_suffix(".meta.json").write_text(_json(sidecar))
        written += main.save(project / f"{session}.jsonl")
    (out / "planted.json").write_text(json.dumps(planted))


def write_one_file(path, mb, last_command):
    """One session of this size, whose last call is `last_command`."""
    writer = Writer(1, 20_000)
    session = path.name.removesuffix(".jsonl")
    body = Transcript(writer, session, datetime(2026, 1, 1, tzinfo=UTC))
    body.prompt("Keep going all week.")
    while body.size < 20_000_000:
        body.call(*writer.rng.choice(writer.steps))
    block = "".join(body.lines).encode()
    end = Transcript(writer, session, body.time)
    end.call("Bash", _json({"command": last_command}), '"done"')
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for _ in range(max(1, round(mb * 1_000_000 / len(block)))):
            file.write(block)
        file.write("".join(end.lines).encode())


def write_leak(folder):
    """One short session that uses a made-up token. Returns its file."""
    writer = Writer(2, 1)
    session = str(uuid.UUID(writer.hex(32)))
    token = "ghp_" + "Vb7Kq2Xm9Rw4Td6Ln1Yc8Hs3Jf5Gz0PaEuNo"
    transcript = Transcript(writer, session, datetime(2026, 1, 1, tzinfo=UTC))
    transcript.prompt("Publish the release.")
    transcript.call("Bash", _json({"command": f"GH_TOKEN={token} gh release create"}), '"done"')
    transcript.save(path := folder / f"{session}.jsonl")
    return path


def code_in(transcripts, count):
    """The name of a file that these transcripts edit, and lines that their edits wrote."""
    name, lines = None, []
    for path in transcripts:
        for record in filter(lambda line: b'"new_string"' in line, path.read_bytes().splitlines()):
            for block in json.loads(record).get("message", {}).get("content", ()):
                if isinstance(block, dict) and block.get("name") == "Edit":
                    name = name or block["input"]["file_path"].rpartition("/")[2]
                    lines += block["input"]["new_string"].splitlines()
            if len(lines) >= count:
                return name, lines[:count]
    raise ValueError("the transcripts have too few edits")


def write_commit(folder, name, lines):
    """A repository whose one commit a session wrote. Returns the id of the call."""
    repo, text = folder / "repo", "".join(f"{line}\n" for line in lines)
    repo.mkdir()
    (repo / name).write_text(text)
    person = ["-c", "user.name=Dev", "-c", "user.email=dev@example.net"]
    dated = os.environ | {f"GIT_{who}_DATE": "2030-01-01T00:00Z" for who in ("AUTHOR", "COMMITTER")}
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the ledger export"]):
        subprocess.run(["git", "-C", repo, *person, *command], check=True, env=dated)
    writer = Writer(3, 1)
    session = str(uuid.UUID(writer.hex(32)))
    transcript = Transcript(writer, session, datetime(2029, 12, 31, 23, 59, tzinfo=UTC))
    transcript.prompt("Add the export.")
    arguments = {"file_path": str(repo / name), "content": text}
    call = transcript.call("Write", _json(arguments), '"Written."')
    commit = {"command": "git commit -qm 'Add the ledger export'"}
    transcript.call("Bash", _json(commit), '""')
    transcript.save(folder / "transcripts" / f"{session}.jsonl")
    return call


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--mb", type=int, default=2000)
    parser.add_argument("--agent-kb", type=int, default=138)
    parser.add_argument("--seed", type=int, default=1)
    write_store(**vars(parser.parse_args()))
