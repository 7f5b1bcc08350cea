"""`agentspoor runs` as a user runs it."""

import json

import pytest
from run_folders import TOKEN, event, failure, make_run


def test_list_shows_each_column(tmp_path, run):
    make_run(tmp_path, state="running", current_tool="shell", last_output="halfway\nthere")
    done = run("runs", "list", cwd=tmp_path)
    row = " ".join(done.stdout.splitlines()[-1].split())
    assert row == "em-4c1d running lingtai 1m30s+ 2 shell tidy the changelog halfway there"
    assert done.returncode == 0


def test_list_as_json_keeps_a_damaged_run_and_accounts_for_it(tmp_path, run):
    make_run(tmp_path, "em-000a")
    make_run(tmp_path, "em-000b", files={"daemon.json": ""})
    done = run("runs", "list", tmp_path, "--json")
    assert [json.loads(line)["state"] for line in done.stdout.splitlines()] == ["done", "unknown"]
    assert json.loads(done.stderr)["errors"][0]["path"].endswith("em-000b/daemon.json")


def test_an_empty_folder_says_so(tmp_path, run):
    done = run("runs", "list", tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert "no LingTai runs below" in done.stderr


def test_check_puts_state_and_error_before_result_and_artifacts(tmp_path, run):
    make_run(tmp_path, **failure("disk on fire"), files={"result.txt": "got halfway"})
    done = run("runs", "check", "em-4c1d", tmp_path)
    places = [done.stdout.index(t) for t in ("failed", "disk on fire", "got halfway", "Artifacts")]
    assert (done.returncode, places) == (0, sorted(places))


def test_more_is_shown_only_on_request(tmp_path, run):
    files = {
        ".prompt": "be brief",
        "history/chat_history.jsonl": [{"role": "assistant", "text": "on my way"}],
        "logs/token_ledger.jsonl": [{"input": 31337}],
    }
    folder = make_run(tmp_path, events=[event("cli_output", text="warming up")], files=files)
    extras = {"prompt": "be brief", "history": "my way", "ledger": "31337", "events": "warming"}
    for option in extras:
        shown = run("runs", "check", folder, f"--{option}").stdout
        assert [name for name, text in extras.items() if text in shown] == [option]


def test_a_native_call_is_shown_once_and_a_denial_is_kept(tmp_path, run):
    arguments = {"tool_args": {"command": "make tidy"}}
    events = [
        event("tool_call", args_preview="make tidy"),
        event("daemon_tool_call_normalized", **arguments),
        event("daemon_tool_call", **arguments),
        event("daemon_tool_call_denied"),
    ]
    shown = run("runs", "check", make_run(tmp_path, events=events), "--events").stdout
    assert (shown.count("make tidy"), "daemon_tool_call_denied" in shown) == (1, True)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_output_is_masked_and_inert(tmp_path, run, form):
    nasty = f"\x1b[2J\x9b\u202e {TOKEN}"
    files = {"result.txt": nasty, ".prompt": nasty, "\x1b[2J.txt": ""}
    fields = dict.fromkeys(("task", "backend", "current_tool", "last_output"), nasty)
    events = [event(nasty, text=nasty)]
    folder = make_run(tmp_path, **failure(nasty), **fields, events=events, files=files)
    for command in (["list", tmp_path], ["check", folder, "--events", "--prompt"]):
        shown = run("runs", *command, *form).stdout
        assert "em-4c1d" in shown
        assert not any(text in shown for text in ("\x1b", "\x9b", "\u202e", TOKEN[:12]))
    assert TOKEN in run("runs", "check", folder, "--reveal", *form).stdout


def test_exit_statuses(tmp_path, run):
    names = ["em-1-20260301-100000-aaaaaa", "em-1-20260302-100000-bbbbbb"]
    for name in names:
        make_run(tmp_path, name, handle="em-1")
    ambiguous = run("runs", "check", "em-1", tmp_path)
    assert (ambiguous.returncode, ambiguous.stderr.split()[-2:]) == (2, names)
    assert run("runs", "check", "em-9999", tmp_path).returncode == 1
    assert run("runs", "list", tmp_path / "absent").returncode == 2
