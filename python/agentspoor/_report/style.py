"""Colour where it is wanted, and the width of a terminal. Other streams get their text whole."""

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
# In a terminal too narrow to leave this much, a line runs over instead.
_LEAST_ROOM = 12


class Style:
    """Colours text with `style("text", "bold", "red")`, or leaves it alone.

    Its other methods fit inert text to `width`, which is None unless the stream is a terminal.
    """

    def __init__(self, stream: IO[Any], when: str = "auto", *, fits: bool = True) -> None:
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        is_terminal = stream.isatty()
        self.enabled = when == "always" or (when == "auto" and wanted and is_terminal)
        self.width: int | None = None
        if is_terminal and fits:
            import shutil

            from agentspoor._report import fit

            self.width, self._fit = shutil.get_terminal_size().columns, fit

    def __call__(self, text: str, *looks: str) -> str:
        if not (self.enabled and text and looks):
            return text
        return f"\x1b[{';'.join(_CODES[look] for look in looks)}m{text}\x1b[0m"

    def _room(self, beside: str) -> int:
        assert self.width is not None
        return max(self.width - self._fit.columns(beside), _LEAST_ROOM)

    def cut(self, text: str, beside: str = "") -> str:
        """As much of an uncoloured text as shares a line with `beside`."""
        return text if self.width is None else self._fit.cut(text, self._room(beside))

    def path(self, path: str, beside: str = "") -> str:
        """The same for a path, which keeps its end."""
        return path if self.width is None else self._fit.cut_path(path, self._room(beside))

    def wrap(self, lead: str, text: str, below: str | None = None) -> list[str]:
        """`text` after `lead`. More lines start with `below`, which is as wide, or with spaces."""
        if self.width is None:
            return [lead + text]
        first, *rest = self._fit.wrap(text, self._room(lead))
        below = " " * self._fit.columns(lead) if below is None else below
        return [lead + first, *(below + line for line in rest)]
