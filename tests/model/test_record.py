"""A record's pickle survives a change in its fields."""

import dataclasses
import pickle
from pathlib import Path

import pytest

import agentspoor
from agentspoor import Account, Location


def loaded_with(record, monkeypatch, change):
    """The record from a pickle whose state another release wrote."""
    state = change(record.__getstate__())
    with monkeypatch.context() as patch:
        patch.setattr(type(record), "__getstate__", lambda _: state)
        data = pickle.dumps(record)
    return pickle.loads(data)


def test_a_field_that_the_pickle_lacks_gets_its_default(monkeypatch):
    account = Account(files=3, failed=2, skipped={"lock file": 1})
    older = loaded_with(account, monkeypatch, lambda state: {"failed": state["failed"]})
    assert older == Account(failed=2)


def test_a_field_of_a_later_release_is_left_out(monkeypatch):
    place = Location(path=Path("a"), line=2)
    assert loaded_with(place, monkeypatch, lambda state: {"column": 7, **state}) == place


def test_a_field_with_no_default_must_be_there(monkeypatch):
    with pytest.raises(TypeError, match="'path'"):
        loaded_with(Location(path=Path("a"), line=2), monkeypatch, lambda _: {"line": 2})


def test_a_listed_sessions_paths_are_paths_however_they_are_first_read(store):
    main = store.session("Hello")
    child = main.spawn("a1")

    def listed():
        return next(agentspoor.sessions(store.home))

    assert (listed().path, listed().subagent_paths) == (main.path, (child.path,))
    assert pickle.loads(pickle.dumps(listed())) == listed()
    assert dataclasses.replace(listed(), title="Other").path == main.path
    assert listed().to_dict()["subagent_paths"] == [str(child.path)]
    with pytest.raises(dataclasses.FrozenInstanceError):
        listed().path = child.path
