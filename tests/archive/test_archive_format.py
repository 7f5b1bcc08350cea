"""Version 1 of the format, `verify`, and the quick check that searches make."""

import json
import os
import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from archive_homes import contents, entries, transcript, write

import agentspoor
from agentspoor import AgentspoorError, archive, verify
from agentspoor._archive import layout, reading

MANIFEST = "agentspoor-archive.json"
CURRENT = "build-7/home/ci/.claude/projects/-srv/s-1.jsonl"
EARLIER = CURRENT + ".v1"

# Archives like this one exist. Never edit these bytes to suit a change in the code.
VERSION_1 = {
    MANIFEST: b"""{"format": "agentspoor-archive", "version": 1,
"created": "2026-03-01T02:00:00.000Z", "updated": "2026-03-02T02:00:00.000Z", "files": [
{"path": "build-7/home/ci/.claude/projects/-srv/s-1.jsonl", "size": 179, "host": "build-7",
 "sha256": "38d97c42de358dfbb3b924d12cdaf1080cc96f065beb66195a7e3da9c49bde5c",
 "source": "/home/ci/.claude/projects/-srv/s-1.jsonl", "modified": "2026-03-01T12:00:00.000Z",
 "archived": "2026-03-02T02:00:00.000Z", "harness": "claude-code", "session_id": "s-1",
 "stamp": "179:1772366400000000000:1772366400000000000"},
{"path": "build-7/home/ci/.claude/projects/-srv/s-1.jsonl.v1", "size": 176, "host": "build-7",
 "sha256": "870b67029a2dd8dc9bf3f57348c8ce18906186f68d8308177c6d698184b05bd1",
 "source": "/home/ci/.claude/projects/-srv/s-1.jsonl", "modified": "2026-03-01T01:00:00.000Z",
 "archived": "2026-03-01T02:00:00.000Z", "harness": "claude-code", "session_id": "s-1",
 "stamp": null, "superseded": "2026-03-02T02:00:00.000Z"}
]}
""",
    CURRENT: b'{"type":"assistant","sessionId":"s-1","uuid":"u-deploy",'
    b'"message":{"role":"assistant","content":[{"type":"tool_use","id":"t-deploy",'
    b'"name":"Bash","input":{"command":"deploy"}}]}}\n',
    EARLIER: b'{"type":"assistant","sessionId":"s-1","uuid":"u-erase",'
    b'"message":{"role":"assistant","content":[{"type":"tool_use","id":"t-erase",'
    b'"name":"Bash","input":{"command":"erase"}}]}}\n',
}


@pytest.fixture
def old(tmp_path):
    for name, data in VERSION_1.items():
        (tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "old" / name).write_bytes(data)
    return tmp_path / "old"


def edit(root, change):
    manifest = json.loads((root / MANIFEST).read_text())
    change(manifest)
    write(root / MANIFEST, json.dumps(manifest))


def test_version_1_verifies_without_being_written_to(old):
    before = contents(old)
    result = verify(old)
    assert (result.ok, result.files, result.hosts) == (True, 2, ("build-7",))
    assert (reading.problems(old), contents(old)) == ([], before)


def test_version_1_is_searched_in_both_versions(old):
    for text, name in (("deploy", CURRENT), ("erase", EARLIER)):
        [finding] = agentspoor.who(text, old)
        assert (finding.path, finding.host, finding.session_id) == (old / name, "build-7", "s-1")


def test_version_1_is_extended_and_keeps_fields_it_does_not_know(old, tmp_path):
    edit(old, lambda manifest: manifest.update(case=7) or manifest["files"][0].update(note="x"))
    before = entries(old)
    transcript(tmp_path / "home")
    assert archive(tmp_path / "home", out=old, host="laptop").files == 3
    assert (entries(old)[:2], verify(old).ok) == (before, True)
    assert json.loads((old / MANIFEST).read_text())["case"] == 7


def test_a_version_1_journal_is_honoured(old):
    entry = entries(old)[1] | {"path": CURRENT}
    write(old / "agentspoor-archive.journal", json.dumps({"files": [entry], "removed": []}) + "\n")
    (old / CURRENT).write_bytes(VERSION_1[EARLIER])
    assert (verify(old).ok, verify(old).interrupted) == (True, True)
    assert [path.suffix for path, _ in reading.problems(old)] == [".journal"]
    (old / CURRENT).write_text("neither of the two")
    assert verify(old).changed == (old / CURRENT,)


def cut(root):
    os.truncate(root / MANIFEST, 200)


def first_entry(**fields):
    return lambda root: edit(root, lambda manifest: manifest["files"][0].update(fields))


BAD_MANIFESTS = {
    "of version 2 .* upgrade": lambda root: edit(root, lambda m: m.update(version=2, files=None)),
    "cut short": cut,
    '"format" is not': lambda root: write(root / MANIFEST, "[]"),
    "entry 1 lacks": first_entry(size="big"),
    "listed twice": first_entry(path=EARLIER),
    "'../x' is not a path inside": first_entry(path="../x"),
    "'/x' is not a path inside": first_entry(path="/x"),
}


@pytest.mark.parametrize(("message", "spoil"), BAD_MANIFESTS.items(), ids=range(len(BAD_MANIFESTS)))
def test_a_newer_or_damaged_manifest_is_refused_and_left_alone(old, tmp_path, message, spoil):
    spoil(old)
    before = contents(old)
    transcript(tmp_path / "home")
    for attempt in (lambda: verify(old), lambda: archive(tmp_path / "home", out=old)):
        with pytest.raises(AgentspoorError, match=message):
            attempt()
    assert [path for path, _ in reading.problems(old)] == [old / MANIFEST]
    assert before.items() <= contents(old).items()


def test_verify_names_each_changed_missing_and_added_file(old):
    status = (old / CURRENT).stat()
    (old / CURRENT).write_bytes(VERSION_1[CURRENT].replace(b"deploy", b"delete"))
    os.utime(old / CURRENT, ns=(status.st_atime_ns, status.st_mtime_ns))
    (old / EARLIER).unlink()
    added = [write(old / name, "") for name in (".hidden", "agentspoor-x", "build-7/" + MANIFEST)]
    result = verify(old)
    assert (result.ok, result.changed, result.missing) == (
        False,
        (old / CURRENT,),
        (old / EARLIER,),
    )
    assert list(result.added) == added


def test_a_link_or_a_pipe_does_not_pass_for_a_copy(old, tmp_path):
    (old / CURRENT).rename(tmp_path / "moved")
    (old / CURRENT).symlink_to(tmp_path / "moved")
    (old / EARLIER).unlink()
    os.mkfifo(old / EARLIER)
    assert verify(old).changed == (old / CURRENT, old / EARLIER)


def test_what_cannot_be_read_is_neither_passed_nor_called_missing(old, monkeypatch):
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("projects"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    result = verify(old)
    assert (result.ok, result.missing, result.errors[0].reason) == (False, (), "Permission denied")


def test_verify_says_what_is_not_an_archive(old):
    with pytest.raises(FileNotFoundError, match="lies inside the archive"):
        verify(old / "build-7")
    with pytest.raises(FileNotFoundError, match="no such folder"):
        verify(old / "absent")


def test_the_quick_check_finds_short_and_missing_files(old):
    os.truncate(old / CURRENT, 10)
    (old / EARLIER).unlink()
    found = [(path, reason.split()[0]) for path, reason in reading.problems(old)]
    assert found == [(old / CURRENT, "cut"), (old / EARLIER, "missing")]


def test_the_host_is_the_first_folder(old, tmp_path):
    assert reading.host_of(old, old / CURRENT) == "build-7"
    assert reading.host_of(old, old / "_agentspoor-ci" / "x") == "agentspoor-ci"
    assert reading.host_of(old, old / MANIFEST) is None
    assert reading.host_of(old, tmp_path / "a" / "b" / "c") is None


@pytest.mark.parametrize(
    ("source", "place"),
    [
        (PurePosixPath("/a/agentspoor-x/_agentspoor-x/f"), "h/a/_agentspoor-x/__agentspoor-x/f"),
        (PureWindowsPath(r"C:\Users\f"), "h/C/Users/f"),
        (PureWindowsPath(r"\\server\share\f"), "h/server/share/f"),
    ],
)
def test_places(source, place):
    assert layout.place_of("h", source) == place


def test_a_search_does_not_pay_for_the_writer():
    code = "import sys, agentspoor._archive.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "agentspoor._archive.reading" in loaded.split()
    assert {"hashlib", "orjson", "agentspoor._archive.manifest"}.isdisjoint(loaded.split())
