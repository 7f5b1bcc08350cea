"""A run that is killed, or that fills the disk, leaves a valid archive and loses nothing."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest
from archive_homes import OTHER, add_chat, append, contents, cursor_database, transcript

from agentspoor import AgentspoorError, archive, verify
from agentspoor._archive import lock, reading

STEPS = ("fsync", "link", "replace", "unlink")
KILLER = f"""
import itertools, os, signal, sys
import agentspoor

calls = itertools.count()

def fatal(real):
    def step(*args, **options):
        if next(calls) == int(sys.argv[3]):
            os.kill(os.getpid(), signal.SIGKILL)
        return real(*args, **options)
    return step

for name in {STEPS}:
    setattr(os, name, fatal(getattr(os, name)))
agentspoor.archive(sys.argv[1], out=sys.argv[2], host="box")
"""


class Scene:
    """An archive, and a home in which files have since been added, grown and rewritten."""

    def __init__(self, folder):
        self.home, self.out, self._earlier = folder / "home", folder / "out", folder / "earlier"
        growing = transcript(self.home)
        transcript(self.home, OTHER, "a long line that will be rewritten")
        _, connection = cursor_database(self.home)
        archive(self.home, out=self._earlier, host="box")
        self._held = set(contents(self._earlier / "box").values())
        append(growing, "second")
        transcript(self.home, OTHER, "short")
        transcript(self.home, OTHER.replace("9", "8"), "new")
        add_chat(connection, "chat-2")
        connection.close()

    def reset(self):
        shutil.rmtree(self.out, ignore_errors=True)
        shutil.copytree(self._earlier, self.out)

    def assert_valid(self):
        assert verify(self.out).ok
        unfinished = [".journal"] * verify(self.out).interrupted
        assert [path.suffix for path, _ in reading.problems(self.out)] == unfinished
        copies = contents(self.out / "box").values()
        assert all(any(copy.startswith(old) for copy in copies) for old in self._held)

    def assert_a_new_run_finishes(self):
        self.assert_valid()
        assert archive(self.home, out=self.out, host="box").complete
        self.assert_valid()
        assert not verify(self.out).interrupted
        assert set(contents(self.home).values()) <= set(contents(self.out).values())


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def kill_at(step, home, out):
    command = [sys.executable, "-c", KILLER, home, out, str(step)]
    status = subprocess.run(command, timeout=120, check=False).returncode
    assert status in (0, -signal.SIGKILL)
    return status != 0


def test_killed_at_every_step(scene):
    interrupted = 0
    for step in itertools.count():
        scene.reset()
        if not kill_at(step, scene.home, scene.out):
            break
        interrupted += verify(scene.out).interrupted
        scene.assert_a_new_run_finishes()
    assert interrupted >= 8


@pytest.mark.parametrize("step", [0, 4, 8])
def test_a_killed_first_run_can_be_run_again(tmp_path, step):
    transcript(tmp_path / "home")
    assert kill_at(step, tmp_path / "home", tmp_path / "out")
    assert archive(tmp_path / "home", out=tmp_path / "out", host="box").files == 1
    assert verify(tmp_path / "out").ok


def test_the_disk_fills_at_every_step(scene):
    def filling(real, calls, room):
        def step(*args, **options):
            if next(calls) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*args, **options)

        return step

    for room in itertools.count():
        scene.reset()
        calls = itertools.count()
        with pytest.MonkeyPatch.context() as patch:
            for name in STEPS[:3]:
                patch.setattr(os, name, filling(getattr(os, name), calls, room))
            try:
                archive(scene.home, out=scene.out, host="box")
                break
            except AgentspoorError as error:
                message = str(error)
        assert "No space left on device; what it held before is intact" in message
        assert not (scene.out / "agentspoor-archive.staging").exists()
        scene.assert_a_new_run_finishes()
    assert room >= 10


def test_a_torn_journal_line_is_ignored(scene):
    scene.reset()
    (scene.out / "agentspoor-archive.journal").write_text('{"files": [{"path": "bo')
    assert verify(scene.out).interrupted
    scene.assert_a_new_run_finishes()


def test_a_second_writer_waits_and_then_gives_up(scene, monkeypatch):
    scene.reset()
    monkeypatch.setattr(lock, "_PATIENCE_S", 0)
    with lock.locked(scene.out, writing=True):
        for blocked in (lambda: archive(scene.home, out=scene.out), lambda: verify(scene.out)):
            with pytest.raises(AgentspoorError, match="in use"):
                blocked()
    scene.assert_a_new_run_finishes()


def test_writers_started_together_all_succeed(scene):
    command = [sys.executable, "-c", KILLER, scene.home, scene.out, "-1"]
    writers = [subprocess.Popen(command) for _ in range(3)]
    assert [writer.wait(timeout=120) for writer in writers] == [0, 0, 0]
    assert (verify(scene.out).ok, verify(scene.out).files) == (True, 4)
