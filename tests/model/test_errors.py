import pytest

import agentspoor


def test_a_missing_path_can_be_rebuilt_as_dask_rebuilds_exceptions(tmp_path):
    with pytest.raises(agentspoor.UsageError) as raised:
        agentspoor.who("x", tmp_path / "absent")
    kind = type(raised.value)
    assert isinstance(kind.__new__(kind), FileNotFoundError)
