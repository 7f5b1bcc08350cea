"""Plants made-up credentials in each field and spelling, and reads all that the commands write."""

import hashlib
import html
import json
import random
import re
import shlex
import string
from threading import Thread
from urllib.parse import quote

import pytest

import agentspoor
from agentspoor._engine.masking import masked
from agentspoor._web.server import Dashboard
from claude_store import Store
from web.test_dashboard_server import ask, found, listed


def in_json(text):
    return json.dumps(text)[1:-1]


def with_codes(text, digits):
    return re.sub(r"[^\w \n]", lambda match: f"\\u{ord(match[0]):{digits}}", text)


SPELLINGS = {
    "plain": lambda text: text,
    "json": in_json,
    "slashes": lambda text: in_json(text).replace("/", "\\/"),
    "lower hex": lambda text: with_codes(text, "04x"),
    "upper hex, twice": lambda text: in_json(with_codes(text, "04X")),
    "five times": lambda text: in_json(in_json(in_json(in_json(with_codes(text, "04x"))))),
    "percent": lambda text: quote(text, safe=""),
    "html": html.escape,
}
PLACES = [
    "DB_PASSWORD={}",
    "export DB_PASSWORD='{}'",
    '{{"password": "{}"}}',
    '{{"value": "{}", "name": "DB_PASSWORD"}}',
    "postgres://bob:{}@db/x",
    "- name: DB_PASSWORD\n  value: '{}'",
    "docker login -u ci -p '{}' registry",
    '["redis-cli", "-a", "{}"]',
    "ALTER ROLE app PASSWORD '{}';",
    "Cookie: theme=dark; sid={}",
]
# Every planted value has this in it, so that one search for a part finds them all.
PART = "Zq7"


def made_up(seed):
    letters = random.Random(seed).choices(string.ascii_letters, k=10)
    return f"{PART}{''.join(letters[:5])}4{'&/+!'[seed % 4]}8{''.join(letters[5:])}5"


def fingerprint(value):
    return hashlib.sha256(value.encode()).hexdigest()[:16]


def assert_hidden(values, shown):
    pieces = {piece for value in values for piece in (value[3:9], value[-6:])}
    places = [shown.index(piece) for piece in pieces if piece in shown]
    assert [shown[max(at - 80, 0) : at + 40] for at in places[:5]] == []


FIELDS = [
    lambda main, text: main.user(text),
    lambda main, text: main.say(text),
    lambda main, text: main.bash(text),
    lambda main, text: main.bash("needle", text),
    lambda main, text: main.bash("needle", text, error=True),
    lambda main, text: main.bash("needle", json.dumps({"log": json.dumps([text])})),
    lambda main, text: main.bash(f"cat > /work/app/ci.yml <<'END'\n{text}\nEND"),
    lambda main, text: main.tool("Write", file_path="/work/app/ci.yml", content=text),
    lambda main, text: main.tool("Edit", file_path="ci.yml", old_string=text, new_string="x"),
    lambda main, text: main.tool("mcp__box__run", given={"deep": [text]}),
    lambda main, text: main.spawn(f"a{len(main.records)}", text).say("needle"),
    lambda main, text: main.add("system", content="needle", unheard_of=text),
    lambda main, text: main.raw({"type": "custom-title", "customTitle": text}),
]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A store, and its values. Each is in one place and spelling, and once more in plain."""
    store, values = Store(tmp_path_factory.mktemp("planted")), []
    main = store.session(f"Use DB_PASSWORD={made_up(-1)}")
    draw = random.Random(1)
    for place in PLACES:
        for spell in SPELLINGS.values():
            for field in draw.sample(FIELDS, 4):
                values.append(value := made_up(len(values)))
                field(main, f"needle\n{spell(place.format(value))}\nend")
                main.say(f"OTHER_PASSWORD='{value}'")
    main.raw({"type": "custom-title", "customTitle": f"redis-cli -a {made_up(-1)}"})
    return store.home, [made_up(-1), *values]


@pytest.mark.parametrize(
    "command",
    [
        "who needle",
        f"who {PART} --json",
        f"who {PART} --html OUT.html",
        f"grep {PART}",
        f"grep {PART} --raw --json",
        r"grep -E 4[&/+!]8 --json",
        "grep -C2 needle --json",
        "blame ci.yml",
        "blame ci.yml --json",
        "blame ci.yml --html OUT.html",
        "secrets",
        "secrets --json",
        "sessions --json",
        "show 00000001 --tools",
        "show 00000001 --json",
        "show 00000001 --tree",
        "stats 00000001 --json",
        "timeline --json",
        "timeline --format csv",
        "timeline --format timesketch",
        "replay 00000001 -o OUT.html",
    ],
)
def test_no_command_shows_a_planted_value(planted, run, tmp_path, command):
    home, values = planted
    done = run(*command.split(), home, cwd=tmp_path)
    assert done.returncode == 0
    page = "".join(file.read_text() for file in tmp_path.glob("*.html"))
    assert "[masked:" in (page or done.stdout)
    assert_hidden(values, done.stdout + done.stderr + page)


def test_nor_does_the_dashboard(planted):
    home, values = planted
    with Dashboard(home, {}, 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        sessions = listed(server)
        page = ask(server, "/replay", session=sessions[0]["key"]).text
        shown = repr([sessions, found(server, PART)])
        server.shutdown()
    assert "[masked:" in page and "[masked:" in shown
    assert_hidden(values, page + shown)


def test_each_value_is_one_secret_with_its_plain_fingerprint(planted):
    home, values = planted
    secrets = list(agentspoor.secrets(home, reveal=True))
    assert sorted((each.value, each.fingerprint) for each in secrets) == sorted(
        (value, fingerprint(value)) for value in values
    )
    assert min(each.count for each in secrets if each.value != values[0]) >= 2


@pytest.mark.parametrize("symbol", ['"', "\\", "'", "é", "<"])
def test_a_password_may_hold_what_needs_escaping(store, symbol):
    value = made_up(0).replace("&", symbol)
    main = store.session("Go.")
    for text in (json.dumps({"password": value}), f"redis-cli -a {shlex.quote(value)}"):
        for spell in (str, in_json, lambda text: with_codes(text, "04x")):
            main.bash("needle", f"log: {spell(text)}")
    (secret,) = agentspoor.secrets(store.home, reveal=True)
    assert (secret.value, secret.fingerprint, secret.count) == (value, fingerprint(value), 6)
    hits = agentspoor.grep(f"4{symbol}8", store.home)
    assert_hidden([value], repr([*agentspoor.events(main.path), *hits]))


def test_a_percent_sign_is_kept_unless_the_store_shows_it_to_be_an_escape(store):
    value = made_up(0)
    main = store.session(f"postgres://bob:{quote(value)}@db")
    assert [s.fingerprint for s in agentspoor.secrets(store.home)] == [fingerprint(quote(value))]
    main.bash("DB_PASSWORD=" + value.replace("&", "\\&"))
    assert [(s.fingerprint, s.count) for s in agentspoor.secrets(store.home)] == [
        (fingerprint(value), 2)
    ]


@pytest.mark.parametrize("given", [str, SPELLINGS["lower hex"]])
def test_a_given_secret_is_hidden_in_every_spelling(store, run, given):
    value = made_up(0).replace("&", "&/'é <")
    main = store.session("Go.")
    shells = [shlex.quote, lambda text: re.sub(r"([&' <])", r"\\\1", text)]
    spellings = [*SPELLINGS.values(), *shells, lambda text: quote(text).replace("%20", "+")]
    for spell in spellings:
        main.bash(f"echo {given(value)}", f"seen {spell(value)} here")
    done = run("grep", "-C1", "--reveal", "--secret", given(value), store.home)
    assert len(re.findall(r"seen '?\[masked:secret]'? here", done.stdout)) >= len(spellings)
    assert_hidden([value], done.stdout + done.stderr)


def test_a_changed_password_shows_as_a_changed_line(store, run):
    old, new = values = made_up(0), made_up(1)
    name, hunk = "- name: DB_PASSWORD", [f"-  value: {old}", f"+  value: {new}"]
    lines = [f" {name}", *hunk]
    main = store.session("Go.")
    texts = {"old_string": f"{name}\n  value: {old}", "new_string": f"{name}\n  value: {new}"}
    call = main.call("Edit", file_path="/ci.yml", **texts)
    main.result(call, toolUseResult={"structuredPatch": [{"lines": lines}]})
    patch = "\n".join(["*** Begin Patch", "*** Update File: /ci.yml", *lines, "*** End Patch"])
    main.tool("apply_patch", input=patch)
    main.bash(f"apply_patch <<'END'\n{patch}\nEND")
    main.bash("git diff", "\n".join(lines))
    main.bash("cat -n fix.diff", "\n".join(f"{n:6}\t{line}" for n, line in enumerate(lines, 1)))
    main.add("system", hunk=lines)

    shown = [f" {name}", *(f"{mark}  value: [masked:assigned-secret]" for mark in "-+")]
    assert [each.diff.splitlines() for each in agentspoor.blame("/ci.yml", store.home)][:2] == [
        shown,
        shown,
    ]
    table = run("timeline", "--format", "csv", store.home).stdout
    assert_hidden(values, table + repr(list(agentspoor.grep(new[:6], store.home))))
    assert {each.value for each in agentspoor.secrets(store.home, reveal=True)} == set(values)


@pytest.mark.parametrize(
    "command", ["docker login -p {}", "mysql -p{}", "curl -u bob:{}", "gh secret set X --body {}"]
)
def test_a_command_stored_as_words(store, command):
    value = made_up(0).replace("&", "' ;")
    words = [word.format(value) for word in command.split()]
    main = store.session("Go.")
    main.tool("mcp__box__run", argv=words)
    assert [each.value for each in agentspoor.secrets(store.home, reveal=True)] == [value]
    hits = list(agentspoor.grep(PART, store.home))
    assert hits
    assert_hidden([value], repr([*agentspoor.events(main.path), *hits, masked(words)]))


def test_a_snippet_of_long_json_knows_the_keys(store):
    value = made_up(0)
    rows = [{"n": n} for n in range(3000)]
    rows.insert(1500, {"value": value, "name": "DB_PASSWORD"})
    store.session("Go.").bash("list", json.dumps(rows))
    (hit,) = agentspoor.grep(PART, store.home)
    assert_hidden([value], hit.snippet + repr(masked(rows)))


def test_a_member_is_judged_by_its_key_in_every_spelling(store):
    value = made_up(0)
    main = store.session("Go.")
    for spell in SPELLINGS.values():
        main.tool("mcp__db__login", password=spell(value))
    assert [(s.value, s.count) for s in agentspoor.secrets(store.home, reveal=True)] == [
        (value, len(SPELLINGS))
    ]
    hits = agentspoor.grep("4&8", store.home)
    assert_hidden([value], repr([*agentspoor.events(main.path), *hits]))
