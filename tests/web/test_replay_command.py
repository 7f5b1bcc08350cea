import json
import os
import re
import stat

import pytest

import agentspoor
from agentspoor._web import calls, destination
from web.web_store import SESSION, TOKEN, Transcript


def test_writes_one_private_masked_file_and_says_what_it_holds(run, story, root, tmp_path):
    out = tmp_path / "pages" / "replay.html"
    out.parent.mkdir()
    done = run("replay", SESSION[:8], root, "-o", out, umask=0)
    assert (done.returncode, done.stdout) == (0, f"{out}\n")
    assert "private text" in done.stderr
    assert os.listdir(out.parent) == ["replay.html"]
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert "curl gateway.test" in out.read_text()
    assert TOKEN not in out.read_text()


def test_reveal(run, story, tmp_path):
    done = run("replay", story, "-o", tmp_path / "a.html", "--reveal")
    assert "not masked" in done.stderr
    assert TOKEN in (tmp_path / "a.html").read_text()


def test_an_unknown_session_writes_nothing(run, story, root, tmp_path):
    done = run("replay", "ffffffff", root, "-o", tmp_path / "a.html")
    assert done.returncode == 1
    assert "ffffffff" in done.stderr
    assert os.listdir(tmp_path) == [".claude"]


def test_a_filter_cannot_make_a_replay_partial(story, tmp_path):
    with pytest.raises(TypeError, match="since"):
        agentspoor.replay(story, out=tmp_path / "a.html", since="2d")


def test_an_earlier_page_is_replaced_and_made_private(story, tmp_path):
    out = tmp_path / "a.html"
    out.write_text("<p>old</p>")
    out.chmod(0o644)
    assert agentspoor.replay(story, out=str(out)) == out
    assert "Checkout total" in out.read_text()
    assert stat.S_IMODE(out.stat().st_mode) == 0o600


@pytest.mark.parametrize("way", ["itself", "symlink", "hard link", "spill", "empty"])
def test_evidence_is_never_overwritten(story, tmp_path, way):
    out = tmp_path / "a.html"
    if way == "symlink":
        out.symlink_to(story)
    elif way == "hard link":
        out.hardlink_to(story)
    elif way == "itself":
        out = story
    else:
        out = story.with_name("output.txt" if way == "spill" else "other.jsonl")
        out.write_text("tool output" if way == "spill" else "")
    before = out.read_bytes()
    with pytest.raises(agentspoor.UsageError, match="transcript"):
        agentspoor.replay(story, out=out)
    assert out.read_bytes() == before


@pytest.mark.parametrize(("name", "why"), [(".", "not a regular file"), ("no/a.html", "not exist")])
def test_a_bad_destination_is_named(run, story, tmp_path, name, why):
    done = run("replay", story, "-o", tmp_path / name)
    assert done.returncode == 2
    assert why in done.stderr


def test_a_failure_half_way_leaves_the_old_page(tmp_path):
    def pieces():
        yield b"half"
        raise OSError(28, "No space left on device")

    out = tmp_path / "a.html"
    out.write_text("old")
    with pytest.raises(agentspoor.AgentspoorError, match="No space left"):
        destination.write(out, pieces())
    assert (os.listdir(tmp_path), out.read_text()) == (["a.html"], "old")


def test_spilled_output_is_whole(tmp_path, root):
    main = Transcript(root, "5e551011-0000-4000-8000-000000000002").prompt("Dump it")
    spill = main.path.with_suffix("") / "tool-results" / "b1x2y3z.txt"
    spill.parent.mkdir(parents=True)
    spill.write_text("start\n" * 20_000 + "the very end")
    preview = f"<persisted-output>\nOutput too large. Full output saved to: {spill}\n\nstart"
    main.call("call_dump", "Bash", {"command": "dump"}, preview)
    assert "the very end" in agentspoor.replay(main.write(), out=tmp_path / "a.html").read_text()


def test_input_is_flattened_without_loss():
    given = {"edits": [{"old": 'a "b"\n', "all": True}], "id": 2**60 + 1, "none": []}
    assert calls.fields(given) == [
        ("edits[0].old", 'a "b"\n'),
        ("edits[0].all", "true"),
        ("id", "1152921504606846977"),
        ("none", "[]"),
    ]


@pytest.mark.parametrize(
    ("tool", "given", "line"),
    [
        ("Bash", {"description": "List", "command": "ls\n  -l"}, "ls -l"),
        ("Bash", {"command": "x" * 300}, "x" * 239 + "…"),
        ("Agent", {"prompt": "A long brief", "description": "Look"}, "Look"),
        ("mcp__jobs__start", {"id": 1, "tasks": [{"task": "a"}, {"task": "b"}]}, "a · b"),
        ("mcp__jobs__wait", {"job": {"id": 1}, "mode": "all"}, "id: 1 · mode: all"),
        ("mcp__jobs__list", {}, ""),
    ],
)
def test_a_call_in_one_line(root, tool, given, line):
    path = Transcript(root).call("call_1", tool, given).write()
    page = agentspoor.replay(path, out=root / "page.html").read_text()
    (call,) = json.loads(re.search(r'class="items">(.*?)</script>', page)[1])
    assert call["summary"] == line
