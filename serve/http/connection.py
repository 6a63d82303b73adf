"""uvicorn's HTTP connection, with the bounds that it lacks and a shutdown that loses no request."""

import asyncio
import re

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 * 1024
LAST_CALL_SECONDS = 1
# Java's HTTP client, which some editor plug-ins use, offers an upgrade to HTTP/2. httptools would drop the body.
UPGRADE_HEADER = re.compile(rb"\r\nupgrade:[^\r\n]*", re.IGNORECASE)


class Connection(HttpToolsProtocol):
    """Drops a client that takes longer than the keep-alive time to send a request's head or to read an answer."""

    _head_bytes: int | None = 0  # None while a body arrives
    _watch: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._allow(self.timeout_keep_alive)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_watching()

    def data_received(self, data: bytes | memoryview) -> None:
        if self._head_bytes is not None:
            head, blank_line, rest = bytes(data).partition(b"\r\n\r\n")
            self._head_bytes += len(head)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response(f"The URL and headers are larger than {MAX_HEAD_BYTES} bytes.")
                return
            data = UPGRADE_HEADER.sub(b"", head) + blank_line + rest
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self in self.connections:
            self._allow(self.timeout_keep_alive)

    def shutdown(self) -> None:
        """Closing an idle connection at once would lose a request that is already on its way, so wait for one."""
        self.retire(within=LAST_CALL_SECONDS)
        self.loop.call_later(LAST_CALL_SECONDS, super().shutdown)

    def _allow(self, seconds: float) -> None:
        self._stop_watching()
        self._watch = self.loop.call_later(seconds, self._drop_if_stalled)

    def _stop_watching(self) -> None:
        if self._watch is not None:
            self._watch.cancel()

    def _drop_if_stalled(self) -> None:
        our_turn = self.cycle is not None and not self.cycle.response_complete and not self.flow.write_paused
        if our_turn:
            self._allow(self.timeout_keep_alive)
        else:
            self.transport.abort()
