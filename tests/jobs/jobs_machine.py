"""A scratch Claude Code: job folders, transcripts, worker processes, a daemon and a `claude`."""

import contextlib
import hashlib
import json
import os
import signal
import socketserver
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

TOKEN = "ghp_" + "k3Jd8sLq0ZxV7bNm2WcE5rTy9UiO4pAs6FgH"
PROVIDER_SECRET = "provider-value-that-never-shows"


def ago(**delta):
    return (datetime.now(UTC) - timedelta(**delta)).isoformat(timespec="milliseconds")[:-6] + "Z"


def session_of(job_id):
    return f"{job_id}-0000-4000-8000-000000000001"


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


class Machine:
    def __init__(self, config, programs, sockets):
        self.config, self.programs, self.sockets = config, programs, sockets
        self.jobs = config / "jobs"
        self.jobs.mkdir(parents=True)
        (self.jobs / "pins.json").write_text("[]")
        self.processes, self.daemons = [], []

    def job(self, job_id, state="working", **fields):
        record = {
            "state": state,
            "detail": "Reading the tests",
            "output": None,
            "providerEnv": {"GATEWAY_KEY": PROVIDER_SECRET},
            "intent": "Make the invoice tests pass.",
            "name": "invoice tests",
            "nameSource": "auto",
            "sessionId": session_of(job_id),
            "cwd": "/srv/invoices",
            "createdAt": ago(hours=2),
            "updatedAt": ago(minutes=5),
        }
        path = self.jobs / job_id / "state.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(record | fields, indent=2))
        path.chmod(0o600)
        return path

    def transcript(self, session_id, *records, project="-srv-invoices"):
        path = self.config / "projects" / project / f"{session_id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps({"sessionId": session_id, **r}) + "\n" for r in records))
        return path

    def process(self, title="claude bg-spare", ignore_term=False):
        """A process with this title. It ends by itself if the tests die."""
        script = ("trap '' TERM; " if ignore_term else "") + "echo; read line"
        process = subprocess.Popen(
            [title, "-c", script],
            executable="/bin/sh",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        process.stdout.readline()
        self.processes.append(process)
        return process

    def register(self, job_id, process, kind="bg", **fields):
        """Record a live session as Claude Code does. The stand-in `claude` lists these."""
        record = {
            "pid": process.pid,
            "kind": kind,
            "sessionId": session_of(job_id),
            "cwd": "/srv/invoices",
            "startedAt": int(time.time() * 1000),
            "status": "busy",
        }
        folder = self.config / "sessions"
        folder.mkdir(exist_ok=True)
        (folder / f"{process.pid}.json").write_text(json.dumps(record | fields))
        return process

    def socket_path(self, config=None):
        digest = hashlib.sha256(str(config or self.config).encode()).hexdigest()[:8]
        return self.sockets / f"cc-daemon-{os.getuid()}" / digest / "control.sock"

    def daemon(self, path=None, **behaviour):
        self.daemons.append(Daemon(self, path or self.socket_path(), **behaviour))
        return self.daemons[-1]

    def claude(self, **script):
        """Put the stand-in on PATH. `script` overrides a command with out, err and status."""
        program = self.programs / "claude"
        source = Path(__file__).with_name("jobs_claude.py").read_text()
        program.write_text(f"#!{sys.executable}\n{source}")
        program.chmod(0o755)
        (self.programs / "script.json").write_text(json.dumps(script))

    def claude_calls(self):
        log = self.programs / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def log(self, text):
        with (self.config / "daemon.log").open("a") as log:
            log.write(f"[{ago()}] [bg] {text}\n")

    def close(self):
        for daemon in self.daemons:
            daemon.close()
        for process in self.processes:
            process.kill()
        for daemon in self.daemons:
            daemon.wait()
        for process in self.processes:
            process.communicate()


class Daemon:
    """Answers as Claude Code 2.1.358 does.

    `delivery` is whole, pieces, trickle, never, hangup or garbage. `on_kill` is settle, slow,
    respawn, ignore, orphan (settle but leave the worker) or exit (settle, then exit).
    """

    def __init__(self, machine, path, proto=1, delivery="whole", on_kill="settle"):
        self.machine, self.path, self.proto = machine, path, proto
        self.delivery, self.on_kill = delivery, on_kill
        self.workers, self.requests, self._endings = {}, [], []
        self._closing = threading.Event()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._server = socketserver.ThreadingUnixStreamServer(str(path), self._serve)
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()

    def run(self, job_id, state="working", status="busy", ignore_term=False):
        self.machine.job(job_id, state)
        self.workers[job_id] = self.machine.process(ignore_term=ignore_term)
        return self.machine.register(job_id, self.workers[job_id], status=status)

    def kills(self):
        return [request for request in self.requests if request["op"] == "kill"]

    def answer(self, request):
        self.requests.append(request)
        if request["proto"] != self.proto:
            return {"ok": False, "error": "mismatch", "code": "EPROTO", "serverProto": self.proto}
        held = request["short"] in self.workers
        if request["op"] == "has":
            return {"ok": True, "op": "has", "alive": held, "present": held, "ready": held}
        if not held:
            return {"ok": False, "error": "no such session", "code": "ENOJOB"}
        if self.on_kill != "ignore":
            args = (request["short"], signal.Signals[request["signal"]])
            self._endings.append(threading.Thread(target=self._end, args=args))
            self._endings[-1].start()
        return {"ok": True, "op": "kill"}

    def _end(self, job_id, number):
        worker = self.workers[job_id]
        if self.on_kill == "slow":
            self._closing.wait(0.5)
        if self.on_kill != "orphan":
            worker.send_signal(number)
            worker.wait()
        if self.on_kill == "respawn":
            self.run(job_id)
            return
        self.machine.log(f"bg settled {job_id} (killed)")
        self.machine.job(job_id, "stopped", detail="stopped")
        del self.workers[job_id]
        if self.on_kill == "exit":
            self.path.unlink()

    def _serve(self, connection, *_):
        with connection.makefile("rb") as stream:
            request = json.loads(stream.readline())
        with contextlib.suppress(OSError):
            if self.delivery == "never":
                self._closing.wait()
            elif self.delivery == "trickle":
                while not self._closing.wait(0.02):
                    connection.sendall(b" ")
            elif self.delivery == "garbage":
                connection.sendall(b"<html>\n")
            elif self.delivery != "hangup":
                reply = json.dumps(self.answer(request)).encode() + b"\n"
                step = 7 if self.delivery == "pieces" else len(reply)
                for start in range(0, len(reply), step):
                    connection.sendall(reply[start : start + step])
                    time.sleep(0.002)
                connection.recv(1)  # A client must not need the connection to be closed.

    def close(self):
        """Stop listening. The socket file stays, as it does after a crash."""
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def wait(self):
        for ending in self._endings:
            ending.join()
