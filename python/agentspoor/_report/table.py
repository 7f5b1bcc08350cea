"""Tables. On a terminal their paths and free text give way; nothing else is ever cut."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from agentspoor._report.fit import columns, cut, cut_path
from agentspoor._report.style import Style

_GAP = "  "
# A text with its looks, or without.
Cell = str | tuple[str, ...]


class Column(NamedTuple):
    heading: str
    holds: Literal["word", "number", "path", "text"] = "word"
    # A path or text gets at least this much room, or else the last ones go below their row.
    least: int = 16

    @property
    def gives_way(self) -> bool:
        return self.holds in ("path", "text")


class Table:
    """Cells are inert and uncoloured. `("failed", "red")` is a cell with looks."""

    def __init__(
        self, layout: Sequence[Column], rows: Sequence[Sequence[Cell]], style: Style, lead: str = ""
    ) -> None:
        self._layout, self._style, self._lead = layout, style, lead
        self._rows = [[(cell,) if isinstance(cell, str) else cell for cell in row] for row in rows]
        whole = [
            max([columns(column.heading), *(columns(row[i][0]) for row in self._rows)])
            for i, column in enumerate(layout)
        ]
        self._widths = self._fitted(whole)
        while self._is_over(self._widths) and layout[len(self._widths) - 1].gives_way:
            self._widths = self._fitted(whole[: len(self._widths) - 1])

    def _is_over(self, widths: list[int]) -> bool:
        taken = len(self._lead) + sum(widths) + len(_GAP) * (len(widths) - 1)
        return self._style.width is not None and taken > self._style.width

    def _fitted(self, whole: list[int]) -> list[int]:
        """Takes from the column that has most to spare, one place at a time."""
        widths = [min(width, self._style.width or width) for width in whole]
        least = {
            i: max(column.least, columns(column.heading))
            for i, column in enumerate(self._layout[: len(whole)])
            if column.gives_way
        }
        while self._is_over(widths) and (giving := [i for i in least if widths[i] > least[i]]):
            widths[max(giving, key=lambda i: widths[i] / least[i])] -= 1
        return widths

    def _line(self, row: Sequence[tuple[str, ...]]) -> str:
        cells = []
        for (text, *looks), column, width in zip(row, self._layout, self._widths, strict=False):
            if column.gives_way:
                text = (cut_path if column.holds == "path" else cut)(text, width)
            shown, space = self._style(text, *looks), " " * (width - columns(text))
            cells.append(space + shown if column.holds == "number" else shown + space)
        return (self._lead + _GAP.join(cells)).rstrip()

    def heading(self, *looks: str) -> str:
        return self._style(self._line([(column.heading,) for column in self._layout]), *looks)

    def row(self, number: int) -> Iterator[str]:
        row = self._rows[number]
        yield self._line(row)
        start = indent = self._lead + _GAP * 2
        for (text, *_), column in list(zip(row, self._layout, strict=True))[len(self._widths) :]:
            if text in ("", "-"):
                continue
            if column.holds == "path":
                # It shares a line with the text after it.
                start += cut_path(text, column.least * 3 // 2) + _GAP
            else:
                yield self._style(start + self._style.cut(text, start), "dim")
                start = indent
        if start != indent:
            yield self._style(start.rstrip(), "dim")

    def body(self) -> Iterator[str]:
        for number in range(len(self._rows)):
            yield from self.row(number)

    def lines(self, *looks: str) -> Iterator[str]:
        """The heading in these looks, and every row."""
        yield self.heading(*looks)
        yield from self.body()
