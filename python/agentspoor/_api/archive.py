"""`archive`."""

from typing import Unpack

from agentspoor._archive.records import ArchiveResult
from agentspoor._archive.writing import write_archive
from agentspoor._engine import extract
from agentspoor._engine.masking import masked
from agentspoor._joins.gathering import gather
from agentspoor._model.options import Options, PathLike, Paths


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
    then still valid. Of a database that also holds credentials only the sessions are copied, and
    it is named in `extracts`.
    """
    result = write_archive(lambda: gather(paths, options), extract, out, host)
    return result if options.get("reveal") else masked(result)
