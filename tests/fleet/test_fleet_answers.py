"""A fleet gives the answers of local runs, in both modes."""

import json
import socket
from dataclasses import replace
from functools import partial

import pytest

import agentspoor
from fleet.fleet_cluster import wait_for
from fleet.fleet_stores import PASSPHRASE, SESSIONS, TOKEN, make_home

ASH, BIRCH = (f"{socket.gethostname()}/{name}" for name in ("ash", "birch"))
SEARCHES = {
    "who": partial(agentspoor.who, "deploy"),
    "who, filtered": partial(agentspoor.who, "deploy", since="2026-03-05", role=["did"]),
    "who, regex": partial(agentspoor.who, r"RELEASE \d\.1\b", regex=True, ignore_case=True),
    "who, secret": partial(agentspoor.who, PASSPHRASE, secret=True),
    "grep": partial(agentspoor.grep, "deploy", sort=True, context=1),
    "grep, raw": partial(agentspoor.grep, '"tool_use"', sort=True, raw=True, max_count=1),
    "blame": partial(agentspoor.blame, "deploy.yaml"),
    "hunt": partial(agentspoor.hunt, protect="deploy.yaml"),
    "sessions": agentspoor.sessions,
    "secrets": agentspoor.secrets,
    "secrets, revealed": partial(agentspoor.secrets, reveal=True),
}
each_search = pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)


def placed(value, homes):
    """The JSON of a local run, with each record on the host whose home holds it."""
    if isinstance(value, list):
        return [placed(item, homes) for item in value]
    if not isinstance(value, dict):
        return value
    value = {name: placed(item, homes) for name, item in value.items()}
    if "host" in value:
        value["host"] = ASH if value["path"].startswith(str(homes["ash"])) else BIRCH
    return value


def dicts(records):
    return [record.to_dict() for record in records]


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@each_search
def test_each_host_is_searched_once(cluster, homes, search):
    local = search(list(homes.values()), listing=True)
    fleet = search(client=cluster.client, listing=True)
    expected = placed(dicts(local), homes)
    assert expected and dicts(fleet) == expected
    account = fleet.account
    assert account.complete and account.hosts == (ASH, BIRCH)
    assert dicts(account.listing) == placed(dicts(local.account.listing), homes)
    assert (account.files, account.bytes) == (local.account.files, local.account.bytes)
    assert account.skipped == local.account.skipped


@each_search
def test_shared_storage_gives_the_local_answer_and_account(cluster, storage, search):
    local = search(storage, listing=True)
    fleet = search(storage, listing=True, client=cluster.client, shared=True)
    expected = list(local)
    assert expected and list(fleet) == expected
    assert fleet.account == local.account


def test_a_fork_in_another_share_is_still_a_copy(cluster, storage):
    changes = list(agentspoor.blame("deploy.yaml", storage, client=cluster.client, shared=True))
    assert [len(change.copies) for change in changes] == [1] * 2 * SESSIONS


@pytest.mark.parametrize("name", ["who", "sessions", "secrets", "blame"])
def test_shared_storage_with_every_harness(cluster, shared, name):
    words = {"who": ["echo"], "blame": ["README.md"]}.get(name, [])
    search = partial(getattr(agentspoor, name), *words, shared)
    local, fleet = search(), search(client=cluster.client, shared=True)
    expected = list(local)
    assert expected and list(fleet) == expected
    assert local.account.files and fleet.account == local.account


def test_grep_files_says_which_host_has_each_file(cluster, homes, storage):
    files = agentspoor.grep_files("--release", client=cluster.address)
    assert files == agentspoor.grep_files("--release", list(homes.values()))
    assert files.hosts == (ASH,) * SESSIONS + (BIRCH,) * SESSIONS
    files = agentspoor.grep_files("--release", storage, client=cluster.client, shared=True)
    local = agentspoor.grep_files("--release", storage)
    assert local and (files, files.hosts, files.account) == (local, local.hosts, local.account)


def test_a_folder_that_two_hosts_of_a_machine_see_is_searched_once(cluster, homes, storage):
    fleet = agentspoor.who("--release", homes=storage, client=cluster.client)
    local = agentspoor.who("--release", list(homes.values()), homes=storage)
    expected = list(local)
    assert expected and [replace(finding, host=None) for finding in fleet] == expected
    assert fleet.account.files == local.account.files


def test_a_path_that_all_workers_of_a_machine_see_is_one_host(cluster, storage, monkeypatch):
    monkeypatch.chdir(storage)
    findings = list(agentspoor.who("--release", "one", client=cluster.client))
    assert [finding.host for finding in findings] == [socket.gethostname()] * SESSIONS


def test_an_archive_keeps_the_host_that_it_came_from(cluster, homes, tmp_path):
    agentspoor.archive(homes["ash"], out=tmp_path / "kept", host="elm")
    for shared in (False, True):
        found = agentspoor.who("--release", tmp_path / "kept", client=cluster.client, shared=shared)
        assert [finding.host for finding in found] == ["elm"] * SESSIONS


def test_a_path_that_one_host_lacks_is_named(cluster, homes):
    make_home(homes["ash"] / "old", 5)
    found = agentspoor.who("--release", ["~/old", "~/.claude"], client=cluster.client)
    assert len(list(found)) == 3 * SESSIONS
    (problem,) = found.account.errors
    assert (problem.host, problem.reason) == (BIRCH, "no such file or folder")
    assert not found.account.complete


def test_a_host_without_transcripts_is_noted_and_complete(cluster):
    cluster.add(bare=None)
    found = agentspoor.who("never said", client=cluster.client, min_hosts=3)
    assert list(found) == [] and found.account.complete
    assert f"{socket.gethostname()}/bare has no transcripts" in found.account.notes

    # With --shared, such a worker stands for one whose mount is missing, and gets no share.
    found = agentspoor.who("--release", client=cluster.client, shared=True)
    assert len(list(found)) == SESSIONS
    assert any("not shared" in problem.reason for problem in found.account.errors)
    assert not found.account.complete
    assert "worker bare was not used: it does not see all of the storage" in found.account.notes


def test_a_host_with_only_an_unread_store_names_it(cluster, tmp_path):
    (tmp_path / ".hermes").mkdir()
    (tmp_path / ".hermes/state.db").touch()
    cluster.add(other=tmp_path)
    found = agentspoor.who("never said", client=cluster.client)
    assert list(found) == [] and found.account.unread_stores == (tmp_path / ".hermes",)
    assert any("/other: agentspoor cannot read Hermes" in note for note in found.account.notes)


def test_too_few_hosts_make_a_miss_inconclusive(cluster, run):
    done = run("who", "never said", "--scheduler", cluster.address, "--min-hosts", 3)
    assert done.returncode == 3
    assert "expected 3 hosts, found 2" in done.stderr


def test_a_second_query_sees_what_has_changed(cluster, tmp_path):
    make_home(tmp_path / "first", 6)
    search = partial(agentspoor.who, "--release", tmp_path, client=cluster.client, shared=True)
    earlier = search()
    next(earlier)
    make_home(tmp_path / "second", 7)
    assert len(list(search())) == 2 * SESSIONS


def test_nothing_is_left_on_the_cluster(cluster, storage):
    with agentspoor.grep("deploy", storage, client=cluster.client, shared=True) as hits:
        next(hits)
    assert not hits.account.complete
    assert list(agentspoor.secrets(storage, client=cluster.client, shared=True))
    wait_for(lambda: not cluster.client.who_has())


@pytest.mark.parametrize("shared", [False, True])
def test_secrets_stay_on_the_workers_and_out_of_dasks_records(
    cluster, storage, shared, monkeypatch
):
    from agentspoor._fleet.wire import Reply

    arrived, read = [], Reply.items
    monkeypatch.setattr(Reply, "items", lambda reply: arrived.extend(read(reply)) or read(reply))
    where = {"client": cluster.client, "shared": shared}
    (secret,) = agentspoor.secrets(storage / "one", **where)
    assert secret.count == SESSIONS and secret.value is None
    assert arrived and TOKEN not in repr(arrived)
    arrived.clear()
    assert list(agentspoor.who(PASSPHRASE, storage, secret=True, **where))
    assert arrived and PASSPHRASE not in repr(arrived) and TOKEN not in repr(arrived)
    story = cluster.client.run_on_scheduler(
        lambda dask_scheduler: str(dask_scheduler.transition_log)
    )
    assert "agentspoor-" in story
    assert not any(text in story + cluster.logs() for text in (PASSPHRASE, TOKEN))


@pytest.mark.parametrize(
    "words",
    [
        ("who", "deploy"),
        ("blame", "deploy.yaml"),
        ("sessions",),
        ("secrets",),
        ("grep", "--sort", "deploy"),
    ],
)
def test_the_commands_print_json_with_hosts(cluster, homes, run, words):
    fleet = run(*words, "--json", "--scheduler", cluster.address)
    local = run(*words, "--json", *homes.values())
    assert fleet.returncode == 0
    assert lines(fleet.stdout) == placed(lines(local.stdout), homes)
    (account,) = lines(fleet.stderr)
    assert account["complete"] and account["hosts"] == [ASH, BIRCH]


def test_the_command_prints_the_same_with_shared_storage(cluster, storage, run):
    local = run("grep", "-c", "--sort", "deploy", storage)
    fleet = run(
        "grep", "-c", "--sort", "deploy", storage, "--shared", "--scheduler", cluster.address
    )
    assert (fleet.returncode, fleet.stdout, fleet.stderr) == (0, local.stdout, local.stderr)


def test_lists_of_files_name_the_host(cluster, homes, run):
    where = ("--scheduler", cluster.address)
    (path,) = agentspoor.grep_files("--release 2.3", homes["birch"])
    assert run("grep", "-l", "-e", "--release 2.3", *where).stdout == f"{BIRCH}:{path}\n"
    listed = run("sessions", "-l", "--session-id", "00020003", *where)
    assert f"{BIRCH}:{path}" in listed.stdout.splitlines()
    assert f"2 hosts answered: {ASH}, {BIRCH}" in listed.stderr


@pytest.mark.parametrize(("text", "status"), [("deploy", 0), ("never said", 1)])
def test_a_quiet_search_prints_nothing(cluster, run, text, status):
    done = run("grep", "-q", text, "--scheduler", cluster.address)
    assert (done.returncode, done.stdout, done.stderr) == (status, "", "")
