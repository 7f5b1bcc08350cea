"""Exit statuses when the output has no reader, or the disk no room."""

import os
import subprocess
import sys

import pytest

import agentspoor
from agentspoor._archive.staging import Stager

resource = pytest.importorskip("resource")

SPILLING = "from agentspoor._joins import spool; spool.MEMORY = 0"


def start(*args, setup="", **options):
    source = f"{setup}\nfrom agentspoor._cli import main; main()"
    streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE) | {"stdin": subprocess.DEVNULL}
    command = [sys.executable, "-c", source, *map(str, args)]
    return subprocess.run(command, text=True, timeout=60, **streams | options)


@pytest.fixture
def closed():
    """A pipe that nobody reads."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def damaged(tmp_path):
    """An archive with more to report than a buffer holds."""
    agentspoor.archive(demo=True, out=tmp_path / "box")
    for number in range(300):
        (tmp_path / "box" / f"planted-{number}").touch()


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("verify box", 1),
        ("verify box --json", 1),
        ("archive --demo --out other", 0),
        ("jobs show absent --json", 1),
        ("runs check absent", 1),
        ("who curl --demo", 0),
        ("who absent --demo", 1),
        ("blame absent --demo --json", 1),
        ("grep -l absent --demo", 1),
        ("sessions --session-id absent --demo", 1),
        ("timeline --demo --format csv", 0),
        ("dashboard --demo", 1),
        ("--help", 0),
        ("who --help", 0),
        ("who --wrong", 2),
        ("", 2),
    ],
)
def test_a_closed_pipe_leaves_the_status(tmp_path, damaged, closed, command, status):
    assert start(*command.split(), cwd=tmp_path, stdout=closed, stderr=closed).returncode == status


def test_streams_that_were_never_open(tmp_path, damaged):
    def close():
        os.close(1)
        os.close(2)

    assert start("verify", tmp_path / "box", preexec_fn=close).returncode == 1
    assert start("who", "curl", "--demo", preexec_fn=close).returncode == 0


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(
    ("command", "setup", "status", "message"),
    [
        ("who curl --demo", SPILLING, 3, "the temporary folder"),
        ("timeline --demo", SPILLING, 1, "the temporary folder"),
        ("who curl --demo --html page.html", "", 3, "cannot write page.html"),
        ("timeline --demo -o day.csv", "", 1, "cannot write day.csv"),
        ("grep curl --demo", "", 3, "cannot write the output"),
        ("timeline --demo --format csv", "", 1, "cannot write the output"),
        ("--help", "", 1, "cannot write the output"),
        ("index build --demo", "", 1, "cannot write"),
    ],
)
def test_a_full_disk_is_named(tmp_path, command, setup, status, message):
    with (tmp_path / "output").open("w") as output:
        done = start(*command.split(), setup=setup, cwd=tmp_path, stdout=output, preexec_fn=no_room)
    assert done.returncode == status
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"agentspoor: {message}")


def test_verify_says_that_an_archive_is_unfinished(tmp_path, run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    box = tmp_path / "box"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Stager, "plan", interrupt)
        agentspoor.archive(demo=True, out=box)
    assert run("verify", box).stdout.startswith("UNFINISHED")
    assert "unfinished" in run("verify", box, "--quiet").stderr
    agentspoor.archive(demo=True, out=box)
    assert run("verify", box).stdout.startswith("Intact")
    (box / "agentspoor-archive.staging").mkdir()
    assert agentspoor.verify(box).interrupted
