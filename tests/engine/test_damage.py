"""Damaged, re-saved, linked and live files."""

import gzip
import json
import lzma
import os
import subprocess
import sys
import threading
from collections import Counter

import pytest
import zstandard

import agentspoor

COMMAND = 'deploy --tag "né/r1" <now>'


@pytest.fixture
def agent(store):
    """Its lines: the brief, a call and result, then the call that is sought and its result."""
    agent = store.session("Ship it.").spawn("a1")
    agent.bash("ls")
    agent.sought = agent.tool("Bash", command=COMMAND, description="NOTE")
    return agent


def at_call(change):
    return lambda lines: b"".join([*lines[:3], change(lines[3]), *lines[4:]])


def whole(change):
    return lambda lines: change(b"".join(lines))


def rewritten(**style):
    return lambda lines: "".join(
        json.dumps(json.loads(each), **style) + "\n" for each in lines
    ).encode()


def less_a_byte(data):
    return data[:40] + data[41:]


RECOVERED = {
    "lone surrogate": at_call(lambda call: call.replace(b"NOTE", b"\\ud83d and \\udc00")),
    "invalid UTF-8": at_call(lambda call: call.replace(b"NOTE", b"\xff\xc3")),
    "line separator": at_call(lambda call: call.replace(b"NOTE", "\u2028".encode())),
    "raw line breaks": at_call(lambda call: call.replace(b"NOTE", b"one\n{}\ntwo}\n")),
    "NUL before": at_call(lambda call: b"\0" * 5000 + call),
    "NUL at the end": whole(lambda data: data + b"\0" * 4096),
    "cut, then whole": lambda lines: b"".join([*lines[:2], lines[2][:150], *lines[3:]]),
    "two on a line": lambda lines: b"".join([*lines[:2], lines[2].rstrip(), *lines[3:]]),
    "all on a line": whole(lambda data: data.replace(b"\n", b"")),
    "written twice": at_call(lambda call: call * 2),
    "garbage first": whole(lambda data: b'\x01 "not json\n' + data),
    "BOM, CRLF, empty lines": whole(
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n")
    ),
    "UTF-16": whole(lambda data: data.decode().encode("utf-16")),
    "ASCII escapes": rewritten(),
    "pretty-printed": rewritten(indent=2, sort_keys=True),
    "one array": lambda lines: json.dumps([json.loads(each) for each in lines], indent=1).encode(),
    "HTML-safe escapes": whole(lambda data: data.replace(b"<", b"\\u003C").replace(b"/", b"\\/")),
    "one letter escaped": at_call(lambda call: call.replace(b"deploy", b"de\\u0070loy")),
    "gzip in two members": lambda lines: b"".join(
        gzip.compress(b"".join(p)) for p in (lines[:2], lines[2:])
    ),
    "zstd in two frames": lambda lines: b"".join(
        zstandard.compress(b"".join(p)) for p in (lines[:2], lines[2:])
    ),
    "gzip of UTF-16": whole(lambda data: gzip.compress(data.decode().encode("utf-16"))),
}


@pytest.mark.parametrize("kind", RECOVERED)
def test_the_answer_is_that_of_the_clean_file(store, agent, did, kind):
    agent.path.write_bytes(RECOVERED[kind](agent.path.read_bytes().splitlines(keepends=True)))
    finding = did(COMMAND)
    assert (finding.call_id, finding.outcome, finding.prompt.text) == (
        agent.sought,
        "ok",
        "Ship it.",
    )
    assert agentspoor.grep_files(COMMAND, store.home) == [agent.path]
    assert agentspoor.grep_files("absent", store.home).account.complete
    assert agentspoor.stats(agent.path).tool_calls == 2


UNDECODABLE = {
    "UTF-16 LE, no BOM": whole(lambda data: data.decode().encode("utf-16-le")),
    "UTF-16 BE, no BOM": whole(lambda data: data.decode().encode("utf-16-be")),
    "UTF-16, then UTF-8": lambda lines: (
        b"".join(lines[:3]).decode().encode("utf-16") + b"".join(lines[3:])
    ),
    "UTF-16 less a byte": whole(lambda data: less_a_byte(data.decode().encode("utf-16"))),
    "UTF-16 BE less a byte": whole(
        lambda data: less_a_byte(b"\xfe\xff" + data.decode().encode("utf-16-be"))
    ),
}


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("kind", UNDECODABLE)
def test_what_cannot_be_decoded_is_named_and_no_miss_is_conclusive(store, agent, kind, indexed):
    agent.path.write_bytes(UNDECODABLE[kind](agent.path.read_bytes().splitlines(keepends=True)))
    if indexed:
        agentspoor.index.build(store.home)
    account = agentspoor.grep_files("absent", store.home).account
    (error,) = account.errors
    assert (error.path, account.complete) == (agent.path, False)
    assert "cannot be decoded" in error.reason


def test_a_spill_file_that_starts_like_utf16_is_searched_as_it_is(store):
    spill = store.session("Go.").path.with_suffix("") / "tool-results/b1.txt"
    spill.parent.mkdir(parents=True)
    spill.write_bytes(b"a\0b\0\nthe needle\n")
    assert agentspoor.grep_files("the needle", store.home) == [spill]


@pytest.mark.parametrize(
    "kind", ["UTF-16", "BOM, CRLF, empty lines", "pretty-printed", "gzip of UTF-16"]
)
def test_a_resaved_sidecar(agent, did, kind):
    agent.sidecar.write_bytes(RECOVERED[kind]([agent.sidecar.read_bytes()]))
    assert did(COMMAND).chain[0].link == "sidecar"


@pytest.mark.parametrize("form", ["{0},}}", "// note\n{0}}}", '{0}, "model": "cla'])
def test_the_whole_members_of_a_damaged_sidecar_count(agent, did, form):
    agent.sidecar.write_text(form.format(agent.sidecar.read_text().removesuffix("}")))
    assert (did(COMMAND).chain[0].link, did(COMMAND).agent_type) == ("sidecar", "worker")


@pytest.mark.parametrize("content", [b"", b"[]", b'{"toolUseId": 7}', b'{"toolUse', b"\0\0\0\0"])
def test_a_broken_sidecar_leaves_the_other_rules(agent, did, content):
    agent.sidecar.write_bytes(content)
    assert [(link.call_id, link.link) for link in did(COMMAND).chain] == [
        (agent.spawned_by, "prompt-match")
    ]


def test_a_torn_line_is_searched_raw(store, agent):
    lines = agent.path.read_bytes().splitlines(keepends=True)
    agent.path.write_bytes(b"".join(lines[:3]) + lines[3][:-12])
    for text, roles in ((COMMAND, ["fragment"]), ("absent", [])):
        results = agentspoor.who(text, store.home)
        assert [finding.role for finding in results] == roles
        (error,) = results.account.errors
        assert (error.path, error.offset, error.searched) == (
            agent.path,
            len(b"".join(lines[:3])),
            True,
        )
        assert results.account.complete


def test_utf16_appended_to_utf8_is_searched(store, agent):
    with agent.path.open("ab") as file:
        file.write('{"note":"appended later"}\r\n'.encode("utf-16-le"))
    assert agentspoor.grep_files("appended later", store.home) == [agent.path]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda data: gzip.compress(data)[:-30], "cut short"),
        (lambda data: zstandard.compress(data)[:-10], "cut short"),
        (lzma.compress, "xz is not supported"),
    ],
)
def test_what_cannot_be_read_makes_a_miss_inconclusive(store, agent, run, spoil, reason):
    agent.path.write_bytes(spoil(agent.path.read_bytes()))
    done = run("who", "absent", store.home)
    assert (done.returncode, reason in done.stderr, "NOT conclusive" in done.stderr) == (
        3,
        True,
        True,
    )
    assert run("who", "Ship it", store.home).returncode == 0


def test_deep_nesting_is_named_and_the_scan_goes_on(store, agent, did):
    agent.path.write_bytes(
        b'{"a":' * 100_000 + b'"deploy"' + b"}" * 100_000 + b"\n" + agent.path.read_bytes()
    )
    assert did(COMMAND).call_id == agent.sought
    results = agentspoor.who("deploy", store.home)
    assert [finding.role for finding in results] == ["did", "fragment"]
    assert (results.account.complete, results.account.errors[0].offset) == (False, 0)


def test_a_line_of_70_megabytes(store, agent):
    agent.bash("cat big", "x" * 70_000_000 + " the needle")
    (finding,) = agentspoor.who("the needle", store.home)
    assert finding.snippet.endswith("x the needle")
    assert len(finding.snippet) < 200


def test_odd_names_and_hidden_folders(store, agent, run):
    (store.home / ".gitignore").write_text("*\n")
    odd = store.projects / os.fsdecode(b".caf\xe9\x1b[31m")
    agent.path.parents[2].rename(odd)
    (file,) = agentspoor.grep_files(COMMAND, store.home)
    assert file.is_relative_to(odd)
    assert file.exists()
    finding = json.loads(run("who", "--json", COMMAND, store.home).stdout)
    assert ("\ufffd" in finding["path"], "path_base64" in finding) == (True, True)
    assert "caf\\xe9\\x1b[31m" in run("grep", "-l", COMMAND, store.home).stdout


def test_windows_paths(store):
    main = store.session("Go.", cwd="C:\\Users\\dev\\app")
    main.tool("Write", file_path="C:\\Users\\dev\\app\\web.config", content="x")
    for cwd, count in (("c:/users/dev", 1), ("C:\\Users\\de", 0)):
        assert len(list(agentspoor.who("web.config", store.home, cwd=cwd))) == count
    for name in ("app/web.config", "C:\\Users\\dev\\app\\web.config"):
        assert len(list(agentspoor.blame(name, store.home))) == 1


def test_each_file_is_in_the_account_exactly_once(store, agent):
    root = store.home / ".claude"
    for name in (
        "tasks/t/1.json",
        "tasks/t/b.output",
        "history.jsonl",
        ".credentials.json",
        "x/y.bin",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text('{"text": "absent from transcripts"}' * (name != "history.jsonl"))
    (store.projects / "-work-app" / "packed.jsonl").write_bytes(lzma.compress(b"{}"))
    os.mkfifo(store.projects / "-work-app" / "pipe.jsonl")
    files = [path for path in root.rglob("*") if not path.is_dir()]
    for options in ({}, {"include": "agent-*"}):
        found = agentspoor.grep_files(
            "absent from", [root, store.projects, root], listing=True, **options
        )
        account = found.account
        assert (found, sorted(entry.path for entry in account.listing)) == ([], sorted(files))
        counts = {"read": account.files, "filtered": account.filtered, "failed": account.failed}
        assert Counter(counts, skipped=sum(account.skipped.values())) == Counter(
            e.status for e in account.listing
        )
        assert account.skipped.keys() >= {
            "task output buffer",
            "to-do item in tasks/",
            "subagent sidecar",
        }


def test_links_are_followed_once(store, agent, tmp_path):
    project = agent.path.parents[2]
    project.rename(tmp_path / "elsewhere")
    project.symlink_to(tmp_path / "elsewhere")
    (store.projects / "again").symlink_to(tmp_path / "elsewhere")
    (project / "up").symlink_to(store.projects)
    (project / "self").symlink_to("self")
    (project / "twin.jsonl").symlink_to(agent.path)
    found = agentspoor.grep_files(COMMAND, store.home)
    assert (found, found.account.files, found.account.complete) == ([agent.path], 2, True)


def test_a_broken_link_is_reported(store, agent):
    (store.projects / "unmounted").symlink_to("/no/such/disk")
    account = agentspoor.grep_files("absent", store.home).account
    assert (account.complete, account.errors[0].reason.startswith("broken link")) == (False, True)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_link_to_another_owners_file_is_refused(store, agent, tmp_path):
    agent.path.rename(tmp_path / "theirs")
    agent.path.symlink_to(tmp_path / "theirs")
    os.lchown(agent.path, 4321, 4321)
    found = agentspoor.grep_files(COMMAND, store.home)
    assert (found, found.account.complete) == ([], False)
    assert "another owner" in found.account.errors[0].reason


def test_a_pipe_in_place_of_a_sidecar_or_parent_is_never_opened(store, agent, did):
    for path in (agent.sidecar, agent.path.parents[1].with_suffix(".jsonl")):
        path.unlink()
        os.mkfifo(path)
    assert did(COMMAND).chain[0].call_id is None


def test_unreadable_places_are_reported_and_the_rest_is_searched(store, agent):
    store.session("Other.").path.chmod(0)
    store.session("Other.", slug="-closed").path.parent.chmod(0)
    # Root reads everything unless it gives up that right first.
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    command = [*drop, sys.executable, "-m", "agentspoor", "grep", "--json"]
    for text, status in ((COMMAND, 0), ("Other", 3)):
        done = subprocess.run([*command, text, store.home], capture_output=True)
        assert done.returncode == status, done.stderr
        assert [error["reason"] for error in json.loads(done.stderr)["errors"]] == [
            "Permission denied"
        ] * 2
    (store.projects / "-closed").chmod(0o700)


def test_a_store_that_changes_during_the_scan(store, agent, did):
    content, stop = agent.path.read_bytes().replace(b"deploy", b"other") * 300, threading.Event()

    def churn():
        while not stop.is_set():
            for n in range(5):
                path = agent.path.parents[2] / f"live-{n}.jsonl"
                path.write_bytes(content)
                os.truncate(path, 1000 * n)
                if n % 2:
                    path.unlink()

    writer = threading.Thread(target=churn)
    writer.start()
    try:
        assert {did(COMMAND).call_id for _ in range(60)} == {agent.sought}
    finally:
        stop.set()
        writer.join()


def test_scanning_writes_nothing(store, agent):
    def snapshot():
        return {p: (p.stat().st_mtime_ns, p.stat().st_ctime_ns) for p in store.home.rglob("*")}

    before = snapshot()
    assert list(agentspoor.who(COMMAND, store.home))
    assert agentspoor.index.build(store.home)
    assert snapshot() == before


def test_long_utf16_is_decoded_across_reads(store):
    main = store.session("Go.")
    texts = [f"{'é🦆' * (4000 + n)} mark-{n}." for n in range(12)]
    for text in texts:
        main.say(text)
    main.path.write_bytes(main.path.read_text(encoding="utf-8").encode("utf-16"))
    assert [event.text for event in agentspoor.events(main.path)][1:] == texts


@pytest.mark.parametrize("kind", ["gzip of UTF-16", "pretty-printed"])
def test_a_resaved_session_keeps_its_title(store, kind):
    main = store.session("Go.")
    main.bash("ls", "x" * 100_000)
    main.raw({"type": "custom-title", "customTitle": "Late title", "sessionId": main.session})
    main.path.write_bytes(RECOVERED[kind](main.path.read_bytes().splitlines(keepends=True)))
    assert [session.title for session in agentspoor.sessions(store.home)] == ["Late title"]


def test_a_loose_file_is_recognised_after_a_run_of_nul(agent, tmp_path):
    (tmp_path / "loose").mkdir()
    (tmp_path / "loose/saved.json").write_bytes(b"\0" * 5000 + agent.path.read_bytes())
    assert [found.call_id for found in agentspoor.who(COMMAND, tmp_path / "loose")] == [
        agent.sought
    ]
