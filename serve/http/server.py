"""Listens on an address that is safe to listen on, and runs the application there until it is told to stop."""

import gc
import ipaddress
import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI

from typomine.errors import TypomineError
from typomine.serve.http.connection import Connection
from typomine.serve.http.limits import Limits

MAX_CONNECTIONS = 4096
SHUTDOWN_SECONDS = 120
# A short batch gives up Python's lock at many array operations. At the default of 5 ms it would wait that long to get
# the lock back each time while a long document is being checked.
SWITCH_SECONDS = 0.0002


def listen(host: str, port: int, *, may_be_public: bool) -> socket.socket:
    try:
        # Of the two addresses of "localhost", clients expect the IPv4 one.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not may_be_public and not ipaddress.ip_address(address[0]).is_loopback:
            raise TypomineError(
                f"other machines can reach {host}: set TYPOMINE_API_KEY, or pass --no-auth to let anyone in"
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise TypomineError(f"cannot listen on {host!r}, port {port}: {error}") from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, limits: Limits, drain_seconds: int = 0) -> None:
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            log_level="error",
            access_log=False,  # a URL can hold submitted text
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_keep_alive=limits.client_seconds,
            timeout_lame_duck=drain_seconds,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.stopping = True
        await super().shutdown(sockets)

    def run_as_process(self, listener: socket.socket) -> None:
        """Serves until SIGTERM or Ctrl-C, with the interpreter set up for nothing else."""
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # the model lives for good, so collections need not pause requests to walk it
        for stop in (signal.SIGINT, signal.SIGTERM):
            # uvicorn raises the signal again when it is done. A stop that was asked for is a success.
            signal.signal(stop, self.handle_exit)
        print(f"Serving on {url_of(listener)}", file=sys.stderr, flush=True)
        self.run([listener])
