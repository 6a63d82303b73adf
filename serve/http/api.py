"""The /v1 endpoints."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, get_type_hints

from fastapi import FastAPI, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from typomine.model.findings import Finding
from typomine.scan.allowances import dismissal
from typomine.scan.reports.records import record
from typomine.serve.http.batcher import Batcher
from typomine.serve.http.correction import Checked, Query
from typomine.serve.http.guard import Guard, parse_json
from typomine.serve.http.limits import Limits
from typomine.serve.http.schemas import Batch, Refusal, Result, Results, Text

REFUSALS = {
    401: "The API key is missing or wrong.",
    408: "The body arrived too slowly.",
    413: "The body is too large, holds too many documents or takes too long to check.",
    422: "The body is not valid.",
    429: "The server is busy. Try again after `Retry-After` seconds.",
}
# Shows the key in the OpenAPI document. The guard is what checks it.
API_KEY = Security(HTTPBearer(auto_error=False, description="Needed if the server was started with an API key."))


def add_api(app: FastAPI, guard: Guard, batcher: Batcher, limits: Limits) -> None:
    class GuardedRoute(APIRoute):
        """FastAPI documents the endpoint from its signature, but its body is read and parsed by the guard."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            model = get_type_hints(self.endpoint)["body"]

            async def handle(request: Request) -> Response:
                guard.authorize(request)
                answer = await self.endpoint(await guard.read(request, partial(parse_json, model)), request)
                return Response(answer, media_type="application/json")

            return handle

    async def correct(body: Text, request: Request) -> bytes:
        """Check one text."""
        return await batcher.answer(request, [Query(**vars(body))], lambda results: to_json(_result(results[0])))

    async def correct_batch(body: Batch, request: Request) -> bytes:
        """Check several texts, each on its own words."""
        if len(body.documents) > limits.documents:
            raise HTTPException(413, f"A request may hold at most {limits.documents} documents.")
        shared = body.model_dump(exclude={"documents"})
        queries = [Query(**shared | document.model_dump(exclude_unset=True)) for document in body.documents]
        return await batcher.answer(request, queries, lambda results: to_json({"results": list(map(_result, results))}))

    for path, endpoint, model in (("/v1/correct", correct, Result), ("/v1/correct/batch", correct_batch, Results)):
        app.router.add_api_route(
            path,
            endpoint,
            methods=["POST"],
            response_model=model,
            responses={status: {"model": Refusal, "description": why} for status, why in REFUSALS.items()},
            dependencies=[API_KEY],
            tags=["Correction"],
            route_class_override=GuardedRoute,
        )


def _result(checked: Checked) -> dict[str, Any]:
    query, findings, scores, corrected = checked
    result: dict[str, Any] = {
        "corrected": corrected,
        "findings": [_finding(query, finding) for finding in findings],
    }
    if not findings and (skip := query.skip):
        result["skipped"] = skip.explanation
    if scores is not None:
        result["scores"] = [score._asdict() for score in scores]
    return result


def _finding(query: Query, finding: Finding) -> dict[str, Any]:
    described = record(finding) | {"offset": finding.offset}
    if query.details:
        described |= {"allowance": dismissal(query.text, finding), "prose": finding.prose}
    return described
