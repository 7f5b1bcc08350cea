"""A session, with all its agents, as one HTML file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, cast

from agentspoor._api.stats import stats
from agentspoor._api.summary import summary
from agentspoor._joins.events import scan_session
from agentspoor._joins.overlay import Overlay
from agentspoor._joins.selection import select
from agentspoor._model.account import Account
from agentspoor._model.options import LookupOptions, Options, Paths
from agentspoor._model.record import readable
from agentspoor._model.records import Agent, Session
from agentspoor._report.parts import ModeChanges
from agentspoor._report.summary.sections import Item, caveats, fitted, heading, sections
from agentspoor._report.summary.sources import cited
from agentspoor._web import calls, destination, page

if TYPE_CHECKING:
    from agentspoor._engine.chunks import RawEvent


def replay(
    session: str | os.PathLike[str] | Session,
    paths: Paths = None,
    *,
    out: str | os.PathLike[str],
    **options: Unpack[LookupOptions],
) -> Path:
    """Write a session and its subagents to `out` as one HTML file that works offline.

    `session` is an id, a prefix of one, a transcript or a `Session`. Known credentials are masked
    unless `reveal=True`, but the file still holds prompts, code and output, so only its owner may
    read it. A transcript is never overwritten. Returns `out`.
    """
    write_replay(session, paths, Path(out), options)
    return Path(out)


def write_replay(
    session: str | os.PathLike[str] | Session, paths: Paths, out: Path, options: LookupOptions
) -> Account:
    destination.check(out)  # Before the search for the session, which may be long.
    with Conversation(session, paths, options) as conversation:
        destination.write(out, conversation.render())
        return conversation.scanner.account()


class Conversation:
    """The data of a replay. Events are read as the page is written, and never all held."""

    def __init__(
        self, session: str | os.PathLike[str] | Session, paths: Paths, options: LookupOptions
    ) -> None:
        # A filter would leave events out of a page that claims to be the whole session.
        for name in options.keys() - LookupOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {name!r}")
        self.summary = summary(session, paths, **cast("Options", options))
        self.session = self.summary.session
        self.stats = stats(self.session, paths, include_subagents=True, **options)
        chosen = select(self.session, paths, cast("Options", options), subagents=True)
        self._overlay = Overlay(chosen.plan)
        self._events, self.scanner = scan_session(
            chosen, {"name": "events", "bookkeeping": True, "full_output": True, "headlines": True}
        )
        self.revealed = bool(options.get("reveal"))
        self._modes = ModeChanges()
        self.files: dict[Path, int] = {}

    def __enter__(self) -> Conversation:
        return self

    def __exit__(self, *_: object) -> None:
        self.scanner.close()

    def render(self, back: str | None = None) -> Iterator[bytes]:
        """The page. `back` is the address of the dashboard that serves it."""
        title = title_of(self.session) or f"Session {self.session.session_id}"
        return page.render(
            "replay",
            title=title,
            items=map(self._event, self._events),
            data=lambda: {
                "session": self._heading(title),
                "agents": [_agent(agent) for agent in self.session.agents],
                "summary": self._summary(),
                "files": [os.fsencode(path).decode(errors="replace") for path in self.files],
                "tokens": self.stats.tokens.to_dict(),
                "account": self.scanner.account().to_dict(),
                "revealed": self.revealed,
                "back": back,
            },
        )

    def _summary(self) -> dict[str, Any]:
        shown = fitted(sections(self.summary))
        return {
            "sections": [
                {
                    "heading": heading(own),
                    "items": list(map(self._item, own.items)),
                    "omitted": own.omitted,
                }
                for own in shown
                if own.items
            ],
            "caveats": list(caveats(self.summary, shown)),
        }

    def _item(self, item: Item) -> dict[str, Any]:
        said = {name: getattr(item, name) for name in ("label", "text", "note", "detail", "colour")}
        for at in item.locations[:1]:
            source = cited(readable(str(at.path)), at)
            call = at.call_id if at.line is None else None
            said |= page.known(source=source, file=self.files.get(at.path), line=at.line, call=call)
        return said

    def _heading(self, title: str) -> dict[str, Any]:
        session = self.session
        return page.known(
            id=session.session_id,
            title=title,
            harness=session.harness,
            version=session.version,
            models=sorted(self.stats.models, key=lambda model: model != session.model)
            or [session.model],
            permission_mode=", then ".join(session.permission_modes) or session.permission_mode,
            bypassed=session.bypassed,
            forked_from=session.forked_from,
            branch=session.branch,
            cwd=session.cwd,
            orphan=session.orphan,
        )

    def _event(self, raw: RawEvent) -> dict[str, Any]:
        event = self._overlay.event(*raw)
        item = page.known(
            type=event.type,
            agent=event.agent_id,
            time=page.millis(event.time),
            estimated=event.time_estimated or None,
            file=self.files.setdefault(event.path, len(self.files)),
            line=event.line,
            call=event.call_id,
            outcome=event.outcome,
            outcome_reason=event.outcome_reason,
            exit_code=event.exit_code or None,
            mode_change=self._modes.at(event),
        )
        if event.type != "call":
            # Of a harness's bookkeeping, only the kind of record is known.
            return item | ({"text": event.text} if event.text else page.known(field=event.field))
        fields = calls.fields(event.text or None if event.input is None else event.input)
        return item | page.known(
            tool=event.tool,
            name=event.canonical_tool,
            kind=event.kind,
            summary=calls.summary(raw[0].get("headline"), fields),
            fields=fields,
            diff=event.diff,
            ran_instead=event.ran_instead,
            allowed_by=event.allowed_by,
            permission_mode=event.permission_mode,
            model=event.model,
        )


def title_of(session: Session) -> str | None:
    return calls.one_line(session.title or session.first_prompt or "", 160) or None


def _agent(agent: Agent) -> dict[str, Any]:
    return page.known(
        id=agent.agent_id,
        type=agent.agent_type,
        parent_id=agent.parent_id,
        call=agent.spawn.call_id,
        description=agent.spawn.description,
        link=agent.spawn.link,
        candidates=agent.spawn.candidates,
    )
