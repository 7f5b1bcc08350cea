import pytest

from trace_project import BEFORE, Project, TimedStore


@pytest.fixture
def store(tmp_path):
    store = TimedStore(tmp_path / "home")
    store.session("Say hello.").say("Hello.")
    return store


@pytest.fixture
def empty(tmp_path, store):
    """A repository with no commit."""
    return Project(tmp_path.resolve() / "shop", store).init()


@pytest.fixture
def shop(empty):
    """A repository in which a person has committed src/till.py."""
    empty.commit("Open the shop", {"src/till.py": BEFORE})
    return empty


@pytest.fixture
def cli(run, store):
    """Runs `trace` in a project's folder."""

    def cli(project, *arguments, **options):
        return run("trace", *arguments, store.home, cwd=project.folder, **options)

    return cli
