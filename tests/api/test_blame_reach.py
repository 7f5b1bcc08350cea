"""The ways in which agents change a file: inline code, scripts, PowerShell, and unnamed."""

import harness_codex as codex
import pytest

import agentspoor

FILE = "/work/app/conf/site.yml"


def changes(store, file=FILE, **options):
    return list(agentspoor.blame(file, store.home, **options))


def ran(store, file=FILE, **options):
    return [(c.snippet, c.effect) for c in changes(store, file, **options)]


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("python3 -c \"open('conf/site.yml', 'w').write('a')\"", "write"),
        ("python3 -c \"print(open('conf/site.yml').read())\"", None),
        (
            "python - <<'E'\nfrom pathlib import Path\n(Path('conf') / 'site.yml').unlink()\nE",
            "delete",
        ),
        ("python - <<'E'\n# open('conf/site.yml', 'w')\nprint('conf/site.yml')\nE", None),
        ("python -c \"import os; os.open('conf/site.yml', os.O_WRONLY | os.O_CREAT)\"", "write"),
        ("python -c \"import shutil; shutil.rmtree('conf')\"", "delete"),
        ("node -e \"require('fs').writeFileSync('conf/site.yml', 'a')\"", "write"),
        ("node -e \"require('fs').readFileSync('conf/site.yml')\"", None),
        ('perl -e \'open(my $f, ">", "conf/site.yml")\'', "write"),
        ('ruby -e \'File.write("conf/site.yml", "a")\'', "write"),
        ("cat > /tmp/f.sh <<'E'\nrm conf/site.yml\nE\nsh /tmp/f.sh", "delete"),
    ],
)
def test_inline_code(store, command, effect):
    store.session("Go.").bash(command)
    expected = [(effect, True, False)] * bool(effect)
    assert [(c.effect, c.inferred, c.possible) for c in changes(store)] == expected


def test_monitor_runs_a_command(store):
    store.session("Go.").tool("Monitor", command="tail -f log | tee conf/site.yml")
    assert [(c.tool, c.effect) for c in changes(store)] == [("Monitor", "write")]


def test_running_a_script_is_the_change_and_writing_it_is_not(store):
    main = store.session("Go.")
    main.bash("bash fix.sh  # before it exists")
    main.tool("Write", file_path="/work/app/fix.sh", content="echo a >> conf/site.yml\n")
    main.bash("cat fix.sh")
    main.bash("chmod +x fix.sh")
    main.bash("./fix.sh")
    main.tool("Edit", file_path="/work/app/fix.sh", old_string="site", new_string="other")
    main.bash("sh fix.sh")
    (change,) = changes(store)
    assert (change.snippet, change.diff, change.prompt.text) == ("./fix.sh", "+a\n", "Go.")
    assert change.field == "input.command (runs /work/app/fix.sh)"
    # No record spells this name out, so only a reading of every command can come upon it.
    assert [change.snippet for change in changes(store, "other.yml", possible=True)] == [
        "sh fix.sh"
    ]


def test_a_script_can_be_told_its_file(store):
    main = store.session("Go.")
    main.tool("Write", file_path="/tmp/w.py", content="import sys\nopen(sys.argv[1], 'w')\n")
    main.bash("python3 /tmp/w.py conf/site.yml")
    assert ran(store) == [("python3 /tmp/w.py conf/site.yml", "write")]


def test_one_agent_writes_the_script_and_another_runs_it(store):
    main = store.session("Go.")
    main.spawn("a1").tool("Write", file_path="/work/app/x.sh", content="rm conf/site.yml")
    main.spawn("a2").bash("bash x.sh")
    store.session("Elsewhere.").bash("bash x.sh")
    assert [(c.agent_id, c.effect, c.copies) for c in changes(store)] == [("a2", "delete", ())]


def test_a_script_whose_writing_was_refused_changes_nothing(store):
    main = store.session("Go.")
    refusal = "The user doesn't want to proceed."
    main.tool("Write", refusal, True, file_path="/work/app/x.sh", content="rm conf/site.yml")
    main.bash("bash x.sh")
    assert changes(store) == []


def test_a_scripts_write_outweighs_a_read_in_the_same_call(store):
    main = store.session("Go.")
    main.tool("Write", file_path="/work/app/x.sh", content="echo a > conf/site.yml")
    main.bash("cat conf/site.yml; sh x.sh")
    assert [(c.effect, c.copies) for c in changes(store, reads=True)] == [("write", ())]


def test_a_script_that_a_patch_added(store):
    added = codex.patch("*** Add File: x.py", "+import os", "+os.remove('old.log')")
    lines = [codex.header(codex.ROOT), *codex.turn("t", "Go")]
    lines += [codex.custom("p1", "apply_patch", added), *codex.shell("c1", "python x.py")]
    codex.rollout(store.home, codex.ROOT, lines)
    assert ran(store, "old.log") == [("python x.py", "delete")]


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        (r"Set-Content -Path conf\site.yml -Value 'a'", "write"),
        (r"'a' | Out-File $env:USERPROFILE\app\conf\site.yml", "write"),
        (r"Remove-Item -Recurse -Force C:\Users\dev\app\conf", "delete"),
        (r"Get-Content conf\site.yml", None),
    ],
)
def test_powershell(store, command, effect):
    store.session("Go.", cwd=r"C:\Users\dev\app").tool("PowerShell", command=command)
    argv = ["powershell.exe", "-Command", command]
    call = codex.call("c1", "shell", command=argv, workdir=r"C:\Users\dev\app")
    codex.rollout(store.home, codex.ROOT, [codex.header(codex.ROOT), call])
    found = changes(store, r"C:\Users\dev\app\conf\site.yml")
    assert [change.effect for change in found] == [effect] * 2 * bool(effect)
    for change in found:
        assert list(agentspoor.who(change.snippet, change.path))


@pytest.mark.parametrize(
    "command",
    [
        "git reset --hard HEAD~1",
        "cd src && git reset --hard",
        "git checkout .",
        "git stash pop",
        "npx prettier --write .",
        "npx prettier --write 'conf/**'",
        "tar xzf bundle.tgz",
        "unzip -o bundle.zip -d conf",
        "for n in si ap; do echo a > conf/${n}te.yml; done",
        "while read n; do echo a > conf/$n.yml; done < names",
        "echo 'unclosed conf/site.yml",
    ],
)
def test_possible(store, command):
    store.session("Go.").bash(command)
    assert changes(store) == []
    for name in (FILE, "conf/site.yml"):
        assert [change.possible for change in changes(store, name, possible=True)] == [True]


@pytest.mark.parametrize(
    "command", ["git status", "black .", "tar xzf a.tgz -C /tmp/x", "prettier --check .", "ls"]
)
def test_not_possible(store, command):
    store.session("Go.").bash(command)
    store.session("Go.", cwd="/work/other").bash("git reset --hard")
    assert changes(store, possible=True) == []


def test_possible_keeps_the_named_changes_as_they_are(store, run):
    main = store.session("Go.")
    main.bash("git stash && echo a > conf/site.yml")
    main.bash("git stash pop")
    named, unnamed = changes(store, possible=True)
    assert ([named], unnamed.possible) == (changes(store), True)
    assert "write (possible) by" in run("blame", "--possible", FILE, store.home).stdout
