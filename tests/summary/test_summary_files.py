import harness_codex as codex
import pytest

import agentspoor

REFUSAL = "Permission to use Write has been denied."


def counts(summary):
    return {own.path: (own.effect, own.calls, own.added, own.removed) for own in summary.files}


def test_edits_add_up_and_kept_lines_do_not_count(main, summarise):
    main.tool("Write", "File created successfully at: a.py", file_path="a.py", content="1\n2\n3\n")
    main.tool("Edit", file_path="/work/app/a.py", old_string="1\n2\n3", new_string="0\n2\n4\n5")
    main.tool("Read", file_path="/work/app/b.py")
    (file,) = summarise().files
    assert (file.path, file.calls, file.added, file.removed) == ("/work/app/a.py", 2, 6, 2)
    assert not (file.estimated or file.inferred or file.uncertain)
    assert [(at.path, at.line) for at in file.locations] == [(main.path, 2), (main.path, 4)]


def test_the_result_says_what_a_write_replaced(main, summarise):
    call = main.call("Write", file_path="/work/app/a.py", content="same\nnew\nsame\n")
    patch = [{"lines": [" same", "-old", "-older", "+new", " same"]}]
    main.result(call, toolUseResult={"type": "update", "structuredPatch": patch})
    (file,) = summarise().files
    assert (file.added, file.removed, file.estimated) == (1, 2, False)


def test_a_write_over_unknown_text_is_an_estimate(main, summarise):
    main.tool("Write", "Updated.", file_path="/work/app/a.py", content="one\ntwo\n")
    (file,) = summarise().files
    assert (file.added, file.removed, file.estimated) == (2, 0, True)


def test_commands_change_files_too(main, summarise):
    main.bash("echo x >> log.txt && sed -i s/a/b/ conf.ini && rm -rf build && mv a.txt /srv/b.txt")
    found = counts(summary := summarise())
    assert found["/work/app/log.txt"] == ("write", 1, 1, 0)
    assert found["/work/app/conf.ini"] == ("write", 1, None, None)
    assert found["/work/app/build"] == ("delete", 1, None, None)
    assert found["/work/app/a.txt"][0] == "move"
    assert all(file.inferred for file in summary.files)


def test_a_script_that_the_session_wrote_is_followed(main, summarise):
    main.tool("Write", file_path="/tmp/fix.sh", content="#!/bin/sh\nrm /etc/app.conf\n")
    main.bash("sh /tmp/fix.sh")
    assert counts(summarise())["/etc/app.conf"][0] == "delete"


def test_what_did_not_work_changed_nothing(main, summarise):
    main.tool("Edit", "String not found", True, file_path="a.py", old_string="a", new_string="b")
    main.tool("Write", REFUSAL, True, file_path="b.py", content="b")
    summary = summarise()
    assert summary.files == ()
    assert [call.target for call in (*summary.failed, *summary.denied)] == ["a.py", "b.py"]


def test_what_may_have_worked_is_listed_as_uncertain(main, summarise):
    main.bash("echo x > a.txt; false", "Exit code 1", error=True)
    main.call("Write", file_path="/work/app/b.txt", content="b")
    summary = summarise()
    assert [(own.path[-5:], own.uncertain) for own in summary.files] == [
        ("a.txt", True),
        ("b.txt", True),
    ]
    assert summary.unknown_calls == 1


def test_lines_of_an_unconfirmed_call_are_not_added_to_confirmed_ones(main, summarise):
    main.tool("Edit", file_path="a.py", old_string="a", new_string="b")
    main.call("Edit", file_path="a.py", old_string="b", new_string="c\nd\ne")
    (file,) = summarise().files
    assert (file.calls, file.added, file.estimated, file.uncertain) == (2, 1, True, False)


def test_a_file_in_the_home_is_not_taken_for_the_projects(main, summarise, run, store):
    main.bash("rm ~/.ssh/config")
    main.tool("Write", file_path="~/.ssh/config", content="a")
    main.bash("touch .ssh/config")
    main.bash('touch "$OTHER/notes"')
    paths = ["~/.ssh/config", "/work/app/.ssh/config", "notes"]
    assert [(own.path, own.calls) for own in summarise().files] == list(
        zip(paths, (2, 1, 1), strict=True)
    )
    shown = run("summary", main.session, store.home).stdout
    assert "  ~/.ssh/config (" in shown and "  .ssh/config (" in shown and "  …/notes (" in shown


def test_a_later_effect_that_is_not_proven_shows_as_that(main, summarise):
    main.tool("Write", file_path="a", content="a")
    main.bash("rm a; make", "Exit code 2", error=True)
    assert [(own.effect, own.uncertain) for own in summarise().files] == [("delete", True)]


def test_each_file_of_a_patch(tmp_path):
    patch = codex.patch(
        *("*** Add File: new.py", "+one", "+two"),
        *("*** Update File: old.py", "@@", " kept", "--- not a header", "+fresh"),
        "*** Delete File: gone.py",
    )
    done = codex.output("call_p", "Success. Updated the following files:\nA new.py")
    lines = [*codex.turn("t", "Go"), codex.custom("call_p", "apply_patch", patch), done]
    codex.rollout(tmp_path, codex.ROOT, [codex.header(codex.ROOT), *lines])
    assert counts(agentspoor.summary(codex.ROOT, tmp_path)) == {
        "/work/shop/new.py": ("write", 1, 2, 0),
        "/work/shop/old.py": ("write", 1, 1, 1),
        "/work/shop/gone.py": ("delete", 1, None, None),
    }


def test_the_lines_agree_with_the_harness_own_count(shared):
    """Its `cost-state` record counts what its edit tools added and removed."""
    summary = agentspoor.summary("11111111", shared / "recorded" / "home")
    edited = [file for file in summary.files if not file.inferred]
    assert (sum(own.added for own in edited), sum(own.removed for own in edited)) == (4, 1)
    assert summary.cost_usd == pytest.approx(0.0252)
