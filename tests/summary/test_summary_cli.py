import json
import re

import pytest
from markdown_it import MarkdownIt

from terminal import screen

HOSTILE = (
    "`` <img src=x> ![a](https://evil.example/a) https://evil.example **b** | c\n# d\x1b[2J `",
    "`starts with one",
    "<!-- hides the rest",
)


def test_the_json_has_the_agreed_fields(run):
    done = run("summary", "5f3a", "--demo", "--json")
    summary = json.loads(done.stdout)
    assert done.returncode == 0 and json.loads(done.stderr)["complete"]
    assert summary == json.loads(run("summary", "5f3a", "--demo", "--format", "json").stdout)
    names = "session prompts files commands hosts commits failed denied alerts permission_modes"
    assert {*names.split(), "agents", "tokens_by_model", "cost_usd"} <= summary.keys()
    assert {"path", "effect", "calls", "added", "removed"} <= summary["files"][0].keys()
    assert {"mode", "time", "calls"} <= summary["permission_modes"][0].keys()
    assert {"agent_id", "description", "status", "path"} <= summary["agents"][0].keys()


def test_statuses(run, store, main):
    assert run("summary", "ffff", store.home).returncode == 1
    assert run("summary", "5f3a", "--demo", "--json", "--format", "markdown").returncode == 2
    main.path.with_name("other.jsonl.gz").write_bytes(b"\x1f\x8b\x08broken")
    assert run("summary", "ffff", store.home).returncode == 3


def test_every_item_cites_a_line_that_holds_it(run, store, main):
    main.bash("curl https://one.example -o got.json")
    main.spawn("a1").bash("make two", "Exit code 2", error=True)
    files = {path.name: path.read_text().splitlines() for path in store.projects.rglob("*.jsonl")}
    text = run("summary", main.session, store.home).stdout
    for word in ("Tidy the app", "got.json", "one.example", "make two"):
        items = re.findall(rf"(?m)^  .*{word}.*  (\S+):(\d+)$", text)
        assert items and all(word in files[name][int(line) - 1] for name, line in items)


def test_transcript_text_stays_text_in_markdown(run, store, main):
    for number, text in enumerate(HOSTILE):
        main.user(text, permissionMode=text, gitBranch=text)
        main.bash(text, text, error=True)
        main.bash("git commit", f"[main 1a2b3c{number}] {text}")
        main.tool("Write", file_path=f"/work/{text}", content="x")
        main.tool(text, text, True)
        main.child(f"a{number}", "Go", sidecar={"agentType": text, "description": text})
        main.add("assistant", message={"model": text, "usage": {"output_tokens": 1}})
    main.raw({"type": "custom-title", "customTitle": HOSTILE[0]})
    markdown = run("summary", main.session, store.home, "--format", "markdown", "--full").stdout
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline", "strong_open", "strong_close"}
    kinds = {block.type.rsplit("_", 1)[0] for block in blocks}
    assert kinds == {"heading", "paragraph", "inline", "bullet_list", "list_item"}
    prose = " ".join(span.content for span in spans if span.type == "text")
    assert not re.search("evil|img|starts with|hides", prose)
    assert sum("evil.example" in span.content for span in spans) >= 8
    assert "\x1b" not in markdown


@pytest.fixture
def long_day(main):
    main.user("Start", permissionMode="default")
    for number in range(40):
        main.user(f"步骤 {number} " * 30, permissionMode=("plan", "default")[number % 2])
        main.bash(f"make {'very-long-target ' * 9}{number} > out/{'deep/' * 20}{number}.txt")
        main.bash(f"curl https://host{number}.example", "Exit code 7\nrefused", error=True)
        main.result(main.spawn(f"a{number:016x}").spawned_by, error=number == 31)
        if number == 20:
            main.user("Hurry", permissionMode="bypassPermissions")
            main.bash("git push --force", "Permission to use Bash has been denied.", error=True)
    return main


@pytest.mark.parametrize("columns", [80, 120])
def test_a_long_session_fits_two_screens_and_keeps_what_matters(columns, long_day, store):
    text = screen("summary", long_day.session, store.home, columns=columns)
    assert len(text.splitlines()) <= 100
    for kept in ("Tidy the app", "checks bypassed", "git push --force", f"a{31:016x}"):
        assert kept in text
    assert re.search(r"Hosts contacted \(40\)\n(.*\n){3,9}  and 3\d more", text)


def test_full_leaves_nothing_out(long_day, store, run):
    text = run("summary", long_day.session, store.home, "--full").stdout
    assert all(f"host{number}.example (" in text for number in range(40))
    assert "more;" not in text


def test_what_is_missing_is_said(run, store, main):
    main.call("Bash", command="make")
    text = run("summary", main.session, store.home, "--tool", "Bash").stdout
    assert "1 call in all; how 1 of them ended is unknown." in text
    assert "Only events that fit --tool Bash." in text
