"""An archive that a release made still verifies, gives the same answers and can be updated."""

import shutil

import pytest
from release_compare import changed_values, pinned
from release_outputs import answer_from
from release_sample import ARCHIVED_HOME, HOME, HOST

import agentspoor


@pytest.fixture
def archive(release, tmp_path):
    return shutil.copytree(release / "archive", tmp_path / "evidence")


def copies(archive):
    return {path: path.read_bytes() for path in (archive / HOST).rglob("*") if path.is_file()}


def test_it_verifies(release, archive, run):
    expected = pinned(release, "archive.json")["verification"]
    assert expected["ok"] and expected["files"] == len(copies(archive)) > 0
    assert list(changed_values(expected, agentspoor.verify(archive).to_dict())) == []
    assert run("verify", archive).returncode == 0


def test_a_changed_byte_is_noticed(archive):
    path, content = min(copies(archive).items())
    path.write_bytes(content.replace(b"a", b"b", 1))
    verification = agentspoor.verify(archive)
    assert not verification.ok
    assert [changed.name for changed in verification.changed] == [path.name]


def test_it_gives_the_same_answers(release, archive):
    expected = pinned(release, "archive.json")["answers"]
    assert expected and all(answer["records"] for answer in expected.values())
    present = {words: answer_from(archive, words) for words in expected}
    assert list(changed_values(expected, present)) == []


def test_another_host_can_be_added(archive, tmp_path):
    before = copies(archive)
    home = shutil.copytree(archive / ARCHIVED_HOME, tmp_path / "home")
    result = agentspoor.archive(home, out=archive, host="second-host")
    assert (result.complete, result.added, result.files) == (True, len(before), 2 * len(before))
    verification = agentspoor.verify(archive)
    assert (verification.ok, verification.hosts) == (True, (HOST, "second-host"))
    assert copies(archive) == before


def test_its_own_files_can_grow_and_be_rewritten(archive, tmp_path):
    # The archived home is on no machine, so point the archive at one that the test can change.
    home = shutil.copytree(archive / ARCHIVED_HOME, tmp_path / "home")
    shutil.rmtree(archive / HOST)
    shutil.copytree(home, archive / f"{HOST}{home}")
    manifest = archive / "agentspoor-archive.json"
    manifest.write_text(manifest.read_text().replace(str(HOME), str(home)))
    before = copies(archive)

    growing, rewritten = sorted(home.glob(".claude/projects/*/*.jsonl"))[:2]
    growing.write_bytes(growing.read_bytes() + b'{"type":"summary","summary":"later on"}\n')
    earlier = rewritten.read_bytes()
    rewritten.write_bytes(earlier.partition(b"\n")[2])
    result = agentspoor.archive(home, out=archive, host=HOST)

    assert (result.complete, result.added, result.grown, result.rewritten) == (True, 0, 1, 1)
    assert result.unchanged == len(before) - 2
    assert agentspoor.verify(archive).ok
    assert (archive / f"{HOST}{growing}").read_bytes() == growing.read_bytes()
    assert (archive / f"{HOST}{rewritten}.v1").read_bytes() == earlier
