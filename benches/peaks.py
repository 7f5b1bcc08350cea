"""The peak memory of a command. It needs Linux's /proc."""

import resource
import subprocess
import sys

CAP = 512 << 20
# Reports its own peak: a child's rusage starts at the size of the process that forked it.
CHILD = """
import atexit, sys
from agentspoor._cli import main
status = lambda: [line for line in open("/proc/self/status") if "VmHWM" in line][0]
atexit.register(lambda: print(status().split()[1], file=sys.stderr))
main()
"""


def capped(*arguments: object) -> tuple[str, float]:
    """Runs a command with its address space capped. Returns its output and peak memory in MB."""
    done = subprocess.run(
        [sys.executable, "-c", CHILD, *map(str, arguments)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    assert done.returncode == 0, done.stderr
    return done.stdout, int(done.stderr.split()[-1]) / 1000
