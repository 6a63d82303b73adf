"""Listens on an address that is safe to listen on, and runs the application there until it is told to stop."""

import asyncio
import gc
import ipaddress
import selectors
import signal
import socket
import sys
import time

import uvicorn
from fastapi import FastAPI

from typomine.errors import TypomineError
from typomine.serve.http.connection import Connection
from typomine.serve.http.limits import Limits

MAX_CONNECTIONS = 4096
SHUTDOWN_SECONDS = 120
BACKLOG_SECONDS = 1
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
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._app = app
        self._drain_seconds = drain_seconds

    async def on_tick(self, counter: int) -> bool:
        if not await super().on_tick(counter):
            return False
        if not self._app.state.stopping:
            self._app.state.stopping = True
            self._drained_at = time.monotonic() + self._drain_seconds
        return self.force_exit or time.monotonic() >= self._drained_at

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Closing a listener resets the connections that wait in its backlog, so take those in first."""
        self.server_state.lame_duck = True  # each gets one answer
        deadline = time.monotonic() + BACKLOG_SECONDS
        with selectors.DefaultSelector() as backlog:
            for listener in sockets or ():
                backlog.register(listener, selectors.EVENT_READ)
            while backlog.select(0) and time.monotonic() < deadline:
                await asyncio.sleep(0)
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
