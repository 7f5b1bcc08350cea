"""Assembling one self-contained page from the files in assets/ and its data."""

import hashlib
import html
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any, Literal

from agentspoor._model.json import dumps
from agentspoor._model.text import brief
from agentspoor._model.times import to_micros

Name = Literal["replay", "report", "trace", "dashboard"]

OPENING = b'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'

_COMMON = "base.css dom.js format.js page.js text.js"
_ASSETS: dict[Name, str] = {
    "replay": "replay.css summary.css feed.js conversation.js address.js rows.js chart.js "
    "outline.js filters.js summary.js replay.js replay-page.js",
    "report": "findings.css alerts.css findings.js alerts.js report-page.js",
    "trace": "findings.css trace.css feed.js findings.js trace.js trace-view.js trace-page.js",
    "dashboard": "findings.css alerts.css dashboard.css feed.js findings.js alerts.js "
    "activity.js marks.js dashboard-page.js",
}
_BATCH = 500


@cache
def _asset(name: str) -> str:
    return (files("agentspoor._web") / "assets" / name).read_text(encoding="utf-8")


def _sources(name: Name, suffix: str) -> list[str]:
    names = f"{_COMMON} {_ASSETS[name]}".split()
    return [f"\n{_asset(asset)}" for asset in names if asset.endswith(suffix)]


def policy(name: Name) -> str:
    """The Content-Security-Policy: only the page's own code runs, and no text becomes markup."""

    def hashes(suffix: str) -> str:
        digests = (hashlib.sha256(source.encode()).digest() for source in _sources(name, suffix))
        return " ".join(f"'sha256-{b64encode(digest).decode()}'" for digest in digests)

    rules = [
        "default-src 'none'",
        f"script-src {hashes('.js')}",
        f"style-src {hashes('.css')}",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    ]
    if name == "dashboard":
        rules.append("connect-src 'self'")
    return "; ".join(rules)


def render(
    name: Name, *, title: str, items: Iterable[Any] = (), data: Callable[[], Any]
) -> Iterator[bytes]:
    """The page, in pieces. `data` is called after the last item, when the account is known."""
    head = [
        f'<meta http-equiv="Content-Security-Policy" content="{policy(name)}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="referrer" content="no-referrer">',
        f"<title>{html.escape(brief(title, 120))}</title>",
        *(f"<style>{source}</style>" for source in _sources(name, ".css")),
        "<body>",
        "<noscript>This page needs JavaScript.</noscript>",
        _asset(f"{name}.html"),
    ]
    yield OPENING + "\n".join(head).encode()
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH)):
        yield _embed(b'class="items"', batch)
    yield _embed(b'id="data"', data())
    yield "".join(f"<script>{source}</script>\n" for source in _sources(name, ".js")).encode()


def _embed(attribute: bytes, value: Any) -> bytes:
    # Without "<", no text can close the element or open a comment in it.
    text = dumps(value).replace(b"<", b"\\u003c")
    return b'<script type="application/json" %s>%s</script>\n' % (attribute, text)


def known(**fields: Any) -> dict[str, Any]:
    """The fields that are not None, which keeps a page small."""
    return {name: value for name, value in fields.items() if value is not None}


def millis(time: datetime | None) -> int | None:
    """A time as JavaScript counts it."""
    return None if time is None else to_micros(time) // 1000
