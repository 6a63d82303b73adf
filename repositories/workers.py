"""Running one function over many items on several cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from typomine.errors import TypomineError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

# In seconds of work. A new interpreter takes about half a second to load the model.
WORTH_SHARING, WORTH_SPAWNING = 0.15, 2.0

_ENVIRONMENT_LOCK = threading.Lock()
_work: Callable[[Any], Any]  # set in each worker


def cores() -> int:
    """Those that this process may use. Python 3.12, which GPU images have, lacks `process_cpu_count`."""
    return getattr(os, "process_cpu_count", os.cpu_count)() or 1


def keep_freed_memory() -> None:
    """Once glibc has freed a block of this size, it reuses smaller ones rather than faulting in new pages for each."""
    bytes(30 * 2**20)


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, seconds: float = WORTH_SHARING
) -> Iterator[Result]:
    """The results in order. `work` may be a closure over large tables, and takes about `seconds` on one core.

    Forked workers inherit those tables. Where forking is unsafe, long work goes to new interpreters, which each get
    a copy, and short work to threads, which overlap only inside numpy and onnxruntime.
    """
    workers = min(workers, len(items))
    if workers < 2 or seconds < WORTH_SHARING:
        yield from map(work, items)
        return
    from concurrent import futures
    from multiprocessing import Pipe, current_process, get_context

    may_have_children = not current_process().daemon
    lifeline, held = Pipe(duplex=False)  # the workers see it close if this process is killed
    waiting: list[futures.Future[Result]] = []
    with lifeline, held, ExitStack() as starting:
        pool: futures.Executor
        if may_have_children and _can_fork():
            pool, work = futures.ProcessPoolExecutor(workers, get_context("fork"), _adopt, (work, lifeline, held)), _run
        elif may_have_children and seconds >= WORTH_SPAWNING:
            import loky  # unlike the standard library's `spawn`, it does not run the user's script again in each worker

            starting.enter_context(safe_import_path())
            pool, work = loky.ProcessPoolExecutor(workers, initializer=_adopt, initargs=(work, lifeline)), _run
        else:
            pool = futures.ThreadPoolExecutor(workers)
        try:
            waiting += reversed([pool.submit(work, item) for item in items])
            starting.close()
            while waiting:
                yield waiting.pop().result()
        except futures.BrokenExecutor as error:
            raise TypomineError("a worker was killed, perhaps for lack of memory; try fewer --workers") from error
        finally:
            for future in waiting:
                future.cancel()
            pool.shutdown()


@contextmanager
def safe_import_path() -> Iterator[None]:
    """Interpreters started meanwhile import nothing from the current folder, which may be the tree being scanned."""
    with _ENVIRONMENT_LOCK:
        before = os.environ.get("PYTHONSAFEPATH")
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            if before is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = before


def _can_fork() -> bool:
    """Windows has no `fork`, and it is unsafe on macOS and beside other threads. A program may also forbid it."""
    from multiprocessing import get_start_method

    return sys.platform == "linux" and threading.active_count() == 1 and get_start_method(allow_none=True) != "spawn"


def _adopt(work: Callable[[Any], Any], lifeline: "Connection", inherited: "Connection | None" = None) -> None:
    global _work
    _work = work
    if inherited:
        inherited.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    keep_freed_memory()
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()


def _run(item: Any) -> Any:
    return _work(item)


def _end_with_parent(lifeline: "Connection") -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
