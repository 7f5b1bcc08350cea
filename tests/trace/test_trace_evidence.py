"""The repository is evidence: `trace` changes nothing in it, and runs nothing that it names."""

import pytest
from harness_files import snapshot

from trace_project import AFTER, HEAD, TAIL, TAX

TILL = "src/till.py"
PROGRAMS = (
    "core.fsmonitor", "core.pager", "pager.blame", "pager.diff-tree", "diff.external",
    "diff.own.command", "diff.own.textconv", "filter.own.clean", "filter.own.smudge", "gpg.program",
)  # fmt: skip
HOOKS = ("post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc")


@pytest.fixture
def call(shop):
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    shop.commit()
    return call


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks").mkdir()
    return tmp_path / "marks"


def marking(path, marks):
    """A program that only leaves its name in `marks`."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n: > '{marks / path.name}'\n")
    path.chmod(0o755)
    return path


def test_nothing_is_changed_or_run(shop, call, cli, marks, tmp_path):
    (tmp_path / "change.diff").write_text(shop.git("show"))
    shop.commit(files={".gitattributes": "*.py diff=own filter=own\n"})
    for name in PROGRAMS:
        shop.git("config", name, marking(tmp_path / "programs" / name, marks))
    for name in HOOKS:
        marking(shop.folder / ".git/hooks" / name, marks)
    # With a changed file and a stale index, git has reason to use them all.
    shop.save(TILL, AFTER + "# Not committed\n")
    before = snapshot(shop.folder)
    diff = ["--diff", tmp_path / "change.diff"]
    for arguments in ([TILL], ["--commit", "HEAD~"], ["--commit", "HEAD~2..HEAD"], diff):
        assert call in cli(shop, *arguments).stdout
    assert (list(marks.iterdir()), snapshot(shop.folder)) == ([], before)

    for arguments in (["diff"], ["blame", TILL], ["add", "--all"]):
        shop.git(*arguments)
    ran = {"core.fsmonitor", "diff.own.command", "diff.own.textconv", "filter.own.clean", HOOKS[0]}
    assert ran <= {mark.name for mark in marks.iterdir()}


def test_a_partial_clone_fetches_nothing(shop, call, cli, marks, tmp_path):
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = shop.clone(tmp_path / "partial", "--filter=blob:none")
    clone.git("config", "remote.origin.uploadpack", marking(tmp_path / "programs/fetch", marks))
    before = snapshot(clone.folder)
    for arguments in ([TILL], ["--commit", "HEAD"]):
        done = cli(clone, *arguments)
        assert call in done.stdout or (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert (list(marks.iterdir()), snapshot(clone.folder)) == ([], before)


@pytest.mark.parametrize(
    "setting",
    [
        ("blame.ignoreRevsFile", ".git-blame-ignore-revs"),
        ("diff.noprefix", "true"),
        ("color.ui", "always"),
        ("i18n.logOutputEncoding", "UTF-16"),
        ("diff.interHunkContext", "9"),
    ],
    ids=lambda setting: setting[0],
)
def test_settings_do_not_change_the_answer(shop, call, setting):
    shop.git("config", *setting)
    assert (shop.writers(f"{TILL}:3"), shop.writers(commit="HEAD~..")) == ([call], [call])


def test_an_attribute_cannot_hide_a_files_lines(shop):
    shop.commit(files={".gitattributes": "*.py -diff\n"})
    call = shop.agent().edit(TILL, HEAD, "import surprising_module\n" + HEAD)
    shop.commit()
    assert shop.writers(commit="HEAD") == [call]


def test_gits_variables_do_not_lead_to_another_repository(shop, call, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other.git"))
    assert shop.writers(commit="HEAD") == [call]
