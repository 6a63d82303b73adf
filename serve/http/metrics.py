"""Prometheus metrics. Their labels come from fixed sets, never from what a client sent."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
DOCUMENTS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("typomine_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.latency = Histogram(
            "typomine_request_seconds", "Time to a successful answer.", ["route"], buckets=SECONDS, registry=registry
        )
        self.batch_size = Histogram(
            "typomine_batch_size", "Documents in a model call.", ["lane"], buckets=DOCUMENTS, registry=registry
        )
        self.batch_seconds = Histogram(
            "typomine_batch_seconds", "Time that a batch took.", ["lane"], buckets=SECONDS, registry=registry
        )
        self.queue_depth = Gauge("typomine_queue_depth", "Requests waiting for the model.", ["lane"], registry=registry)


class Measured:
    """Middleware that counts and times every answer."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self.metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def measure(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = scope["route"].path if "route" in scope else "other"
                self.metrics.requests.labels(route, message["status"]).inc()
                # Refusals are instant, and would make an overloaded server look fast.
                if message["status"] == 200:
                    self.metrics.latency.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self.app(scope, receive, measure)
