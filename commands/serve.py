"""`typomine serve`."""

import os
from functools import partial
from pathlib import Path

import click

from typomine.commands import options
from typomine.errors import TypomineError, needs_extra
from typomine.serve.http.limits import Limits

access_option = options.section("Access")
limit_option = options.section("Limits", type=options.POSITIVE, metavar="N")


@click.command(cls=options.SectionedCommand, context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Address to listen on. All but loopback need an API key.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="Port to listen on; 0 picks a free one.")
@click.option(
    "--drain-seconds",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="After SIGTERM, keep serving this long while /ready fails, for a load balancer.",
)
@options.model
@options.device
@access_option("--api-key", metavar="KEY", help="Key that clients must send. Safer in the variable TYPOMINE_API_KEY.")
@access_option("--no-auth", is_flag=True, help="Listen beyond loopback with no key.")
@access_option(
    "--allow-host", multiple=True, metavar="NAME", help="A host name by which clients with no key may call; repeatable."
)
@access_option("--allow-origin", multiple=True, help="A web origin that may call the server; repeatable.")
@limit_option("--max-body-bytes", default=Limits.body_bytes, help="Size of a request's body.")
@limit_option("--max-documents", default=Limits.documents, help="Documents in a request.")
@limit_option("--max-queue", default=Limits.queue, help="Requests that wait in each lane.")
@limit_option("--max-batch", default=Limits.batch, help="Requests in a model call; 1 turns batching off.")
@limit_option("--work-seconds", default=Limits.work_seconds, help="Processor time for checking one request.")
@limit_option(
    "--client-seconds", default=Limits.client_seconds, help="How long a client may stay idle, or take to send or read."
)
def serve(
    host: str,
    port: int,
    drain_seconds: int,
    model: Path | None,
    device: str,
    api_key: str | None,
    no_auth: bool,
    allow_host: tuple[str, ...],
    allow_origin: tuple[str, ...],
    max_body_bytes: int,
    max_documents: int,
    max_queue: int,
    max_batch: int,
    work_seconds: int,
    client_seconds: int,
) -> None:
    """Serve corrections over HTTP, with a page at / and LanguageTool's API for editors."""
    with needs_extra("serve"):
        from typomine.serve.http.app import create_app
        from typomine.serve.http.server import Server, listen
    from typomine.model.checker import Checker
    from typomine.serve.http.correction import Query, judge, meter

    # Not click's `envvar`, which takes an empty variable for no key: a secret that failed to load must be an error.
    key = os.environ.get("TYPOMINE_API_KEY") if api_key is None else api_key
    if key is not None:
        key = key.strip()
        if not (key and key.isascii() and key.isprintable()):
            raise TypomineError("the API key is empty, or has characters that an HTTP header cannot carry")

    limits = Limits(max_body_bytes, max_documents, max_queue, max_batch, client_seconds, work_seconds)
    with listen(host, port, may_be_public=no_auth or key is not None) as listener:
        checker = Checker(model, device=device)
        judge(checker, [Query("This loads teh model before the first request.")])  # typomine:ignore
        meter(checker)
        app = create_app(partial(judge, checker), limits, key, allow_origin, hosts=(host, *allow_host))
        Server(app, limits, drain_seconds).run_as_process(listener)
