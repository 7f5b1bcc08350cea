"""Each harness's own way to write and to edit a file. All of them worked in another clone."""

import harness_antigravity as antigravity
import harness_claude as claude
import harness_codex as codex
import harness_copilot as copilot
import harness_cursor as cursor
import harness_gemini as gemini
import harness_lingtai as lingtai
import harness_openclaw as openclaw
import harness_opencode as opencode
import harness_pi as pi
import pytest
from harness_stores import STORES

from trace_project import AFTER, BEFORE, SUM, TAIL, TAX

TILL = "src/till.py"
PATH = f"/work/shop/{TILL}"
OLD, NEW = SUM + TAIL, SUM + TAX + TAIL
ADDED = codex.patch(f"*** Add File: {TILL}", *(f"+{line}" for line in BEFORE.splitlines()))
UPDATED = codex.patch(f"*** Update File: {TILL}", "@@", f" {SUM}+{TAX} {TAIL.rstrip()}")
PATCHED = f"Success. Updated the following files:\nM {TILL}\n"


def claude_lines():
    return [
        claude.user("Fix the till"),
        *claude.use("first", "Write", {"file_path": PATH, "content": BEFORE}),
        *claude.use("second", "Edit", {"file_path": PATH, "old_string": OLD, "new_string": NEW}),
    ]


def claude_code(home):
    claude.transcript(home, claude.CODE, claude_lines(), cwd="/work/shop")


def claude_desktop(home):
    claude.transcript(home, claude.DESKTOP, claude_lines(), cwd="/work/shop")
    claude.desktop(home)


def claude_cowork(home):
    folder = claude.cowork(home)
    claude.transcript(folder, claude.INNER, claude_lines(), cwd="/work/shop")
    claude.audit(folder, claude_lines())


def codex_rollout(home, first, second, answer):
    calls = [first, codex.output("first", answer), second, codex.output("second", answer)]
    opening = [codex.header(codex.ROOT), *codex.turn("t1", "Fix the till")]
    codex.rollout(home, codex.ROOT, opening + calls)


def codex_patches(home):
    first = codex.custom("first", "apply_patch", ADDED)
    codex_rollout(home, first, codex.custom("second", "apply_patch", UPDATED), PATCHED)


def codex_shell(home):
    first = codex.call("first", "exec_command", cmd=f"cat > {TILL} <<'EOF'\n{BEFORE}EOF")
    second = codex.call("second", "shell", command=["apply_patch", UPDATED])
    codex_rollout(home, first, second, "Process exited with code 0\nOutput:\n")


def codex_scripts(home):
    first = codex.custom("first", "exec", f"await tools.apply_patch({ADDED!r})")
    script = f"const patch = {UPDATED!r};\ntext(await tools.apply_patch(patch));"
    codex_rollout(home, first, codex.custom("second", "exec", script), "Script completed\n")


def copilot_tools(home):
    copilot.session(
        home,
        *copilot.request("first", "create", {"path": PATH, "file_text": BEFORE}),
        copilot.complete("first"),
        *copilot.request("second", "edit", {"path": PATH, "old_str": OLD, "new_str": NEW}),
        copilot.complete("second"),
    )


def copilot_patches(home):
    first = [*copilot.request("first", "apply_patch", ADDED), copilot.complete("first")]
    second = [*copilot.request("second", "apply_patch", UPDATED), copilot.complete("second")]
    copilot.session(home, *first, *second)


CURSOR_CALLS = [
    ("first", "Write", {"path": PATH, "contents": BEFORE}),
    ("second", "StrReplace", {"path": PATH, "old_string": OLD, "new_string": NEW}),
]


def cursor_chat(home):
    calls = [block for own in CURSOR_CALLS for block in cursor.answered(*own, "Done.")]
    cursor.chat(home, cursor.CHAT, cursor.query("Fix the till"), *calls)


def cursor_transcript(home):
    prompt = cursor.query("Fix the till", "Monday, Mar 2, 2026, 10:00 AM (UTC)")
    calls = [cursor.tool(name, **arguments) for _, name, arguments in CURSOR_CALLS]
    cursor.transcript(home, f"{cursor.CHAT}/{cursor.CHAT}", prompt, *calls)


def cursor_composer(home):
    write = cursor.ran(
        "first", "write", {"file_path": PATH, "contents": BEFORE}, status="completed"
    )
    change = {"file_path": PATH, "old_string": OLD, "new_string": NEW}
    edit = cursor.ran("second", "search_replace", change, status="completed")
    cursor.ide(home, cursor.composer(cursor.COMPOSER, cursor.typed("Fix the till"), write, edit))


def antigravity_steps(home, tool, change):
    antigravity.conversation(
        home,
        antigravity.PARENT,
        antigravity.prompt("Fix the till"),
        antigravity.response(("write_to_file", {"TargetFile": PATH, "CodeContent": BEFORE})),
        antigravity.result(),
        antigravity.response((tool, {"TargetFile": PATH, **change})),
        antigravity.result(),
    )


def antigravity_edit(home):
    change = {"TargetContent": OLD, "ReplacementContent": NEW}
    antigravity_steps(home, "replace_file_content", change)


def antigravity_chunks(home):
    chunks = [{"TargetContent": OLD, "ReplacementContent": NEW}]
    antigravity_steps(home, "multi_replace_file_content", {"ReplacementChunks": chunks})


def lingtai_run(home):
    folder = home / lingtai.FOLDER
    lingtai.lead(folder, *lingtai.dispatch("call_run", ["em-0a0a"], 0))
    change = {"file_path": PATH, "old_string": OLD, "new_string": NEW}
    write = lingtai.native("first", "file", "write", {"file_path": PATH, "content": BEFORE})
    lingtai.daemon(
        folder, "em-0a0a", *write, *lingtai.native("second", "file", "edit", change), at=2
    )


def gemini_tools(home):
    write = gemini.call("first", "write_file", {"file_path": PATH, "content": BEFORE})
    change = {"file_path": PATH, "old_string": OLD, "new_string": NEW}
    edit = gemini.call("second", "replace", change)
    gemini.session(home, gemini.user("Fix the till"), gemini.answer(write), gemini.answer(edit))


def opencode_session(home, *calls):
    answers = (opencode.answer(opencode.tool(*call)) for call in calls)
    whole = opencode.session(opencode.SESSION, opencode.user("Fix the till"), *answers)
    opencode.database(home, whole)


def opencode_tools(home):
    write = "first", "write", {"filePath": PATH, "content": BEFORE}
    change = {"filePath": PATH, "oldString": OLD, "newString": NEW}
    opencode_session(home, write, ("second", "edit", change))


def opencode_patches(home):
    first = "first", "apply_patch", {"patchText": ADDED}
    opencode_session(home, first, ("second", "apply_patch", {"patchText": UPDATED}))


def pi_lines():
    return [
        pi.user("Fix the till"),
        pi.call("first", "write", path=PATH, content=BEFORE),
        pi.result("first", "write"),
        pi.call("second", "edit", path=PATH, edits=[{"oldText": OLD, "newText": NEW}]),
        pi.result("second", "edit"),
    ]


def pi_tools(home):
    pi.session(home, *pi_lines())


def openclaw_tools(home):
    openclaw.session(home, openclaw.SESSION, *pi_lines())


WAYS = {
    claude_code: "claude-code",
    claude_desktop: "claude-desktop",
    claude_cowork: "claude-cowork",
    codex_patches: "codex",
    codex_shell: "codex",
    codex_scripts: "codex",
    copilot_tools: "copilot",
    copilot_patches: "copilot",
    cursor_chat: "cursor",
    cursor_transcript: "cursor",
    cursor_composer: "cursor",
    antigravity_edit: "antigravity",
    antigravity_chunks: "antigravity",
    lingtai_run: "lingtai",
    gemini_tools: "gemini-cli",
    opencode_tools: "opencode",
    opencode_patches: "opencode",
    pi_tools: "pi",
    openclaw_tools: "openclaw",
}


def test_no_harness_is_left_out():
    assert set(WAYS.values()) == set(STORES)


@pytest.mark.parametrize("build", WAYS)
def test_a_write_and_an_edit_each_get_their_lines(empty, build):
    build(empty.store.home)
    empty.store.wait(days=1, hours=2)
    empty.commit(files={TILL: AFTER})
    spans = empty.trace(TILL)
    assert [(s.start, s.end, s.basis) for s in spans] == [
        (1, 2, "exact"),
        (3, 3, "exact"),
        (4, 4, "exact"),
    ]
    before, edit, after = (span.finding for span in spans)
    assert (before.call_id, before.line) == (after.call_id, after.line)
    assert (before.call_id, before.line) != (edit.call_id, edit.line)
    assert (before.harness, edit.harness) == (WAYS[build],) * 2
    assert edit.prompt.text in ("Fix the till", "Prompt before call_run")


def test_a_patch_of_two_files_gives_each_its_own_lines(shop):
    both = codex.patch("*** Add File: notes.txt", f"+{TAX.rstrip()}", f"*** Update File: {TILL}",
                       "@@", f" {TAIL}+REGIONS = load_regions()")  # fmt: skip
    failed = codex.output("second", "apply_patch verification failed: no such lines")
    calls = [codex.custom("first", "apply_patch", both), codex.output("first", PATCHED)]
    calls += [codex.custom("second", "apply_patch", UPDATED), failed]
    codex.rollout(shop.store.home, codex.ROOT, [codex.header(codex.ROOT), *calls])
    shop.store.wait(days=1, hours=2)
    shop.commit(files={"notes.txt": TAX, TILL: AFTER + "REGIONS = load_regions()\n"})
    assert shop.writers(commit="HEAD") == ["first", None, "first"]
