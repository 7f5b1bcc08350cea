"""Starting a job with `claude --bg`."""

import os
import re
from collections.abc import Iterable

from agentspoor._model.errors import UsageError
from agentspoor.jobs import _claude
from agentspoor.jobs._errors import JobError, caution
from agentspoor.jobs._store import AnyPath, Store, existing_folder

_STARTED = re.compile(r"\bbackgrounded\W+([0-9a-f]{8})\b")
_SUBCOMMAND = re.compile(
    "agents|attach|auth|auto-mode|bg-pty-host|bg-spare|bridge|config|daemon|doctor|gateway|help"
    "|import|install|kill|logs|mcp|migrate-installer|plugins?|project|rc|remote|remote-control"
    "|respawn|rm|setup-token|stop|sync|ultrareview|update|upgrade"
)


def spawn(
    prompt: str,
    *,
    cwd: AnyPath | None = None,
    model: str | None = None,
    agent: str | None = None,
    permission_mode: str | None = None,
    add_dirs: AnyPath | Iterable[AnyPath] = (),
    config_dir: AnyPath | None = None,
) -> str:
    """Start a job and return its id. If `claude` refuses, the JobError carries its words."""
    if not prompt.strip():
        raise UsageError("the prompt is empty")
    store = Store(config_dir)
    folder = None if cwd is None else existing_folder(cwd, "--cwd")
    args = ["--bg"]
    options = {"--model": model, "--agent": agent, "--permission-mode": permission_mode}
    for option, value in options.items():
        if value is not None:
            if not value or value.startswith("-"):
                raise UsageError(f"{option} needs a value that does not start with a dash")
            args += [option, value]
    for path in [add_dirs] if isinstance(add_dirs, str | os.PathLike) else add_dirs:
        args += ["--add-dir", str(existing_folder(path, "--add-dir"))]
    # `--` keeps the prompt from being read as an option or as one more --add-dir. claude would
    # still run a prompt such as "update" as a subcommand, which a trailing space prevents.
    args += ["--", f"{prompt} " if _SUBCOMMAND.fullmatch(prompt) else prompt]
    if any("\0" in arg for arg in args):
        raise UsageError("a prompt or option cannot hold a NUL character")

    output = _claude.run(store, *args, cwd=folder, timeout=120)
    started = _STARTED.search(output.out) or _STARTED.search(output.err)
    if not started:
        raise JobError(f"`claude --bg` gave no job id: {_claude.words(output)}")
    # claude only warns about an unknown agent, and the job then fails at once.
    for line in map(str.strip, output.err.splitlines()):
        if line and not _STARTED.search(line) and not line.startswith("Starting background"):
            caution(f"claude: {line}")
    return started[1]
