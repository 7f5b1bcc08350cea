"""What the fixtures and tests of every harness share."""

import json
from datetime import UTC, datetime, timedelta

import agentspoor

START = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)
# On disk this is escaped once, twice or more, depending on the harness.
AWKWARD = "printf \"naïve\\tsky\" > 'out file.txt'"


def moment(seconds):
    return START + timedelta(seconds=seconds)


def stamp(seconds):
    return f"{moment(seconds):%Y-%m-%dT%H:%M:%S}.000Z"


def uuid(number):
    return f"{number:08x}-0000-4000-8000-{number:012x}"


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_json(path, value):
    return write_text(path, json.dumps(value, indent=2))


def write_lines(path, records):
    return write_text(path, "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records))


def findings(text, paths, **options):
    """Without the harness's own repetitions."""
    return [found for found in agentspoor.who(text, paths, **options) if found.role != "context"]


def did(text, paths, **options):
    """The one action that holds `text`."""
    [found] = agentspoor.who(text, paths, role="did", **options)
    return found


def chain(finding):
    return [(link.call_id, link.agent_id) for link in finding.chain]


def blamed(file, paths, **options):
    return [(c.tool, c.effect, c.outcome) for c in agentspoor.blame(file, paths, **options)]


def spoken(session, paths=None, **options):
    events = agentspoor.events(session, paths, **options)
    return [(event.type, event.text) for event in events if event.type != "context"]


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
