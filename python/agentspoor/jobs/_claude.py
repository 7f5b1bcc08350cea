"""Running the `claude` program, never through a shell."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

from agentspoor._model.json import loads
from agentspoor.jobs._errors import JobError, cause
from agentspoor.jobs._store import Store

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_READ_BY_CMD = re.compile(r'["%!^&|<>()\r\n]')


class Output(NamedTuple):
    out: str
    err: str


def installed() -> bool:
    return shutil.which("claude") is not None


def _program(args: Iterable[str]) -> str:
    if not (program := shutil.which("claude")):
        raise JobError("there is no `claude` program on PATH", "no-claude")
    if sys.platform == "win32":
        # Windows looks in the current folder first, where an agent may have left anything.
        if not os.path.isabs(program):
            raise JobError(f"refusing to run {program}: it is in the current folder", "unsafe")
        # It gives a batch file, such as npm installs, to cmd.exe, which has no safe quoting.
        if program.lower().endswith((".bat", ".cmd")) and any(map(_READ_BY_CMD.search, args)):
            raise JobError(
                f'refusing to pass " % ! ^ & | < > ( ) or a line break to {program}: cmd.exe '
                "could run the text as a command. Install claude.exe, which takes any text",
                "unsafe",
            )
    return program


def run(store: Store, *args: str, timeout: float, cwd: Path | None = None) -> Output:
    """Run claude on the store. If it fails, the error carries its own words."""
    program, command = _program(args), f"`claude {args[0]}`"
    # Files, not pipes: a daemon that claude starts would hold a pipe open for its whole life.
    with _scratch_file() as out, _scratch_file() as err:
        try:
            status = subprocess.run(
                [os.path.abspath(program), *args],
                cwd=cwd,
                env=_environment(store),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                timeout=timeout,
            ).returncode
        except subprocess.TimeoutExpired:
            raise JobError(f"no answer from {command} in {timeout:g} s", "no-answer") from None
        except OSError as error:
            raise JobError(f"cannot run {program}: {cause(error)}") from None
        output = Output(_text(out), _text(err))
    if status:
        raise JobError(f"{command} exited with status {status}: {words(output)}", "refused")
    return output


def words(output: Output) -> str:
    return " ".join(f"{output.out} {output.err}".split()) or "it printed nothing"


def agents(store: Store) -> list[dict[str, Any]]:
    """The live sessions, and the jobs that are unfinished."""
    output = run(store, "agents", "--json", timeout=15)
    try:
        entries = loads(output.out)
    except ValueError:
        entries = None
    if not isinstance(entries, list):
        raise JobError("`claude agents --json` did not print a JSON array")
    return [entry for entry in entries if isinstance(entry, dict)]


def _scratch_file() -> IO[bytes]:
    try:
        return tempfile.TemporaryFile()
    except OSError as error:
        raise JobError(
            f"the temporary folder is full or cannot be written: {cause(error)}"
        ) from None


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return _ESCAPES.sub("", file.read().decode(errors="replace"))


def _environment(store: Store) -> dict[str, str]:
    # .claude.json lists the folders that the user trusts. By default it lies beside the config
    # folder, but with CLAUDE_CONFIG_DIR set, claude looks inside the folder and would miss it.
    home = Path.home()
    default_layout = (
        store.root == home / ".claude"
        and os.path.exists(home / ".claude.json")
        and not os.path.exists(store.root / ".claude.json")
    )
    environment = dict(os.environ, CLAUDE_CONFIG_DIR=str(store.root))
    if default_layout:
        del environment["CLAUDE_CONFIG_DIR"]
    return environment
