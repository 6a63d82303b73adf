"""Dynamic batching: the requests that arrive while the model is busy share its next call.

Nothing waits on a timer, so a lone request starts at once. Requests are sorted by length into lanes, each with a queue
and a thread of its own, so long ones never stand in front of short ones or take their places in the queue.
Waking a thread, and being woken by it, is a tenth of a lone sentence's time, so an idle server checks one without it.
"""

import asyncio
import logging
import math
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request

from typomine.budget import OverBudget, budget
from typomine.serve.http.correction import Checked, Query
from typomine.serve.http.limits import Limits
from typomine.serve.http.metrics import Metrics

logger = logging.getLogger(__name__)

Judge = Callable[[Sequence[Query]], list[Checked]]
Render = Callable[[list[Checked]], bytes]


class LaneSize(NamedTuple):
    """Sizes in characters. A request larger than its lane's batch or queue goes alone."""

    name: str
    request: float
    batch: int
    queue: int


LANES = (
    LaneSize("short", request=2_000, batch=32_000, queue=2_000_000),
    LaneSize("medium", request=50_000, batch=100_000, queue=2_000_000),
    LaneSize("long", request=math.inf, batch=250_000, queue=8_000_000),
)
DOCUMENT_OVERHEAD = 20  # characters, so that a request of many empty documents has a size too
TURNS_TO_ARRIVE = 4  # of the event loop, from sending an answer to queueing the request that follows it


class Job(NamedTuple):
    request: Request
    queries: Sequence[Query]
    render: Render
    size: int
    answer: asyncio.Future[bytes | HTTPException]


class Batcher:
    def __init__(self, judge: Judge, limits: Limits, metrics: Metrics) -> None:
        self._lanes = [Lane(size, judge, limits, metrics, self._is_idle) for size in LANES]

    async def answer(self, request: Request, queries: Sequence[Query], render: Render, *, also_held: int = 0) -> bytes:
        """The results of one request as `render` writes them.

        `also_held` is the size of whatever else the request keeps in memory while it waits.
        """
        size = sum(DOCUMENT_OVERHEAD + len(query.text) + sum(map(len, query.allowed_words)) for query in queries)
        size += also_held
        job = Job(request, queries, render, size, asyncio.get_running_loop().create_future())
        next(lane for lane in self._lanes if size <= lane.size.request).admit(job)
        answer = await job.answer
        if isinstance(answer, HTTPException):
            raise answer
        return answer

    def _is_idle(self) -> bool:
        return not any(lane.has_work for lane in self._lanes)


class Lane:
    def __init__(
        self, size: LaneSize, judge: Judge, limits: Limits, metrics: Metrics, server_is_idle: Callable[[], bool]
    ) -> None:
        self.size = size
        self._judge = judge
        self._limits = limits
        self._server_is_idle = server_is_idle
        self._in_thread = False
        self._waiting: deque[Job] = deque()
        self._waiting_size = 0
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=f"lane-{size.name}")
        self._draining: asyncio.Task[None] | None = None
        self._batch_size = metrics.batch_size.labels(size.name)
        self._batch_seconds = metrics.batch_seconds.labels(size.name)
        metrics.queue_depth.labels(size.name).set_function(lambda: len(self._waiting))

    @property
    def has_work(self) -> bool:
        return self._in_thread or bool(self._waiting)

    def admit(self, job: Job) -> None:
        full = len(self._waiting) >= self._limits.queue or self._waiting_size + job.size > self.size.queue
        if self._waiting and full:
            raise HTTPException(429, "The queue is full. Try again shortly.", {"Retry-After": "1"})
        self._waiting.append(job)
        self._waiting_size += job.size
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            batch = self._take()
            if self.size is not LANES[0]:  # asking costs more than checking a short text in a batch does
                batch = [job for job in batch if not await _abandoned(job)]
            for job, answer in zip(batch, await self._answers(batch), strict=True):
                if not job.answer.cancelled():
                    job.answer.set_result(answer)
            if len(batch) > 1:
                await self._gather_arrivals()

    async def _gather_arrivals(self) -> None:
        """Answered clients often send again at once. Without them, they would stay two groups with a call each."""
        seen = -1
        while seen < len(self._waiting) < self._limits.batch:
            seen = len(self._waiting)
            for _ in range(TURNS_TO_ARRIVE):
                await asyncio.sleep(0)

    async def _answers(self, batch: list[Job]) -> list[bytes | HTTPException]:
        if not batch:
            return []
        is_sentence = len(batch) == 1 and batch[0].size <= self._limits.inline_characters
        # A file may have to wait for a parser's process, and the event loop must not.
        if is_sentence and self._server_is_idle() and all(query.filename is None for query in batch[0].queries):
            return self._run(batch)
        self._in_thread = True
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, batch)
        finally:
            self._in_thread = False

    def _take(self) -> list[Job]:
        batch = [self._waiting.popleft()]
        size = batch[0].size
        while self._waiting and len(batch) < self._limits.batch and size + self._waiting[0].size <= self.size.batch:
            batch.append(self._waiting.popleft())
            size += batch[-1].size
        self._waiting_size -= size
        return batch

    def _run(self, batch: list[Job]) -> list[bytes | HTTPException]:
        queries = [query for job in batch for query in job.queries]
        self._batch_size.observe(len(queries))
        try:
            with self._batch_seconds.time(), budget(self._limits.work_seconds):
                results = iter(self._judge(queries))
                return [job.render(list(islice(results, len(job.queries)))) for job in batch]
        except Exception as error:
            if len(batch) > 1:
                # One request must not fail those it happened to travel with.
                return [body for job in batch for body in self._run([job])]
            if isinstance(error, OverBudget):
                seconds = self._limits.work_seconds
                return [HTTPException(413, f"This takes more than {seconds:g} seconds to check. Send it in parts.")]
            # The exception's message is left out, because it may quote the submitted text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("The checker raised %s:\n%s", type(error).__name__, frames)
            return [HTTPException(500, "The checker failed on this request.")]


async def _abandoned(job: Job) -> bool:
    """An editor drops its request at each pause in typing. Checking them all would keep the newest one waiting."""
    if job.answer.cancelled():
        return True
    if left := await job.request.is_disconnected():
        job.answer.set_result(HTTPException(400, "The connection closed before the request's turn came."))
    return left
