"""`--state` and `--follow`: each alert comes once, and none is lost."""

import json
import os
import queue
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager

import harness_codex as codex
import pytest
from hunt_rules import FORCE, READ_KEY, UPLOAD, rule

import agentspoor
from agentspoor._joins import ledger

COMMAND = [sys.executable, "-m", "agentspoor", "hunt", "--json"]


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state" / "hunt.db"


@pytest.fixture
def news(store, state):
    def news(**options):
        # A file that was written in this tick of the clock is always read again.
        time.sleep(0.05)
        results = agentspoor.hunt(store.home, state=state, **options)
        found = [(alert.call_id, alert.update) for alert in results]
        news.account = results.account
        return found

    return news


def test_only_what_is_new_is_read_and_reported(store, news):
    old, live = store.session("Go."), store.session("Go.")
    first, second = old.bash(FORCE), live.bash(FORCE)
    assert news() == [(first, False), (second, False)]
    assert news() == []
    assert (news.account.bytes, news.account.complete) == (0, True)
    third = live.bash(FORCE)
    assert news() == [(third, False)]
    assert news.account.files == 1


def test_a_result_that_comes_later_is_an_update_with_the_same_id(store, state):
    main = store.session("Go.")
    call = main.call("Bash", command=FORCE)
    (early,) = agentspoor.hunt(store.home, state=state)
    main.say("Waiting.")
    assert list(agentspoor.hunt(store.home, state=state)) == []
    main.result(call)
    (late,) = agentspoor.hunt(store.home, state=state, reveal=True)
    assert (early.outcome, early.update, late.outcome, late.update) == (
        "unknown",
        False,
        "ok",
        True,
    )
    assert late.alert_id == early.alert_id
    assert list(agentspoor.hunt(store.home, state=state)) == []


def test_an_update_comes_even_if_the_filter_would_hide_its_outcome(store, news):
    main = store.session("Go.")
    call = main.call("Bash", command=FORCE)
    assert news(outcome="ok,unknown") == [(call, False)]
    main.result(call, "The user doesn't want to proceed with this tool use.", error=True)
    assert news(outcome="ok,unknown") == [(call, True)]


def test_a_rewrite_repeats_nothing_and_hides_nothing(store, news):
    main = store.session("Go.")
    harmless, known = main.bash("git push -u origin first"), main.bash(FORCE)
    assert news() == [(known, False)]
    before = main.path.stat()
    main.path.write_text(main.path.read_text().replace("push -u", "push -f"))
    os.utime(main.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert main.path.stat().st_size == before.st_size
    assert news() == [(harmless, False)]
    records = main.records
    main.path.unlink()
    moved = store.projects / "-moved" / main.path.name
    moved.parent.mkdir()
    moved.write_text("\n\n" + "".join(json.dumps(record) + "\r\n" for record in records))
    assert news() == []
    moved.write_text(moved.read_text().replace("--force origin topic", "--force origin other"))
    assert news() == [(known, False)]


def test_a_half_written_call_is_read_again(store, news):
    main = store.session("Go.")
    call = main.call("Bash", command=FORCE)
    whole = main.path.read_bytes()
    main.path.write_bytes(whole[: whole.index(b"origin")])
    for _ in range(2):
        assert (news(), news.account.complete) == ([], False)
    main.path.write_bytes(whole)
    assert (news(), news.account.complete) == ([(call, False)], True)


def test_a_sequence_spans_runs(store, news):
    main = store.session("Go.")
    main.spawn("a1").bash(READ_KEY)
    assert news(level="critical") == []
    sent = main.bash(UPLOAD)
    assert news(level="critical") == [(sent, False)]
    main.say("Done.")
    assert news(level="critical") == []


def test_a_wider_question_reads_old_files_again(store, news, rule_file):
    main = store.session("Go.")
    early, listed = main.bash(FORCE), main.bash("ls")
    assert news(since="2026-06-01") == news(since="2026-07-01") == []
    assert news.account.files == 0
    assert news() == [(early, False)]
    assert news(rules=rule_file(rule("ls", {"program": "ls"}, commands=True))) == [(listed, False)]


def test_alerts_that_were_not_all_taken_come_again(store, state, news):
    main = store.session("Go.")
    both = [(main.bash(FORCE), False) for _ in range(2)]
    with agentspoor.hunt(store.home, state=state) as results:
        next(results)
    assert news() == both


@pytest.mark.parametrize("ending", ["kill", "closed pipe"])
def test_a_run_that_ends_while_writing_loses_nothing(store, state, news, ending):
    main = store.session("Go.")
    every = [(main.bash(FORCE), False) for _ in range(400)]
    with subprocess.Popen([*COMMAND, store.home, "--state", state], stdout=subprocess.PIPE) as run:
        # The rest does not fit in the pipe, so the run cannot have finished.
        assert json.loads(run.stdout.readline())["call_id"] == every[0][0]
        run.kill() if ending == "kill" else run.stdout.close()
    assert news() == every
    assert news() == []


def test_the_file_is_private_and_holds_no_transcript_text(store, state, news):
    main = store.session("A private wish.")
    main.bash(READ_KEY)
    main.bash(FORCE)
    assert len(news()) == 2
    assert [path.stat().st_mode & 0o777 for path in state.parent.iterdir()] == [0o600]
    assert not any(text in state.read_bytes() for text in (b"wish", b"ed25519", b"origin"))


def test_a_state_file_of_format_1_still_holds(store, state, news):
    """Its ids and tables are those that released versions wrote."""
    main = store.session("Go.")
    main.bash(FORCE)
    new = main.bash(FORCE)
    state.parent.mkdir()
    with closing(sqlite3.connect(state)) as db:
        db.executescript("""
            PRAGMA application_id = 1936748402; PRAGMA user_version = 1;
            CREATE TABLE alerts (id TEXT PRIMARY KEY, outcome TEXT, reason TEXT) WITHOUT ROWID;
            CREATE TABLE files (path BLOB PRIMARY KEY, version INTEGER) WITHOUT ROWID;
            CREATE TABLE steps (session BLOB, path BLOB, PRIMARY KEY (session, path)) WITHOUT ROWID;
            CREATE TABLE question (digest BLOB, since INTEGER);
            INSERT INTO alerts VALUES ('4408bf87a016f416fcb8d2fdd0fd16f1', 'ok', NULL);
        """)
    assert news() == [(new, False)]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not a state file"),
        ("CREATE TABLE t (a)", "not a state file"),
        ("CREATE TABLE t (a); PRAGMA application_id=1936748402; PRAGMA user_version=2", "upgrade"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, script, message):
    path = tmp_path / "other"
    if script:
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    else:
        path.write_text("My notes.\n")
    before = path.read_bytes()
    with pytest.raises(agentspoor.UsageError, match=message):
        agentspoor.hunt(demo=True, state=path)
    assert path.read_bytes() == before


def test_two_runs_do_not_share_a_file_at_once(state, monkeypatch):
    monkeypatch.setattr(ledger, "_PATIENCE", 0)
    with (
        agentspoor.hunt(demo=True, state=state),
        pytest.raises(agentspoor.AgentspoorError, match="another hunt"),
    ):
        agentspoor.hunt(demo=True, state=state)


@contextmanager
def following(*arguments):
    """Gives a function that waits for the next alert, for much less than a full sweep takes."""
    lines = queue.Queue()
    with subprocess.Popen([*COMMAND, "--follow", *arguments], stdout=subprocess.PIPE) as run:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in run.stdout])
        reader.start()

        def upcoming():
            alert = json.loads(lines.get(timeout=30))
            return alert["call_id"], alert["update"]

        try:
            yield upcoming
        finally:
            run.kill()
            reader.join()
    assert lines.empty()


def test_follow(store, tmp_path):
    main = store.session("Go.")
    old = main.bash(FORCE)
    with following(store.home) as upcoming:
        assert upcoming() == (old, False)
        call = main.call("Bash", command=FORCE)
        assert upcoming() == (call, False)
        main.result(call)
        assert upcoming() == (call, True)
        call = store.session("New.", slug="-new").spawn("a1").call("Bash", command=FORCE)
        assert upcoming() == (call, False)
        lines = [codex.header(codex.ROOT), *codex.shell("c1", FORCE)]
        codex.rollout(tmp_path / "other", codex.ROOT, lines)
        shutil.move(tmp_path / "other" / ".codex", store.home)
        assert upcoming() == ("c1", False)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_follow_outlives_an_odd_name_and_a_replaced_file(store):
    main = store.session("Go.")
    for path in (store.home, main.path):
        main.path.write_text("")
        call = main.call("Bash", command=FORCE)
        with following(path) as upcoming:
            assert upcoming() == (call, False)
            (main.path.parent / os.fsdecode(b"\xe9.txt")).write_text("x")
            os.replace(shutil.copy(main.path, store.home.parent / "copy"), main.path)
            for _ in range(2):
                call = main.call("Bash", command=FORCE)
                assert upcoming() == (call, False)


def test_follow_goes_on_from_a_state_file(store, state, news):
    main = store.session("Go.")
    main.bash(FORCE)
    assert len(news()) == 1
    missed = main.bash(FORCE)
    with following(store.home, "--state", state) as upcoming:
        assert upcoming() == (missed, False)
