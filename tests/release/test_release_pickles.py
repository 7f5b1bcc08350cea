"""What a release pickled still loads, with each value in its own field."""

import pickle

import pytest
from release_compare import RELEASES, changed_values, pinned
from release_python import describe_value, lineage

PICKLES = [path for release in RELEASES for path in sorted(release.glob("pickles/*.pickle"))]


@pytest.mark.skipif("sys.platform == 'win32'", reason="the pickles hold POSIX paths")
@pytest.mark.parametrize("path", PICKLES, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_pickle_loads_with_its_values(path):
    expected = pinned(path.parent, f"{path.stem}.json")
    loaded = pickle.loads(path.read_bytes())
    assert set(expected["instance_of"]) <= set(lineage(type(loaded)))
    assert list(changed_values(expected["attributes"], describe_value(loaded))) == []
    if "to_dict" in expected:
        assert list(changed_values(expected["to_dict"], loaded.to_dict())) == []
    assert describe_value(pickle.loads(pickle.dumps(loaded))) == describe_value(loaded)


def test_each_released_class_has_a_pickle(release):
    names = pinned(release, "interface.json")["python"]
    classes = {name for name, described in names.items() if described["kind"] == "class"}
    assert classes - {path.stem for path in release.glob("pickles/*.pickle")} == {"Results"}
