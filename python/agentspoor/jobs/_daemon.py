"""The daemon's control socket: one JSON line out, one back."""

import hashlib
import os
import socket
import stat
import struct
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from agentspoor._model.json import dumps, loads
from agentspoor.jobs._errors import JobError, cause
from agentspoor.jobs._store import AnyPath, Store

_LONGEST_REPLY = 1 << 20


class Presence(NamedTuple):
    """The answer to `has`. The daemon can hold a job whose worker is not running."""

    alive: bool
    present: bool


class Daemon:
    def __init__(self, store: Store, path: AnyPath | None = None, timeout: float = 2) -> None:
        self.chosen = path is not None
        self._path = _socket_of(store) if path is None else Path(os.path.expanduser(path))
        self._timeout = timeout
        self._proto = 1

    def has(self, job_id: str) -> Presence:
        reply = self._request({"op": "has", "short": job_id})
        if reply.get("code") == "ENOJOB":
            return Presence(alive=False, present=False)
        if reply.get("ok") is not True or not isinstance(reply.get("alive"), bool):
            raise _refusal(reply)
        return Presence(alive=reply["alive"], present=reply.get("present") is True)

    def kill(self, job_id: str, signal: str) -> None:
        reply = self._request({"op": "kill", "short": job_id, "signal": signal})
        if reply.get("code") == "ENOJOB":
            message = f"job {job_id} is not running: the daemon answered ENOJOB"
            raise JobError(message, "not-running")
        if reply.get("ok") is not True:
            raise _refusal(reply)

    def _request(self, request: dict[str, Any]) -> dict[str, Any]:
        reply = self._exchange({"proto": self._proto, **request})
        if reply.get("code") == "EPROTO" and type(reply.get("serverProto")) is int:
            self._proto = reply["serverProto"]
            reply = self._exchange({"proto": self._proto, **request})
        return reply

    def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        if sys.platform == "win32":
            raise JobError("no daemon socket: Windows uses named pipes", "no-daemon")
        try:
            self._check_owner()
            with socket.socket(socket.AF_UNIX) as connection:
                deadline = time.monotonic() + self._timeout
                connection.settimeout(self._timeout)
                connection.connect(os.fspath(self._path))
                self._check_peer(connection)
                connection.sendall(dumps(request) + b"\n")
                line = _read_line(connection, deadline)
        except (FileNotFoundError, NotADirectoryError):
            message = f"no daemon is running: there is no socket at {self._path}"
            raise JobError(message, "no-daemon") from None
        except ConnectionRefusedError:
            message = f"no daemon is running: the socket at {self._path} is stale"
            raise JobError(message, "no-daemon") from None
        except TimeoutError:
            message = f"no answer from the daemon at {self._path} in {self._timeout:g} s"
            raise JobError(message, "no-answer") from None
        except OSError as error:
            message = f"no answer from the daemon at {self._path}: {cause(error)}"
            raise JobError(message, "no-answer") from None
        try:
            reply = loads(line)
        except ValueError:
            reply = None
        if not isinstance(reply, dict):
            what = "its reply is not a JSON object" if line else "it closed the connection"
            raise JobError(f"no answer from the daemon at {self._path}: {what}", "no-answer")
        return reply

    def _check_owner(self) -> None:
        # Anyone can create these names in /tmp before the daemon does.
        steps = [self._path] if self.chosen else [*reversed(self._path.parents[:2]), self._path]
        for step in steps:
            found = os.stat(step, follow_symlinks=self.chosen)
            if stat.S_ISLNK(found.st_mode):
                raise JobError(f"refusing to use {step}: it is a link", "unsafe")
            if found.st_uid != _uid():
                message = f"refusing to use {step}: another user (uid {found.st_uid}) owns it"
                raise JobError(message, "unsafe")
        if not stat.S_ISSOCK(found.st_mode):
            raise JobError(f"no daemon is running: {self._path} is not a socket", "no-daemon")

    def _check_peer(self, connection: socket.socket) -> None:
        """The socket could have been swapped since its owner was checked."""
        if sys.platform == "linux":
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            if (uid := struct.unpack("iIi", peer)[1]) != os.getuid():
                message = f"refusing to use {self._path}: another user (uid {uid}) listens on it"
                raise JobError(message, "unsafe")


def _uid() -> int:
    if sys.platform == "win32":
        return 0
    return os.getuid()


def _socket_of(store: Store) -> Path:
    root = os.environ.get("AGENTSPOOR_SOCKET_ROOT") or "/tmp"
    digest = hashlib.sha256(os.fsencode(store.root)).hexdigest()[:8]
    return Path(root, f"cc-daemon-{_uid()}", digest, "control.sock")


def _read_line(connection: socket.socket, deadline: float) -> bytes:
    """One deadline covers the whole line, so a trickle cannot hold the caller."""
    data = b""
    while b"\n" not in data and len(data) < _LONGEST_REPLY:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        connection.settimeout(left)
        if not (piece := connection.recv(65536)):
            break
        data += piece
    return data.partition(b"\n")[0]


def _refusal(reply: dict[str, Any]) -> JobError:
    words = ": ".join(str(reply[key]) for key in ("code", "error") if reply.get(key))
    return JobError(f"the daemon refused the request: {words or 'it gave no reason'}", "refused")
