"""What a request passes before any work is done for it: the API key, and the bounds on its body."""

import asyncio
import base64
import codecs
import secrets
from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from typomine.serve.http.limits import Limits

UPLOADS = 64  # bodies of the largest size that may be half received or waiting to be parsed
SMALL_BODY_BYTES = 16 * 1024  # always let in, so that stalled uploads cannot lock everyone out
PROBLEMS_SHOWN = 5


class Guard:
    def __init__(self, limits: Limits, api_key: str | None) -> None:
        self._limits = limits
        self._api_key = api_key
        self._uploading_bytes = 0

    def authorize(self, request: Request, form_key: str | None = None) -> None:
        """The key may come as a bearer token, as the password of basic authentication, or in a form."""
        if self._api_key is None:
            return
        offered = (_header_key(request), (form_key or "").encode())
        if not any(secrets.compare_digest(key, self._api_key.encode()) for key in offered):
            message = "This server needs its API key: send the header 'Authorization: Bearer KEY'."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    async def read[Parsed](self, request: Request, parse: Callable[[bytes], Parsed]) -> Parsed:
        """The body as `parse` reads it, which for a large one is off the event loop."""
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(self._limits.client_seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._uploading_bytes += len(chunk)
                    self._check_size(len(body))
            return parse(bytes(body)) if len(body) <= SMALL_BODY_BYTES else await asyncio.to_thread(parse, bytes(body))
        except TimeoutError:
            raise HTTPException(408, "The body arrived too slowly.", {"Connection": "close"}) from None
        except ClientDisconnect:
            raise HTTPException(400, "The connection closed before the body ended.") from None
        finally:
            self._uploading_bytes -= len(body)

    def _check_size(self, size: int) -> None:
        if size > self._limits.body_bytes:
            raise HTTPException(413, f"The body is larger than {self._limits.body_bytes} bytes.")
        if size > SMALL_BODY_BYTES and self._uploading_bytes > UPLOADS * self._limits.body_bytes:
            raise HTTPException(429, "Too many uploads are under way. Try again shortly.", {"Retry-After": "1"})


def _header_key(request: Request) -> bytes:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def parse_json[Model: BaseModel](model: type[Model], data: bytes) -> Model:
    """Pydantic's parser also refuses lone surrogates and deep nesting, so later steps never meet them."""
    try:
        return model.model_validate_json(data.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)[:PROBLEMS_SHOWN]
        described = (f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}" for problem in problems)
        raise HTTPException(422, "; ".join(described)) from None
