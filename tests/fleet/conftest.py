import pytest

pytest.importorskip("distributed")

from fleet.fleet_cluster import Cluster
from fleet.fleet_stores import make_home, make_storage


@pytest.fixture(scope="package")
def homes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homes")
    return {"ash": make_home(folder / "ash", 1), "birch": make_home(folder / "birch", 2)}


@pytest.fixture(scope="package")
def storage(tmp_path_factory):
    return make_storage(tmp_path_factory.mktemp("storage"))


@pytest.fixture(scope="package")
def standing_cluster(tmp_path_factory, homes):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.add(ash=homes["ash"], ash2=homes["ash"], birch=homes["birch"])


@pytest.fixture
def cluster(standing_cluster):
    """Two hosts, of which `ash` has two workers. Any that a test adds leave after it."""
    before = set(standing_cluster.nodes)
    yield standing_cluster
    standing_cluster.remove(*(standing_cluster.workers().keys() - before))
