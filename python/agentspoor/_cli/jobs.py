"""`agentspoor jobs`."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

import agentspoor.jobs as api
from agentspoor._cli import streams
from agentspoor._cli.output import warn, write_json, write_lines
from agentspoor._model.errors import NotFoundError
from agentspoor._model.record import Record
from agentspoor._model.text import inert, plural
from agentspoor._report.style import Style
from agentspoor.jobs import _text
from agentspoor.jobs._edit import set_color
from agentspoor.jobs._records import masked
from agentspoor.jobs._remove import Remover
from agentspoor.jobs._stop import TIMEOUT
from agentspoor.jobs._store import Store
from agentspoor.jobs._survey import is_current

_F = TypeVar("_F", bound=Callable[..., Any])

_job_id = click.argument("job_id", metavar="ID")
_reveal = click.option("--reveal", is_flag=True, help="Do not mask credentials.")
_socket = click.option(
    "--socket", metavar="PATH", help="Use this control socket, not the config folder's."
)
_timeout = click.option(
    "--timeout",
    type=float,
    default=TIMEOUT,
    metavar="SECONDS",
    help=f"How long to wait for the daemon, and then for the job to end (default {TIMEOUT:g}).",
)


def _common(command: _F) -> _F:
    command = click.option(
        "--config-dir",
        metavar="DIR",
        help="Claude Code's config folder (default $CLAUDE_CONFIG_DIR, else ~/.claude).",
    )(command)
    return click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")(command)


def _removing(command: _F) -> _F:
    for option in (
        _common,
        _reveal,
        _socket,
        _timeout,
        click.option("--with-transcript", is_flag=True, help="Delete the transcripts too."),
        click.option("--dry-run", is_flag=True, help="Only list what would go."),
        click.option("-y", "--yes", is_flag=True, help="Do not ask."),
    ):
        command = option(command)
    return command


@contextmanager
def _reporting(as_json: bool) -> Iterator[None]:
    """Print warnings as they arise, and give scripts the reason for a failure."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", api.JobWarning)
        warnings.showwarning = lambda message, *_, **__: warn(f"warning: {message}")
        try:
            yield
        except (api.JobError, NotFoundError) as error:
            if as_json:
                write_json({"error": getattr(error, "reason", "not-found"), "message": str(error)})
            raise


def _emit(as_json: bool, records: Iterable[Record], lines: Iterable[str]) -> None:
    if as_json:
        for record in records:
            write_json(record.to_dict())
    else:
        write_lines(lines)


@click.group()
def jobs() -> None:
    """List, start, stop and remove Claude Code's background jobs.

    ID is a job's id, a prefix of it, or its session id.

    \b
    Examples:
      agentspoor jobs list --all
      agentspoor jobs spawn 'Fix the flaky checkout test' --cwd ~/shop
      agentspoor jobs tail 7c5d -n 5
      agentspoor jobs stop 7c5d
      agentspoor jobs clean --older-than 7d --dry-run
    """


@jobs.command("list")
@click.option("-a", "--all", "everything", is_flag=True, help="Include jobs that have ended.")
@_socket
@_reveal
@_common
def list_jobs(everything: bool, as_json: bool, **options: Any) -> None:
    """List jobs and interactive sessions, newest first.

    STATE is what the job last recorded, and can be stale. ALIVE says whether it has a process
    now, and STATUS what that process is doing.

    \b
    Examples:
      agentspoor jobs list
      agentspoor jobs list --all --json
    """
    with _reporting(as_json):
        found = api.list(all=True, **options)
    shown = [job for job in found if everything or is_current(job)]
    _emit(as_json, shown, _text.table(shown, Style(sys.stdout)) if shown else ())
    sys.stdout.flush()
    troubled: dict[str, list[str]] = {}
    for job in shown:
        if job.problem:
            troubled.setdefault(job.problem, []).append(job.id)
    for problem, ids in troubled.items():
        warn(f"warning: {'jobs' if ids[1:] else 'job'} {', '.join(ids)}: {problem}")
    if not as_json and not found:
        warn(f"no jobs in {Store(options['config_dir']).root}")
    elif not as_json and len(shown) < len(found):
        warn(f"{plural(len(found) - len(shown), 'finished job')} not shown; use --all")


@jobs.command()
@_job_id
@_socket
@_reveal
@_common
def show(job_id: str, as_json: bool, **options: Any) -> None:
    """Show one job in full.

    \b
    Example:
      agentspoor jobs show 7c5d
    """
    with _reporting(as_json):
        job = api.show(job_id, **options)
    _emit(as_json, [job], _text.details(job, Style(sys.stdout)))


@jobs.command()
@_job_id
@click.option("-n", type=int, default=10, metavar="N", help="How many to show (default 10).")
@_reveal
@_common
def tail(job_id: str, as_json: bool, **options: Any) -> None:
    """Show a job's last prompts, replies and tool calls.

    \b
    Example:
      agentspoor jobs tail 7c5d -n 3
    """
    with _reporting(as_json):
        messages = api.tail(job_id, **options)
    if not messages:
        warn(f"job {job_id} has no messages")
    elif messages[0].link == "intent":
        warn(f"the job's own transcript has no messages; its prompt matches {messages[0].path}")
    elif messages[0].link == "state":
        warn("no conversation was found; this is the job's latest detail")
    _emit(as_json, messages, _text.conversation(messages, Style(sys.stdout)))


@jobs.command()
@click.argument("prompt")
@click.option("--cwd", metavar="DIR", help="The project folder (default: the current one).")
@click.option("--model", metavar="NAME", help="The model to use.")
@click.option("--agent", metavar="NAME", help="The agent to run as.")
@click.option("--permission-mode", metavar="MODE", help="Such as plan or acceptEdits.")
@click.option(
    "--add-dir", "add_dirs", multiple=True, metavar="DIR", help="Allow another folder; repeatable."
)
@_common
def spawn(prompt: str, as_json: bool, **options: Any) -> None:
    """Start a job with `claude --bg` and print its id.

    \b
    Examples:
      agentspoor jobs spawn 'Update the changelog' --cwd ~/shop --model sonnet
      agentspoor jobs spawn -- '--verbose prints nothing; find out why'
    """
    with _reporting(as_json):
        job_id = api.spawn(prompt, **options)
    if as_json:
        write_json({"id": job_id})
    else:
        write_lines([job_id])


@jobs.command()
@_job_id
@click.argument("name")
@_reveal
@_common
def rename(job_id: str, name: str, as_json: bool, **options: Any) -> None:
    """Give a job a new name.

    \b
    Example:
      agentspoor jobs rename 7c5d 'checkout test'
    """
    with _reporting(as_json):
        job = api.rename(job_id, name, **options)
    _emit(as_json, [job], [f"Renamed {job.id} to {inert(job.name)}"])


@jobs.command()
@_job_id
@click.argument("color", required=False)
@_common
def color(job_id: str, color: str | None, as_json: bool, config_dir: str | None) -> None:
    """Set a job's colour in Claude Code.

    COLOR is red, blue, green, yellow, purple, orange, pink or cyan. `default` or `reset` clears
    it, and leaving it out picks one at random.

    \b
    Example:
      agentspoor jobs color 7c5d purple
    """
    with _reporting(as_json):
        job_id, color = set_color(job_id, color, Store(config_dir))
    if as_json:
        write_json({"id": job_id, "color": color})
    else:
        write_lines([f"Set the colour of {job_id} to {color}"])


@jobs.command()
@_job_id
@click.option("--signal", default="TERM", metavar="NAME", help="TERM (the default) or KILL.")
@click.option(
    "--force",
    is_flag=True,
    help="If the daemon does not stop it, signal its process. The daemon may then respawn it.",
)
@_timeout
@_socket
@_common
def stop(job_id: str, as_json: bool, **options: Any) -> None:
    """Stop a job, and check that it stayed down.

    \b
    Examples:
      agentspoor jobs stop 7c5d
      agentspoor jobs stop 7c5d --signal KILL
    """
    with _reporting(as_json):
        stopped = api.stop(job_id, **options)
    _emit(as_json, [stopped], _text.stopped(stopped))


@jobs.command()
@click.argument("job_ids", metavar="ID...", nargs=-1, required=True)
@_removing
def rm(job_ids: tuple[str, ...], **options: Any) -> int:
    """Remove jobs, stopping live ones first.

    Lists what will go, and asks. Transcripts and worktrees stay.

    \b
    Examples:
      agentspoor jobs rm 7c5d 91ab
      agentspoor jobs rm 7c5d --with-transcript --yes
    """
    return _remove(lambda remover: remover.plan_named(job_ids), **options)


@jobs.command()
@click.option(
    "--older-than", metavar="AGE", help="Only what was last active before this: 7d, or a date."
)
@_removing
def clean(older_than: str | None, **options: Any) -> int:
    """Remove finished jobs and leftover folders.

    Lists what will go, and asks. Transcripts and worktrees stay.

    \b
    Examples:
      agentspoor jobs clean --dry-run
      agentspoor jobs clean --older-than 7d --yes
    """
    return _remove(lambda remover: remover.plan_finished(older_than), **options)


def _remove(
    choose: Callable[[Remover], list[api.Removal]],
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
    reveal: bool,
    **options: Any,
) -> int:
    if not dry_run:
        streams.stop_paging()
    with _reporting(as_json):
        remover = Remover(**options)
        plan = choose(remover)
        if not plan:
            warn("nothing to remove")
            return 0
        shown = [masked(item, reveal) for item in plan]
        if dry_run and as_json:
            _emit(as_json, shown, ())
        elif not (yes and as_json):
            _announce(shown, "Would remove:" if dry_run else "To remove:", as_json)
        if dry_run:
            return 0
        if not yes:
            _confirm(len(plan))
        status = 0
        for item in plan:
            try:
                removed = masked(remover.remove(item), reveal)
            except api.JobError as error:
                status = 1
                warn(str(error))
                if as_json:
                    write_json({"id": item.id, "error": error.reason, "message": str(error)})
            else:
                _emit(as_json, [removed], [f"Removed {item.id}"])
        return status


def _announce(plan: list[api.Removal], heading: str, as_json: bool) -> None:
    # Whoever is asked must see the list, also when stdout is JSON.
    stream = sys.stderr if as_json else sys.stdout
    print(heading, file=stream)
    for item in plan:
        for line in _text.planned(item, Style(stream)):
            print(f"  {line}", file=stream)
    stream.flush()


def _confirm(count: int) -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise api.JobError("nothing was removed: there is no terminal to ask on; pass --yes")
    print(f"Remove {plural(count, 'job')}? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise api.JobError("nothing was removed")
