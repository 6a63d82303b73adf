"""`typomine serve`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from typomine.errors import TypomineError, needs_extra
from typomine.serve.http.limits import Limits

ACCESS = "Access"
LIMITS = "Limits"


def serve(
    host: Annotated[str, Option(help="Address to listen on. All but loopback need an API key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="Port to listen on; 0 picks a free one.")] = 8000,
    model: Annotated[Path | None, Option(help="A model folder, in place of the shipped model.")] = None,
    device: Annotated[str, Option(help="cpu or cuda.")] = "cpu",
    drain_seconds: Annotated[
        int, Option(min=0, help="After SIGTERM, keep serving this long while /ready fails, for a load balancer.")
    ] = 0,
    api_key: Annotated[
        str | None,
        Option(help="Key that clients must send. Safer in the variable TYPOMINE_API_KEY.", rich_help_panel=ACCESS),
    ] = None,
    no_auth: Annotated[
        bool, Option("--no-auth", help="Listen beyond loopback with no key.", rich_help_panel=ACCESS)
    ] = False,
    allow_origin: Annotated[
        list[str] | None, Option(help="A web origin that may call the server; repeatable.", rich_help_panel=ACCESS)
    ] = None,
    max_body_bytes: Annotated[
        int, Option(min=1, help="Size of a request's body.", rich_help_panel=LIMITS)
    ] = Limits.body_bytes,
    max_documents: Annotated[
        int, Option(min=1, help="Documents in a request.", rich_help_panel=LIMITS)
    ] = Limits.documents,
    max_queue: Annotated[
        int, Option(min=1, help="Requests that wait in each lane.", rich_help_panel=LIMITS)
    ] = Limits.queue,
    max_batch: Annotated[
        int, Option(min=1, help="Requests in a model call; 1 turns batching off.", rich_help_panel=LIMITS)
    ] = Limits.batch,
    client_seconds: Annotated[
        int, Option(min=1, help="How long a client may stay idle, or take to send or read.", rich_help_panel=LIMITS)
    ] = Limits.client_seconds,
) -> None:
    """Serve corrections over HTTP, with a page at / and LanguageTool's API for editors."""
    with needs_extra("serve"):
        from typomine.serve.http.app import create_app
        from typomine.serve.http.server import Server, listen
    from typomine.model.checker import Checker
    from typomine.serve.http.correction import Query, judge

    # Not typer's `envvar`, which takes an empty variable for no key: a secret that failed to load must be an error.
    key = os.environ.get("TYPOMINE_API_KEY") if api_key is None else api_key
    if key is not None:
        key = key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise TypomineError("the API key is empty, or has characters that an HTTP header cannot carry")

    limits = Limits(max_body_bytes, max_documents, max_queue, max_batch, client_seconds)
    with listen(host, port, may_be_public=no_auth or key is not None) as listener:
        checker = Checker(model, device=device)
        judge(checker, [Query("This loads teh model before the first request.")])  # typomine:ignore
        app = create_app(partial(judge, checker), limits, key, allow_origin or ())
        Server(app, limits, drain_seconds).run_as_process(listener)
