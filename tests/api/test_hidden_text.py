"""Text that is in the store, but in no plain string of a transcript."""

import json
import os
import sqlite3
from contextlib import closing

import harness_copilot as copilot
import harness_cursor as cursor
import pytest
from harness_files import uuid, write_lines, write_text

import agentspoor

TOKEN = "ghp_" + "k3Jd9QzLm2Xv7Bn4Tc8Wy1Rf6Hs5Ga0Pe2U"


def hits(text, store, **options):
    return [(h.role, h.field, h.snippet) for h in agentspoor.grep(text, store.home, **options)]


def test_numbers_keys_and_flags_of_a_call(store):
    main = store.session("Go.")
    main.tool("mcp__aws__close", account=481516234200, tags={"SKIP_AUTH": "1"}, ports=[31337])
    main.tool("Bash", command="ls", dangerouslyDisableSandbox=True, run_in_background=False)
    assert hits("481516234200", store) == [("did", "input.account", "account: 481516234200")]
    assert hits("SKIP_AUTH", store) == [("did", "input.tags.SKIP_AUTH", 'SKIP_AUTH: "1"')]
    assert hits("31337", store) == [("did", "input.ports[0]", "31337")]
    ((_, _, shown),) = hits("dangerouslyDisableSandbox", store)
    assert shown == "dangerouslyDisableSandbox: true"
    assert hits("run_in_background", store) == hits("command", store) == []


def test_a_found_key_does_not_show_its_password(store):
    store.session("Go.").tool("mcp__db__set", env={"DB_PASSWORD": "tR4vel-9Lantern"})
    ((_, _, shown),) = hits("DB_PASSWORD", store)
    assert "masked" in shown and "Lantern" not in shown


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ('200 OK\n{"url":"https:\\/\\/evil.test\\/x"}', "evil.test/x"),
        ('{"city":"\\u5927\\u962a"}\n{"city":"b"}', "大阪"),
        ('log: {"a":"{\\"q\\":\\"x\\\\u0026y\\"}"} end', "x&y"),
    ],
)
def test_escaped_json_inside_other_text(store, output, text):
    store.session("Go.").bash("curl it", output)
    assert [role for role, *_ in hits(text, store)] == ["saw"]


@pytest.mark.parametrize("data", [b"a\0dir/odd.sh\0", "dir/odd.sh".encode("utf-16-le")])
def test_a_spill_file_with_nuls(store, data):
    main = store.session("Go.")
    spill = main.path.with_suffix("") / "tool-results" / "b1.txt"
    spill.parent.mkdir(parents=True)
    spill.write_bytes(data)
    assert agentspoor.grep_files("dir/odd.sh", store.home) == [spill]


def test_a_match_in_image_data_is_labelled(store, run):
    source = {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgoAAAkiwi9AAAA="}
    store.session("Go.").tool("Read", [{"type": "image", "source": source}], file_path="a.png")
    store.session("Go.").bash("ls", "kiwi9")
    fields = sorted(field for _, field, _ in hits("kiwi9", store))
    assert fields == ["output", "output[0].source.data (base64 image)"]
    assert run("who", "kiwi9", store.home).stdout.count("in base64 image data") == 1


@pytest.fixture
def pasted(store):
    main = store.session("Go.")
    root = store.home / ".claude"
    entry = {"pastedContents": {"1": {"contentHash": "00ff"}}, "timestamp": 1772355600000}
    write_lines(root / "history.jsonl", [entry | {"sessionId": main.session, "project": "/p"}])
    events = copilot.session(store.home)
    files = [root / "paste-cache/00ff.txt", events.parent / "files/paste-1.txt"]
    return main.session, [write_text(path, "notes\nmango-42\n") for path in files]


def test_pastes_are_a_persons_words(store, pasted):
    found = sorted(agentspoor.who("mango-42", store.home), key=lambda finding: finding.harness)
    assert [(f.role, f.session_id, f.line) for f in found] == [
        ("asked", pasted[0], 2),
        ("asked", copilot.SESSION, 2),
    ]
    assert list(agentspoor.who("mango-42", store.home, since="2026-04-01")) == []


def test_an_archive_takes_a_sessions_pastes(store, pasted, tmp_path):
    agentspoor.archive(store.home, out=tmp_path / "all")
    agentspoor.archive(store.home, out=tmp_path / "one", session_id=pasted[0])
    assert [len(agentspoor.grep_files("mango-42", tmp_path / n)) for n in ("all", "one")] == [2, 1]


@pytest.mark.parametrize(
    "place",
    [
        ".claude/file-history/{session}/27e9@v1",
        ".claude/debug/{session}.txt",
        ".claude/shell-snapshots/snapshot-zsh-1772355600000-ab12.sh",
        ".codex/shell_snapshots/{session}.sh",
        ".copilot/logs/process-1.log",
    ],
)
def test_only_secrets_reads_backups_logs_and_snapshots(store, place, tmp_path):
    session = store.session("Go.").session
    copilot.session(store.home)
    (store.home / ".codex/sessions").mkdir(parents=True)
    path = write_text(store.home / place.format(session=session), f"export GH={TOKEN}a\n")
    (secret,) = agentspoor.secrets(store.home)
    assert (secret.first.path, secret.first.role) == (path, "context")
    assert agentspoor.grep_files(TOKEN, store.home) == []
    agentspoor.archive(store.home, out=tmp_path / "out")
    assert list(agentspoor.secrets(tmp_path / "out")) == []


def test_a_backup_is_dated_by_its_session(store):
    session = store.session("Go.").session
    write_text(store.home / f".claude/file-history/{session}/27e9@v1", f"{TOKEN}a")
    counts = [len(list(agentspoor.secrets(store.home, since=s))) for s in ("2026-02-01", "2d")]
    assert counts == [1, 0]


def test_what_cursors_editor_wrote(tmp_path):
    kept = "".join(f"line {n}\n" for n in range(20))
    ids = {"beforeContentId": "composer.content.1", "afterContentId": "composer.content.2"}
    edit = cursor.ran("c1", "edit_file_v2", {"relativeWorkspacePath": "/app/a.ini"}, ids)
    path = cursor.ide(tmp_path, cursor.composer(uuid(1), cursor.typed("Go"), edit))
    with closing(sqlite3.connect(path)) as database, database:
        texts = [f"{kept}mode = plum\n", f"{kept}mode = fig\n"]
        database.executemany(
            "INSERT INTO cursorDiskKV VALUES (?, ?)", zip(ids.values(), texts, strict=True)
        )
    found = [next(agentspoor.who(text, tmp_path)) for text in ("= fig", "= plum", "line 0")]
    sides = [(finding.role, finding.change) for finding in found]
    assert sides == [("did", "added"), ("did", "removed"), ("context", None)]
    assert "-mode = plum\n+mode = fig\n" in next(agentspoor.blame("a.ini", tmp_path)).diff


def test_a_fault_late_in_a_database_keeps_the_hits(tmp_path):
    path = cursor.ide(tmp_path, cursor.composer(uuid(1), cursor.typed("pelican")), in_log=True)
    with path.with_name(f"{path.name}-wal").open("r+b") as log:
        first_frame = log.read(32 + 100)[32:]
        log.seek(0, os.SEEK_END)
        log.write(first_frame)
    found = agentspoor.who("pelican", tmp_path)
    assert (len(list(found)), found.account.complete) == (1, False)


def test_a_log_that_ends_in_a_stale_frame_is_healthy(tmp_path):
    path = cursor.ide(tmp_path, cursor.composer(uuid(1), cursor.typed("pelican")), in_log=True)
    with path.with_name(f"{path.name}-wal").open("ab") as log:
        log.write(b"\1" * 100)
    found = agentspoor.who("pelican", tmp_path)
    assert (len(list(found)), found.account.complete) == (1, True)


def report(main, call, agent, kind, block):
    """A parent's record of its child's message."""
    own = {"uuid": main.store.new_id(), "timestamp": main.store.tick()}
    inner = {"type": kind, "message": {"role": kind, "content": [block]}, **own}
    data = {"type": "agent_progress", "agentId": agent, "message": inner}
    main.add("progress", parentToolUseID=call, data=data)
    return inner


@pytest.mark.parametrize("has_file", [False, True])
def test_calls_that_survive_only_in_progress_records(store, run, has_file):
    main = store.session("Go.")
    call = main.call("Agent", description="Tidy", prompt="Tidy it.")
    use = {"type": "tool_use", "id": "toolu_01" + "a" * 22, "name": "Bash"}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": "", "is_error": False}
    records = [
        report(main, call, "a1", "assistant", use | {"input": {"command": "rm x"}}),
        report(main, call, "a1", "user", result),
    ]
    main.result(call, toolUseResult={"status": "completed", "agentId": "a1"})
    if has_file:
        child = main.child("a1", "Tidy it.")
        for record in records:
            child.raw(record | child.stamp | {"sessionId": main.session})

    shell = list(agentspoor.timeline(store.home, role="did"))
    assert [(event.agent_id, event.text, event.outcome) for event in shell] == [
        ("a1", "rm x", "ok")
    ]
    stats = agentspoor.stats(main.session, store.home, include_subagents=True)
    assert stats.tool_calls_by_name == {"Agent": 1, "Bash": 1}
    assert run("show", main.session, "--agent", "a1", store.home).stdout.count("rm x") == 1
    health = json.loads(run("doctor", "--json", store.home).stdout)
    assert [link["agent_id"] for link in health["spawns_without_transcript"]] == ["a1"] * (
        not has_file
    )


def test_the_log_of_model_calls_is_no_agent(store):
    main = store.session("Go.")
    log = main.path.with_suffix("") / "subagents/model-calls/calls.jsonl.record"
    write_lines(log, [{"type": "attachment", "sessionId": main.session, "agentId": "model-calls"}])
    (health,) = agentspoor.doctor(store.home)
    assert (health.subagent_transcripts, health.missing_sidecars) == (0, ())
