"""Short names for the files that a summary cites."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from agentspoor._model.summary import Citation
from agentspoor._model.text import inert
from agentspoor._report.summary.sections import Section


def names(sections: Iterable[Section]) -> dict[Path, str]:
    """For each file, as much of the end of its path as tells it from the others."""
    places = (item.locations[0] for own in sections for item in own.items if item.locations)
    found = dict.fromkeys((place.path for place in places), "")
    for depth in range(1, max((len(path.parts) for path in found), default=0) + 1):
        ends = Counter(path.parts[-depth:] for path in found)
        for path, name in found.items():
            if not name and ends[path.parts[-depth:]] == 1:
                found[path] = inert(Path(*path.parts[-depth:]))
    return found


def cited(name: str, at: Citation) -> str:
    if at.line is not None:
        return f"{name}:{at.line}"
    return f"{name}#{inert(at.call_id)}" if at.call_id else name
