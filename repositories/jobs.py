"""One job per item, on local processes or on a Dask cluster."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from typomine.errors import TypomineError, needs_extra
from typomine.repositories.workers import cores

CONNECT_SECONDS = 10


def run_jobs[Item, Result](
    job: Callable[[Item], Result], items: Iterable[Item], *, workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Item, Result | Exception]]:
    """Yield each item with its result, or the exception it ended in, as it finishes.

    The job and the items must be picklable. A cluster repeats the job of a worker that dies, so it must be safe to
    run twice.
    """
    if scheduler is not None:
        return _on_cluster(job, list(items), scheduler)
    if workers is not None and workers < 1:
        raise TypomineError(f"the number of workers must be at least 1, not {workers}")
    return _on_processes(job, deque(items), workers or cores())


def _on_processes[Item, Result](
    job: Callable[[Item], Result], waiting: deque[Item], workers: int
) -> Iterator[tuple[Item, Result | Exception]]:
    # A pool fails all its jobs when one of its processes dies, so each process has a pool of its own.
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[Result], tuple[Item, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else _start_process()
                try:
                    future = pool.submit(job, waiting[0])
                    running[future] = waiting.popleft(), pool
                except BrokenProcessPool:  # it died between two jobs
                    pool.shutdown()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item, pool = running.pop(future)
                idle.append(pool)
                yield item, _outcome(future.result)
    finally:
        for pool in [*idle, *(pool for _, pool in running.values())]:
            pool.shutdown()


def _start_process() -> ProcessPoolExecutor:
    # With the default handler, Ctrl-C ends a worker at once and without a traceback.
    return ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL)
    )


def _on_cluster[Item, Result](
    job: Callable[[Item], Result], items: list[Item], scheduler: str
) -> Iterator[tuple[Item, Result | Exception]]:
    with needs_extra("cluster"):
        from distributed import Client, as_completed
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TypomineError(f"cannot connect to the Dask scheduler at {scheduler}: {error}") from error
    with client:
        running = dict(zip(client.map(job, items, pure=False), items, strict=True))
        for future in as_completed(running, loop=client.loop):
            yield running.pop(future), _outcome(future.result)


def _outcome[Result](result: Callable[[], Result]) -> Result | Exception:
    try:
        return result()
    except BrokenProcessPool:
        return TypomineError("its worker process died; it may have run out of memory")
    except Exception as error:
        return error
