import json
import shutil
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from web.web_store import SESSION, TOKEN, Transcript

ROUTES = ["/", "/replay", "/api/sessions", "/api/who", "/api/alerts", "/absent"]


def ask(server, route, body=None, *, method=None, headers=(), **query):
    url = urlsplit(server.url)
    target = f"{route}?{urlencode({'token': parse_qs(url.query)['token'][0]} | query)}"
    connection = HTTPConnection(url.netloc, timeout=60)
    data = json.dumps(body) if isinstance(body, dict | list) else body
    connection.request(method or ("GET" if body is None else "POST"), target, data, dict(headers))
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def listed(server):
    return json.loads(ask(server, "/api/sessions").text)["sessions"]


def found(server, text, **query):
    return json.loads(ask(server, "/api/who", {"text": text} | query).text)["findings"]


@pytest.fixture
def server(serve, root, story):
    return serve(root)


def test_every_route_needs_the_token_and_a_loopback_host(server):
    for route in ROUTES:
        for token in ("", "wrong", "é"):
            assert ask(server, route, token=token).status == 403
        for host in ("example.invalid", "127.0.0.1.example.invalid", "localhost@example.invalid"):
            assert ask(server, route, headers={"Host": host}).status == 403
    assert ask(server, "/api/who", {"text": "curl"}, token="wrong").status == 403
    assert ask(server, "/", headers={"Host": "localhost:9000"}).status == 200


def test_listens_on_loopback_with_a_new_token_each_time(server, serve, root):
    from agentspoor._web.server import Dashboard

    with Dashboard(root, {}) as second:
        assert second.socket.getsockname()[0] == "127.0.0.1"
    assert urlsplit(second.url).query != urlsplit(server.url).query


def test_serves_no_file_by_path_and_changes_nothing(server, story):
    for name in (story, SESSION, "../" + story.name):
        assert ask(server, "/replay", session=name).status == 404
    for route in (story, "/assets/base.css", "/../page.py"):
        assert ask(server, route).status == 404
    for method in ("PUT", "DELETE", "POST"):
        assert ask(server, "/replay", method=method).status == 405


def test_headers(server):
    for route in ROUTES:
        response = ask(server, route)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["Referrer-Policy"] == "no-referrer"


@pytest.mark.parametrize("reveal", [False, True])
def test_masks_unless_started_with_reveal(serve, story, root, reveal):
    server = serve(root, *["--reveal"] * reveal)
    replay = ask(server, "/replay", session=listed(server)[0]["key"], reveal=1)
    assert (TOKEN in replay.text) == reveal
    assert (TOKEN in found(server, "KEY = ")[0]["snippet"]) == reveal


def test_a_search_cannot_widen_what_is_served(server):
    bodies = [{"text": "x", "reveal": True}, {"text": "x", "paths": "."}, {"text": 1}, {}, [], "{"]
    for body in [*bodies, {"text": "x", "limit": 0}, {"text": "x", "since": "soon"}]:
        assert ask(server, "/api/who", body).status == 400


def test_alerts_take_no_option_that_names_a_file(server):
    assert ask(server, "/api/alerts", {"level": "low"}).status == 200
    for name in ("rules", "state", "paths", "text", "level"):
        assert ask(server, "/api/alerts", {name: "other"}).status == 400


def test_the_filters_of_the_command_hold(serve, story, root):
    Transcript(root, "11111111", start="2026-04-01T00:00:00").prompt("Later checkout").write()
    server = serve(root, "--since", "2026-03-20")
    assert [session["id"] for session in listed(server)] == ["11111111"]
    findings = found(server, "checkout", since="2026-01-01T00:00:00Z")
    assert {finding["session_id"] for finding in findings} == {"11111111"}
    alerts = json.loads(ask(server, "/api/alerts", {"since": "2026-01-01T00:00:00Z"}).text)
    assert "--since '2026-03-20" in alerts["filters"]


def test_a_finding_leads_to_its_own_copy_of_a_session(serve, story, root, tmp_path):
    copy = tmp_path / "backup" / ".claude"
    shutil.copytree(root, copy)
    Transcript(copy).prompt("Only in the backup").write()
    server = serve(root, copy)
    (finding,) = found(server, "Only in the backup")
    assert "Only in the backup" in ask(server, "/replay", session=finding["key"]).text


def test_interrupt_ends_it_and_the_token_is_not_logged(server):
    ask(server, "/")
    server.send_signal(signal.SIGINT)
    _, log = server.communicate(timeout=60)
    assert server.returncode == 130
    assert server.url.partition("token=")[2] not in log
    assert "Traceback" not in log


def test_a_port_in_use_and_then_free(run, serve):
    pytest.importorskip("bottle")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run("dashboard", "--demo", "--port", port)
    assert done.returncode == 1
    assert f"port {port}" in done.stderr
    server = serve("--demo", "--port", port)
    assert urlsplit(server.url).port == port
    assert listed(server)


def test_a_missing_path_is_refused_before_serving(run, tmp_path):
    pytest.importorskip("bottle")
    done = run("dashboard", tmp_path / "absent")
    assert (done.returncode, done.stdout) == (2, "")
    assert "absent" in done.stderr


def test_without_bottle():
    program = "import sys; sys.modules['bottle'] = None; from agentspoor._cli import main; main()"
    command = [sys.executable, "-c", program, "dashboard", "--demo"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "agentspoor[dashboard]" in done.stderr
