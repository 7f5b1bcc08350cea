"""The result, the artifacts, the tokens and the spawning call, whole or damaged."""

import gzip
import json
import os
import pickle
import shutil

import pytest
from run_folders import NO_TOKENS, TOKEN, event, make_run, problems, write

from agentspoor import runs
from agentspoor.runs import _report


def manifest(*paths, **fields):
    return {"artifacts.json": {"artifacts": [{"path": p, "size": 3} for p in paths], **fields}}


@pytest.mark.parametrize("stored", ["/old/daemons/em-4c1d/", "C:\\old\\daemons\\em-4c1d\\", ""])
def test_stored_paths_resolve_inside_the_folder(tmp_path, stored):
    files = {"result.txt": "all tidy"} | manifest(stored + "result.txt")
    folder = make_run(tmp_path, result_path=stored + "result.txt", files=files)
    report = runs.check(folder)
    assert (report.result, report.result_path) == ("all tidy", folder / "result.txt")
    assert [(a.name, a.size, a.recorded_size) for a in report.artifacts] == [("result.txt", 8, 3)]
    assert report.errors == ()


def test_a_copy_is_read_and_not_the_original(tmp_path):
    original = tmp_path / ".lingtai/planner/daemons/em-4c1d"
    make_run(tmp_path, result_path=str(original / "result.txt"), files={"result.txt": "then"})
    shutil.copytree(original, tmp_path / "copy")
    write(original / "result.txt", "now")
    assert runs.check(tmp_path / "copy").result == "then"


def test_nothing_outside_the_folder_is_read(tmp_path):
    outside = tmp_path / "outside.txt"
    write(outside, "private words")
    escapes = [str(outside), "../../../../outside.txt", "/x/em-4c1d/../y", "link", "a\0b"]
    folder = make_run(tmp_path, result_path=str(outside), files=manifest(*escapes))
    for name in ("link", "result.txt", ".prompt"):
        (folder / name).symlink_to(outside)
    report = runs.check(folder, prompt=True)
    assert (report.result, report.prompt, report.artifacts) == (None, None, ())
    assert sum("points outside" in error.reason for error in report.errors) == len(escapes) + 1


def test_a_truncated_manifest_is_noted_and_the_rest_is_listed(tmp_path, run):
    files = manifest("daemon.json", "gone.txt", truncated=True, artifacts_total=70)
    folder = make_run(tmp_path, files=files | {"followups/1.txt": "later"})
    report = runs.check(folder)
    assert (report.artifacts_truncated, report.artifacts_total) == (True, 70)
    assert report.artifacts[1].size is None
    assert {a.name for a in report.unlisted} == {"followups/1.txt", "logs/events.jsonl"}
    assert "truncated: 2 of 70" in run("runs", "check", folder).stdout


def test_the_listing_is_bounded_and_keeps_the_log(tmp_path):
    files = {f"build/{number}.o": "" for number in range(300)}
    report = runs.check(make_run(tmp_path, state="running", files=files))
    assert (report.artifacts_source, report.artifacts_truncated) == ("listing", True)
    assert len(report.artifacts) == 200
    assert "logs/events.jsonl" in [artifact.name for artifact in report.artifacts]


def test_damaged_and_missing_files_are_named_and_the_rest_is_reported(tmp_path):
    log = json.dumps(event("daemon_start")) + '\n[]\n{"event": "tool_c'
    files = {"artifacts.json": '{"artifa', "logs/events.jsonl": log}
    folder = make_run(tmp_path, result_path="result.txt", result_preview="x" * 200, files=files)
    report = runs.check(folder, events=True, prompt=True, history=True)
    assert (report.state, report.result, report.result_truncated) == ("done", "x" * 200, True)
    assert (report.event_count, report.artifacts_source) == (1, "listing")
    named = problems(report)
    assert named["events.jsonl"] == "line 3 is half-written"
    assert named["artifacts.json"].startswith("half-written or damaged")
    assert named["result.txt"] == named[".prompt"] == named["chat_history.jsonl"]


def test_a_pipe_is_not_opened(tmp_path):
    folder = make_run(tmp_path, files={"logs/events.jsonl": None})
    os.mkfifo(folder / "result.txt")
    named = problems(runs.check(folder))
    assert named == {"result.txt": "not a regular file", "events.jsonl": "the file is missing"}


@pytest.mark.parametrize("junk", [None, True, 10**400, float("nan"), "\ud800", [[]], {"a": {}}])
def test_any_value_in_any_field_gives_a_report(tmp_path, junk, run):
    folder = make_run(tmp_path, state="failed")
    state = json.loads((folder / "daemon.json").read_text())
    keys = [*state, "error", "cli_termination", "result_path", "last_output", "supervisor_pid"]
    for key in keys:
        write(folder / "daemon.json", state | {key: junk})
        assert runs.check(folder).path == folder
    write(folder / "daemon.json", dict.fromkeys(keys, junk))
    write(folder / "logs/events.jsonl", [{"event": junk, "ts": junk, "text": junk}])
    assert run("runs", "check", folder, "--events").returncode == 0
    assert json.loads(run("runs", "check", folder, "--events", "--json").stdout)["event_count"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_gives_the_encoding(tmp_path, encoding):
    folder, said = make_run(tmp_path), event("cli_output", text="naïve")
    line = json.dumps(said, ensure_ascii=False)
    (folder / "logs/events.jsonl").write_bytes(f"\ufeff{line}\r\n".encode(encoding))
    (folder / "result.txt").write_bytes("\ufeffnaïve".encode(encoding))
    report = runs.check(folder, events=True)
    assert (report.events, report.result, report.errors) == ((said,), "naïve", ())


def test_the_two_token_counts_stay_apart(tmp_path):
    used = {"input": 11, "output": 22, "thinking": 0, "cached": 33, "calls": 1}
    report = runs.check(make_run(tmp_path, backend="codex", cli_tokens=used, codex_session_id="t1"))
    assert (report.tokens.input, report.cli_tokens.to_dict()) == (700, used)
    assert report.cli_session_id == "t1"


def test_zeros_from_an_interrupted_cli_are_unknown(tmp_path):
    fields = {"backend": "claude-p", "tokens": NO_TOKENS, "claude_session_id": "s1"}
    report = runs.check(make_run(tmp_path, state="timeout", **fields))
    assert (report.cli_tokens, report.cli_session_id) == (None, "s1")


def test_credentials_are_masked_unless_revealed(tmp_path):
    files = {"result.txt": f"use {TOKEN}", ".prompt": TOKEN, f"{TOKEN}.txt": ""}
    events = [event("daemon_tool_call", tool_args={"input": [{"command": f"echo {TOKEN}"}]})]
    folder = make_run(tmp_path, task=TOKEN, events=events, files=files)
    assert TOKEN not in repr(runs.check(folder, events=True, prompt=True))
    assert TOKEN not in repr(runs.list(tmp_path))
    assert runs.check(folder, reveal=True).result == f"use {TOKEN}"
    assert runs.list(tmp_path, reveal=True)[0].task == TOKEN


def test_a_value_is_masked_by_the_name_it_stands_under(tmp_path):
    env = {"DB_PASSWORD": "k7Qz-plum-92xW", "DB_NAME": "orders"}
    folder = make_run(tmp_path, events=[event("daemon_tool_call", tool_args=env)])
    shown = runs.check(folder, events=True).events[1]["tool_args"]
    assert ("plum" in shown["DB_PASSWORD"], shown["DB_NAME"]) == (False, "orders")


def test_the_cut_in_a_long_result_exposes_no_part_of_a_credential(tmp_path, monkeypatch):
    monkeypatch.setattr(_report, "_LONGEST_TEXT", 100)
    result = "." * 70 + f" {TOKEN} " + "." * 50_000
    report = runs.check(make_run(tmp_path, files={"result.txt": result}))
    assert report.result_truncated
    assert TOKEN[:12] not in report.result


def test_records_pickle_and_checking_writes_nothing(tmp_path):
    folder = make_run(tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    for value in (runs.check(folder, events=True), runs.list(tmp_path)):
        assert pickle.loads(pickle.dumps(value)) == value
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def dispatch(call_id, ids, at=1772359200.5, **result):
    call = {"tool_name": "daemon", "tool_call_id": call_id, "ts": at}
    return [
        call | {"type": "tool_call"},
        call | {"type": "tool_result", "result": {"ids": ids, **result}},
    ]


def spawn_of(tmp_path, log, *name, **fields):
    write(tmp_path / ".lingtai/planner/logs/events.jsonl", log)
    return runs.check(make_run(tmp_path, *name, **fields)).spawn


def test_the_spawning_call_is_the_one_whose_result_names_the_run(tmp_path):
    spawn = spawn_of(tmp_path, dispatch("c1", ["em-0001"]) + dispatch("c2", ["em-2", "em-4c1d"]))
    assert (spawn.call_id, spawn.line, spawn.link) == ("c2", 3, "result")


def test_a_legacy_handle_is_narrowed_by_group_or_time_and_otherwise_left_open(tmp_path):
    name = "em-1-20260301-100000-aaaaaa"
    log = dispatch("c1", ["em-1"], group_id="g1") + dispatch("c2", ["em-1"], group_id="g2")
    assert spawn_of(tmp_path, log, name, handle="em-1", group_id="g2").call_id == "c2"
    tied = spawn_of(tmp_path, log, name, handle="em-1")
    assert (tied.call_id, tied.candidates) == (None, ("c1", "c2"))
    log = dispatch("c1", ["em-1"]) + dispatch("c2", ["em-1"], at=1772400000)
    assert spawn_of(tmp_path, log, name, handle="em-1").call_id == "c1"
    assert spawn_of(tmp_path, log[2:], name, handle="em-1") is None


def test_compressed_logs_are_read(tmp_path):
    history = [{"role": "assistant", "text": "Done."}]
    folder = make_run(tmp_path, files={"history/chat_history.jsonl": history}, turn=0)
    for log in list(folder.glob("*/*.jsonl")):
        log.with_suffix(".jsonl.gz").write_bytes(gzip.compress(log.read_bytes()))
        log.unlink()
    report = runs.check("em-4c1d", tmp_path, history=True)
    assert (report.event_count, list(report.history), report.errors) == (1, history, ())
