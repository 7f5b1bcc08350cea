"""The command line: output, exit status and bad input."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from agentspoor import _cli
from claude_store import Store

AGENTSPOOR = [sys.executable, "-m", "agentspoor"]


@pytest.fixture
def main(store):
    main = store.session("Tidy up.")
    main.bash("make Clean", "cleaned 3 files")
    main.spawn("a1").tool(
        "Edit", file_path="/work/app/a.txt", old_string="x", new_string="make it so"
    )
    return main


def test_the_who_screen(run):
    done = run("who", "Bash(curl:*)", "--demo")
    did, others = done.stdout.split("ONLY SAW, SAID OR ASKED")
    story = [
        "Edit",
        "input.new_string",
        "release build has been red",
        "Repair the",
        "Unblock the",
        ": ok",
    ]
    assert [did.index(part) for part in story] == sorted(did.index(part) for part in story)
    assert "agent-a7c2e5f81b9d4063e.jsonl:4" in did
    assert ("Explore" in did, "Explore" in others) == (False, True)
    assert (done.returncode, done.stderr.count("\n"), "\x1b" in done.stdout) == (0, 1, False)


def test_context_is_only_counted_unless_there_is_nothing_else(store, main, run):
    main.add("attachment", attachment={"note": "make believe"})
    assert "believe" not in run("who", "make", store.home).stdout
    assert "1 context record" in run("who", "make", store.home).stdout
    assert "make believe" in run("who", "believe", store.home).stdout


def test_json_has_the_interfaces_fields(store, main, run):
    done = run("who", "--json", "make it so", store.home)
    finding, account = json.loads(done.stdout), json.loads(done.stderr)
    fields = (
        "role harness session_id agent_id agent_type cwd time path line field call_id tool kind"
    )
    assert finding.keys() >= {*fields.split(), "outcome", "snippet", "chain", "prompt", "copies"}
    assert finding["chain"][0].keys() >= {
        "call_id",
        "agent_id",
        "description",
        "path",
        "line",
        "link",
        "candidates",
    }
    assert finding["prompt"] == {
        "text": "Tidy up.",
        "time": "2026-03-01T09:00:01.000Z",
        "path": str(main.path),
        "line": 1,
        "question": None,
    }
    assert account.keys() >= {"files", "bytes", "filtered", "skipped", "errors", "complete"}


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["make"], 2),
        (["clean"], 1),
        (["-i", "clean"], 2),
        (["-E", r"^clean\w+ \d"], 1),
        (["-e", "Tidy", "-e", "it so"], 2),
        (["-m", "1", "-i", "clean"], 1),
        (['"command":"make'], 0),
        (["--raw", '"command":"make'], 1),
        (["make", "--tool", "edit"], 1),
        (["make", "--tool", "shell"], 1),
        (["-i", "clean", "--role", "saw"], 1),
        (["make", "--subagents-only"], 1),
        (["make", "--include", "agent-*"], 1),
        (["make", "--session-id", "00000001"], 2),
        (["make", "--session-id", "f"], 0),
        (["make", "--cwd", "/work"], 2),
        (["make", "--cwd", "/work/ap"], 0),
        (["make", "--since", "2026-03-01T09:00:04Z"], 1),
        (["make", "--until", "2026-03-01"], 2),
        (["make", "--until", "2026-02-28"], 0),
        (["make", "--since", "9999d"], 2),
    ],
)
def test_grep_options(store, main, run, arguments, count):
    done = run("grep", *arguments, store.home)
    assert (len(done.stdout.splitlines()), done.returncode) == (count, 0 if count else 1)
    assert bool(run("grep", "-l", *arguments, store.home).stdout) == bool(count)


def test_a_filter_that_leaves_no_transcript_is_no_miss(store, main, run):
    assert run("grep", "make", "--harness", "codex", store.home).returncode == 3


def test_grep_forms(store, main, run):
    assert run("grep", "-c", "-i", "clean", store.home).stdout == f"{main.path}:2\n"
    assert run("grep", "-l0", "Tidy", store.home).stdout == f"{main.path}\0"
    assert json.loads(run("grep", "-l", "--json", "Tidy", store.home).stdout) == {
        "path": str(main.path)
    }
    quiet = run("grep", "-q", "make", store.home)
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (0, "", "")
    around = run("grep", "-C1", "make Clean", store.home).stdout.splitlines()
    assert [text.rpartition(": ")[2] for text in around] == [
        "Tidy up.",
        "make Clean",
        "cleaned 3 files",
    ]
    ordered = run("grep", "--sort", "--json", "a", store.home).stdout.splitlines()
    places = [(hit["path"], hit["line"]) for hit in map(json.loads, ordered)]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["who", "x", "/no/such/place"], "/no/such/place"),
        (["who", "", "--demo"], "empty"),
        (["who", "--demo"], "TEXT"),
        (["grep", "-E", "a(b", "--demo"], "a(b"),
        (["grep", "x", "--demo", "--since", "last tuesday"], "last tuesday"),
        (["grep", "x", "--demo", "--since", "1d", "--until", "2d"], "later than"),
        (["grep", "x", "--demo", "--harness", "clod"], "clod"),
        (["grep", "x", "--demo", "--include", "["], "--include"),
        (["grep", "x", "--demo", "-m", "-1"], "--max-count"),
        (["grep", "-f", "/no/such/file", "--demo"], "/no/such/file"),
        (["sessions", "--nonsense"], "--nonsense"),
        (["sessions"], "--demo"),
        (["who", "x"], ".claude"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_a_miss_says_that_it_is_conclusive(store, main, run):
    done = run("who", "absent", store.home)
    assert (done.returncode, done.stdout) == (1, "")
    assert "searched 2 files" in done.stderr
    assert "The miss is conclusive" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--json"], ["--reveal"], ["--color", "always"], ["-E"]])
def test_a_secret_is_never_echoed(store, main, run, flags):
    main.user("Use opensesame for this.")
    main.tool("Write", file_path="/work/opensesame.txt", content="opensesame " * 30)
    for command in ("who", "grep"):
        done = run(command, "--secret", "-f", "-", *flags, store.home, input="opensesame\r\n")
        assert (done.returncode, "[masked:secret]" in done.stdout) == (0, True)
        assert "sesame" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "arguments", [["-E", "opensesame("], ["opensesame", "/no/opensesame"], ["--opensesame"]]
)
def test_a_secret_is_not_echoed_in_errors(run, arguments):
    done = run("who", "--demo", "--secret", *arguments)
    assert (done.returncode, "sesame" in done.stderr) == (2, False)


@pytest.mark.parametrize(
    "command", ["who x", "grep x", "sessions", "timeline", "blame x", "doctor", "stats --all"]
)
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_transcript_text_stays_inert(store, run, command, flags):
    hostile = "x \x1b]0;title\x07 \x9b2J \u202e \r \x7f"
    main = store.session(hostile, cwd=hostile)
    main.spawn("a1", hostile).tool("Write", hostile, file_path="x", content=hostile)
    main.tool(hostile, note=hostile)
    done = run(*command.split(), store.home, *flags)
    assert done.stdout
    assert all(c == "\n" or c.isprintable() for c in done.stdout + done.stderr)
    assert not flags or all(json.loads(text) for text in done.stdout.splitlines())


def test_default_roots_and_all_users(scratch_home, tmp_path, run, monkeypatch):
    Store(scratch_home).session("marker own")
    Store(tmp_path / "moved").session("marker moved")
    Store(tmp_path / "homes/ada").session("marker ada")
    (scratch_home / "notes.jsonl").write_text('{"text": "marker outside the roots"}\n')
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved/.claude"))

    def found(*arguments):
        hits = run("grep", "--json", "marker", *arguments).stdout.splitlines()
        return sorted(json.loads(hit)["snippet"].split()[1] for hit in hits)

    assert found() == ["moved", "own"]
    assert found("--all-users", "--homes", tmp_path / "homes") == ["ada", "moved", "own"]
    assert found(scratch_home, tmp_path / "homes/ada/.claude") == ["ada", "own"]


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    subprocess.run([*AGENTSPOOR, *arguments], stdout=theirs, stderr=subprocess.DEVNULL, check=True)
    try:
        return os.read(ours, 1 << 16)
    finally:
        os.close(ours)
        os.close(theirs)


def test_colour_on_a_terminal_unless_no_color(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    assert b"\x1b[" in on_a_terminal("grep", "-m1", "curl", "--demo")
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b[" not in on_a_terminal("grep", "-m1", "curl", "--demo")


def test_the_progress_bar_waits_for_a_long_scan(monkeypatch, capsys):
    from agentspoor._cli import output, progress

    times = iter([0, 0.1, 2.0])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(times))
    draw = progress.start_bar()
    draw(1, 1000)
    assert capsys.readouterr().err == ""
    draw(50, 4_000_000)
    monkeypatch.undo()
    output.clear_status()
    assert capsys.readouterr().err.endswith("50 files, 4.0 MB, 2.0 MB/s\x1b[K\r\x1b[K")


@pytest.fixture
def streaming(store, main):
    """A grep that has printed its first line and has far more to print than a pipe holds."""
    main.path.write_bytes(main.path.read_bytes() * 20_000)
    with subprocess.Popen(
        [*AGENTSPOOR, "grep", "a", store.home],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # Tests that a shell runs in the background inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline()
        yield process


def test_a_closed_pipe_ends_it_quietly(streaming):
    streaming.stdout.close()
    assert (streaming.wait(30), streaming.stderr.read()) == (0, b"")


def test_ctrl_c(streaming):
    streaming.send_signal(signal.SIGINT)
    errors = streaming.communicate(timeout=30)[1]
    assert (streaming.returncode, b"Traceback" in errors) == (130, False)


def test_a_crash_never_looks_like_a_miss(monkeypatch, capsys):
    monkeypatch.setattr("agentspoor._cli.who.attributed", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["agentspoor", "who", "x", "--demo"])
    assert _cli._run() == 4
    assert "internal error" in capsys.readouterr().err


@pytest.mark.parametrize("command", _cli._COMMANDS)
def test_help_has_examples(run, command):
    assert f"agentspoor {command}" in run(command, "--help").stdout.partition("Example")[2]


def test_completion(run, monkeypatch):
    assert "_AGENTSPOOR_COMPLETE" in run("completion", "bash").stdout
    monkeypatch.setenv("_AGENTSPOOR_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "agentspoor who x --harness cod")
    monkeypatch.setenv("COMP_CWORD", "4")
    assert run().stdout == "plain,codex\n"


def test_a_miss_says_so_if_there_was_nothing_to_search(tmp_path, run):
    assert "check the PATH" in run("who", "absent", tmp_path).stderr
    assert "check the PATH" not in run("who", "absent", "--demo").stderr


@pytest.mark.parametrize(
    "command", ["grep curl -m", "grep curl -C", "who curl --threads", "show 5f3a --tail"]
)
def test_a_huge_count_is_no_limit(run, command):
    assert run(*command.split(), 10**30, "--demo").returncode == 0
