"""`agentspoor show`."""

import os
import sys
from collections import deque
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from agentspoor._api.events import events
from agentspoor._api.gather import whole_task
from agentspoor._cli import account, options
from agentspoor._cli.output import write_json, write_lines
from agentspoor._joins.lookup import is_file
from agentspoor._joins.summary.endings import endings_of
from agentspoor._model.errors import AmbiguousIdError, NotFoundError
from agentspoor._model.ids import closest, starts_id
from agentspoor._model.records import Agent, Event, Session
from agentspoor._report.conversation import conversation_lines
from agentspoor._report.sessions import agent_heading, session_heading, tree_lines
from agentspoor._report.style import Style

_SPOKEN = ("prompt", "brief", "message", "call", "fragment")
_ID = attrgetter("agent_id")


def _agent(task: Session, prefix: str) -> Agent:
    start = prefix.removeprefix("agent-")
    fits = closest(start, [agent for agent in task.agents if starts_id(start, agent.agent_id)], _ID)
    if len(fits) > 1:
        raise AmbiguousIdError(f"{prefix!r} fits {len(fits)} agents", [a.agent_id for a in fits])
    if not fits:
        raise NotFoundError(f"session {task.session_id} has no agent {prefix!r}; --tree lists them")
    return fits[0]


def _about(task: Session, asked: str, *, whole: bool) -> Agent | None:
    """The one subagent that is being shown, if it was asked for by its id or its file."""
    file = Path(os.path.abspath(asked))
    fits = [a for a in task.agents if starts_id(asked, a.agent_id) or task.path != a.path == file]
    return None if whole else next(iter(closest(asked, fits, _ID)), None)


@click.command(cls=options.Command)
@click.argument("session", type=options.ANY_PATH)
@options.paths_argument
@click.option("--tools", is_flag=True, help="Show each call's input and result.")
@click.option("--thinking", is_flag=True, help="Show thinking too.")
@click.option("--tail", type=click.IntRange(0), metavar="N", help="Only the last N events.")
@click.option("--tree", is_flag=True, help="Show the tree of agents instead.")
@click.option("--agent", metavar="ID", help="Show this subagent's conversation.")
@options.store_options
@options.event_filters
@options.output_options
def show(session: str, paths: tuple[str, ...], **given: Any) -> int:
    """Show what happened in SESSION: an id, the start of one, or a file.

    \b
    Examples:
      agentspoor show 5f3a --demo
      agentspoor show 5f3a --demo --tree
      agentspoor show 5f3a --demo --agent a7c2 --tools
    """
    shared, style = options.library_options(given), Style(sys.stdout, given["color"])
    task = whole_task(session, paths or None, shared)
    if given["tree"]:
        if given["as_json"]:
            write_json(task.to_dict())
        else:
            agents = endings_of(task, shared)
            write_lines([*session_heading(task, style), *tree_lines(task, agents, style)])
        return 0
    agent = _agent(task, given["agent"]).agent_id if given["agent"] else None
    whole = agent is not None or (not is_file(session) and starts_id(session, task.session_id))
    types = (*_SPOKEN, *["result"] * given["tools"], *["thinking"] * given["thinking"])
    with events(
        task if whole else session, paths or None, include_subagents=agent is not None, **shared
    ) as results:
        shown: Iterable[Event] = (
            event
            for event in results
            if (event.type in types or (given["role"] and event.text))
            and agent in (None, event.agent_id)
        )
        if given["tail"] is not None:
            shown = deque(shown, min(given["tail"], sys.maxsize))
        if given["as_json"]:
            for event in shown:
                write_json(event.to_dict())
        else:
            write_lines(session_heading(task, style))
            if about := _about(task, agent or session, whole=whole and agent is None):
                ends = {own.agent_id: own for own in endings_of(task, shared)}
                write_lines(agent_heading(ends[about.agent_id], task, style))
            write_lines(conversation_lines(shown, task, style, tools=given["tools"]))
    return account.report(results.account, given)
