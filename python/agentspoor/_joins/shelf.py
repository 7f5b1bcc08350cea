"""Long prompts, kept once while the many records that share them wait in a spool."""

from agentspoor._joins.spool import MEMORY

# A shorter text costs less to carry along than to put back.
_LONG = 4000


class Shelf:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self._places: dict[str, int] = {}
        self._room = MEMORY // 2

    def put(self, text: str) -> int | None:
        """Its place in `texts`, or None if it is short or there is no room."""
        if len(text) < _LONG:
            return None
        if (place := self._places.get(text)) is None and len(text) <= self._room:
            place = self._places[text] = len(self.texts)
            self.texts.append(text)
            self._room -= len(text)
        return place
