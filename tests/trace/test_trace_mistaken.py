"""Calls that have a line in their text, and did not write it."""

import harness_codex as codex
import pytest

from trace_project import AFTER, BEFORE, HEAD, SUM, TAIL, TAX, Project, per_line

TILL = "src/till.py"
LOG = "    audit_log.record(basket, amount)\n"


def test_a_rewrite_whose_result_shows_a_persons_line(shop):
    thread, path = shop.agent().thread, str(shop.save(TILL, AFTER + LOG))
    call = thread.call("Write", file_path=path, content=AFTER + LOG)
    thread.result(call, toolUseResult={"type": "update", "filePath": path, "originalFile": AFTER})
    shop.commit()
    assert shop.writers(commit="HEAD") == [None, call]


def test_an_edit_that_a_later_rewrite_shows_to_have_been_discarded(shop):
    shop.agent().edit(TILL, TAIL, TAX + TAIL)
    thread, path = shop.agent().thread, str(shop.folder / TILL)
    call = thread.call("Write", file_path=path, content=AFTER)
    thread.result(call, toolUseResult={"type": "update", "filePath": path, "originalFile": BEFORE})
    assert shop.writers(f"{TILL}:3") == [call]


def test_a_rewrite_of_committed_lines_that_a_person_then_indents_anew(shop):
    call = shop.agent().write(TILL, AFTER)
    shop.commit()
    shop.commit(files={TILL: AFTER.replace("    ", "\t")})
    assert shop.writers(TILL) == [None, None, call, None]


def test_a_rewrite_after_a_move_that_is_not_committed(shop):
    agent = shop.agent()
    agent.thread.bash(f"git mv {TILL} src/cash.py")
    (shop.folder / TILL).unlink()
    call = agent.write("src/cash.py", AFTER)
    assert shop.writers("src/cash.py") == [None, None, call, None]


@pytest.mark.parametrize("folder", ["../scratch", "build"])
def test_a_copy_of_the_file(shop, folder):
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    copier = shop.agent()
    copier.thread.tool("Write", file_path=str(shop.folder / folder / TILL), content=AFTER)
    copier.commit("Charge the tax")
    assert shop.writers(commit="HEAD") == [call]


def test_a_line_that_was_taken_out_long_before_a_person_typed_it(shop):
    shop.agent().edit(TILL, TAIL, TAX + TAIL)
    shop.commit()
    shop.agent().edit(TILL, TAX, "")
    shop.commit()
    shop.save(TILL, AFTER)
    assert shop.writers(f"{TILL}:3") == [None]


def test_work_that_was_put_aside_for_a_later_commit_is_still_the_calls(shop):
    agent = shop.agent()
    call = agent.edit(TILL, TAIL, TAX + TAIL)
    agent.edit(TILL, TAX, "")
    shop.commit(files={"README": "A shop.\n"})
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [call]


@pytest.mark.parametrize(
    "command",
    [
        f"grep -vF -f - {TILL} > new.py <<'E'\n{TAX}E\nsed -i 1d {TILL}",
        f"sed -i 's/ $//' {TILL}; sed -i 's/    the_old_line()/{TAX.rstrip()}/' other.py",
        f"git apply <<'E'\n--- a/{TILL}\n+++ b/{TILL}\n@@ -1 +1,2 @@\n {HEAD}+\n"
        f"--- a/old/{TILL}\n+++ b/old/{TILL}\n@@ -1 +1,2 @@\n {SUM}+{TAX}E",
    ],
)
def test_a_command_that_put_the_line_elsewhere(shop, command):
    shop.commit(files={f"old/{TILL}": SUM})
    shop.agent().thread.bash(command)
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [None]


@pytest.mark.parametrize(
    ("written", "now", "is_its"),
    [
        ("total = (price + shipping) * tax_rate", "total = price + (shipping * tax_rate)", False),
        ("assert customer.is_admin(), reason", "assert customer.is_admin, reason", False),
        ("if (customer.is_admin and basket):", "if customer.is_admin and basket:", True),
    ],
)
def test_brackets_that_change_the_meaning_are_no_layout(shop, written, now, is_its):
    call = shop.agent().edit(TILL, TAIL, f"    {written}\n{TAIL}")
    shop.commit(files={TILL: f"{HEAD}{SUM}    {now}\n{TAIL}"})
    assert shop.writers(commit="HEAD") == [call if is_its else None]


def test_one_edit_does_not_get_two_equal_lines(shop):
    call = shop.agent().edit(TILL, HEAD, HEAD + LOG)
    shop.commit(files={TILL: HEAD + LOG + SUM + TAIL + LOG})
    assert shop.writers(commit="HEAD") == [call, None]


@pytest.mark.parametrize(
    ("command", "output", "elsewhere"),
    [
        ("git commit --dry-run -am Tax", "", False),
        ("git commit -m Tax | tail -3", "nothing to commit, working tree clean", False),
        ("git commit -am Tax", "[main 1234abc] Tax", True),
    ],
)
def test_a_call_with_the_commits_subject(shop, tmp_path, command, output, elsewhere):
    project = Project(tmp_path / "blog", shop.store) if elsewhere else shop
    project.agent().thread.bash(command, output)
    shop.store.wait(minutes=5)
    shop.commit("Tax", {TILL: AFTER})
    assert [span.committed_by for span in shop.trace(commit="HEAD")] == [None]


def test_a_patch_that_moves_the_file_takes_nothing_out(shop):
    patch = codex.patch(
        f"*** Update File: {TILL}", "*** Move to: src/cash.py", f" {SUM}+{TAX[:-1]}"
    )
    lines = [codex.header(codex.ROOT), codex.custom("moved", "apply_patch", patch)]
    codex.rollout(shop.store.home, codex.ROOT, lines)
    (shop.folder / TILL).unlink()
    shop.save("src/cash.py", AFTER)
    assert shop.writers("src/cash.py:3") == ["moved"]


def test_other_prefixes_and_a_relative_diff(shop, tmp_path):
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    diff = tmp_path / "change.diff"
    diff.write_text(shop.git("diff", "--src-prefix=old/", "--dst-prefix=new/"))
    assert shop.writers(diff=diff) == [call]
    diff.write_text(shop.git("diff", "--relative=src"))
    assert Project(shop.folder / "src", shop.store).writers(diff=diff) == [call]


def test_a_file_that_is_only_a_byte_order_mark(shop):
    shop.commit(files={"empty.cs": "\ufeff"})
    assert per_line(shop.trace(commit="HEAD")) == [None]


def test_the_middle_of_a_key_in_a_diff_is_masked(shop, cli):
    line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"
    diff = f"--- a/key\n+++ b/key\n@@ -5,0 +6 @@\n+{line}\n"
    assert "[masked]" in cli(shop, "--diff", "-", input=diff).stdout
    assert line in cli(shop, "--diff", "-", "--reveal", input=diff).stdout
