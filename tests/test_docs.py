"""The docs' examples print what the docs show, and their links lead somewhere.

A page's examples run in order in one folder, as a reader would try them. They are every `python`
block, whose output is the `text` block after it, and every `console` block that uses `--demo` or
`runs`. A block after "Save this as" is saved first. In shown output, `…` stands for any text.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import agentspoor
from jobs.jobs_machine import Machine
from runs.run_folders import make_run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)
SAVED = re.compile(r"Save this as `(.*?)`:\s*```\w*\n(.*?)```", re.DOTALL)


class Example(NamedTuple):
    is_python: bool
    source: str
    shown: str


def examples(markdown):
    blocks = [
        (language, re.sub(f"(?m)^{indent}", "", body))
        for indent, language, body in FENCE.findall(markdown)
    ]
    for (language, body), after in zip(blocks, [*blocks[1:], ("", "")], strict=False):
        if language.startswith("py"):
            yield Example(True, body, after[1] if after[0] == "text" else "")
        elif re.search(r"^\$ agentspoor (runs |.*--demo)", body, re.MULTILINE):
            for step in re.split(r"(?m)^\$ ", body)[1:]:
                command, _, shown = step.partition("\n")
                yield Example(False, command, shown)


def first_missing(shown, printed):
    """The first shown line that is not printed, in order. Other lines may come between."""
    lines = iter(printed.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, line.split("…")))
        if line.strip(" …") and not any(re.fullmatch(pattern, each.rstrip()) for each in lines):
            return line
    return None


@pytest.fixture
def background_job(scratch_home):
    """A stand-in daemon that holds the job which the stand-in `claude` says it has started."""
    if sys.platform == "win32":
        pytest.skip("the stand-in daemon needs Unix sockets")
    (scratch_home / "invoices").mkdir()
    programs = Path(shutil.which("claude")).parent
    machine = Machine(
        scratch_home / ".claude", programs, Path(os.environ["AGENTSPOOR_SOCKET_ROOT"])
    )
    machine.claude()
    machine.daemon().run("5eed0001")
    yield
    machine.close()


@pytest.fixture
def timed_out_run(tmp_path):
    make_run(tmp_path, state="timeout", elapsed_s=600.0, finished_at="2026-03-01T10:10:00Z")


@pytest.fixture
def scheduler(tmp_path):
    """The address of a loopback cluster: web1 has no transcripts, and web2 has the demo's."""
    pytest.importorskip("distributed")
    from fleet.fleet_cluster import Cluster

    (demo,) = agentspoor.doctor(demo=True)
    shutil.copytree(demo.root, tmp_path / "web2" / ".claude")
    with Cluster(tmp_path) as cluster:
        for host in ("web1", "web2"):
            setup = f"import socket; socket.gethostname = lambda: {host!r}"
            cluster.add(setup=setup, **{host: tmp_path / host})
        yield cluster.address


def with_stand_ins(source, request):
    """Start what the example needs, and return its source with any cluster's address replaced."""
    if re.search(r"\bjobs\.", source):
        request.getfixturevalue("background_job")
    if re.search(r"\bruns[. ]", source):
        request.getfixturevalue("timed_out_run")
    return re.sub(r"(tcp|tls)://[\w.:-]+", lambda _: request.getfixturevalue("scheduler"), source)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page.read_text("utf-8")))],
    ids=lambda page: page.name,
)
def test_examples_print_what_is_shown(page, request, run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in SAVED.findall(page.read_text("utf-8")):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    for example in examples(page.read_text("utf-8")):
        source = with_stand_ins(example.source, request)
        if example.is_python:
            assert example.shown.strip("… \n"), f"show the output in a text block after:\n{source}"
            capsys.readouterr()
            exec(compile(source, page.name, "exec"), {})
            printed = capsys.readouterr().out
            assert printed.count("\n") == example.shown.count("\n"), printed
        else:
            program, *arguments = shlex.split(source, comments=True)
            assert program == "agentspoor"
            done = run(*arguments)
            printed = done.stdout + done.stderr
            assert done.returncode == (1 if "not found:" in example.shown else 0), printed
        assert first_missing(example.shown, printed) is None, f"{source}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_python_block_is_overlooked(page):
    text = page.read_text("utf-8")
    opened = re.findall(r"(?:```|~~~) *py", text, re.IGNORECASE)
    assert len(opened) == sum(example.is_python for example in examples(text))


@pytest.mark.parametrize(
    ("shown", "missing"),
    [("one\n…\nth…e", None), ("two\none", "one"), ("on", "on"), ("one\none", "one")],
)
def test_wrong_output_is_noticed(shown, missing):
    assert first_missing(shown, "one\ntwo\nthree\n") == missing


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
