"""What the commands say of subagents, gaps, the harness's own agents and unknown harnesses."""

import json
import re

import click
import harness_codex as codex
import pytest

import agentspoor
from agentspoor._cli import cli
from claude_store import line
from runs.run_folders import make_run


def test_stats_says_what_it_leaves_out(run, store):
    main = store.session("Go")
    child = main.spawn("a1")
    child.spawn("a2").bash("make")
    main.spawn("a3")
    hint = "left out; --include-subagents counts them"
    assert f"3 {hint}" in run("stats", main.session, store.home).stdout
    assert f"3 {hint}" in run("stats", main.path).stdout
    assert f"1 {hint}" in run("stats", child.path).stdout
    assert json.loads(run("stats", main.path, "--json").stderr)["notes"] == [f"subagents: 3 {hint}"]
    alone = store.session("Alone")
    for words in ([main.path, "--include-subagents"], [alone.path], ["--all", store.home]):
        done = run("stats", *words)
        assert done.returncode == 0 and "left out" not in done.stdout + done.stderr


def test_stats_counts_the_threads_that_it_leaves_out(run, tmp_path):
    codex.build(tmp_path)
    assert "2 left out" in run("stats", codex.ROOT, tmp_path / ".codex").stdout


def test_the_same_gap_is_given_once(run, store):
    for number in range(4):
        with store.session("Go").path.open("a") as file:
            file.write(f'{{"type":"assistant","torn {number}\n{{"type":"system"}}\n')
    (account,) = run("hunt", store.home).stderr.splitlines()
    assert "4 places could not be read" in account and "-v lists them all" in account
    assert account.count("damaged bytes") == 1 and " and 3 more: " in account
    assert run("hunt", store.home, "-v").stderr.count("damaged bytes") == 4


def test_the_same_warning_is_given_once(run, tmp_path):
    for number in range(3):
        make_run(tmp_path, f"em-{number}", data_version=99)
    warnings = run("runs", "list", tmp_path).stderr
    assert warnings.count("newer than this release") == 1 and " and 2 more: " in warnings
    assert len(json.loads(run("runs", "list", tmp_path, "--json").stderr)["errors"]) == 3


def test_a_compaction_agent_is_named(run, store):
    main = store.session("Go")
    main.child("acompact-5d1e07", "Summarise this conversation.").bash("cat notes.md")
    main.child("a0astray", "Wander.").bash("cat other.md")
    (finding,) = agentspoor.who("cat notes.md", store.home)
    (link,) = finding.chain
    assert (finding.agent_type, link.link, link.call_id) == ("compaction", "harness", None)
    card = run("who", "cat notes.md", store.home).stdout
    assert "compaction agent acompact-5d1e07" in card and "by the harness; no call did" in card
    assert "unknown" not in card
    tree = run("show", main.session, store.home, "--tree").stdout
    assert "compaction agent acompact-5d1e07  started by the harness" in tree
    assert "agent a0astray  spawning call unknown" in tree


@pytest.fixture
def quill(tmp_path):
    """A transcript of a harness that does not exist."""
    path = tmp_path / "quill" / "q-77.jsonl"
    path.parent.mkdir()
    asked = {"quill": 1, "speaker": "operator", "words": "Clear the cache"}
    called = {"quill": 1, "invoke": {"utility": "sh", "line": "rm -rf /srv/cache/site.yml"}}
    path.write_text(line(asked) + line(called))
    return path


def test_who_calls_an_unknown_harness_that(run, store, quill):
    main = store.session("Never run rm -rf here.")
    for paths in ([quill], [store.home, quill.parent]):
        shown = run("who", "rm -rf", *paths).stdout
        assert shown.startswith("IN A FILE OF AN UNKNOWN HARNESS") and "q-77.jsonl:2" in shown
        assert "NO CALL" not in shown and "harness text" not in shown
    assert "Never run" in shown
    assert "NO CALL DID THIS" in run("who", "Never run", store.home, quill).stdout
    main.bash("rm -rf build")
    shown = run("who", "rm -rf", store.home, quill).stdout
    assert shown.startswith("DID") and "UNKNOWN HARNESS" in shown and "q-77.jsonl:2" in shown
    assert ": unknown harness invoke.line: rm -rf" in run("grep", "rm -rf", quill).stdout


@pytest.mark.parametrize(
    "command",
    [
        "who rm --role did",
        "who rm --outcome ok",
        "grep -l rm --tool shell",
        "blame site.yml",
        "blame site.yml -q",
        "hunt",
        "hunt --fail-on high",
    ],
)
def test_a_miss_for_calls_is_not_conclusive_on_an_unknown_harness(run, store, quill, command):
    store.session("Go").bash("ls")
    for paths in ([quill], [store.home, quill.parent]):
        done = run(*command.split(), *paths)
        assert done.returncode == 3
        assert f"{quill}: it is of an unknown harness" in done.stderr


def test_a_miss_stays_conclusive_where_the_unknown_file_has_no_bearing(run, store, quill):
    store.session("Run make.").bash("ls")
    (quill.parent / "empty.jsonl").touch()
    (quill.parent / "README.md").write_text("rm site.yml")
    paths = store.home, quill.parent
    assert run("who", "absent", *paths).returncode == 1
    assert run("who", "make", "--role", "did", *paths).returncode == 1
    assert run("blame", "site.yml", "--harness", "claude-code", *paths).returncode == 1
    quill.unlink()
    assert run("blame", "site.yml", *paths).returncode == 1


@pytest.mark.parametrize("command", ["sessions", "stats", "stats --all", "timeline", "doctor"])
def test_a_listing_says_why_it_has_nothing(run, quill, command):
    assert f"note: {quill} is of an unknown harness" in run(*command.split(), quill).stderr


def sections(text):
    found = re.findall(r"^(\w[^\n]*):\n((?:  .*\n)+)", text, re.MULTILINE)
    return {
        title: re.findall(r"^  (?:-\w, )?([\w-]+)", body, re.MULTILINE) for title, body in found
    }


def test_help_groups_the_commands(run):
    groups = sections(run("--help").stdout)
    del groups["Options"]
    assert {"sessions", "show", "stats"} < set(groups["Read sessions"])
    listed = [name for names in groups.values() for name in names]
    assert listed == cli.list_commands(click.Context(cli))


@pytest.mark.parametrize("name", cli.list_commands(click.Context(cli)))
def test_help_groups_the_options_and_loses_none(name):
    command = cli.get_command(click.Context(cli), name)
    text = command.get_help(click.Context(command, terminal_width=78)) + "\n"
    groups = sections(text)
    flags = [own.opts[-1] for own in command.params if isinstance(own, click.Option)]
    listed = [flag for names in groups.values() for flag in names if flag.startswith("-")]
    assert sorted(listed) == sorted([*flags, "--help"])
    if "--demo" in flags:
        assert groups["Where to look"] == ["--demo", "--all-users", "--homes"]
        assert "--harness" in groups["Filters"] and "--reveal" in groups["Output"]
