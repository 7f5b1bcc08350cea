import sys

import pytest
from release_compare import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of each pinned release. pin_release.py makes one."""
    if sys.platform == "win32":
        pytest.skip("the pinned files hold POSIX paths")
    return request.param
