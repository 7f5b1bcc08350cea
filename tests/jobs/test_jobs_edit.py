import json
import os

import pytest
from jobs_machine import json_lines, session_of

import agentspoor
from agentspoor import jobs

JOB = "aaaa0001"
TITLE = {"type": "ai-title", "aiTitle": "invoice tests"}


def with_file_limit(size):
    """Writes past this size fail, as on a full disk."""
    resource = pytest.importorskip("resource")
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    }


@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_rename_keeps_everything_else(machine, run, mode):
    path = machine.job(JOB, future={"big": 2**70, "cut": "\ud83d", "ratio": 0.1})
    path.chmod(mode)
    before = json.loads(path.read_text())
    [job] = json_lines(run("jobs", "rename", "aaaa", 'Käse "1"', "--json"))
    assert (job["id"], job["name"]) == (JOB, 'Käse "1"')
    expected = before | {"name": 'Käse "1"', "nameSource": "user"}
    assert list(json.loads(path.read_bytes()).items()) == list(expected.items())
    assert path.stat().st_mode & 0o777 == mode
    assert os.listdir(path.parent) == ["state.json"]


def test_a_failed_write_leaves_the_state_whole(machine, run):
    path = machine.job(JOB)
    before = path.read_bytes()
    done = run("jobs", "rename", JOB, "new", **with_file_limit(100))
    assert done.returncode == 1 and "state.json is unchanged" in done.stderr
    assert path.read_bytes() == before and os.listdir(path.parent) == ["state.json"]


def test_rename_keeps_an_update_made_meanwhile(machine, monkeypatch):
    machine.job(JOB)
    monkeypatch.setattr(os, "fsync", lambda _: machine.job(JOB, "done", createdAt=0, updatedAt=0))
    jobs.rename(JOB, "new")
    job = jobs.show(JOB)
    assert (job.name, job.state) == ("new", "done")


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "\x1b[2J", "\udcff"])
def test_bad_names(machine, name):
    machine.job(JOB)
    with pytest.raises(agentspoor.UsageError, match="one line"):
        jobs.rename(JOB, name)


def test_a_broken_or_linked_state_is_not_rewritten(machine, tmp_path):
    path = machine.job(JOB)
    outside = path.rename(tmp_path / "state.json")
    path.symlink_to(outside)
    (machine.jobs / "aaaa0002").symlink_to(tmp_path)
    machine.job("aaaa0003").write_text("{")
    for job_id in (JOB, "aaaa0002", "aaaa0003"):
        with pytest.raises(jobs.JobError, match="cannot rename"):
            jobs.rename(job_id, "new")
    assert json.loads(outside.read_text())["name"] == "invoice tests"


@pytest.mark.parametrize(("word", "written"), [("Red", "red"), ("reset", "default")])
@pytest.mark.parametrize("torn", [b"", b'{"type":"assis'])
def test_color_appends_one_whole_line(machine, run, word, written, torn):
    machine.job(JOB)
    path = machine.transcript(session_of(JOB), TITLE)
    path.write_bytes(before := path.read_bytes() + torn)
    done = run("jobs", "color", "aaaa", word, "--json")
    assert json_lines(done) == [{"id": JOB, "color": written}]
    *kept, added, end = path.read_bytes().split(b"\n")
    assert (kept, end) == (before.splitlines(), b"")
    assert json.loads(added) == {
        "type": "agent-color",
        "agentColor": written,
        "sessionId": session_of(JOB),
    }


def test_color_picks_at_random(machine):
    machine.job(JOB)
    path = machine.transcript(session_of(JOB))
    picked = [jobs.color(JOB) for _ in range(30)]
    assert len(set(picked)) > 1 and "default" not in picked
    assert [json.loads(line)["agentColor"] for line in path.read_text().splitlines()] == picked


def test_color_leaves_no_half_line(machine, run):
    machine.job(JOB)
    path = machine.transcript(session_of(JOB), TITLE)
    before = path.read_bytes()
    done = run("jobs", "color", JOB, "red", **with_file_limit(len(before) + 10))
    assert done.returncode == 1 and path.read_bytes() == before


def test_color_writes_only_inside_projects(machine, tmp_path):
    outside = tmp_path / "notes.jsonl"
    outside.touch()
    machine.job(JOB, linkScanPath=str(outside))
    link = machine.transcript(session_of(JOB))
    link.unlink()
    link.symlink_to(outside)
    with pytest.raises(jobs.JobError, match="no transcript"):
        jobs.color(JOB, "red")
    with pytest.raises(agentspoor.UsageError, match="use red, blue"):
        jobs.color(JOB, "mauve")
    assert outside.read_bytes() == b""


@pytest.mark.parametrize("number", ["1e400", "-1e400", "NaN"])
def test_rename_never_writes_invalid_json(machine, number):
    path = machine.job(JOB, future="NUMBER")
    path.write_text(before := path.read_text().replace('"NUMBER"', number))
    with pytest.raises(jobs.JobError, match="number that cannot be written back"):
        jobs.rename(JOB, "new")
    assert path.read_text() == before
