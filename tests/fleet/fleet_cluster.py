"""A real scheduler and real workers, each a process on loopback with its own scratch home."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple

from distributed import Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
KEPT = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYTHONPATH", "SYSTEMROOT", "TMPDIR")
WITHOUT_AGENTSPOOR = """
import sys

class Absent:
    def find_spec(self, name, path=None, target=None):
        if name == "agentspoor":
            raise ModuleNotFoundError("No module named 'agentspoor'", name=name)

sys.meta_path.insert(0, Absent())
"""


def wait_for(condition):
    """Polls until it holds. The limit only keeps a broken test from hanging."""
    for _ in range(6000):
        if value := condition():
            return value
        time.sleep(0.02)
    raise AssertionError("it never happened")


class Node(NamedTuple):
    process: subprocess.Popen
    home: object


class Cluster:
    """The scheduler has no agentspoor, which it must not need."""

    def __init__(self, folder, *, arguments=(), security=None):
        self.folder, self.arguments, self.nodes = folder, list(arguments), {}
        file = folder / "scheduler.json"
        try:
            own = ["--port", "0", "--scheduler-file", file]
            self._start("scheduler", "scheduler", own, None, WITHOUT_AGENTSPOOR)
            wait_for(lambda: self._running() and file.exists() and "}" in file.read_text()[-2:])
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, security=security, set_as_default=False)
        except BaseException:
            self._stop()
            raise

    def _start(self, name, program, arguments, home, setup=""):
        home = home or self.folder / f"home-{name}"
        home.mkdir(parents=True, exist_ok=True)
        environment = {key: os.environ[key] for key in KEPT if key in os.environ}
        environment |= {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "AGENTSPOOR_SOCKET_ROOT": str(self.folder),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
        }
        source = f"{setup}\nfrom distributed.cli.dask_{program} import main\nmain()"
        command = [sys.executable, "-c", source, *map(str, arguments + LOOPBACK + self.arguments)]
        with open(self.folder / f"{name}.log", "w") as log:
            process = subprocess.Popen(
                command, env=environment, cwd=home, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.nodes[name] = Node(process, home)

    def _running(self):
        assert all(node.process.poll() is None for node in self.nodes.values()), self.logs()
        return True

    def add(self, *, setup="", **homes):
        """Starts a worker for each name, and waits until all have joined."""
        for name, home in homes.items():
            own = [self.address, "--name", name, "--no-nanny", "--nthreads", "1"]
            self._start(name, "worker", own, home, setup)
        wait_for(lambda: self._running() and homes.keys() <= self.workers().keys())
        return self

    def workers(self):
        """The address of each name."""
        return self.client.run_on_scheduler(lambda dask_scheduler: dict(dask_scheduler.aliases))

    def execute(self, name, source):
        self.client.run(exec, source, {}, workers=[self.workers()[name]])

    def kill(self, name):
        process = self.nodes.pop(name).process
        process.kill()
        process.wait()

    def remove(self, *names):
        for name in self.nodes.keys() & names:
            self.kill(name)
        wait_for(lambda: not self.workers().keys() & names)

    def logs(self):
        return "".join(log.read_text() for log in self.folder.glob("*.log"))

    def _stop(self):
        for name in list(self.nodes):
            self.kill(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.client.close()
        finally:
            self._stop()
