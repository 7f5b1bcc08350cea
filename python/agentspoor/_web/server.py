"""The dashboard's server: loopback only, with a new token each time."""

from __future__ import annotations

import contextlib
import errno
import math
import secrets
import selectors
import socket
import sys
import threading
import time
from socketserver import TCPServer, ThreadingMixIn
from typing import TYPE_CHECKING, Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from agentspoor._api.sessions import sessions
from agentspoor._model.errors import AgentspoorError
from agentspoor._web.catalog import Catalog

if TYPE_CHECKING:
    from agentspoor._model.options import Options, Paths

_HOST = "127.0.0.1"


class _Handler(WSGIRequestHandler):
    timeout = 60
    _looked = -math.inf

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: every address holds the token."""

    def get_environ(self) -> dict[str, Any]:
        return super().get_environ() | {"agentspoor.is_gone": self._is_gone}

    def _is_gone(self) -> bool:
        """Whether the client has closed the connection. Its request must have been read."""
        # A search asks after each of its many small steps.
        if (now := time.monotonic()) < self._looked + 0.05:
            return False
        self._looked = now
        with selectors.DefaultSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            try:
                return bool(selector.select(0)) and not self.connection.recv(1, socket.MSG_PEEK)
            except OSError:
                return True


class Dashboard(ThreadingMixIn, WSGIServer):
    """Listens from the moment it is made; `serve_forever` answers at `url`."""

    daemon_threads = True
    request_queue_size = 64
    # On Windows, reuse would let another program take the port while it is in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, paths: Paths, options: Options, port: int = 0) -> None:
        try:
            from agentspoor._web.routes import Routes
        except ModuleNotFoundError as error:
            if error.name != "bottle":
                raise
            raise AgentspoorError(
                "the dashboard needs the bottle package: pip install 'agentspoor[dashboard]'"
            ) from None
        # A wrong path or option is reported now, and not in the browser.
        with sessions(paths, **options):
            pass
        try:
            super().__init__((_HOST, port), _Handler)
        except OSError as error:
            hint = "; choose another --port, or none" if error.errno == errno.EADDRINUSE else ""
            raise AgentspoorError(f"cannot listen on port {port}: {error.strerror}{hint}") from None
        token = secrets.token_urlsafe(24)
        self.catalog = Catalog(paths, options)
        self.url = f"http://{_HOST}:{self.server_port}/?token={token}"
        self.set_app(Routes(self.catalog, token).app)

    def server_bind(self) -> None:
        # The base class would look the host's name up in DNS.
        TCPServer.server_bind(self)
        self.server_name, self.server_port = _HOST, self.server_address[1]
        self.setup_environ()

    def serve_forever(self, poll_interval: float = 0.1) -> None:
        threading.Thread(target=self._read_ahead, daemon=True).start()
        super().serve_forever(poll_interval)

    def _read_ahead(self) -> None:
        # The page's own request meets the same failure, and shows it.
        with contextlib.suppress(AgentspoorError):
            self.catalog.listing()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Browsers open connections that they never use, and drop others half way.
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)
