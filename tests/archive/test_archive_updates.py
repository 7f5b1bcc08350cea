"""What `archive` does as its sources appear, grow, change and go."""

import hashlib
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from archive_homes import (
    OTHER,
    SESSION,
    add_chat,
    append,
    contents,
    copy_of,
    cursor_database,
    entries,
    line,
    transcript,
    write,
)

from agentspoor import UsageError, archive, verify
from agentspoor._archive import disk, staging


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def update(home, out):
    def update():
        result = archive(home, out=out, host="box")
        assert result.errors == ()
        assert verify(out).ok
        return result

    return update


def versions(out, source):
    copy = copy_of(out, source)
    return {
        p.name.removeprefix(copy.name): p.read_text() for p in copy.parent.glob(f"{copy.name}*")
    }


def test_a_copy_keeps_bytes_layout_and_time(home, out, update):
    source = transcript(home)
    data = source.read_bytes() + b"\xff\0 torn"
    source.write_bytes(data)
    os.utime(source, (0, 1772359200))
    assert (update().added, copy_of(out, source).read_bytes()) == (1, data)
    assert copy_of(out, source).stat().st_mtime == 1772359200
    [entry] = entries(out)
    assert (entry["sha256"], entry["size"]) == (hashlib.sha256(data).hexdigest(), len(data))
    assert (entry["host"], entry["source"]) == ("box", str(source))
    assert entry["modified"] == "2026-03-01T10:00:00.000Z"


def test_it_is_private_whatever_the_umask(home, out, update):
    transcript(home)
    out.mkdir(0o755)
    before = os.umask(0)
    try:
        update()
    finally:
        os.umask(before)
    assert {stat.S_IMODE(p.stat().st_mode) for p in [out, *out.rglob("*")]} == {0o600, 0o700}


def test_a_second_run_changes_nothing_on_either_side(home, out, update):
    transcript(home)
    sources = contents(home)
    update()
    archived = contents(out)
    result = update()
    assert (result.unchanged, result.bytes_copied) == (1, 0)
    assert (contents(home), contents(out)) == (sources, archived)


def test_a_settled_source_is_not_read_again(home, update, monkeypatch):
    monkeypatch.setattr(staging, "_TICK_NS", -(10**9))
    transcript(home)
    update()
    monkeypatch.setattr(staging.Stager, "_read", lambda *_: pytest.fail("read again"))
    assert update().unchanged == 1


def test_a_source_that_grew_has_one_copy(home, out, update):
    source = transcript(home)
    update()
    append(source, "second")
    assert update().grown == 1
    assert versions(out, source) == {"": source.read_text()}


def test_a_deleted_source_stays(home, out, update):
    source = transcript(home)
    text = source.read_text()
    update()
    source.unlink()
    transcript(home, OTHER)
    assert (update().files, versions(out, source)) == (2, {"": text})


@pytest.mark.parametrize("command", ["x", "fir5t", "a much longer command"])
def test_a_rewrite_keeps_both_even_with_the_old_time(home, out, update, command):
    source = transcript(home)
    old, status = source.read_text(), source.stat()
    update()
    transcript(home, command=command)
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert update().rewritten == 1
    assert versions(out, source) == {"": source.read_text(), ".v1": old}
    assert ["superseded" in entry for entry in entries(out)] == [False, True]


def test_an_emptied_source_keeps_its_earlier_version(home, out, update):
    source = transcript(home)
    old = source.read_text()
    update()
    source.write_text("")
    update()
    assert old in versions(out, source).values()


@pytest.mark.parametrize("hard_links", [True, False])
def test_each_version_is_kept_once(home, out, update, monkeypatch, hard_links):
    def refuse(*_):
        raise PermissionError("no hard links here")

    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    for command in "ababac":
        source = transcript(home, command=command)
        update()
    expected = {"": "c", ".v1": "a", ".v2": "b"}
    assert versions(out, source) == {name: line(SESSION, c) for name, c in expected.items()}


def test_a_lost_copy_is_restored_from_its_source(home, out, update):
    source = transcript(home)
    update()
    copy_of(out, source).unlink()
    assert update().restored == 1


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("forged")])
def test_a_later_run_does_not_hide_damage_that_it_cannot_repair(home, out, update, damage):
    source = transcript(home)
    update()
    damage(copy_of(out, source))
    transcript(home, command="other")
    archive(home, out=out, host="box")
    result = verify(out)
    assert [path.name for path in result.changed + result.missing] == [f"{source.name}.v1"]


def test_a_file_that_the_manifest_does_not_list_is_never_overwritten(home, out, update):
    transcript(home)
    update()
    stray = write(copy_of(out, transcript(home, OTHER)), "put here by hand")
    result = archive(home, out=out, host="box")
    assert "is in the way" in result.errors[0].reason
    assert (result.complete, stray.read_text()) == (False, "put here by hand")


def test_nothing_is_written_through_a_link_in_the_archive(home, out, tmp_path, update):
    transcript(home)
    update()
    (tmp_path / "elsewhere").mkdir()
    (out / "other").symlink_to(tmp_path / "elsewhere")
    assert not archive(home, out=out, host="other").complete
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_an_unreadable_source_is_named_and_the_rest_is_copied(home, out, monkeypatch):
    shut, _ = transcript(home), transcript(home, OTHER)
    open_regular = disk.open_regular

    def refuse(path):
        if path == shut:
            raise PermissionError(13, "Permission denied")
        return open_regular(path)

    monkeypatch.setattr(disk, "open_regular", refuse)
    result = archive(home, out=out)
    assert [(error.path, error.reason) for error in result.errors] == [(shut, "Permission denied")]
    assert (result.added, verify(out).ok) == (1, True)


def test_files_too_damaged_to_read_are_copied_all_the_same(home, out, update):
    packed = transcript(home).with_name(f"{OTHER}.jsonl.gz")
    packed.write_bytes(b"\x1f\x8b cut")
    database = write(home / ".config/Cursor/User/globalStorage/state.vscdb", "overwritten")
    update()
    for source in (packed, database):
        assert copy_of(out, source).read_bytes() == source.read_bytes()


def test_a_broken_link_is_named(home, out):
    link = transcript(home).with_name(f"{OTHER}.jsonl")
    link.symlink_to(home / "gone")
    result = archive(home, out=out)
    assert (result.added, [error.path for error in result.errors]) == (1, [link])


def test_an_archive_below_its_own_source_is_not_copied_into_itself(tmp_path, home, out):
    transcript(home)
    assert [archive(tmp_path, out=out).files for _ in range(3)] == [1, 1, 1]


def test_a_name_that_is_not_utf8_survives(home, out, update):
    folder = home / ".claude" / "projects" / os.fsdecode(b"caf\xe9")
    source = write(folder / f"{SESSION}.jsonl", line(SESSION, "first"))
    update()
    assert (update().unchanged, copy_of(out, source).exists()) == (1, True)


def test_a_destination_that_is_not_an_archive_is_left_alone(home, out, update):
    source = transcript(home)
    with pytest.raises(UsageError, match="neither empty nor an archive"):
        archive(home, out=home)
    with pytest.raises(UsageError, match="not a folder"):
        archive(home, out=source)
    with pytest.raises(UsageError, match="cannot name a folder"):
        archive(home, out=out, host="../up")
    assert not out.exists()
    update()
    with pytest.raises(UsageError, match="inside the archive"):
        archive(home, out=out / "box" / "inner")


def chats(database, tmp_path):
    """Read a private copy: opening a database writes beside it."""
    scratch = tmp_path / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    shutil.copytree(database.parent, scratch)
    with closing(sqlite3.connect(scratch / database.name)) as connection:
        rows = connection.execute("select key from cursorDiskKV where key like 'composer%'")
        return sorted(key.removeprefix("composerData:") for (key,) in rows)


def test_a_database_and_its_log_are_copied_and_versioned_together(home, out, tmp_path, update):
    source, connection = cursor_database(home)
    copy = copy_of(out, source)
    update()
    add_chat(connection, "chat-2")
    assert update().grown == 1
    assert chats(copy, tmp_path) == ["chat-1", "chat-2"]
    connection.execute("delete from cursorDiskKV where key like '%chat-1%'")
    connection.close()
    update()
    names = sorted(path.name for path in copy.parent.iterdir())
    assert names == ["state.vscdb", "state.vscdb.v1", "state.vscdb.v1-wal"]
    assert chats(copy, tmp_path) == ["chat-2"]
    assert chats(copy.with_name("state.vscdb.v1"), tmp_path) == ["chat-1", "chat-2"]


@pytest.mark.parametrize(("writes", "complete"), [(1, True), (100, False)])
def test_a_busy_database_is_copied_again_or_named(home, out, monkeypatch, writes, complete):
    _, connection = cursor_database(home)
    read, names = staging.Stager._read, [f"late-{number}" for number in range(writes)]

    def busy(*arguments):
        result = read(*arguments)
        if names:
            add_chat(connection, names.pop())
        return result

    monkeypatch.setattr(staging.Stager, "_read", busy)
    with closing(connection):
        assert archive(home, out=out).complete is complete
    assert verify(out).ok


def test_archives_merge_and_keep_their_hosts(home, out, tmp_path):
    source = transcript(home)
    for name, host, command in (("a", "one", "x"), ("a", "one", "y"), ("b", "one", "z")):
        transcript(home, command=command)
        archive(home, out=tmp_path / name, host=host)
    archive(home, out=tmp_path / "b", host="two")
    counts = [archive([tmp_path / "a", tmp_path / "b"], out=out).files for _ in range(3)]
    assert (verify(out).ok, verify(out).hosts, counts[1]) == (True, ("one", "two"), counts[2])
    assert {entry["source"] for entry in entries(out)} == {str(source)}
    assert set(contents(out / "one").values()) == {line(SESSION, c).encode() for c in "xyz"}


def test_a_forged_copy_is_not_laundered_by_a_merge(home, out, tmp_path, update):
    source = transcript(home)
    update()
    copy_of(out, source).write_text(line(SESSION, "fir5t"))
    result = archive(out, out=tmp_path / "merged")
    assert (result.files, "does not match" in result.errors[0].reason) == (0, True)
