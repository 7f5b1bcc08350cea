"""Writing a page to a file: privately, whole or not at all, and never over evidence."""

import os
import stat
import tempfile
from collections.abc import Iterable
from pathlib import Path

from agentspoor._model.errors import AgentspoorError, UsageError
from agentspoor._web.page import OPENING

_EVIDENCE_SUFFIXES = {".jsonl", ".json", ".db", ".vscdb", ".pb", ".gz", ".zst", ".zip", ".tar"}
# JSON, SQLite, gzip, zstd and zip.
_EVIDENCE_STARTS = (b"{", b"[", b"SQLite", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK\x03\x04")


def check(out: Path) -> Path:
    """The file that `out` names, if a page may be written there."""
    target = Path(os.path.realpath(out))
    try:
        if not target.parent.is_dir():
            raise UsageError(f"cannot write {out}: the folder {target.parent} does not exist")
        if reason := _objection(target):
            raise UsageError(f"will not write {out}: {reason}; choose a new name ending in .html")
    except OSError as error:
        raise _failure(out, error) from error
    return target


def _objection(target: Path) -> str | None:
    if target.suffix.lower() in _EVIDENCE_SUFFIXES:
        return "it is named like a transcript"
    if not target.exists():
        return None
    if not stat.S_ISREG(target.stat().st_mode):
        return "it is not a regular file"
    with target.open("rb") as file:
        start = file.read(4096)
    if not start or start.startswith(OPENING):
        return None
    is_data = b"\0" in start or start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(_EVIDENCE_STARTS)
    if is_data or target.suffix.lower() not in (".html", ".htm"):
        return "it exists and is not an HTML page, so it may be a transcript"
    return None


def write(out: Path, pieces: Iterable[bytes]) -> None:
    target = check(out)
    try:
        # mkstemp's mode is 0600, whatever the umask.
        descriptor, draft = tempfile.mkstemp(prefix=".agentspoor-", dir=target.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(pieces)
            os.replace(draft, target)
        except BaseException:
            os.unlink(draft)
            raise
    except AgentspoorError:  # Some of these are OSErrors too, and are not about the file.
        raise
    except OSError as error:
        raise _failure(out, error) from error


def _failure(out: Path, error: OSError) -> AgentspoorError:
    return AgentspoorError(f"cannot write {out}: {error.strerror or error}")
