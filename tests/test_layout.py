"""The rules of docs/architecture.md that import-linter cannot hold."""

import re
from pathlib import Path

import pytest

from agentspoor._engine import HARNESSES

ROOT = Path(__file__).resolve().parents[1]
PACKAGE, CORE = ROOT / "python/agentspoor", ROOT / "rust/core/src"
# `jobs` and `runs` are each about one harness's own records.
KNOW_A_HARNESS = ("_harness/", "_demo/", "jobs/", "runs/", "_cli/jobs.py", "_cli/runs.py")
# Some of the stores that we do not read bear the name of a harness, or lie in its folder.
KNOW_A_HARNESS += ("_engine/unread.py",)
RUST_LAYERS = [["io"], ["model"], ["harness", "read"], ["search"], ["scan"], ["wire"], ["task"]]

_WORDS = {word for name in HARNESSES for word in name.split("-")} - {"cli", "code", "desktop"}
# A short name is also a part of other words.
_WORDS = {word if len(word) > 3 else f"(?<![a-z]){word}(?![a-z])" for word in _WORDS}
# A cursor is also a place in a stream, and a pointer on a page.
NAME = re.compile("|".join(sorted(_WORDS)), re.IGNORECASE)
OTHER_CURSORS = re.compile(r"\bCursor::|io::(\{.*)?Cursor|\bcursor:")


def generic_files():
    for path in sorted(PACKAGE.rglob("*")):
        place = path.relative_to(PACKAGE).as_posix()
        if path.suffix in (".py", ".pyi", ".js") and not place.startswith(KNOW_A_HARNESS):
            yield path
    yield PACKAGE / "_harness/base.py"
    for path in sorted([*CORE.rglob("*.rs"), *(ROOT / "rust/py/src").glob("*.rs")]):
        if path.parent.parent != CORE / "harness" and path != CORE / "harness/mod.rs":
            yield path


def naming_lines(text):
    return [line for line in text.splitlines() if NAME.search(OTHER_CURSORS.sub("", line))]


def test_generic_code_names_no_harness():
    files = list(generic_files())
    assert {PACKAGE / "_joins/chains.py", CORE / "harness/contract.rs"} <= set(files)
    assert {path: lines for path in files if (lines := naming_lines(path.read_text()))} == {}


@pytest.mark.parametrize("name", HARNESSES)
def test_each_harness_would_be_noticed(name):
    assert naming_lines(f'if harness == "{name}":')
    assert naming_lines(f"// As {HARNESSES[name]['title']} does.")


def test_rust_imports_point_one_way():
    rank = {name: i for i, layer in enumerate(RUST_LAYERS) for name in layer}
    used = {
        (path.relative_to(CORE).parts[0].removesuffix(".rs"), other)
        for path in CORE.rglob("*.rs")
        if path.name not in ("lib.rs", "invariants.rs")
        for other in re.findall(r"\bcrate::(\w+|\{)", path.read_text())
    }
    assert ("task", "scan") in used
    assert [(own, other) for own, other in used if rank[other] > rank[own]] == []
