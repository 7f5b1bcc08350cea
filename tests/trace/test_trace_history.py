"""What real work does to a line after it is written, and who then commits it."""

import pytest

from trace_project import AFTER, BEFORE, REFUSED, TAIL, TAX, Project, bases

TILL, MOVED = "src/till.py", "lib/checkout.py"


def move(project, old=TILL, new=MOVED):
    project.save(new, (project.folder / old).read_bytes())
    (project.folder / old).unlink()


def test_another_clone(shop, tmp_path):
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    shop.commit()
    assert shop.clone(tmp_path / "evidence").writers(TILL) == [None, None, call, None]


@pytest.mark.parametrize("place", ["../shop-tax", ".claude/worktrees/tax"])
def test_a_worktree_even_after_it_is_removed(shop, place):
    shop.git("worktree", "add", "-b", "tax", place)
    tree = Project((shop.folder / place).resolve(), shop.store)
    call = tree.agent().edit(TILL, TAIL, TAX + TAIL)
    tree.commit()
    assert tree.writers(TILL) == [None, None, call, None]
    shop.git("merge", "tax")
    shop.git("worktree", "remove", place)
    assert shop.writers(TILL) == [None, None, call, None]


def test_a_clone_on_windows(shop):
    thread = shop.store.session("Add the tax.", cwd="C:\\Users\\pat\\shop")
    old, new = (text.replace("\n", "\r\n") for text in (TAIL, TAX + TAIL))
    path = "C:\\Users\\pat\\shop\\src\\till.py"
    call = thread.tool("Edit", file_path=path, old_string=old, new_string=new)
    shop.commit(files={TILL: AFTER})
    assert shop.writers(commit="HEAD") == [call]


def test_committed_renames(empty):
    wrote = empty.agent().write(TILL, BEFORE)
    first = empty.commit()
    move(empty, TILL, "src/register.py")
    empty.commit()
    edited = empty.agent().edit("src/register.py", TAIL, TAX + TAIL)
    empty.commit()
    move(empty, "src/register.py", MOVED)
    empty.commit()
    assert empty.writers(MOVED) == [wrote, wrote, edited, wrote]
    assert empty.writers(commit="HEAD") == []
    assert [(s.file, s.commit) for s in empty.trace(f"{MOVED}:1")] == [(MOVED, first)]


def test_an_edit_and_a_rename_in_one_commit(shop):
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    move(shop)
    shop.commit()
    assert shop.writers(commit="HEAD") == [call]


@pytest.mark.parametrize("command", [f"mv {TILL} {MOVED}", f"git mv {TILL} {MOVED}", None])
def test_a_rename_that_git_never_saw(empty, command):
    agent = empty.agent()
    wrote, edited = agent.write(TILL, BEFORE), agent.edit(TILL, TAIL, TAX + TAIL)
    if command:
        agent.thread.bash(command)
    move(empty)
    empty.commit()
    assert empty.writers(MOVED) == [wrote, wrote, edited, wrote]


def test_a_folder_that_was_renamed_before_the_commit(empty):
    agent = empty.agent()
    call = agent.write(TILL, AFTER)
    agent.thread.bash("mv src lib")
    move(empty, TILL, "lib/till.py")
    empty.commit()
    assert empty.writers("lib/till.py") == [call] * 4


CALL = "receipt = print_receipt(customer_name, basket_items, paper_width)\n"
SPLIT = "receipt = print_receipt(\n    customer_name,\n    basket_items,\n    paper_width,\n)\n"
FORMATS = {
    "quotes": ("greeting = load_text('welcome')\n", 'greeting = load_text("welcome")\n'),
    "indentation": ("  drawer.release(latch_number)\n", "\tdrawer.release(latch_number)\n"),
    "spaces": ("change=paid_amount-total_amount\n", "change = paid_amount - total_amount\n"),
    "semicolon": ("const drawer = openDrawer(till)\n", "const drawer = openDrawer(till);\n"),
    "trailing comma": ("    'paper_width': 80\n", '    "paper_width": 80,\n'),
    "split": (CALL, SPLIT),
    "joined": (SPLIT, CALL),
}


@pytest.mark.parametrize("how", FORMATS)
def test_a_formatter_before_the_commit(shop, how):
    written, formatted = FORMATS[how]
    call = shop.agent().edit(TILL, TAIL, TAIL + written)
    shop.commit(files={TILL: BEFORE + formatted})
    assert shop.writers(TILL) == [None] * 3 + [call] * formatted.count("\n")
    assert bases(shop.trace(commit="HEAD"))[0] == "reformatted"


@pytest.mark.parametrize("how", FORMATS)
def test_a_formatter_in_a_later_commit(shop, how):
    written, formatted = FORMATS[how]
    call = shop.agent().edit(TILL, TAIL, TAIL + written)
    shop.commit()
    shop.commit(files={"README": "A shop.\n"})
    shop.agent("Format it.").thread.bash(f"ruff format {TILL}")
    shop.commit("Format", {TILL: BEFORE + formatted})
    assert shop.writers(TILL) == [None] * 3 + [call] * formatted.count("\n")


@pytest.fixture
def topic(shop):
    """Two commits by an agent on a branch, while main moves on. Gives the edits and the commits."""
    shop.git("switch", "--create", "topic")
    agent = shop.agent()
    edits, commits = [agent.edit(TILL, TAIL, TAX + TAIL)], [agent.commit("Charge the tax")]
    edits.append(agent.write("src/zones.py", "TAX_RATE_OF_REGION = 0.2\n"))
    commits.append(agent.commit("Name the rate"))
    shop.git("switch", "main")
    shop.store.wait(days=3)
    shop.commit("Describe the shop", {"README": "A shop.\n"})
    return edits, commits


def test_a_rebase_keeps_writers_and_committers(shop, topic):
    edits, commits = topic
    shop.git("rebase", "main", "topic")
    spans = shop.trace(commit="main..topic")
    assert not {span.commit for span in spans} & {made for _, made in commits}
    assert [span.finding.call_id for span in spans] == edits
    assert [span.committed_by.call_id for span in spans] == [call for call, _ in commits]


def test_a_persons_squash_keeps_the_writers(shop, topic):
    shop.git("merge", "--squash", "topic")
    made = shop.commit("Tax (#12)")
    shop.git("branch", "-D", "topic")
    found = [(s.commit, s.finding.call_id, s.committed_by) for s in shop.trace(commit="HEAD")]
    assert found == [(made, call, None) for call in topic[0]]


def test_a_merge_adds_its_branchs_lines_with_their_own_commits(shop, topic):
    edits, commits = topic
    shop.git("merge", "--no-edit", "topic")
    found = [(s.finding.call_id, s.commit) for s in shop.trace(commit="HEAD")]
    assert found == [(edit, made) for edit, (_, made) in zip(edits, commits, strict=True)]


@pytest.mark.parametrize("revisions", ["main..topic", "main...topic", "topic~2..topic"])
def test_a_range_leaves_out_what_main_did_meanwhile(shop, topic, revisions):
    assert shop.writers(commit=revisions) == topic[0]


def test_an_edit_that_was_amended_into_the_commit(shop):
    shop.commit(files={"README": "A shop.\n"})
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    shop.git("commit", "--all", "--amend", "--no-edit")
    assert shop.writers(f"{TILL}:3") == [call]


def committer(project):
    [span] = project.trace(commit="HEAD")
    return span.committed_by and span.committed_by.call_id


def test_the_committer_is_found_by_hash_and_is_not_the_writer(shop):
    edit = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    call, _ = shop.agent("Commit it.").commit("Charge the tax", "git commit -a -F message.txt")
    [span] = shop.trace(commit="HEAD")
    assert (span.finding.call_id, span.committed_by.call_id) == (edit, call)
    assert span.committed_by.prompt.text == "Commit it."


@pytest.mark.parametrize(
    "command",
    [
        "git commit -qam 'Charge the tax'",
        "git add -A && git commit -q -m \"$(cat <<'EOF'\nCharge the tax\n\nAt last.\nEOF\n)\"",
        "git -C . commit -qa -F - <<'EOF'\nCharge the tax\nEOF",
    ],
)
def test_a_quiet_commit_is_found_by_subject_and_time(shop, command):
    shop.save("README", "A shop.\n")
    shop.agent().commit("Charge the tax", command, quiet=True)
    shop.save(TILL, AFTER)
    call, _ = shop.agent().commit("Charge the tax", command, quiet=True)
    shop.agent().thread.bash(command, "")
    assert committer(shop) == call
    assert shop.writers(commit="HEAD") == [None]


@pytest.mark.parametrize(
    ("command", "output", "error"),
    [
        ("git commit -am 'Charge the tax'", REFUSED, True),
        ("git commit -am 'Charge the tax'", "Exit code 1\nThe hook found 2 errors.", True),
        (
            "git commit -am 'Charge the tax on bread'",
            "[main 1234abc] Charge the tax on bread",
            False,
        ),
        ("git commit -qam 'Sweep the floor'", "", False),
        ("echo \"git commit -am 'Charge the tax'\"", "", False),
    ],
)
def test_a_persons_commit_has_no_committer(shop, command, output, error):
    agent = shop.agent()
    agent.edit(TILL, TAIL, TAX + TAIL)
    agent.thread.bash(command, output, error)
    made = shop.commit("Charge the tax")
    agent.thread.bash("git log --oneline -1", f"{made[:7]} Charge the tax")
    agent.thread.bash("cat build.log", f"[main {made[:7]}] Charge the tax")
    assert committer(shop) is None


def test_the_same_subject_on_another_day_is_another_commit(shop):
    shop.save("README", "A shop.\n")
    shop.agent().commit("Fix the tests", quiet=True)
    shop.store.wait(days=1)
    shop.commit("Fix the tests", {TILL: AFTER})
    assert committer(shop) is None


def test_one_command_that_writes_and_commits_is_both(shop):
    shop.save(TILL, AFTER)
    command = f"cat > {TILL} <<'EOF'\n{AFTER}EOF\ngit commit -am Tax"
    call, _ = shop.agent().commit("Tax", command)
    assert (shop.writers(commit="HEAD"), committer(shop)) == ([call], call)
