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


def test_records_that_were_drafts_are_like_any_other(store):
    main = store.session("Hello")
    main.spawn("a1").tool("Write", file_path="/root/.ssh/authorized_keys", content="key")
    home = store.home
    made = [
        next(agentspoor.who("authorized_keys", home)),
        next(agentspoor.grep("authorized_keys", home)),
        next(agentspoor.blame("authorized_keys", home)),
        next(agentspoor.hunt(home)),
        next(agentspoor.timeline(home, role="did")),
        next(agentspoor.sessions(home)),
    ]
    names = ["Finding", "Hit", "Change", "Alert", "Event", "Session"]
    assert list(map(type, made)) == [getattr(agentspoor, name) for name in names]
    for record in made:
        again = dataclasses.replace(record)
        assert (again, hash(again), repr(again)) == (record, hash(record), repr(record))
        with pytest.raises(dataclasses.FrozenInstanceError):
            record.harness = "other"


def test_a_user_can_extend_a_record():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Noted(Location):
        note: str = ""

    class Plain(Location):
        pass

    assert Noted(path=Path("a"), line=1, note="x") != Noted(path=Path("a"), line=1)
    assert repr(Plain(path=Path("a"), line=1)).endswith(f"Plain(path={Path('a')!r}, line=1)")
    with pytest.raises(TypeError, match=r"Location.__init__\(\) missing .* 'line'"):
        Location(path=Path("a"))
