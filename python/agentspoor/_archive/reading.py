"""What a search needs to know about an archive. Nothing here reads the copies."""

import os
from pathlib import Path

from agentspoor._archive.layout import JOURNAL, MANIFEST, unescape

_UNFINISHED = "the last run of archive did not finish, so files may be missing; run it again"


def enclosing(path: Path) -> Path | None:
    """The archive that an absolute path is, or lies in."""
    return next((at for at in (path, *path.parents) if os.path.isfile(at / MANIFEST)), None)


def host_of(archive: Path, file: Path) -> str | None:
    """The host that a file of the archive came from, or None if it lies under no host."""
    top, inner = Path(os.path.abspath(archive)).parts, Path(os.path.abspath(file)).parts
    if len(inner) < len(top) + 2 or inner[: len(top)] != top:
        return None
    return unescape(inner[len(top)])


def problems(archive: Path) -> list[tuple[Path, str]]:
    """Signs that an archive was cut: a bad manifest, an unfinished run, or lost bytes."""
    from agentspoor._archive.manifest import Manifest, ManifestError

    try:
        manifest = Manifest.load(archive)
    except ManifestError as error:
        return [(error.path, error.reason)]
    found = [(archive / JOURNAL, _UNFINISHED)] if manifest.interrupted else []
    for place in manifest.files:
        try:
            size = os.stat(f"{archive}/{place}").st_size
        except (FileNotFoundError, NotADirectoryError):
            if place not in manifest.leaving:
                found.append((archive / place, "missing from the archive"))
        except OSError as error:
            found.append((archive / place, error.strerror or "cannot be read"))
        else:
            least = min(entry["size"] for entry in manifest.allowed(place))
            if size < least:
                found.append((archive / place, f"cut short: {size:,} of {least:,} archived bytes"))
    return found
