"""Wrong usage, a missing extra, an unreachable scheduler and TLS."""

import socket
import subprocess
import sys

import pytest
from distributed import Security

import agentspoor
from fleet.fleet_cluster import Cluster
from fleet.fleet_stores import PASSPHRASE, SESSIONS


def python(source, *words):
    command = [sys.executable, "-c", source, *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_local_search_imports_neither_dask_nor_the_fleet():
    done = python(
        "import sys, agentspoor as a\n"
        "a.grep_files('curl', demo=True), list(a.who('curl', demo=True, client=None))\n"
        "list(a.sessions(demo=True, shared=False)), list(a.secrets(demo=True))\n"
        "print([m for m in sys.modules if m.startswith(('dask', 'distributed', 'agentspoor._fl'))])"
    )
    assert done.stdout == "[]\n"


def test_a_missing_extra_says_what_to_install():
    source = (
        "import sys; sys.modules['distributed'] = None\nfrom agentspoor._cli import main; main()"
    )
    done = python(source, "who", "curl", "--scheduler", "tcp://127.0.0.1:0")
    assert done.returncode == 2
    assert "pip install 'agentspoor[fleet]'" in done.stderr


def test_an_unreachable_scheduler_does_not_look_like_a_miss(run):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = run("who", "curl", "--scheduler", address, "--timeout", 0.5)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert f"cannot reach the scheduler at tcp://{address}" in line


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shared"], "--shared needs --scheduler"),
        (["--timeout", "5"], "--timeout needs --scheduler"),
        (["--tls-cert", __file__], "the TLS options need --scheduler"),
    ],
)
def test_fleet_options_need_a_scheduler(run, words, message):
    done = run("grep", "-l", "curl", "--demo", *words)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regex": True, "text": "("}, "bad regex"),
        ({"since": "soon"}, "--since"),
        ({"max_count": -1}, "cannot be negative"),
        ({"timeout": 0}, "more than 0 seconds"),
        ({"min_hosts": 0}, "at least 1"),
        ({"min_hosts": 2, "shared": True}, "only one"),
        ({"paths": []}, "no paths were given"),
        ({"paths": "~/absent"}, "no such file or folder on any worker: ~/absent"),
        ({"paths": "~/absent", "shared": True}, "no such file or folder on any worker"),
        ({"homes": "~/absent"}, "no such file or folder on any worker"),
        ({"client": "127.0.0.1"}, "missing port number"),
        ({"client": "foo://127.0.0.1:0"}, "unknown address scheme"),
        ({"client": " "}, "address is empty"),
        ({"client": "tls://127.0.0.1:0"}, "needs a certificate"),
    ],
)
def test_wrong_usage_is_refused_at_the_call(cluster, options, message):
    with pytest.raises(agentspoor.UsageError, match=message):
        agentspoor.grep(**{"text": "deploy", "client": cluster.client, **options})


def test_a_secret_given_as_a_path_is_not_echoed(cluster):
    with pytest.raises(FileNotFoundError) as raised:
        agentspoor.who(PASSPHRASE, PASSPHRASE, secret=True, client=cluster.client)
    assert PASSPHRASE not in str(raised.value)


def test_a_client_must_be_one():
    with pytest.raises(TypeError, match=r"distributed\.Client"):
        agentspoor.who("deploy", client=8786)


def certificate(folder, name):
    """Command-line options for a new self-signed certificate, and the same as Dask's object."""
    made = Security.temporary()
    cert, key = folder / f"{name}.pem", folder / f"{name}.key"
    cert.write_text(made.tls_client_cert)
    key.write_text(made.tls_client_key)
    return ["--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key], made


def test_a_cluster_with_tls(tmp_path, homes, run, monkeypatch):
    pytest.importorskip("cryptography")
    own, security = certificate(tmp_path, "own")
    foreign, _ = certificate(tmp_path, "foreign")
    arguments = [*own, "--protocol", "tls"]
    with Cluster(tmp_path, arguments=arguments, security=security) as cluster:
        cluster.add(ash=homes["ash"])
        words = ("grep", "-l", "-e", "--release", "--scheduler")
        assert cluster.address.startswith("tls://")
        assert len(run(*words, cluster.address, *own).stdout.splitlines()) == SESSIONS

        refused = run(*words, cluster.address, *foreign)
        assert refused.returncode == 2 and "certificate" in refused.stderr
        plain = run(*words, cluster.address.replace("tls:", "tcp:"), *own)
        assert plain.returncode == 2 and "not a tls:// address" in plain.stderr
        broken = run(*words, cluster.address, *own[:4], "--tls-key", __file__)
        assert broken.returncode == 2 and "cannot load the TLS" in broken.stderr

        for name, file in zip(("CA_FILE", "CLIENT__CERT", "CLIENT__KEY"), own[1::2], strict=True):
            monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name}", str(file))
        assert len(run(*words, cluster.address).stdout.splitlines()) == SESSIONS
