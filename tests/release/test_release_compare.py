"""The comparisons fail on each kind of break, and on no addition."""

import pytest
from release_compare import RELEASES, broken_promises, changed_values, pinned
from release_python import describe_function


def test_a_release_is_pinned():
    assert RELEASES


def find(text, paths=None, *, regex=False): ...


@pytest.mark.parametrize(
    ("later", "breaks"),
    [
        (lambda text, paths=None, limit=1, *, fuzzy=False, regex=False: 0, False),
        (lambda text="", paths=None, regex=False: 0, False),
        (lambda text, paths=None: 0, True),
        (lambda words, paths=None, *, regex=False: 0, True),
        (lambda text, limit=1, paths=None, *, regex=False: 0, True),
        (lambda text, *, paths=None, regex=False: 0, True),
        (lambda text, /, paths=None, *, regex=False: 0, True),
        (lambda text, paths=None, *, regex=True: 0, True),
        (lambda text, paths, *, regex=False: 0, True),
        (lambda text, paths=None, *, regex=False, limit: 0, True),
    ],
)
def test_signatures(later, breaks):
    assert any(broken_promises(describe_function(find), describe_function(later))) == breaks


@pytest.mark.parametrize(
    ("place", "change", "breaks"),
    [
        (["python"], lambda names: names.pop("jobs.stop"), True),
        (["python"], lambda names: names.update(watch={}), False),
        (["python", "who", "keywords"], lambda keywords: keywords.pop("since"), True),
        (["python", "Finding", "fields"], lambda fields: fields.pop("chain"), True),
        (["python", "UsageError", "bases"], lambda bases: bases.remove("ValueError"), True),
        (["flags", "agentspoor grep", "flags"], lambda flags: flags.pop("-l"), True),
        (["flags", "agentspoor grep", "flags", "-C"], lambda flag: flag.update(default=2), True),
        (["flags", "agentspoor show", "flags", "--color", "choices"], list.pop, True),
        (["flags", "agentspoor show", "arguments"], list.reverse, True),
        (["json", "sessions {store}", "stdout"], lambda fields: fields.remove(".cwd"), True),
        (["json", "sessions {store}", "stdout"], lambda fields: fields.insert(0, ".cost"), False),
        (["csv", "columns"], lambda columns: columns.insert(1, "cost"), True),
        (["csv", "columns"], lambda columns: columns.append("cost"), False),
        (["dashboard"], lambda routes: routes.pop("GET /replay"), True),
    ],
)
def test_changes_to_a_released_interface(release, place, change, breaks):
    part = later = pinned(release, "interface.json")
    for key in place:
        part = part[key]
    change(part)
    assert any(broken_promises(pinned(release, "interface.json"), later)) == breaks


@pytest.mark.parametrize(
    ("later", "breaks"),
    [
        ([{"line": 1, "job": None, "cost": 2}], False),
        ([{"line": None, "job": 1}], True),
        ([{"line": True, "job": None}], True),
        ([{"line": 1}], True),
        ([{"line": 1, "job": None}] * 2, True),
        ([], True),
    ],
)
def test_values(later, breaks):
    assert any(changed_values([{"line": 1, "job": None}], later)) == breaks
