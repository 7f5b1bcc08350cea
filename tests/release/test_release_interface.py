"""All that a release offered is still there. Anything may have been added."""

import ast

import pytest
import release_outputs as outputs
from release_compare import broken_promises, pinned
from release_python import OPTION_DEFAULTS, describe_python, describe_value, public
from release_sample import ARCHIVED_HOME, sample

import agentspoor


@pytest.fixture
def released(release):
    return pinned(release, "interface.json")


@pytest.fixture
def home(release, scratch_home):
    with sample(scratch_home, release / "archive" / ARCHIVED_HOME / ".claude/projects"):
        yield scratch_home


def test_names_signatures_fields_and_bases(released):
    assert list(broken_promises(released["python"], describe_python())) == []
    assert isinstance(agentspoor.__version__, str)


def test_commands_arguments_and_flags(released):
    assert list(broken_promises(released["flags"], outputs.describe_flags())) == []


def test_json_fields_and_exit_statuses(released, home):
    present = outputs.describe_json(home, released["json"])
    assert list(broken_promises(released["json"], present)) == []


def test_csv_columns(released, home):
    assert list(broken_promises(released["csv"], outputs.describe_csv(home))) == []


def test_parquet_columns(released, home):
    pytest.importorskip("pyarrow")
    assert list(broken_promises(released["parquet"], outputs.describe_parquet(home))) == []


def test_dashboard_routes(released, home):
    pytest.importorskip("bottle")
    assert list(broken_promises(released["dashboard"], outputs.describe_dashboard(home))) == []


FIRST_ARGUMENTS = {
    **dict.fromkeys(("archive", "doctor", "secrets", "sessions", "timeline"), ()),
    **dict.fromkeys(("events", "gather", "locate", "replay", "stats"), ("5f3a",)),
    **dict.fromkeys(("grep", "grep_files", "who"), ("Bash(curl:*)",)),
    "blame": (".claude/settings.json",),
}


@pytest.mark.parametrize("name", FIRST_ARGUMENTS)
def test_shared_options_are_accepted_and_keep_their_defaults(released, release, tmp_path, name):
    """A signature cannot show this for `**options`, so each is passed its released default."""
    store = release / "archive" / ARCHIVED_HOME
    defaults = {
        option: ast.literal_eval(described["default"])
        for option, described in released["python"][name]["keywords"].items()
        if option in OPTION_DEFAULTS and "default" in described
    }
    assert "reveal" in defaults
    # With an index, the account shows whether it was used.
    agentspoor.index.build(store)

    def answer(out, **options):
        if name in ("archive", "replay"):
            options["out"] = tmp_path / out
        result = public()[name](*FIRST_ARGUMENTS[name], store, **options)
        if name == "archive":
            return result.files, result.bytes
        if name == "replay":
            return result.stat().st_size
        if isinstance(result, agentspoor.Results):
            result = sorted(result, key=repr), result.account
        return describe_value(result)

    assert answer("given", **defaults) == answer("left out")
