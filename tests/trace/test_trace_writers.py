"""The writer is the call that added the line to that file, worked, and came before the commit."""

import pytest

from trace_project import AFTER, BEFORE, HEAD, REFUSED, SUM, TAIL, TAX, Project, bases

TILL = "src/till.py"


def test_an_edit_gets_the_line_that_it_added_and_not_those_that_it_kept(shop):
    first = shop.head()
    call = shop.agent().edit(TILL, SUM + TAIL, SUM + TAX + TAIL)
    second = shop.commit()
    spans = shop.trace(TILL)
    assert [(s.file, s.start, s.end, s.commit, s.basis) for s in spans] == [
        (TILL, 1, 2, first, "none"),
        (TILL, 3, 3, second, "exact"),
        (TILL, 4, 4, first, "none"),
    ]
    assert [s.finding and s.finding.call_id for s in spans] == [None, call, None]


def test_a_kept_line_stays_with_its_writer_within_one_commit(empty):
    wrote = empty.agent().write(TILL, BEFORE)
    edited = empty.agent().edit(TILL, BEFORE, AFTER)
    empty.commit()
    assert empty.writers(TILL) == [wrote, wrote, edited, wrote]


def test_an_edit_of_part_of_a_line_gets_the_line(empty):
    wrote = empty.agent().write(TILL, AFTER)
    edited = empty.agent().edit(TILL, "TAX_RATE_OF_REGION", "VALUE_ADDED_TAX")
    empty.commit()
    assert empty.writers(TILL) == [wrote, wrote, edited, wrote]


def test_an_edit_of_every_occurrence_gets_each_line(shop):
    call = shop.agent().edit(TILL, "basket", "shopping_cart", replace_all=True)
    shop.commit()
    assert shop.writers(TILL) == [call, call, None]


@pytest.mark.parametrize(
    "answer", ["<tool_use_error>String to replace not found in file.</tool_use_error>", REFUSED]
)
@pytest.mark.parametrize("is_retried", [False, True])
def test_a_failed_or_denied_edit_wrote_nothing(shop, answer, is_retried):
    change = {"file_path": str(shop.folder / TILL), "old_string": TAIL, "new_string": TAX + TAIL}
    retried = shop.agent().edit(TILL, TAIL, TAX + TAIL) if is_retried else None
    shop.agent().thread.tool("Edit", answer, error=True, **change)
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [retried]


def test_reading_saying_and_searching_write_nothing(shop):
    path = shop.save(TILL, AFTER)
    thread = shop.agent(f"Is this right?\n{TAX}").thread
    thread.tool("Read", AFTER, file_path=str(path))
    thread.bash(f"cat {TILL}", AFTER)
    thread.bash(f"grep -F '{TAX.strip()}' {TILL} > found.txt")
    thread.say(f"In {TILL}:\n{TAX}")
    shop.commit()
    assert shop.writers(commit="HEAD") == [None]


@pytest.mark.parametrize("is_committed_between", [False, True])
def test_a_later_rewrite_of_the_whole_file_gets_only_what_is_new(empty, is_committed_between):
    wrote = empty.agent().write(TILL, BEFORE)
    if is_committed_between:
        empty.commit()
    rewrote = empty.agent().write(TILL, AFTER)
    empty.commit()
    assert empty.writers(TILL) == [wrote, wrote, rewrote, wrote]


def test_a_rewrite_does_not_take_a_persons_committed_lines(shop):
    call = shop.agent().write(TILL, AFTER)
    assert shop.writers(TILL) == [None, None, call, None]
    shop.commit()
    assert shop.writers(TILL) == [None, None, call, None]


def test_a_rewrite_does_not_take_an_earlier_edits_line(shop):
    edited = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    rewrote = shop.agent().write(TILL, "from decimal import Decimal\n" + AFTER)
    shop.commit()
    assert shop.writers(commit="HEAD") == [rewrote, edited]


def test_a_call_after_the_commit_is_not_its_writer(shop):
    made = shop.commit(files={TILL: AFTER})
    shop.save(TILL, BEFORE)
    shop.agent().edit(TILL, TAIL, TAX + TAIL)
    assert shop.writers(commit=made) == [None]
    assert shop.writers(TILL) == [None] * 4


def test_a_line_that_was_removed_and_added_again_has_its_last_writer(shop):
    first = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    early = shop.commit()
    shop.agent().edit(TILL, TAX, "")
    shop.commit()
    second = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    shop.commit()
    assert (shop.writers(commit=early), shop.writers(f"{TILL}:3")) == ([first], [second])


def test_a_line_that_an_agent_took_back_and_a_person_restored_is_unknown(shop):
    agent = shop.agent()
    agent.edit(TILL, TAIL, TAX + TAIL)
    shop.commit()
    agent.edit(TILL, TAX, "")
    shop.commit()
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [None]


@pytest.mark.parametrize("is_committed_between", [False, True])
@pytest.mark.parametrize(
    "changed", [TAX.replace("+=", "-="), TAX.replace("\n", " / 100\n"), TAX.replace("_REGION", "")]
)
def test_a_line_that_a_person_changed_is_unknown(empty, changed, is_committed_between):
    call = empty.agent().write(TILL, AFTER)
    if is_committed_between:
        empty.commit()
    empty.commit(files={TILL: HEAD + SUM + changed + TAIL})
    assert empty.writers(TILL) == [call, call, None, call]


def test_each_part_of_a_multiple_edit_counts(shop):
    imported = "from shop.regions import TAX_RATE_OF_REGION\n"
    edits = [
        {"old_string": HEAD, "new_string": imported + HEAD},
        {"old_string": TAIL, "new_string": TAX + TAIL},
    ]
    call = shop.agent().thread.tool("MultiEdit", file_path=str(shop.folder / TILL), edits=edits)
    shop.commit(files={TILL: imported + AFTER})
    assert shop.writers(TILL) == [call, None, None, call, None]


HUNK = f"@@ -1,3 +1,4 @@\n {HEAD} {SUM}+{TAX} {TAIL}"
COMMANDS = {
    "cat": f"cat > {TILL} <<'EOF'\n{AFTER}EOF",
    "cat, redirected last": f"cat <<EOF >{TILL}\n{AFTER}EOF",
    "cat, after cd": f"cd src && cat > till.py <<'EOF'\n{AFTER}EOF\npython -m pytest",
    "tee": f"tee {TILL} >/dev/null <<'EOF'\n{AFTER}EOF",
    "cat into tee": f"cat <<'EOF' | tee {TILL}\n{AFTER}EOF",
    "bash -c": f'bash -c "cat > {TILL} <<EOF\n{AFTER}EOF"',
    "sed, append": f"sed -i '2a\\{TAX.rstrip()}' {TILL}",
    "sed, insert": f"sed -i '/return round/i\\\n{TAX.rstrip()}' {TILL}",
    "sed, substitute": f"sed -i 's/^    return/{TAX.rstrip()}\\n&/' {TILL}",
    "python -c": f'python3 -c "open({TILL!r}, {"w"!r}).write({AFTER!r})"',
    "python, replace": "python3 - <<'EOF'\nfrom pathlib import Path\n"
    f"p = Path({TILL!r})\np.write_text(p.read_text().replace({TAIL!r}, {TAX + TAIL!r}))\nEOF",
    "python, long strings": f"python3 <<'EOF'\np = {TILL!r}\ns = open(p).read()\n"
    f"old = '''{TAIL}'''\nnew = '''{TAX}{TAIL}'''\nopen(p, 'w').write(s.replace(old, new))\nEOF",
    "git apply": f"git apply <<'EOF'\n--- a/{TILL}\n+++ b/{TILL}\n{HUNK}EOF",
    "patch": f"patch -p1 <<'EOF'\n--- a/{TILL}\n+++ b/{TILL}\n{HUNK}EOF",
    "apply_patch": f"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: {TILL}\n"
    f"@@\n {SUM}+{TAX} {TAIL}*** End Patch\nEOF",
}


@pytest.mark.parametrize("how", COMMANDS)
def test_a_shell_write_counts(shop, how):
    call = shop.agent().thread.bash(COMMANDS[how])
    shop.commit(files={TILL: AFTER})
    assert shop.writers(TILL) == [None, None, call, None]


@pytest.mark.parametrize(
    "command",
    [
        f"echo 'DEFAULT_REGION = \"north\"' >> {TILL}",
        f'echo "DEFAULT_REGION = \\"north\\"" >>{TILL}',
        f"printf 'DEFAULT_REGION = \"north\"\\n' >> {TILL}",
        f"printf '%s\\n' 'DEFAULT_REGION = \"north\"' >> {TILL}",
        f"echo 'DEFAULT_REGION = \"north\"' | tee -a {TILL}",
        f"cat >> {TILL} <<'EOF'\nDEFAULT_REGION = \"north\"\nEOF",
    ],
)
def test_a_shell_append_counts(shop, command):
    call = shop.agent().thread.bash(command)
    shop.commit(files={TILL: BEFORE + 'DEFAULT_REGION = "north"\n'})
    assert shop.writers(TILL) == [None, None, None, call]


def test_sed_gets_the_line_of_which_it_changed_a_word(shop):
    call = shop.agent().thread.bash(f"sed -i 's/CURRENCY_DIGITS/DECIMAL_PLACES/g' {TILL}")
    shop.commit(files={TILL: BEFORE.replace("CURRENCY_DIGITS", "DECIMAL_PLACES")})
    assert shop.writers(TILL) == [None, None, call]


def test_one_command_gives_each_file_only_its_own_text(shop):
    command = f"cat > notes.txt <<'EOF'\n{TAX}EOF\necho 'REGIONS = load_regions()' >> {TILL}"
    call = shop.agent().thread.bash(command)
    shop.commit(files={"notes.txt": TAX, TILL: AFTER + "REGIONS = load_regions()\n"})
    assert shop.writers(TILL) == [None, None, None, None, call]
    assert shop.writers("notes.txt") == [call]


def test_a_denied_shell_write_wrote_nothing(shop):
    shop.agent().thread.bash(COMMANDS["cat"], REFUSED, error=True)
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [None]


def test_a_subagents_line_has_its_chain_and_the_persons_prompt(shop):
    main = shop.agent("Say what the till does.")
    main.thread.user("Now charge the tax.")
    outer = main.spawn("a1")
    inner = outer.spawn("a2")
    call = inner.edit(TILL, TAIL, TAX + TAIL)
    main.thread.user("Thank you.")
    shop.commit()
    [span] = shop.trace(commit="HEAD")
    found = span.finding
    assert (found.call_id, found.agent_id, found.session_id) == (call, "a2", main.thread.session)
    assert [link.call_id for link in found.chain] == [
        own.thread.spawned_by for own in (inner, outer)
    ]
    assert (found.prompt.text, found.tool, found.outcome) == ("Now charge the tax.", "Edit", "ok")


def test_a_closing_brace_goes_with_its_neighbours(empty):
    opening = "func openDrawer() {\n\tdrawer.Release(latch)\n}\n"
    closing = "\nfunc closeDrawer() {\n\tdrawer.Engage(latch)\n}\n"
    by_hand = "\nfunc countCoins() {\n\ttray.Weigh(scales)\n}\n"
    first = empty.agent().write("till.go", opening)
    second = empty.agent().edit("till.go", "(latch)\n}\n", "(latch)\n}\n" + closing)
    empty.commit(files={"till.go": opening + closing + by_hand})
    writers = empty.writers("till.go")
    assert writers[:7] + writers[8:] == [first] * 3 + [second] * 4 + [None] * 3
    # The neighbours count even if they are not asked about.
    assert [empty.writers(f"till.go:{n}") for n in (3, 7, 11)] == [[first], [second], [None]]


def test_a_common_line_alone_proves_nothing(empty):
    empty.agent().write("till.go", "func openDrawer() {\n\tdrawer.Release(latch)\n}\n")
    empty.commit(files={"till.go": "func countCoins() {\n\ttray.Weigh(scales)\n}\n"})
    assert bases(empty.trace("till.go:3")) == ["none"]


def test_a_repeated_line_has_a_writer_for_each_place(empty):
    check = "    require_open_drawer(till, operator)\n"
    sale = f"def record_sale(till):\n{check}    till.add(sale_amount)\n"
    refund = f"def record_refund(till):\n{check}    till.take(refund_amount)\n"
    void = f"def record_void(till):\n{check}    till.cancel(last_entry)\n"
    first = empty.agent().write(TILL, sale)
    second = empty.agent().edit(TILL, "def record_sale", refund + "def record_sale")
    empty.commit(files={TILL: refund + sale + void})
    assert empty.writers(TILL) == [second] * 3 + [first] * 3 + [None] * 3


def test_two_equally_good_writers_are_ambiguous(shop, tmp_path):
    clones = [shop.clone(tmp_path / name / "shop") for name in ("one", "two")]
    calls = {clone.agent().edit(TILL, TAIL, TAX + TAIL) for clone in clones}
    shop.commit(files={TILL: AFTER})
    [span] = shop.trace(commit="HEAD")
    assert (span.basis, span.finding) == ("ambiguous", None)
    assert sorted(own.call_id for own in span.candidates) == sorted(calls)


def test_the_copy_in_a_resumed_session_is_no_second_writer(shop):
    agent = shop.agent()
    call = agent.edit(TILL, TAIL, TAX + TAIL)
    resumed = shop.store.session(cwd=str(shop.folder))
    for record in agent.thread.records:
        resumed.raw(record | {"sessionId": resumed.session})
    shop.commit()
    assert shop.writers(commit="HEAD") == [call]


@pytest.mark.parametrize("other", ["tests/till.py", "till.py", "old/src/till.py", "src/bill.py"])
def test_the_same_line_in_another_file_does_not_count(shop, other):
    call = shop.agent().write(other, AFTER)
    shop.commit(files={TILL: AFTER})
    assert (shop.writers(f"{TILL}:3"), shop.writers(f"{other}:3")) == ([None], [call])


@pytest.mark.parametrize("is_also_ours", [False, True])
def test_a_namesake_in_another_project_does_not_count(shop, tmp_path, is_also_ours):
    ours = shop.agent().edit(TILL, TAIL, TAX + TAIL) if is_also_ours else None
    other = Project(tmp_path / "bakery", shop.store)
    other.agent().write(TILL, f"def loaf_cost(flour):\n{TAX}    return weigh(flour, OVEN_LOSS)\n")
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [ours]


def test_the_filters_choose_among_the_calls(shop):
    agent = shop.agent()
    call = agent.edit(TILL, TAIL, TAX + TAIL)
    shop.commit()
    assert shop.writers(commit="HEAD", session_id=agent.thread.session) == [call]
    assert shop.writers(commit="HEAD", harness="codex") == [None]
