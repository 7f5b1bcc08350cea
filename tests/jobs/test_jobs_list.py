import json
import pickle
import shutil

import pytest
from jobs_machine import PROVIDER_SECRET, TOKEN, ago, json_lines, session_of

import agentspoor
from agentspoor import jobs


def test_state_liveness_and_status_are_separate(machine, run):
    machine.claude()
    worker = machine.daemon().run("aaaa0001", "done", status="idle")
    machine.job("aaaa0002", "working", createdAt=ago(days=3))
    done = run("jobs", "list", "--json")
    assert [(j["id"], j["state"], j["alive"], j["status"], j["pid"]) for j in json_lines(done)] == [
        ("aaaa0001", "done", True, "idle", worker.pid),
        ("aaaa0002", "working", False, None, None),
    ]
    assert (done.returncode, done.stderr) == (0, "")


def test_ended_jobs_need_all(machine, run):
    machine.job("aaaa0001", "done", output={"result": "Twelve tests pass."})
    machine.job("aaaa0002", "hibernating")
    (machine.jobs / "aaaa0003").mkdir()
    assert [(job.id, job.state) for job in jobs.list()] == [("aaaa0002", "hibernating")]
    assert "1 finished job not shown" in run("jobs", "list").stderr
    row = next(r for r in run("jobs", "list", "--all").stdout.splitlines() if "aaaa0001" in r)
    assert " ".join(row.split()) == (
        "aaaa0001 done no - 2h invoice tests /srv/invoices Twelve tests pass."
    )
    assert len(jobs.list(all=True)) == 2


def test_no_config_folder_is_no_jobs(machine, run):
    shutil.rmtree(machine.config)
    done = run("jobs", "list")
    assert (done.returncode, done.stdout) == (0, "")
    assert "no jobs in" in done.stderr
    wrong = run("jobs", "list", "--config-dir", machine.config)
    assert wrong.returncode == 2 and "is not a folder" in wrong.stderr


@pytest.mark.parametrize("content", [b"", b'{"state": "wor', b"[1]", b"\xff\x00\xfe"])
def test_a_broken_state_is_reported_and_the_rest_listed(machine, run, content):
    machine.job("aaaa0001").write_bytes(content)
    machine.job("aaaa0002")
    done = run("jobs", "list", "--json")
    assert {job["id"]: bool(job["problem"]) for job in json_lines(done)} == {
        "aaaa0001": True,
        "aaaa0002": False,
    }
    assert done.returncode == 0 and "job aaaa0001: cannot read state.json" in done.stderr


def test_fields_of_the_wrong_type_are_null(machine):
    machine.job("aaaa0001", 7, name=[], createdAt="soon", updatedAt=1e99, sessionId={}, output=3)
    job = jobs.show("aaaa0001")
    assert {job.state, job.name, job.started, job.updated, job.session_id, job.result} == {None}


@pytest.mark.parametrize("has_claude", [True, False])
def test_interactive_sessions_are_listed(machine, has_claude):
    if has_claude:
        machine.claude()
    process = machine.process("claude")
    machine.register("bbbb0001", process, "interactive", status="waiting", waitingFor="a dialog")
    [session] = jobs.list()
    assert (session.id, session.kind, session.alive) == ("bbbb0001", "interactive", True)
    assert (session.status, session.waiting_for) == ("waiting", "a dialog")
    process.kill()
    process.wait()
    assert jobs.list() == []


@pytest.mark.parametrize("reply", [{"status": 1, "err": "no such option"}, {"out": "3 agents"}])
def test_a_claude_that_cannot_list_is_a_warning(machine, reply):
    machine.claude(agents=reply)
    machine.daemon().run("aaaa0001")
    with pytest.warns(jobs.JobWarning, match="claude agents"):
        assert [job.alive for job in jobs.list()] == [True]


def test_a_hung_daemon_leaves_liveness_unknown(machine):
    machine.daemon(delivery="never")
    machine.job("aaaa0001")
    machine.job("aaaa0002")
    with pytest.warns(jobs.JobWarning, match="no answer") as caught:
        assert [job.alive for job in jobs.list()] == [None, None]
    assert [warning.category for warning in caught].count(jobs.JobWarning) == 1


def test_config_dir_picks_the_socket_and_reaches_claude(machine, run, tmp_path):
    machine.claude()
    machine.job("aaaa0001")
    other = shutil.copytree(machine.config, tmp_path / "other")
    default, own = machine.daemon(), machine.daemon(machine.socket_path(other))
    assert run("jobs", "list", "--config-dir", "other/", cwd=tmp_path).returncode == 0
    assert (len(default.requests), len(own.requests)) == (0, 1)
    assert machine.claude_calls()[0]["config"] == str(other)


def test_the_variable_names_the_config_folder(machine, monkeypatch, tmp_path):
    machine.job("aaaa0001")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(machine.config.rename(tmp_path / "moved")))
    assert jobs.show("aaaa").path == tmp_path / "moved/jobs/aaaa0001"


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize("command", [["list", "-a"], ["show", "a"], ["clean", "--dry-run"]])
def test_output_is_masked_and_inert(machine, run, command, as_json):
    text = f"\x1b]0;x\x07\x9b\ud83d {TOKEN}"
    machine.job("aaaa0001", "done", name=text, detail=text, cwd=text, intent=text, output=text)
    plain, revealed = (run("jobs", *command, *as_json, *more) for more in ([], ["--reveal"]))
    assert TOKEN[:10] not in plain.stdout and TOKEN[:10] in revealed.stdout
    for text in (plain.stdout, revealed.stdout):
        assert text.replace("\n", "").isprintable() and PROVIDER_SECRET not in text


def test_show(machine, run):
    machine.job("aaaa0001", "done", output=f"First line\nThe key is {TOKEN}")
    transcript = machine.transcript(session_of("aaaa0001"))
    job = jobs.show(session_of("aaaa0001"))
    assert job.transcript == transcript and job.started.tzinfo
    assert TOKEN not in job.result and TOKEN in jobs.show("aaaa", reveal=True).result
    assert pickle.loads(pickle.dumps(job)) == job
    assert json_lines(run("jobs", "show", "aaaa", "--json")) == [job.to_dict()]
    assert "result       First line\n             The key is" in run("jobs", "show", "a").stdout


def test_wrong_ids(machine, run):
    machine.job("aaaa0001")
    machine.job("aaaa0002")
    with pytest.raises(FileNotFoundError):
        jobs.show("ffff")
    with pytest.raises(agentspoor.AmbiguousIdError) as caught:
        jobs.show("aaaa")
    assert caught.value.candidates == ("aaaa0001", "aaaa0002")
    assert [run("jobs", "show", name).returncode for name in ("ffff", "", "../x")] == [1, 2, 2]


def test_recorded_jobs(machine, shared):
    recorded = shared / "recorded"
    machine.claude(agents={"out": (recorded / "daemon/agents-after.json").read_text()})
    found = jobs.list(all=True, config_dir=recorded / "home/.claude")
    assert [(job.id, job.state, job.alive, job.status, job.result) for job in found] == [
        ("09ca28e2", "stopped", False, None, None),
        ("e0a83d19", "done", True, "idle", "one commit so far."),
    ]
    assert all(job.transcript.stem == job.session_id for job in found)


def test_the_stand_in_daemon_answers_as_recorded(machine, shared):
    lines = (shared / "recorded/daemon/control-socket.txt").read_text().splitlines()
    daemon = machine.daemon()
    daemon.run("09ca28e2")
    for request, reply in zip(lines[::2], lines[1::2], strict=True):
        answer, expected = daemon.answer(json.loads(request[2:])), json.loads(reply[2:])
        daemon.wait()
        for prose in ("error", "serverVersion"):
            answer.pop(prose, None)
            expected.pop(prose, None)
        assert answer == expected
