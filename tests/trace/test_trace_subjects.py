"""The ways to say which lines to trace."""

import pytest

import agentspoor
from trace_project import AFTER, BEFORE, HEAD, SUM, TAIL, TAX, Project, per_line

TILL = "src/till.py"


@pytest.fixture
def call(shop):
    """An edit that added line 3, which is not committed yet."""
    return shop.agent().edit(TILL, TAIL, TAX + TAIL)


def places(spans):
    return [(span.file, span.start, span.end) for span in spans]


@pytest.mark.parametrize(
    ("suffix", "lines"),
    [
        ("", [(1, 2), (3, 3), (4, 4)]),
        (":3", [(3, 3)]),
        (":2-3", [(2, 2), (3, 3)]),
        (":4-4", [(4, 4)]),
    ],
)
def test_a_file_a_line_or_a_range(shop, call, suffix, lines):
    shop.commit()
    assert places(shop.trace(TILL + suffix)) == [(TILL, *own) for own in lines]


def test_a_file_is_named_from_the_current_folder_or_in_full(shop, call, monkeypatch):
    monkeypatch.chdir(shop.folder / "src")
    for name in ("till.py:3", "../src/till.py:3", f"{shop.folder / TILL}:3"):
        [span] = agentspoor.trace(name, shop.store.home)
        assert (span.file, span.finding.call_id) == (TILL, call)
    shop.commit()
    assert places(agentspoor.trace(paths=shop.store.home, commit="HEAD")) == [(TILL, 3, 3)]


def test_uncommitted_lines_have_no_commit_and_shift_the_others(shop, call):
    made = shop.commit()
    above = shop.agent().edit(TILL, HEAD, "from decimal import Decimal\n" + HEAD)
    spans = shop.trace(f"{TILL}:1") + shop.trace(f"{TILL}:4")
    assert [(s.commit, s.finding.call_id) for s in spans] == [(None, above), (made, call)]


@pytest.mark.parametrize("project", ["empty", "shop"])
def test_a_file_that_git_does_not_know_yet(request, project):
    project = request.getfixturevalue(project)
    call = project.agent().write("src/new.py", AFTER)
    [span] = project.trace("src/new.py")
    assert (span.end, span.commit, span.finding.call_id, span.committed_by) == (4, None, call, None)


@pytest.mark.parametrize("name", [TILL, "exhibit-a.txt"])
def test_a_plain_file_outside_git_is_traced_by_its_content(store, tmp_path, name):
    call = Project(tmp_path / "plain", store).agent().write(TILL, AFTER)
    copy = Project(tmp_path / "seized", store).save(name, AFTER + "print(total_price([]))\n")
    spans = list(agentspoor.trace(copy, store.home))
    assert (per_line(spans), {span.commit for span in spans}) == ([call] * 4 + [None], {None})


@pytest.mark.parametrize(
    "content",
    [
        AFTER.replace("\n", "\r\n").encode(),
        AFTER.encode("utf-8-sig"),
        AFTER.rstrip().encode(),
        AFTER.encode() + b"# caf\xe9 \x0c \r in Latin-1\n",
    ],
    ids=["CRLF", "BOM", "no last newline", "not UTF-8"],
)
def test_line_ends_and_encodings(empty, content):
    call = empty.agent().write(TILL, AFTER)
    empty.commit(files={TILL: content})
    expected = [call] * 4 + [None] * (b"caf" in content)
    assert (empty.writers(TILL), empty.writers(commit="HEAD")) == (expected, expected)


def test_a_root_commit(empty):
    call = empty.agent().write(TILL, BEFORE)
    root = empty.commit(files={"README": "A shop.\n", "logo.png": b"\x89PNG\0\0"})
    empty.commit(files={TILL: AFTER})
    found = agentspoor.trace(paths=empty.store.home, commit=root[:9], repo=empty.folder)
    spans = list(found)
    assert places(spans) == [("README", 1, 1), (TILL, 1, 3)]
    assert (per_line(spans), {span.commit for span in spans}) == ([None, *[call] * 3], {root})
    assert any("logo.png" in note for note in found.account.notes)


def test_an_old_commit_is_numbered_as_it_was_then(shop, call):
    shop.commit()
    shop.git("tag", "--annotate", "v1", "--message", "The first")
    shop.commit(files={TILL: "# One\n# Two\n" + AFTER})
    (shop.folder / TILL).unlink()
    shop.commit()
    [span] = shop.trace(commit="v1")
    assert (span.start, span.finding.call_id) == (3, call)


def test_a_range_is_numbered_as_its_last_commit_has_it(shop, call):
    first = shop.commit()
    second = shop.commit(files={TILL: "# By hand\n" + AFTER})
    spans = shop.trace(commit="HEAD~2..")
    assert [(s.start, s.commit) for s in spans] == [(1, second), (4, first)]
    assert per_line(spans) == [None, call]


def test_a_bare_clone(shop, call, tmp_path):
    shop.commit()
    assert shop.clone(tmp_path / "shop.git", "--bare").writers(commit="HEAD") == [call]


PLAIN = f"--- {TILL}.orig\t2026-03-01 09:00:00 +0000\n+++ {TILL}\t2026-03-01 10:00:00 +0000\n"
PLAIN += f"@@ -1,3 +1,4 @@\n {HEAD} {SUM}+{TAX} {TAIL}"
DIFFS = {
    "git": lambda shop: shop.git("diff"),
    "no context": lambda shop: shop.git("diff", "-U0"),
    "no prefix": lambda shop: shop.git("diff", "--no-prefix"),
    "mnemonic prefix": lambda shop: shop.git("-c", "diff.mnemonicPrefix=true", "diff"),
    "colour": lambda shop: shop.git("diff", "--color=always"),
    "CRLF": lambda shop: shop.git("diff").replace("\n", "\r\n"),
    "trailing spaces": lambda shop: shop.git("diff").replace("\n", "  \n"),
    "show": lambda shop: shop.git("show", shop.commit()),
    "mail": lambda shop: shop.git("format-patch", "--stdout", "-1", shop.commit()),
    "diff -u": lambda shop: PLAIN,
}


@pytest.mark.parametrize("form", DIFFS)
def test_a_diff(shop, call, tmp_path, form):
    (tmp_path / "change.diff").write_bytes(DIFFS[form](shop).encode())
    spans = shop.trace(diff=tmp_path / "change.diff")
    assert (places(spans), per_line(spans)) == ([(TILL, 3, 3)], [call])


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), (" ", "\xa0"), ("+++ ", "")])
def test_a_damaged_diff_is_not_taken_for_an_empty_one(shop, call, tmp_path, old, new):
    (tmp_path / "change.diff").write_bytes(shop.git("diff").replace(old, new).encode())
    with pytest.raises(agentspoor.UsageError, match="a hunk cannot be read"):
        shop.trace(diff=tmp_path / "change.diff")


def test_a_diff_needs_no_repository(shop, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "change.diff").write_text(shop.git("diff"))
    assert per_line(agentspoor.trace(paths=shop.store.home, diff="change.diff")) == [call]


def test_code_that_looks_like_a_diffs_header(shop, tmp_path):
    shop.commit(files={"query.sql": "-- a/comment on the orders\nSELECT 1;\n"})
    call = shop.agent().edit("query.sql", "-- a/comment on the orders", "++ b/counter_of_orders")
    (tmp_path / "change.diff").write_text(shop.git("diff"))
    [span] = shop.trace(diff=tmp_path / "change.diff")
    assert (span.file, span.start, span.finding.call_id) == ("query.sql", 1, call)


@pytest.mark.parametrize(
    "name",
    ["my till.py", "café/größe 表.py", 'say "hi".py', "b/till.py", "-t[i]*.py", "at:12", "till "],
)
def test_odd_file_names(shop, tmp_path, name):
    call = shop.agent().write(name, "DEFAULT_REGION = load_region()\n")
    shop.commit()
    (tmp_path / "change.diff").write_text(shop.git("show"))
    for asked in ({"file": name}, {"commit": "HEAD~..HEAD"}, {"diff": tmp_path / "change.diff"}):
        spans = shop.trace(**asked)
        assert (places(spans), per_line(spans)) == ([(name, 1, 1)], [call])
