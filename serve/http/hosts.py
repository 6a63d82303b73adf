"""Refusing requests made under a name that is not the server's.

A web page can point its own domain at 127.0.0.1 (DNS rebinding), and then use a server that asks for no key. Its
requests give it away by their `Host`. An IP address there is safe, as no page can take one for its own.
"""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

REFUSAL = "This server does not answer to that host name. Start it with --allow-host NAME, or with an API key."


class KnownHosts:
    """Middleware. Starlette's own cannot let in every address, which a server behind port forwarding needs."""

    def __init__(self, app: ASGIApp, names: Iterable[str]) -> None:
        self.app = app
        self.names = frozenset({"localhost", *map(_name_in, names)})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Browsers always send the header. Health checks in HTTP/1.0 do not.
        known = scope["type"] != "http" or _is_known(Headers(scope=scope).get("host", "localhost"), self.names)
        await (self.app if known else PlainTextResponse(REFUSAL, 400))(scope, receive, send)


def _name_in(host: str) -> str:
    """Without its port, capitals or final dot."""
    try:
        return (urlsplit(host if "://" in host else f"//{host}").hostname or host).removesuffix(".")
    except ValueError:
        return host


@lru_cache(64)
def _is_known(host: str, names: frozenset[str]) -> bool:
    name = _name_in(host)
    try:
        ip_address(name)
    except ValueError:
        return name in names
    return True
