import pytest
from jobs_machine import TOKEN, json_lines

import agentspoor
from agentspoor import jobs


def test_options_reach_claude(machine, run, tmp_path):
    machine.claude()
    for name in ("project", "docs", "-lib", "config"):
        (tmp_path / name).mkdir()
    options = "--cwd project --model opus --agent auditor --permission-mode plan"
    folders = "--add-dir docs --add-dir=-lib --config-dir config"
    done = run("jobs", "spawn", "Fix it", *options.split(), *folders.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "5eed0001\n", "")
    assert machine.claude_calls() == [
        {
            "command": "bg",
            "options": {
                "--bg": True,
                "--model": "opus",
                "--agent": "auditor",
                "--permission-mode": "plan",
                "--add-dir": [str(tmp_path / "docs"), str(tmp_path / "-lib")],
            },
            "operands": ["Fix it"],
            "cwd": str(tmp_path / "project"),
            "config": str(tmp_path / "config"),
        }
    ]


@pytest.mark.parametrize("prompt", ["--model", "-p", "--", "$(id); `id` *", "a\nb", "é 你好"])
def test_a_prompt_is_only_a_prompt(machine, run, prompt):
    machine.claude()
    assert json_lines(run("jobs", "spawn", "--json", "--", prompt)) == [{"id": "5eed0001"}]
    [call] = machine.claude_calls()
    assert (call["options"], call["operands"]) == ({"--bg": True}, [prompt])


@pytest.mark.parametrize("prompt", ["update", "stop", "daemon"])
def test_a_prompt_is_not_a_subcommand(machine, tmp_path, prompt):
    machine.claude()
    assert jobs.spawn(prompt, add_dirs=tmp_path) == "5eed0001"
    [call] = machine.claude_calls()
    assert (call["command"], call["operands"][0].strip()) == ("bg", prompt)


def test_the_default_layout_keeps_its_trust_file(machine):
    machine.claude()
    machine.config.with_name(".claude.json").write_text("{}")
    jobs.spawn("Fix it", config_dir=machine.config)
    assert machine.claude_calls()[0]["config"] is None


def test_a_refusal_is_passed_on(machine, run):
    machine.claude(bg={"status": 1, "err": f"\x1b[31mThis folder is\nnot trusted {TOKEN}\n"})
    done = run("jobs", "spawn", "Fix it")
    assert (done.returncode, done.stdout) == (1, "")
    assert "This folder is not trusted" in done.stderr and TOKEN not in done.stderr


def test_a_warning_is_passed_on(machine):
    machine.claude(bg={"out": "backgrounded · 5eed0002 · 0badf00d\n", "err": "no agent named x"})
    with pytest.warns(jobs.JobWarning, match="no agent named x"):
        assert jobs.spawn("Fix it", agent="x") == "5eed0002"


def test_no_claude_and_no_id(machine):
    with pytest.raises(jobs.JobError) as caught:
        jobs.spawn("Fix it")
    assert caught.value.reason == "no-claude"
    machine.claude(bg={"out": "Hello"})
    with pytest.raises(jobs.JobError, match="no job id: Hello"):
        jobs.spawn("Fix it")


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [
        (" ", {}, "prompt is empty"),
        ("a\0b", {}, "NUL"),
        ("Fix it", {"model": "--print"}, "--model"),
        ("Fix it", {"cwd": "no/such"}, "--cwd"),
        ("Fix it", {"add_dirs": ["no/such"]}, "--add-dir"),
    ],
)
def test_bad_input_starts_nothing(machine, prompt, options, message):
    machine.claude()
    with pytest.raises(agentspoor.UsageError, match=message):
        jobs.spawn(prompt, **options)
    assert not machine.claude_calls()
