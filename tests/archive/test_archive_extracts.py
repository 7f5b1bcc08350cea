"""A database that also holds credentials is archived as an extract of its sessions."""

import sqlite3
from contextlib import closing

import harness_opencode as code
import pytest
from archive_homes import contents, copy_of, entries
from harness_files import AWKWARD, did, snapshot
from harness_stores import STORES

import agentspoor


def holds_credentials(out):
    return any(code.PRIVATE.encode() in data for data in contents(out).values())


@pytest.fixture
def places(tmp_path):
    return tmp_path / "home", tmp_path / "out"


@pytest.mark.parametrize("name", ["opencode.db", "renamed.db"])
def test_the_sessions_are_kept_with_the_rows_in_the_log_and_nothing_else(places, run, name):
    home, out = places
    with closing(code.connect(home, name)) as connection:
        for session in code.family():
            code.add(connection, session)
        before = snapshot(home)
        done = run("archive", "--out", out, "--host", "box", *before)
        assert snapshot(home) == before
    source = home / code.ROOT / name
    assert f"{source}: the copy is an extract" in done.stdout
    [entry] = entries(out)
    assert (entry["source"], "part" in entry["extract"]) == (str(source), True)
    assert not holds_credentials(out)
    assert did(AWKWARD, out).prompt.text == "Fix the till"
    assert agentspoor.verify(out).ok
    assert copy_of(out, source).stat().st_mode & 0o077 == 0


def test_only_a_change_to_the_sessions_makes_a_new_version(places):
    home, out = places
    source = code.build(home)
    assert agentspoor.archive(home, out=out, host="box").extracts == (source,)
    with closing(code.connect(home)) as connection:
        assert agentspoor.archive(home, out=out, host="box").unchanged == 1
        connection.execute("delete from part")
    assert agentspoor.archive(home, out=out, host="box").rewritten == 1
    assert did(AWKWARD, out).path.name == "opencode.db.v1"
    copy_of(out, source).unlink()
    assert agentspoor.archive(home, out=out, host="box").restored == 1
    assert agentspoor.verify(out).ok and not holds_credentials(out)


def test_an_extract_keeps_its_hash_in_another_archive(places, tmp_path):
    home, out = places
    code.build(home)
    agentspoor.archive(home, out=out)
    assert agentspoor.archive(out, out=tmp_path / "merged").complete
    [first], [second] = entries(out), entries(tmp_path / "merged")
    assert first | {"stamp": None} == second | {"stamp": None}


@pytest.mark.parametrize("damage", ["header", "lone log", "no messages"])
def test_what_cannot_be_read_is_named_and_never_copied_raw(places, damage):
    home, out = places
    source = code.build(home)
    with closing(code.connect(home)) as connection:
        if damage == "no messages":
            connection.executescript("drop table part; drop table session_message")
        elif damage == "lone log":
            source.unlink()
        else:
            connection.close()
            source.write_bytes(b"x" * 100 + source.read_bytes()[100:])
        result = agentspoor.archive(home, out=out)
    assert result.complete == (damage == "no messages")
    assert not holds_credentials(out)


def test_an_extract_says_what_it_is(places):
    home, out = places
    source = code.build(home)
    agentspoor.archive(home, out=out, host="box")
    with closing(sqlite3.connect(copy_of(out, source))) as connection:
        [(note,)] = connection.execute("select * from agentspoor_extract")
    assert "extract" in note


def test_a_session_of_a_tree_brings_its_pieces_and_its_children(places):
    home, out = places
    other = code.session(f"ses_more{'0' * 22}", code.user("Unrelated"))
    top = code.tree(home, *code.family(), other)
    for i, options in enumerate(
        [
            {"paths": home, "session_id": code.SESSION},
            {"paths": top / f"session/global/{code.SESSION}.json"},
        ]
    ):
        agentspoor.archive(out=out / str(i), **options)
        assert did("dig deep", out / str(i)).prompt.text == "Fix the till"
        assert not agentspoor.grep_files("Unrelated", out / str(i))


@pytest.mark.parametrize("harness", ["gemini-cli", "openclaw", "opencode", "pi"])
def test_one_sessions_archive_gives_the_answer_that_its_store_does(places, harness):
    home, out = places
    build, session, _ = STORES[harness]
    build(home)
    assert agentspoor.archive(home, out=out, session_id=session).complete

    def answer(paths):
        found = did(AWKWARD, paths)
        return found.prompt.text, found.cwd, [(own.call_id, own.link) for own in found.chain]

    assert answer(out) == answer(home)
