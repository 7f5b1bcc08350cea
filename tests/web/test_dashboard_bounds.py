"""A search of the dashboard does no more work than its answer needs."""

import json
import socket
import threading
from urllib.parse import urlsplit

import pytest

import agentspoor
from agentspoor._joins.findings import Attribution
from agentspoor._web import searches
from agentspoor._web.catalog import Catalog
from claude_store import Store


@pytest.fixture
def home(tmp_path):
    store = Store(tmp_path)
    for _ in range(3):
        main = store.session("Sweep up")
        for i in range(150):
            main.bash(f"sweep {i}", "sweep done")
    return tmp_path


def answer(home, text, limit, is_gone=lambda: False):
    return json.loads(searches.Searches(Catalog(home, {})).answer(text, limit, {}, is_gone))


def assert_as_who(home, text, limit):
    expected = [finding.to_dict() for finding in agentspoor.who(text, home)]
    got = answer(home, text, limit)
    for finding in got["findings"]:
        del finding["key"]
    assert got["findings"] == expected[:limit]
    assert (got["more"], got["full"]) == (len(expected) > limit, False)


@pytest.mark.parametrize("limit", [1, 10, 455, 899, 900])
def test_gives_the_first_findings_of_who(home, limit):
    assert_as_who(home, "sweep", limit)


def test_copies_neither_crowd_findings_out_nor_get_lost(tmp_path):
    main = Store(tmp_path).session("Go")
    for i in range(12):
        main.bash(f"sweep {i}")
    for i in range(60):
        main.path.with_name(f"{i:08}{main.path.name[8:]}").write_bytes(main.path.read_bytes())
    assert_as_who(tmp_path, "sweep", 10)


def test_attributes_few_of_many_hits(home, monkeypatch):
    made, make = [], Attribution._finding
    monkeypatch.setattr(Attribution, "_finding", lambda *given: made.append(1) or make(*given))
    assert len(answer(home, "sweep", 10)["findings"]) == 10
    assert len(made) < 300


@pytest.mark.parametrize(("bound", "value"), [("MOST_FINDINGS", 5), ("MOST_BYTES", 5000)])
def test_an_answer_that_is_full_says_so(home, monkeypatch, bound, value):
    monkeypatch.setattr(searches, bound, value)
    got = answer(home, "sweep", 1000)
    assert 0 < len(got["findings"]) < 10
    assert got["more"]
    assert got["full"]


@pytest.mark.parametrize("patience", [0, 1, 100])
def test_stops_at_any_stage_and_gives_up_its_place(home, patience):
    own = searches.Searches(Catalog(home, {}))
    for _ in range(searches.AT_ONCE + 1):
        still_there = iter([False] * patience)
        with pytest.raises(searches.AbandonedError):
            own.answer("sweep", 10, {}, lambda left=still_there: next(left, True))


def test_few_run_at_once_and_each_ends_when_its_client_hangs_up(home, monkeypatch):
    pytest.importorskip("bottle")
    from agentspoor._web.server import Dashboard

    started, stopped, over = threading.Semaphore(0), threading.Semaphore(0), threading.Event()

    def endless(plan, question, count, check):
        started.release()
        try:
            while not over.wait(0.01):
                check()
        finally:
            stopped.release()

    def search(server):
        url, body = urlsplit(server.url), '{"text": "sweep"}'
        client = socket.create_connection((url.hostname, url.port))
        head = f"POST /api/who?{url.query} HTTP/1.0\r\nHost: localhost\r\n"
        client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        return client

    monkeypatch.setattr(searches, "earliest", endless)
    with Dashboard(home, {}) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            clients = [search(server) for _ in range(searches.AT_ONCE)]
            assert all(started.acquire(timeout=60) for _ in clients)
            with search(server):
                assert not started.acquire(timeout=0.5)
                clients.pop().close()
                assert stopped.acquire(timeout=60)
                assert started.acquire(timeout=60)
            for client in clients:
                client.close()
            assert all(stopped.acquire(timeout=60) for _ in range(searches.AT_ONCE))
        finally:
            over.set()
            server.shutdown()
