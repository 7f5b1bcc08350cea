import pytest

import agentspoor

FILE = "/work/app/conf/site.yml"


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("echo a > conf/site.yml", "write"),
        ("cd conf && cat <<'EOF' >> site.yml\nrm other\nEOF", "write"),
        ("make | sudo tee -a /work/app/conf/site.yml", "write"),
        ("sed -i s/a/b/ conf/*.yml", "write"),
        ("cp /tmp/site.yml conf/", "write"),
        ("mv conf/site.yml /tmp/old", "move"),
        ("rm -rf conf", "delete"),
        ("cd .. && rm app/conf/../conf/site.yml", "delete"),
        ("find . -name site.yml -delete", "delete"),
        ("find . -name '*.yml' -delete", "delete"),
        ("sed -E -i s/a/b/ conf/*", "write"),
        ("perl -p -i -e s/a/b/ conf/*.yml", "write"),
        ("perl -pi -e s/a/b/ conf/*.yml", "write"),
        ("sed -Ei s/a/b/ conf/*.yml", "write"),
        ("sed --in-place s/a/b/ conf/*.yml", "write"),
        ("find . -type d -empty -delete", None),
        ('cp conf/site.yml "$BACKUP"/', None),
        ("rm ~/conf/site.yml", None),
        ("cat conf/site.yml > /tmp/copy", None),
        ("cp conf/site.yml /tmp/", None),
        ("git commit -m 'rm conf/site.yml'", None),
        ("echo a > site.yml", None),
        ("echo a > conf/site.yml.bak", None),
        ("rm -rf config", None),
    ],
)
def test_shell_commands(store, command, effect):
    store.session("Go.").bash(command)
    changes = list(agentspoor.blame(FILE, store.home))
    assert [(change.effect, change.inferred) for change in changes] == [(effect, True)] * bool(
        effect
    )


def test_attempts_are_listed_in_time_order_with_their_chains(store):
    main = store.session("Go.")
    main.tool("Read", file_path=FILE)
    main.tool("Write", file_path=FILE, content="port: 80\n")
    agent = main.spawn("a1", f"Change {FILE}.")
    edit = {"file_path": FILE, "old_string": "a:\nport: 80", "new_string": "a:\nport: 22"}
    agent.tool("Edit", "The user doesn't want to proceed.", True, **edit)
    main.tool("MultiEdit", "No match.", True, file_path=FILE, edits=[edit])
    main.tool("Write", file_path="/work/app/notes.md", content=f"See {FILE}")

    changes = list(agentspoor.blame(FILE, store.home))

    assert [(c.tool, c.outcome, len(c.chain), c.inferred) for c in changes] == [
        ("Write", "ok", 0, False),
        ("Edit", "denied", 1, False),
        ("MultiEdit", "failed", 0, False),
    ]
    assert [c.diff for c in changes[:2]] == ["+port: 80\n", " a:\n-port: 80\n+port: 22\n"]
    assert {c.prompt.text for c in changes} == {"Go."}
    assert next(agentspoor.blame(FILE, store.home, reads=True)).effect == "read"


@pytest.mark.parametrize(
    ("name", "count"),
    [("site.yml", 2), ("./conf/site.yml", 1), ("te.yml", 0), ("/conf/site.yml", 0)],
)
def test_relative_names_match_by_whole_parts(store, name, count):
    main = store.session("Go.")
    for path in (FILE, "/etc/site.yml"):
        main.tool("Write", file_path=path, content="x")
    assert len(list(agentspoor.blame(name, store.home))) == count


def test_no_finding_does_not_blame_a_person(run):
    done = run("blame", "untouched.txt", "--demo")
    assert (done.returncode, "does not mean a person did" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("command", "file", "count"),
    [
        ("rm -f .env*", "/work/app/.env", 1),
        ("rm -f *", "/work/app/.env", 0),
        ("echo x >> ~/.bashrc", "/home/dev/.bashrc", 1),
        ("echo x >> ~/.bashrc", "/var/lib/builder/.bashrc", 1),
        ("echo x >> $HOME/.bashrc", "/etc/skel/.bashrc", 0),
        ("echo x >> ~/.bashrc", "/home/dev/dotfiles/.bashrc", 0),
    ],
)
def test_hidden_files_and_the_home_folder(store, command, file, count):
    store.session("Go.").bash(command)
    assert len(list(agentspoor.blame(file, store.home))) == count


def test_a_persons_own_command_is_listed_as_asked(store):
    store.session("<bash-input>rm conf/site.yml</bash-input>")
    assert [(c.role, c.effect) for c in agentspoor.blame(FILE, store.home)] == [("asked", "delete")]
