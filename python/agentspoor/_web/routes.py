"""What the dashboard answers, and to whom."""

from __future__ import annotations

import hmac
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import bottle

from agentspoor._engine import mask
from agentspoor._model.errors import AgentspoorError, NotFoundError, UsageError
from agentspoor._model.json import loads
from agentspoor._model.times import parse_when
from agentspoor._web import page
from agentspoor._web.conversation import Conversation
from agentspoor._web.marks import COUNTS
from agentspoor._web.scope import filters_as_typed
from agentspoor._web.searches import AbandonedError, Searches

if TYPE_CHECKING:
    from agentspoor._web.catalog import Catalog

# Any port, so that a forwarded one works. Rebinding a name to loopback cannot produce these names.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_SCOPE = {"limit": int, "harness": str, "cwd": str, "since": str, "until": str}
_WHO = _SCOPE | {"text": str, "regex": bool, "ignore_case": bool}
_ALERTS = _SCOPE | {"level": str}
_LONGEST_QUERY = 100_000


class Routes:
    """The WSGI application is `app`. Nothing in it writes, and nothing opens a file by name."""

    def __init__(self, catalog: Catalog, token: str) -> None:
        self.catalog, self.token = catalog, token
        self._searches = Searches(catalog)
        self.app = bottle.Bottle()
        self.app.add_hook("before_request", self._admit)
        self.app.default_error_handler = _explain
        self.app.install(_with_statuses)
        self.app.get("/", callback=self._home)
        self.app.get("/replay", callback=self._replay)
        self.app.get("/api/sessions", callback=self._sessions)
        self.app.get("/api/marks", callback=self._marks)
        # A POST, because the text may be a secret and an address is easily kept.
        self.app.post("/api/who", callback=self._who)
        self.app.post("/api/alerts", callback=self._alerts)

    def _admit(self) -> None:
        if not _LOOPBACK.fullmatch(bottle.request.environ.get("HTTP_HOST", "")):
            bottle.abort(403, "The dashboard answers only as 127.0.0.1 or localhost.")
        offered = bottle.request.query.get("token", "").encode(errors="replace")
        if not hmac.compare_digest(offered, self.token.encode()):
            bottle.abort(
                403, "Open the address that `agentspoor dashboard` printed, token included."
            )

    def _home(self) -> bytes:
        options = self.catalog.options
        data = {"revealed": bool(options.get("reveal")), "filters": filters_as_typed(options)}
        return _page("dashboard", page.render("dashboard", title="agentspoor", data=lambda: data))

    def _sessions(self) -> bytes:
        listing = self.catalog.listing(refresh="refresh" in bottle.request.query)
        return _reply("application/json", listing.json)

    def _marks(self) -> bytes:
        if (count := bottle.request.query.get("count")) not in COUNTS:
            raise UsageError(f"The count is one of {', '.join(COUNTS)}.")
        return _while_awaited(partial(self._searches.marks, count))

    def _replay(self) -> bytes:
        session = self.catalog.listing().sessions.get(bottle.request.query.get("session", ""))
        if session is None:
            raise NotFoundError("The dashboard lists no such session.")
        reveal = bool(self.catalog.options.get("reveal"))
        with Conversation(session, None, {"reveal": reveal}) as conversation:
            return _page("replay", conversation.render(back=f"./?token={self.token}"))

    def _who(self) -> bytes:
        query = _read_query(_WHO)
        if not (text := query.pop("text", "")):
            raise UsageError("A search needs some text.")
        return self._search(partial(self._searches.answer, text), query)

    def _alerts(self) -> bytes:
        query = _read_query(_ALERTS)
        return self._search(partial(self._searches.alerts, query.pop("level", "medium")), query)

    def _search(self, search: Callable[..., bytes], query: dict[str, Any]) -> bytes:
        limit = query.pop("limit")
        options: dict[str, Any] = dict(self.catalog.options)
        for name, narrower in (("since", max), ("until", min)):
            if options.get(name) and name in query:
                both = (options[name], query[name])
                query[name] = narrower(
                    parse_when(t, name, end_of_day=name == "until") for t in both
                )
        return _while_awaited(partial(search, limit, options | query))


def _while_awaited(search: Callable[[Callable[[], bool]], bytes]) -> bytes:
    try:
        answer = search(bottle.request.environ["agentspoor.is_gone"])
    except AbandonedError:
        raise UsageError("The search was stopped, because its client hung up.") from None
    return _reply("application/json", answer)


def _read_query(fields: dict[str, type]) -> dict[str, Any]:
    if not 0 < bottle.request.content_length <= _LONGEST_QUERY:
        raise UsageError(f"A search is a JSON object of at most {_LONGEST_QUERY:,} bytes.")
    try:
        given = loads(bottle.request.body.read())
        query: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    except (ValueError, AttributeError):
        raise UsageError("A search is a JSON object.") from None
    for name, value in query.items():
        if type(value) is not fields.get(name):
            raise UsageError(f"A search cannot take that value for {name!r}.")
    if not 0 < query.setdefault("limit", 1000) < 2**31:
        raise UsageError("A search's limit is out of range.")
    return query


def _reply(kind: str, body: bytes) -> bytes:
    for name, value in _HEADERS.items():
        bottle.response.set_header(name, value)
    bottle.response.content_type = f"{kind}; charset=utf-8"
    return body


def _page(name: page.Name, pieces: Iterator[bytes]) -> bytes:
    # Whole, so that a failure is an error and not half a page.
    body = _reply("text/html", b"".join(pieces))
    policy = f"{page.policy(name)}; frame-ancestors 'none'"
    bottle.response.set_header("Content-Security-Policy", policy)
    return body


def _with_statuses(route: Callable[[], bytes]) -> Callable[[], bytes]:
    def answer() -> bytes:
        try:
            return route()
        except AgentspoorError as error:
            status = 400 if isinstance(error, UsageError) else 500
            raise bottle.HTTPError(
                404 if isinstance(error, NotFoundError) else status, str(error)
            ) from error
        except bottle.HTTPResponse:
            raise
        except Exception as error:  # Bottle would print it unmasked.
            message = f"Internal error: {type(error).__name__}: {error}"
            raise bottle.HTTPError(500, message) from error

    return answer


def _explain(error: Any) -> bytes:
    return _reply("text/plain", mask(str(error.body)).encode(errors="replace"))
