"""A question that was not understood is not a miss."""

import json
import sys
from datetime import UTC, datetime, timedelta

import harness_cursor as cursor
import pytest

import agentspoor
from agentspoor._archive import writing
from agentspoor._cli import _run
from agentspoor._model.times import parse_when

SCRIPT = "if true; then\n\techo  done >> log.txt\nfi"


@pytest.fixture
def home(store):
    store.session("Go.").bash(SCRIPT)
    return store.home


@pytest.mark.parametrize(
    "command", [["who", "x"], ["grep", "-l", "x"], ["blame", "x"], ["secrets"]]
)
def test_a_miss_among_no_transcripts_is_not_conclusive(run, tmp_path, command):
    (tmp_path / "notes.txt").write_text("Nothing here.")
    done = run(*command, tmp_path)
    assert (done.returncode, "no transcript was searched" in done.stderr) == (3, True)


def test_a_miss_in_an_unfinished_archive_is_not_conclusive(run, store, home, tmp_path, monkeypatch):
    out = tmp_path / "out"
    agentspoor.archive(home, out=out)
    assert run("who", "later", out).returncode == 1
    store.session("later")
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(
            writing._Update, "_apply", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
        )
        agentspoor.archive(home, out=out)
    done = run("who", "later", out)
    assert (done.returncode, "did not finish" in done.stderr) == (3, True)
    agentspoor.archive(home, out=out)
    assert run("who", "absent", out).returncode == 1


@pytest.mark.parametrize("command", [["who", "echo"], ["grep", "-l", "echo"], ["blame", "log.txt"]])
@pytest.mark.parametrize("flag", [["--tool", "bsah"], ["--outcome", "denied"], ["--since", "1h"]])
def test_a_miss_says_when_filters_removed_hits(run, home, command, flag):
    done = run(*command, *flag, home)
    assert (done.returncode, f"{flag[0]} removed 1 hit" in done.stderr) == (1, True)


def test_filters_are_not_blamed_for_a_true_miss_or_named_on_a_hit(run, home):
    assert "removed" not in run("who", "absent", "--tool", "bsah", home).stderr
    assert "removed" not in run("who", "done", "--role", "did", home).stderr


def test_ids_ignore_case(store, run):
    for _ in range(9):
        store.new_id()
    main = store.session("Go.")
    main.spawn("ab1").bash("make")
    asked = main.session.upper()
    assert asked != main.session
    assert len(list(agentspoor.who("make", store.home, session_id=asked))) == 1
    assert agentspoor.locate(asked[:8], store.home).session_id == main.session
    assert "make" in run("show", asked, "--agent", "AB1", store.home).stdout


@pytest.mark.parametrize("cwd", ["/work/x/../app", "/work/./app/", "/work//app"])
def test_cwd_is_normalised(home, cwd):
    assert len(list(agentspoor.who("echo", home, cwd=cwd))) == 1


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2026-09-01 10:20:30 UTC", "2026-09-01T10:20:30"),
        ("~2026-09-01 10:20:30 UTC", "2026-09-01T10:20:30"),
        ("2026/09/01", "2026-09-01T00:00"),
        ("2026/9/1 7:05", "2026-09-01T07:05"),
        ("20260901", "2026-09-01T00:00"),
        ("20260901T1020Z", "2026-09-01T10:20"),
        ("2026-09-01+02:00", "2026-08-31T22:00"),
        ("2026-09-01 10:00 -0530", "2026-09-01T15:30"),
        ("2026-09-01 10:00 UTC+2", "2026-09-01T08:00"),
        ("2026-09-01t10:00:00.123456789z", "2026-09-01T10:00:00.123456"),
        ("@1788256800", "2026-09-01T10:00"),
    ],
)
def test_times(text, meant):
    assert parse_when(text, "--since") == datetime.fromisoformat(meant).replace(tzinfo=UTC)


@pytest.mark.parametrize(("text", "hours"), [("2 days", 48), ("3 Hours ago", 3), ("1 week", 168)])
def test_ages(text, hours):
    age = datetime.now(UTC) - parse_when(text, "--since")
    assert round(age / timedelta(hours=1)) == hours


def test_an_end_takes_in_all_of_its_day_or_printed_second():
    first, last = (parse_when("yesterday", "", end_of_day=end) for end in (False, True))
    assert datetime.now(UTC).date() - first.date() == timedelta(1)
    assert last - first == timedelta(1, 0, -1)
    assert parse_when("2026-09-01 10:20:30 UTC", "", end_of_day=True).microsecond == 999_999


@pytest.mark.parametrize(
    "text",
    ["1801011200", "7", "2026", "12340506", "01/02/2026", "1M", "2026-09-01 10:00 PST",
     "2026-09-01T10:00:00 02:00", "2026-09-01x10", "-2d"],
)  # fmt: skip
def test_an_unclear_time_is_refused(text):
    with pytest.raises(agentspoor.UsageError, match="--until: cannot read"):
        parse_when(text, "--until")


def test_an_undated_record_is_judged_by_the_dates_around_it(store):
    main = store.session()
    main.raw({"type": "summary", "summary": "melon first"})
    main.user("Go.")
    main.raw({"type": "summary", "summary": "melon between"})
    main.user("Again.", timestamp="2026-09-01T10:00:00.000Z")
    main.raw({"type": "summary", "summary": "melon last"})

    def found(**period):
        return [hit.snippet[6:] for hit in agentspoor.grep("melon", store.home, **period)]

    assert found(since="2026-06-01") == ["between", "last"]
    assert found(until="2026-06-01") == ["first", "between"]
    assert found(since="2026-10-01") == found(until="2026-01-01") == []


def test_an_estimated_time_does_not_pass_every_since(tmp_path):
    asked = cursor.query("Go", "Thursday, Apr 2, 2026, 3:04 PM (UTC)")
    cursor.transcript(tmp_path, cursor.CHAT, asked, cursor.tool("Shell", command="make"))
    times = ("2026-04-02 18:00", "2026-04-05")
    assert [len(list(agentspoor.who("make", tmp_path, since=time))) for time in times] == [1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "+    echo done >> log.txt \r",
        "if true; then\r\n  echo done >> log.txt\r\nfi\r\n",
        "@@ -1,2 +1,2 @@\n if true; then\n-\techo old\n+\techo done >> log.txt\n fi",
        "echo\u00a0done",
    ],
)
def test_loose_finds_pasted_text_and_a_miss_says_so(run, home, text):
    assert [found.role for found in agentspoor.who(text, home, loose=True)] == ["did"]
    for command in (["who"], ["grep"], ["grep", "-l"]):
        done = run(*command, "-e", text, home)
        assert (done.returncode, "--loose finds it" in done.stderr) == (1, True)


def test_no_hint_where_loose_would_not_help(run, store, home):
    assert "--loose" not in run("who", "echo never", home).stderr
    assert "--loose" not in run("who", "echo done", "--tool", "Edit", home).stderr
    store.session("Go.").bash("echo done")
    assert "--loose" not in run("who", "echo done", home).stderr
    assert run("who", "--loose", "-E", "a b", home).returncode == 2


def test_an_index_changes_no_answer_and_keeps_the_hint(run, store, home):
    store.session("Go.").tool("mcp__a__b", account=481516234200, note='x {"u":"a\\/bcdefg"}')
    questions = [("log.txt  \n", True), ("481516234200", False), ("a/bcdefg", False)]
    before = [agentspoor.grep_files(text, home, loose=loose) for text, loose in questions]
    agentspoor.index.build(home)
    assert [agentspoor.grep_files(text, home, loose=loose) for text, loose in questions] == before
    assert all(before)
    assert "--loose finds it" in run("who", "echo done >> log.txt", home).stderr


def test_a_command_as_we_print_it_is_found(run, store):
    token = "ghp_" + "k3Jd9QzLm2Xv7Bn4Tc8Wy1Rf6Hs5Ga0Pe2Ua"
    main = store.session("Go.")
    main.bash(f"printf 'a\\n'  &&\n\tGH={token} gh api {'very/long/' * 20}")
    shown = run("show", main.session, store.home).stdout.splitlines()[-1]
    printed = shown.split("Bash", 1)[1].removesuffix("  ok").strip()
    assert "[masked:" in printed and printed.endswith("…")
    assert run("who", printed, store.home).returncode == 0


def test_a_pattern_that_starts_with_a_dash_is_pointed_to_e(run, home):
    for text in ("--force", "-rf /", "-force", "- item"):
        done = run("who", text, home)
        assert (done.returncode, "-e" in done.stderr.split()) == (2, True), text


@pytest.mark.parametrize(
    "data",
    [
        b"absent\rlog.txt\r",
        "absent\r\nlog.txt\r\n".encode("utf-16"),
        b"\xef\xbb\xbfabsent\n \n\xef\xbb\xbflog.txt",
        b"log.txt \t\n",
        "done\xa0>>".encode(),
    ],
)
def test_pattern_files_as_people_save_them(run, home, tmp_path, data):
    (tmp_path / "list").write_bytes(data)
    done = run("who", "--json", "-f", tmp_path / "list", home)
    assert [json.loads(line)["role"] for line in done.stdout.splitlines()] == ["did"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("café".encode("cp1252"), "byte 4 is not valid UTF-8"),
        (b"a\n" + "log.txt".encode("utf-16-le"), "NULs"),
        ("log.txt".encode("utf-32"), "NULs"),
    ],
)
def test_a_pattern_file_that_is_no_text_is_refused(run, home, tmp_path, data, cause):
    (tmp_path / "list").write_bytes(data)
    done = run("who", "-f", tmp_path / "list", home)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_text_is_not_expanded_on_windows(store, monkeypatch):
    import click.core

    store.session("Go.").bash("ls ~/$HOME")

    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(click.utils.os, name)

    monkeypatch.setattr(click.core, "os", Windows())
    monkeypatch.setattr(sys, "argv", ["agentspoor", "grep", "-q", "~/$HOME", str(store.home)])
    assert _run() == 0
