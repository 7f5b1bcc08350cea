"""Colour, where it is wanted."""

import os
from typing import IO, Any

_CODES = {
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "blue": "34",
    "magenta": "35",
    "cyan": "36",
}


class Style:
    """Colours text with `style("text", "bold", "red")`, or leaves it alone."""

    def __init__(self, stream: IO[Any], when: str = "auto") -> None:
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.enabled = when == "always" or (when == "auto" and wanted and stream.isatty())

    def __call__(self, text: str, *looks: str) -> str:
        if not (self.enabled and text and looks):
            return text
        return f"\x1b[{';'.join(_CODES[look] for look in looks)}m{text}\x1b[0m"
