"""What `blame` can be asked about: folders, globs, several files, and paths as people give them."""

import harness_codex as codex
import pytest

import agentspoor


def targets(file, store, **options):
    return [change.target for change in agentspoor.blame(file, store.home, **options)]


@pytest.fixture
def edited(store):
    main = store.session("Go.")
    for name in ("conf/a.yml", "conf/deep/b.cfg", "config/c.cfg", "app/[id].tsx"):
        main.tool("Write", file_path=f"/work/app/{name}", content="x")
    return store


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("conf/", ["a.yml", "b.cfg"]),
        ("conf", ["a.yml", "b.cfg"]),
        ("/work/app/conf", ["a.yml", "b.cfg"]),
        ("conf/**", ["a.yml", "b.cfg"]),
        ("*.cfg", ["b.cfg", "c.cfg"]),
        ("**/*.cfg", ["b.cfg", "c.cfg"]),
        ("conf/*.cfg", []),
        ("conf/**/*.cfg", ["b.cfg"]),
        ("/work/*/config/?.cfg", ["c.cfg"]),
        ("*.{yml,tsx}", ["a.yml", "[id].tsx"]),
        ("app/[id].tsx", ["[id].tsx"]),
        (["a.yml", "c.cfg", "conf/a.yml"], ["a.yml", "c.cfg"]),
        ("file:///work/app/conf/a.yml", ["a.yml"]),
        ("con", []),
    ],
)
def test_folders_globs_and_lists(edited, asked, names):
    assert [target.rpartition("/")[2] for target in targets(asked, edited)] == names


def test_each_file_that_one_call_changes_in_a_folder_is_a_finding(store):
    store.session("Go.").bash("touch conf/a conf/b other; cp conf/a conf/c")
    assert sorted(targets("conf/", store)) == [f"/work/app/conf/{name}" for name in "abc"]


def test_a_call_from_inside_the_folder_need_not_name_it(store):
    lines = [codex.header(codex.ROOT), *codex.turn("t", "Go"), *codex.shell("c1", "touch x.txt")]
    codex.rollout(store.home, codex.ROOT, lines)
    assert targets("shop/", store) == targets("/work/shop", store) == ["/work/shop/x.txt"]


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf .github",
        "rm -rf /work/app",
        "cd .github && rm -r workflows",
        "mv .github/workflows /tmp/x",
        "sed -i s/a/b/ .github/*/*.yml",
        "find . -name '*.yml' -delete",
        'echo a > .github/workflows/"ci".yml',
        "touch .github/workflows/ci.{json,yml}",
        "touch .github/workflows/{cd,ci}.yml",
    ],
)
def test_a_relative_path_finds_what_the_absolute_one_does(store, command):
    store.session("Go.").bash(command)
    name = ".github/workflows/ci.yml"
    assert targets(name, store) == targets(f"/work/app/{name}", store) != []


def test_a_relative_path_is_also_taken_from_the_current_folder(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store.session("Go.").bash(f"rm -rf {tmp_path}")
    assert targets("notes.txt", store) == targets(".", store) == [str(tmp_path)]


@pytest.mark.parametrize("command", ["rm -rf build", "find . -name '*.pyc' -delete", "rm */x.o"])
def test_a_sweep_of_other_files_is_no_change(store, command):
    store.session("Go.").bash(command)
    assert targets(["Makefile", "/work/app/Makefile"], store, possible=True) == []


def test_a_folder_in_the_home_takes_its_files_along(store):
    store.session("Go.").bash("rm -rf ~/.ssh")
    assert targets("/home/dev/.ssh/config", store) == [".ssh"]


@pytest.mark.parametrize("place", [":12", ":12-20", ":12:4", "#L12"])
def test_a_line_is_answered_for_its_file(edited, place):
    changes = agentspoor.blame(f"conf/a.yml{place}", edited.home)
    assert len(list(changes)) == 1
    assert "whole file" in changes.account.notes[0]


def test_a_path_in_another_clone_gets_a_hint(edited, run):
    done = run("blame", "/Users/kim/code/shop/conf/a.yml", edited.home)
    assert done.returncode == 1
    assert "/work/app/conf/a.yml" in done.stderr and "blame conf/a.yml" in done.stderr
    assert "clone" not in run("blame", "/work/app/conf/a.yml", edited.home).stderr


def test_a_miss_points_to_possible_and_is_not_called_conclusive(edited, run):
    done = run("blame", "absent.txt", edited.home)
    assert (done.returncode, "--possible" in done.stderr) == (1, True)
    assert "conclusive" not in done.stderr


def test_quiet_and_several_files(edited, run):
    hit = run("blame", "-q", "-e", "absent", "-e", "a.yml", edited.home)
    miss = run("blame", "-q", "absent", edited.home)
    assert [(d.returncode, d.stdout + d.stderr) for d in (hit, miss)] == [(0, ""), (1, "")]
    assert run("blame").returncode == 2


@pytest.mark.parametrize(
    ("command", "asked"),
    [
        ("echo a > /c/Users/dev/App/Gate.conf", r"C:\Users\dev\app\gate.conf"),
        ("echo a > /mnt/c/Users/dev/app/gate.conf", r"c:\Users\dev\app\gate.conf"),
        ("echo a > gate.conf", "/c/Users/dev/app/gate.conf"),
        ("echo a > gate.conf", r"app\GATE.conf"),
    ],
)
def test_spellings_of_a_windows_path(store, command, asked):
    store.session("Go.", cwd=r"C:\Users\dev\app").bash(command)
    assert len(targets(asked, store)) == 1


@pytest.mark.parametrize(
    "command",
    ["rm -rf ../app", "rm -rf ../*", "cd .. && rm -r *", "rm -rf /w*", "rm -r /*", "rm -rf '/'"],
)
def test_a_sweep_from_another_folder(store, command):
    store.session("Go.", cwd="/work/other").bash(command)
    (change,) = agentspoor.blame("/work/app/conf/site.yml", store.home)
    assert (change.effect, change.possible) == ("delete", False)
