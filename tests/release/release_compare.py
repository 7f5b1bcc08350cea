"""Says what a release had that the present code lacks. Additions are never a difference."""

import json
from pathlib import Path

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))

# In an interface, these lists may grow at the end only. Any other list is a set.
ORDERED = ("positional", "arguments", "columns")


def pinned(release, name):
    return json.loads((release / name).read_text(encoding="utf-8"))


def broken_promises(released, present, where="", key=None):
    """Compares two descriptions of an interface."""
    if isinstance(released, dict) and isinstance(present, dict):
        for name, value in released.items():
            if name in present:
                yield from broken_promises(value, present[name], f"{where}/{name}", name)
            else:
                yield f"{where}/{name} is gone"
    elif key == "default" or not (isinstance(released, list) and isinstance(present, list)):
        yield from changed_values(released, present, where)
    elif key in ORDERED:
        yield from changed_values(released, present[: len(released)], where)
    elif key == "required":
        yield from (f"{where}: {name} is now required" for name in present if name not in released)
    else:
        yield from (f"{where}: {item} is gone" for item in released if item not in present)


def changed_values(released, present, where=""):
    """Compares two JSON values. An object may have gained fields; all else must be equal."""
    if isinstance(released, dict) and isinstance(present, dict):
        for name, value in released.items():
            if name in present:
                yield from changed_values(value, present[name], f"{where}/{name}")
            else:
                yield f"{where}/{name} is gone"
    elif isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        for number, pair in enumerate(zip(released, present, strict=True)):
            yield from changed_values(*pair, f"{where}/{number}")
    elif released != present or isinstance(released, bool) != isinstance(present, bool):
        yield f"{where} was {released!r} and is {present!r}"
