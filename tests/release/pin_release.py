"""Pins the installed release: writes a folder that the tests beside it hold later code to.

    PYTHONPATH=tests python tests/release/pin_release.py NAME

Run it once, with the release and all its extras installed, and never edit what it wrote. It works
in /srv/demo, which it makes and removes, so that no file names the machine that it ran on. First
add the release's new commands and routes to release_outputs.py, and the defaults of its new
`**options` to release_python.py. It stops if a public record or exception has no example here.
"""

import argparse
import dataclasses
import json
import os
import pickle
import shutil
import tempfile
import typing
from datetime import UTC, datetime
from pathlib import Path

import release_outputs as outputs
from release_python import describe_python, describe_value, lineage, public, public_name
from release_sample import FINISHED_JOB, HOME, HOST, LIVE_JOB, OLD_JOB, RUN, sample

import agentspoor
from agentspoor import index, jobs, runs

STORE = HOME / ".claude"


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def raised(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except agentspoor.AgentspoorError as error:
        return error
    raise AssertionError(f"{function.__name__} did not raise")


def examples():
    """Real answers. The records inside them count as examples too."""
    damaged = HOME / "damaged"
    yield from agentspoor.who("Bash(curl:*)", STORE)
    yield from agentspoor.grep("Bash(curl:*)", STORE, context=1, sort=True)
    yield from agentspoor.blame(".claude/settings.json", STORE)
    yield from agentspoor.secrets(STORE)
    yield from agentspoor.events("5f3a", STORE)
    yield agentspoor.grep_files("curl", STORE, listing=True)
    yield agentspoor.gather("5f3a", STORE)
    yield agentspoor.stats("5f3a", STORE, include_subagents=True)
    yield from agentspoor.doctor(STORE)
    yield agentspoor.archive(STORE, out=damaged, host=HOST)
    min(damaged.rglob("*.meta.json")).unlink()
    yield agentspoor.verify(damaged)
    yield from index.build(STORE)
    yield jobs.show(FINISHED_JOB)
    yield from jobs.tail(FINISHED_JOB)
    yield jobs.stop(LIVE_JOB)
    yield from jobs.rm(OLD_JOB)
    yield runs.list(HOME / "work")
    yield runs.check(RUN, HOME / "work", prompt=True, events=True, history=True, watch=1)
    moved = runs.Movement(field="turn", before=2, after=3)
    yield runs.Watch(status="moved", seconds=1.5, moved=(moved,))
    yield agentspoor.AgentspoorError("cannot write the index")
    yield agentspoor.AmbiguousIdError("'a' fits 2 agents", ["a41d", "a7c2"])
    yield jobs.JobWarning("the daemon did not answer")
    yield raised(jobs.stop, FINISHED_JOB)
    yield raised(agentspoor.who, "", STORE)
    yield raised(agentspoor.locate, "ffff", STORE)
    yield raised(agentspoor.sessions, HOME / "absent")
    (damaged / "agentspoor-archive.json").write_text("{")
    yield raised(agentspoor.verify, damaged)


def objects_in(value):
    if type(value).__module__.startswith("agentspoor"):
        yield value
    parts = list(value) if isinstance(value, tuple | list) else []
    if dataclasses.is_dataclass(value):
        parts += [getattr(value, field.name) for field in dataclasses.fields(value)]
    elif hasattr(value, "account"):
        parts.append(value.account)
    for part in parts:
        yield from objects_in(part)


def made_distinct(record):
    """The record with a value of its own in each plain field, so that mixing two up shows."""
    changes = {}
    for number, field in enumerate(dataclasses.fields(record)):
        choices = {
            str: f"the {field.name}",
            int: 100 + number,
            float: 100.5 + number,
            bool: number % 2 == 0,
            Path: HOME / field.name,
            datetime: datetime(2026, 3, 1, 9, number, tzinfo=UTC),
        }
        optional = type(None) in typing.get_args(field.type)
        kind = typing.get_args(field.type)[0] if optional else field.type
        if kind in choices:
            changes[field.name] = choices[kind]
    return dataclasses.replace(record, **changes)


def pin_pickles(folder):
    fullest = {}
    for value in objects_in(list(examples())):
        rivals = value, fullest.get(type(value), value)
        fullest[type(value)] = max(rivals, key=lambda rival: len(pickle.dumps(rival)))
    classes = {value for value in public().values() if isinstance(value, type)}
    if missing := classes - fullest.keys() - {agentspoor.Results}:
        raise SystemExit(f"no example of {missing}")
    folder.mkdir()
    for cls, value in fullest.items():
        name = public_name(cls) or cls.__name__
        versions = {name: value}
        if dataclasses.is_dataclass(value):
            versions[f"{name}-distinct"] = made_distinct(value)
        for stem, version in versions.items():
            expected = {"instance_of": lineage(cls), "attributes": describe_value(version)}
            if dataclasses.is_dataclass(version):
                expected["to_dict"] = version.to_dict()
            (folder / f"{stem}.pickle").write_bytes(pickle.dumps(version))
            write_json(folder / f"{stem}.json", expected)


def pin_archive(folder, projects):
    shutil.copytree(projects, STORE / "projects")
    archive = agentspoor.archive(STORE, out=HOME / "evidence", host=HOST).path
    answers = {words: outputs.answer_from(archive, words) for words in outputs.SEARCHES}
    verification = agentspoor.verify(archive).to_dict()
    del verification["path"]
    write_json(folder / "archive.json", {"verification": verification, "answers": answers})
    shutil.copytree(archive, folder / "archive")


def pin_interface(folder):
    interface = {
        "python": describe_python(),
        "flags": outputs.describe_flags(),
        "csv": outputs.describe_csv(HOME),
        "parquet": outputs.describe_parquet(HOME),
        "dashboard": outputs.describe_dashboard(HOME),
        "json": outputs.describe_json(HOME),
    }
    write_json(folder / "interface.json", interface)


def empty_home():
    shutil.rmtree(HOME)
    HOME.mkdir()


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("name", help="the release's version or commit")
    folder = Path(__file__).resolve().with_name(parser.parse_args().name)
    folder.mkdir()
    HOME.mkdir()
    sockets = tempfile.mkdtemp(prefix="as-")
    python_path = os.environ.get("PYTHONPATH", "")
    os.environ.clear()
    os.environ.update(HOME=str(HOME), AGENTSPOOR_SOCKET_ROOT=sockets, PYTHONPATH=python_path)
    try:
        projects = agentspoor.locate("5f3a", demo=True).path.parents[1]
        pin_archive(folder, projects)
        empty_home()
        with sample(HOME, projects):
            pin_pickles(folder / "pickles")
        empty_home()
        with sample(HOME, projects):
            pin_interface(folder)
    finally:
        shutil.rmtree(HOME)
        shutil.rmtree(sockets)


if __name__ == "__main__":
    main()
