"""The pieces that fit text to a terminal."""

import io
import time

import pytest

from agentspoor._report.fit import columns, cut, cut_path, wrap
from agentspoor._report.short_ids import short_ids
from agentspoor._report.style import Style
from agentspoor._report.table import Column, Table


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def style(monkeypatch):
    def style(width, when="never"):
        monkeypatch.setenv("COLUMNS", str(width))
        return Style(Terminal(), when)

    return style


def test_columns_are_counted_as_a_terminal_does():
    assert [columns(text) for text in ("ab", "日本", "e\u0301", "\x1b[1mab\x1b[0m")] == [2, 4, 1, 2]


@pytest.mark.parametrize(
    ("text", "room", "shown"),
    [("abcde", 5, "abcde"), ("abcdef", 5, "abcd…"), ("日本語です", 6, "日本…"), ("ab", 1, "…")],
)
def test_text_keeps_its_start(text, room, shown):
    assert cut(text, room) == shown


@pytest.mark.parametrize(
    ("path", "room", "shown"),
    [
        ("/srv/shop/api", 13, "/srv/shop/api"),
        ("/srv/shop/api", 12, "…/shop/api"),
        ("/srv/shop/a-long-name.py", 8, "…name.py"),
        ("/srv/日本語です", 6, "…です"),
        ("C:\\Users\\dev\\shop", 12, "…\\dev\\shop"),
    ],
)
def test_a_path_keeps_its_end(path, room, shown):
    assert cut_path(path, room) == shown


def test_a_path_loses_its_home_first(scratch_home):
    assert cut_path(f"{scratch_home}/shop/api", 12) == "~/shop/api"
    assert cut_path(f"{scratch_home}/shop/api", 500) == f"{scratch_home}/shop/api"


def test_wrapping_loses_nothing_and_keeps_ids_in_one_piece():
    text = "see 5f3a9c1e-7b24 and " + "日本語" * 9
    lines = wrap(text, 15)
    assert max(map(columns, lines)) <= 15
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert any("5f3a9c1e-7b24" in line for line in lines)


def test_facts_are_not_broken_and_keep_their_colour():
    assert wrap("\x1b[2mok · a.py · 09:00 UTC\x1b[0m", 18) == [
        "\x1b[2mok · a.py ·\x1b[0m",
        "\x1b[2m09:00 UTC\x1b[0m",
    ]


def test_no_line_is_only_the_dot_between_two_facts():
    assert wrap("a-long-name.jsonl:12 · 09:00", 20) == ["a-long-name.jsonl:12", "09:00"]


def test_a_huge_word_is_wrapped_in_time():
    start = time.process_time()
    assert "".join(wrap("x" * 200_000, 60)) == "x" * 200_000
    assert time.process_time() - start < 10


def test_wrapped_lines_hang_and_keep_their_colour(style):
    coloured = style(16, "always")
    assert coloured.wrap("  > ", coloured("one two three four", "red")) == [
        "  > \x1b[31mone two\x1b[0m",
        "    \x1b[31mthree four\x1b[0m",
    ]


def test_a_pipe_gets_everything(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    piped, long = Style(io.StringIO()), "/a/long path" * 9
    assert (piped.cut(long), piped.path(long), *piped.wrap("", long)) == (long, long, long)


LAYOUT = (Column("ID"), Column("N", "number"), Column("CWD", "path", 8), Column("TITLE", "text", 8))
ROWS = [
    ("5f3a9c1e", "12", "/srv/shop/api", "Fix the total"),
    ("c06b", "3", "/日本", ("合計", "red")),
]


@pytest.mark.parametrize(
    ("width", "lines"),
    [
        (
            80,
            [
                "ID         N  CWD            TITLE",
                "5f3a9c1e  12  /srv/shop/api  Fix the total",
                "c06b       3  /日本          合計",
            ],
        ),
        (
            36,
            [
                "ID         N  CWD         TITLE",
                "5f3a9c1e  12  …/shop/api  Fix the t…",
                "c06b       3  /日本       合計",
            ],
        ),
        (
            24,
            [
                "ID         N  CWD",
                "5f3a9c1e  12  …/shop/api",
                "    Fix the total",
                "c06b       3  /日本",
                "    合計",
            ],
        ),
    ],
)
def test_a_table_gives_way_in_its_paths_and_text(style, width, lines):
    assert list(Table(LAYOUT, ROWS, style(width)).lines()) == lines


def test_an_id_is_never_cut_for_a_path(style):
    rows = [("an-id-that-takes-the-whole-line", *ROWS[0][1:])]
    assert list(Table(LAYOUT, rows, style(36)).body()) == [
        "an-id-that-takes-the-whole-line  12",
        "    …/shop/api  Fix the total",
    ]


@pytest.mark.parametrize(
    "expected",
    [
        {"5f3a9c1e-7b24-4d68-9e01-c8a2d4f6b713": "5f3a9c1e", "a7c2e5f81b9d4063e": "a7c2e5f8"},
        {"01a2aba2-10c4-7d68-9e01-c8a2d4f6b713": "01a2aba2-10c4"},
        {
            "01a2aba2-10c4-7d68-9e01-c8a2d4f6b713": "01a2aba2-10c4-7d68",
            "01a2aba2-10c4-7E11-8a01-08a2d4f6b713": "01a2aba2-10c4-7E11",
        },
        {"local_5f3a9c1e-7b24-4d68-9e01-c8a2d4f6b713": "local_5f3a9c1e"},
        {
            "em-1": "em-1",
            "em-10": "em-10",
            "5f3a9c1e": "5f3a9c1e",
            "5f3a9c1e-7b24": "5f3a9c1e-7b24",
        },
    ],
)
def test_short_ids_stay_apart(expected):
    assert short_ids([*expected, None]) == expected
