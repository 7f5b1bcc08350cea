"""The screen, the JSON, the exit status and bad input."""

import json

import pytest

from trace_project import AFTER, HEAD, TAIL, TAX

TILL = "src/till.py"
TOKEN = "ghp_" + "Zk3Vq8Lm1Xc7Rb5Tn9Wd2Hs6Jf4Gy0PaUe8K"


def test_the_screen_reads_like_git_blame(shop, cli):
    main = shop.agent("Charge the tax.")
    imported = "from shop.regions import TAX_RATE_OF_REGION\n"
    call = main.spawn("a1").write(TILL, imported + AFTER)
    committed, made = main.commit("Tax")
    done = cli(shop, TILL)
    lines = done.stdout.splitlines()
    [traced] = [line for line in lines if line.endswith(f"│ {imported.rstrip()}")]
    for part in (made[:8], "worker", "2026-03-01 10:00", "Charge the tax."):
        assert part in traced
    assert "unknown" in next(line for line in lines if line.endswith(HEAD.rstrip()))
    assert [done.stdout.count(own) for own in (call, committed, "Task of a1")] == [1, 1, 1]
    assert lines[-1].startswith("Traced 2 of 5 lines (40%)")
    assert "does not mean that a person" in lines[-1]
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)


def test_json_of_a_diff_on_standard_input(shop, cli):
    call = shop.agent().edit(TILL, TAIL, TAX + TAIL)
    done = cli(shop, "--json", "--diff", "-", input=shop.git("diff"))
    span = json.loads(done.stdout)
    assert span.pop("finding")["call_id"] == call
    place = {"file": TILL, "start": 3, "end": 3, "commit": None}
    assert span == place | {"basis": "exact", "candidates": [], "committed_by": None}
    assert (done.returncode, json.loads(done.stderr)["complete"]) == (0, True)


def test_nothing_traced_is_status_1(shop, cli):
    done = cli(shop, TILL)
    assert (done.returncode, "Traced 0 of 3 lines" in done.stdout) == (1, True)
    done = cli(shop, "--diff", "-", input="")
    assert (done.returncode, done.stdout, "no line to trace" in done.stderr) == (1, "", True)


def test_nothing_traced_in_an_incomplete_search_is_status_3(shop, cli):
    (shop.store.projects / "-work-app/cut.jsonl.gz").write_bytes(b"\x1f\x8b\x08\0 cut short")
    assert cli(shop, TILL).returncode == 3


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--commit", "HEAD", "--repo", ".."], "not in a git repository"),
        (["--commit", "HEAD", "--repo", "nowhere"], "no such folder"),
        (["--commit", "no-such-branch"], "no-such-branch is no commit"),
        (["--commit", "main..no-such-branch"], "no-such-branch is no commit"),
        (["--commit", "HEAD:src"], "is no commit"),
        (["--commit=--output=written"], "is no commit"),
        (["logo.png"], "binary"),
        ([f"{TILL}:4"], "has 3 lines"),
        ([f"{TILL}:2-9"], "has 3 lines"),
        ([f"{TILL}:0"], "count from 1"),
        ([f"{TILL}:3-2"], "ends after it starts"),
        (["src/missing.py:3"], "no such file: src/missing.py"),
        (["src"], "is no file"),
        (["--diff", TILL], "no unified diff"),
        (["--diff", TILL, "--commit", "HEAD"], "one of"),
    ],
)
def test_bad_input_gets_one_clear_line(shop, cli, arguments, said):
    shop.save("logo.png", b"\x89PNG\0\0")
    done = cli(shop, *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_a_machine_without_git_gets_one_clear_line(shop, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    done = cli(shop, "--commit", "HEAD")
    assert (done.returncode, done.stderr.count("\n"), "git program" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("form", [[], ["--json"]], ids=["text", "json"])
def test_credentials_are_masked(shop, cli, form):
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Zk3Vq8Lm1Xc7"
    key = "-----BEGIN PRIVATE" + f" KEY-----\n{body}\n{body[::-1]}\n-----END PRIVATE KEY-----\n"
    agent = shop.agent(f"Use {TOKEN}")
    call = agent.write("keys.py", f'GITHUB_TOKEN = "{TOKEN}"\n{key}')
    agent.commit(f"Add {TOKEN}")
    # Line 3 alone does not show that it is part of a key.
    for place in ("keys.py", "keys.py:3"):
        done = cli(shop, place, *form)
        assert call in done.stdout
        assert [own for own in (TOKEN, body, body[::-1]) if own in done.stdout + done.stderr] == []
    assert TOKEN in cli(shop, "keys.py", "--reveal", *form).stdout


def test_control_characters_are_inert(shop, cli):
    active = "\x1b[2J\x07\u202e\x9b"
    agent = shop.agent(f"Ring {active}")
    agent.write(f"bell{active}.py", f"ring_the_bell('{active}\r')\n")
    agent.commit(f"Ring {active}")
    shop.git("commit", "--amend", "--no-edit")
    shop.commit(files={f"logo{active}.png": b"\0"})
    done = cli(shop, "--commit", "HEAD~2..")
    assert "ring_the_bell('\\x1b[2J" in done.stdout
    assert "Traced 1 of 1 line" in done.stdout
    assert not set("\x1b\x07\u202e\x9b") & set(done.stdout + done.stderr)
