"""One job per item, on local processes or on a Dask cluster."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from typomine.errors import TypomineError, needs_extra
from typomine.repositories.workers import cores, safe_import_path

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
    lifeline, held = multiprocessing.Pipe(duplex=False)  # it closes when this process gives up or is killed
    with lifeline, held, tempfile.TemporaryDirectory(prefix="typomine-", ignore_cleanup_errors=True) as scratch:
        start = partial(
            ProcessPoolExecutor, 1, multiprocessing.get_context("spawn"), _become_worker, (lifeline, scratch)
        )
        try:
            while waiting or running:
                while waiting and len(running) < workers:
                    try:
                        with safe_import_path():
                            pool = idle.pop() if idle else start()
                            future = pool.submit(job, waiting[0])
                        running[future] = waiting.popleft(), pool
                    except BrokenProcessPool:  # it died between two jobs
                        pool.shutdown()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    item, pool = running.pop(future)
                    idle.append(pool)
                    yield item, _outcome(future.result)
        finally:
            for pool in idle:
                pool.shutdown()
            held.close()
            for _, pool in running.values():
                pool.shutdown()


def _become_worker(lifeline: Connection, scratch: str) -> None:
    """In a session of its own, a worker can end all that it started, and nothing of that can prompt on the terminal."""
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends it without a traceback
    if sys.platform != "win32":
        os.setsid()
        signal.signal(signal.SIGHUP, lambda *_: None)  # it outlives its group, to clean up; git does not inherit this
    threading.Thread(target=_stop_when_closed, args=(lifeline, scratch), daemon=True).start()


def _stop_when_closed(lifeline: Connection, scratch: str) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    if sys.platform != "win32":
        os.killpg(0, signal.SIGHUP)
    shutil.rmtree(scratch, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)  # the job may have started another program meanwhile
    os._exit(1)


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
