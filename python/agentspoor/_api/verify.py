"""`verify`."""

from agentspoor._archive.records import Verification
from agentspoor._archive.verifying import verify_archive
from agentspoor._engine.masking import masked
from agentspoor._model.options import PathLike


def verify(dest: PathLike, *, reveal: bool = False) -> Verification:
    """Check every file of an archive against its manifest. The result's `ok` is the verdict.

    Raises AgentspoorError if `dest` is no archive or its manifest cannot be read.
    """
    result = verify_archive(dest)
    return result if reveal else masked(result)
