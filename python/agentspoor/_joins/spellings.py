"""Which of a store's credentials are one value, spelled for a URL, a page or a shell."""

import html
import re
from collections.abc import Container
from urllib.parse import unquote

_QUOTED = re.compile(r"""'\\(')'|'"(')"'|\\([ -/:-@\[-`{-~])""")
_ENTITY = re.compile(r"&#?\w+;")


def plainest(value: str, known: Container[str]) -> str:
    """The plainest spelling of `value` among `known`.

    A value whose plain spelling was not found stays as it is: its `%40` may be its own.
    """
    found = value
    while (plainer := _decoded(value)) != value:
        value = plainer
        if value in known:
            found = value
    return found


def _decoded(value: str) -> str:
    unquoted = _QUOTED.sub(lambda match: match[1] or match[2] or match[3], value)
    if unquoted != value:
        return unquoted
    return _ENTITY.sub(lambda match: html.unescape(match[0]), unquote(value))
