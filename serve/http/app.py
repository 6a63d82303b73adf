"""Puts the endpoints together as one FastAPI application."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.types import Scope

from typomine import __version__
from typomine.scan.reports.document import asset
from typomine.scan.reports.names import KIND_NAMES, SPAN_NAMES
from typomine.serve.http.api import API_KEY, add_api
from typomine.serve.http.batcher import Batcher, Judge
from typomine.serve.http.guard import Guard
from typomine.serve.http.hosts import KnownHosts
from typomine.serve.http.languagetool.endpoints import add_languagetool
from typomine.serve.http.limits import Limits
from typomine.serve.http.metrics import Measured, Metrics

PAGE = Path(__file__).with_name("page")
PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
NO_STALE_COPY = {"Cache-Control": "no-cache"}  # or, after an upgrade, browsers run the old script on the new page


def create_app(
    judge: Judge, limits: Limits, api_key: str | None = None, origins: Sequence[str] = (), hosts: Sequence[str] = ()
) -> FastAPI:
    app = FastAPIOffline(
        title="typomine",
        summary="Finds and corrects typos in code and prose.",
        version=__version__,
        redoc_url=None,
        # Its traces would hold URLs and its logs error messages, and either can quote submitted text.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.stopping = False
    metrics = Metrics()
    guard = Guard(limits, api_key)
    batcher = Batcher(judge, limits, metrics)
    add_api(app, guard, batcher, limits)
    add_languagetool(app, guard, batcher)

    @app.get("/health", tags=["Operations"])
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/ready", tags=["Operations"], responses={503: {"description": "The server is shutting down."}})
    async def ready() -> dict[str, str]:
        """The model is loaded, and the server wants requests."""
        if app.state.stopping:
            raise HTTPException(503, "The server is shutting down.")
        return {"status": "ready"}

    @app.get("/metrics", tags=["Operations"], dependencies=[API_KEY], response_class=PlainTextResponse)
    async def prometheus_metrics(request: Request) -> Response:
        """Latency, batch size and queue depth."""
        guard.authorize(request)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    _add_page(app, limits)
    if origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"])
    if api_key is None:
        app.add_middleware(KnownHosts, names=hosts)
    app.add_middleware(Measured, metrics=metrics)
    return app


def _add_page(app: FastAPI, limits: Limits) -> None:
    theme = asset("theme.css")

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": PAGE_POLICY} | NO_STALE_COPY)

    @app.get("/page/theme.css", include_in_schema=False)
    async def shared_theme() -> Response:
        return Response(theme, media_type="text/css")

    @app.get("/page/settings.json", include_in_schema=False)
    async def settings() -> Response:
        return JSONResponse({"kinds": KIND_NAMES, "spans": SPAN_NAMES, "bodyBytes": limits.body_bytes})

    app.mount("/page", _PageFiles(directory=PAGE))


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(NO_STALE_COPY)
        return response
