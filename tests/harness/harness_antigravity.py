"""Antigravity conversations."""

import json

from harness_files import AWKWARD, stamp, uuid, write_lines

PARENT, OLDER, NEWER = uuid(0xA0), uuid(0xA1), uuid(0xA2)
ROOT = ".gemini/antigravity-cli"


def prompt(text):
    content = f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA/>"
    return {"source": "USER_EXPLICIT", "type": "USER_INPUT", "content": content}


def response(*calls, **more):
    asked = [{"name": name, "args": arguments} for name, arguments in calls]
    return {"source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": asked, **more}


def command(text, **more):
    return "run_command", {"CommandLine": text, **more}


def result(content="Done.", kind="GENERIC", **more):
    return {"source": "MODEL", "type": kind, "content": content, **more}


def system(content, kind="SYSTEM_MESSAGE"):
    return {"source": "SYSTEM", "type": kind, "content": content}


def message_from(sender):
    return system(f"[Message] timestamp={stamp(0)} sender={sender}\nCount the geese")


def created(*children):
    return "Started:\n" + "\n".join(f'{{\n  "conversationId":  "{c}"\n}}' for c in children)


def _encoded(call):
    return call | {"args": {name: json.dumps(value) for name, value in call["args"].items()}}


def conversation(home, name, *steps, short=False, first=0, order=None):
    """A step that is None was never written."""
    records = [
        {"step_index": i, "status": "DONE", "created_at": stamp(i), **step}
        for i, step in enumerate(steps, first)
        if step
    ]
    for record in records if short else ():
        record["tool_calls"] = [_encoded(call) for call in record.get("tool_calls", ())]
    file = "transcript.jsonl" if short else "transcript_full.jsonl"
    path = home / ROOT / "brain" / name / ".system_generated/logs" / file
    return write_lines(path, [records[i] for i in order] if order else records)


def build(home):
    """One call starts two children, one in each version's style."""
    tasks = [{"Prompt": "Count the ducks"}, {"Prompt": "Count the geese"}]
    conversation(
        home,
        PARENT,
        prompt("Count the birds"),
        response(command(AWKWARD, Cwd="/farm"), ("invoke_subagent", {"Subagents": tasks})),
        result("Command exited with code 0.\nCommand output:\n"),
        result(created(OLDER, NEWER)),
        message_from(NEWER),
        response(content="Nine birds."),
        order=[0, 3, 2, 1, 4, 5],
    )
    ducks = response(command('wc -l "ducks"'))
    conversation(home, OLDER, prompt("Count the ducks"), ducks, result(), short=True)
    conversation(home, NEWER, message_from(PARENT), response(command("wc -l geese")), result())
