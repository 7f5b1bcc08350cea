"""Preserving evidence in a plain folder, and checking it. docs/archive.md has the format.

Every search imports this package, so the work is imported only when it is asked for.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Unpack

    from agentspoor._archive.records import ArchiveResult, Verification
    from agentspoor._options import Options, PathLike, Paths


def archive(
    paths: Paths = None,
    *,
    out: PathLike,
    host: str | None = None,
    **options: Unpack[Options],
) -> ArchiveResult:
    """Copy whole sessions, byte for byte, into the archive `out`, which is made if need be.

    Only what is new is copied, and nothing archived earlier is lost. `host` names the machine
    that the files came from (default: this one). A source that cannot be copied is named in
    the result's `errors`. AgentspoorError means that the archive could not be written; it is
    then still valid.
    """
    from agentspoor._archive.writing import write_archive

    return write_archive(paths, out, host, options)


def verify(dest: PathLike, *, reveal: bool = False) -> Verification:
    """Check every file of an archive against its manifest. The result's `ok` is the verdict.

    Raises AgentspoorError if `dest` is no archive or its manifest cannot be read.
    """
    from agentspoor._archive.verifying import verify_archive

    return verify_archive(dest, reveal=reveal)
