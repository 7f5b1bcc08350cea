import json
import random
import string

import pytest

import agentspoor


def made_up(prefix, length, seed=1):
    """Built here, so that the repository holds nothing that looks like a credential."""
    return prefix + "".join(
        random.Random(seed).choices(string.ascii_letters + string.digits, k=length)
    )


TOKEN = made_up("gh" + "p_", 36)
PASSWORD = made_up("pw7", 11, seed=2)


@pytest.fixture
def leak(store):
    main = store.session("Publish it.")
    agent = main.spawn("a1", f"Use {TOKEN} if need be.")
    main.exposed = agent.bash("cat .env", f"DB_PASSWORD={PASSWORD}\nDEBUG=1")
    main.sent = main.bash(f"mysql -u root --bare {PASSWORD}")
    main.tool("Write", file_path="/work/app/ci.yml", content=f"token: {TOKEN}\n")
    main.say(f"I used {TOKEN}.")
    return main


def test_a_secret_is_followed_to_where_no_rule_knows_it(store, leak):
    token, password = agentspoor.secrets(store.home)
    assert (token.kind, token.value, token.count) == ("github-pat", None, 4)
    assert (password.first.call_id, password.first.role, password.first.agent_id) == (
        leak.exposed,
        "saw",
        "a1",
    )
    assert [(place.call_id, place.role) for place in password.later] == [(leak.sent, "did")]
    assert PASSWORD not in repr(password)
    revealed = list(agentspoor.secrets(store.home, reveal=True))
    assert [(each.value, each.fingerprint) for each in revealed] == [
        (TOKEN, token.fingerprint),
        (PASSWORD, password.fingerprint),
    ]


def test_spill_files_and_structured_input(store):
    main = store.session("Go.")
    call = main.bash("env", "Full output saved to: /x/tool-results/b1.txt")
    spill = main.path.with_suffix("") / "tool-results/b1.txt"
    spill.parent.mkdir(parents=True)
    spill.write_text(f"A=1\nGH={TOKEN}\n")
    login = main.tool("mcp__db__login", password=PASSWORD)
    assert [secret.first.call_id for secret in agentspoor.secrets(store.home)] == [call, login]
    assert PASSWORD not in repr(list(agentspoor.events(main.path)))


def test_a_repeated_string_is_judged_again_under_a_telling_key(store):
    store.session("Go.").tool("mcp__db__login", note=PASSWORD, password=PASSWORD)
    assert [each.value for each in agentspoor.secrets(store.home, reveal=True)] == [PASSWORD]


def test_a_common_word_as_a_password_is_not_followed_everywhere(store):
    main = store.session("Start the rabbitmq service.")
    main.bash("open amqp://guest:" + "rabbitmq@queue.internal/")
    assert [secret.count for secret in agentspoor.secrets(store.home)] == [1]


@pytest.mark.parametrize(
    "command",
    [
        "who token",
        "grep -C2 used",
        "blame ci.yml",
        "secrets",
        "timeline",
        "timeline --format csv",
        "show 00000001 --tools",
        "stats 00000001",
    ],
)
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_every_command_masks_unless_asked(store, leak, run, command, flags):
    masked = run(*command.split(), store.home, *flags)
    assert "[masked:" in masked.stdout
    assert TOKEN[4:] not in masked.stdout + masked.stderr
    assert TOKEN in run(*command.split(), store.home, *flags, "--reveal").stdout


def test_a_snippets_edge_never_shows_part_of_one(store):
    main = store.session("Go.")
    for gap in range(30, 90):
        main.say(f"{TOKEN} {'.' * gap} needle {'.' * gap} {TOKEN}")
    hits = [*agentspoor.grep("needle", store.home), *agentspoor.grep(TOKEN[10:20], store.home)]
    assert len(hits) == 120
    pieces = [TOKEN[at : at + 4] for at in range(len(TOKEN) - 3)]
    assert not [hit.snippet for hit in hits if any(piece in hit.snippet for piece in pieces)]


def test_a_clean_store_is_a_conclusive_miss(store, run):
    store.session("Go.").bash("git log", "commit 3f786850e387550fdab836ed7e6dc881de23001b")
    done = run("secrets", "--json", store.home)
    assert (done.returncode, done.stdout, json.loads(done.stderr)["complete"]) == (1, "", True)


@pytest.mark.parametrize(
    "given", [["mysql", "--password", PASSWORD], {"name": "DB_PASSWORD", "value": PASSWORD}]
)
def test_a_neighbour_can_name_a_value(store, given):
    main = store.session("Go.")
    main.tool("mcp__box__run", given=given)
    assert [each.value for each in agentspoor.secrets(store.home, reveal=True)] == [PASSWORD]
    assert PASSWORD not in repr(list(agentspoor.events(main.path)))


def test_a_password_is_masked_whole_even_if_part_has_a_shape(store):
    main = store.session("Go.")
    main.tool("mcp__db__login", password=f"{TOKEN}:{PASSWORD}")
    assert PASSWORD in repr(list(agentspoor.events(main.path, reveal=True)))
    assert PASSWORD not in repr(list(agentspoor.events(main.path)))


def key_lines(first=0):
    edges = [f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END")]
    return [edges[0], *(made_up("", 64, first + seed) for seed in range(4)), edges[1]]


def test_a_masked_diff_still_shows_that_a_key_was_replaced(store):
    old, new = ("\n".join(key_lines(first)) for first in (0, 10))
    store.session("Go.").tool("Edit", file_path="/k.pem", old_string=old, new_string=new)
    [change] = agentspoor.blame("/k.pem", store.home)
    assert change.diff.splitlines() == [f"{mark}[masked:private-key]" for mark in " -+ "]


def test_names_are_masked_too(store):
    main = store.session("Go.", cwd=f"/work/{TOKEN}")
    call = main.call("Agent", prompt="x", subagent_type=TOKEN)
    main.child("a1", "x", sidecar={"toolUseId": call}).tool(TOKEN, given="pelican")
    shown = repr([*agentspoor.who("pelican", store.home), *agentspoor.sessions(store.home)])
    assert (TOKEN in shown, shown.count("[masked:github-pat]")) == (False, 6)


def test_a_key_is_one_secret_however_its_lines_are_shown(store):
    lines = key_lines()
    main = store.session("Go.")
    for start in ("", "{:6}\t", "+"):
        main.bash("show", "\n".join(start.format(n) + text for n, text in enumerate(lines, 1)))
    (secret,) = agentspoor.secrets(store.home, reveal=True)
    assert (secret.count, secret.value) == (3, "\n".join(lines))
