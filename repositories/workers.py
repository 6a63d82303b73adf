"""Running one function over many items on several cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from typomine.errors import TypomineError

_work: Callable[[Any], Any]  # set in each forked worker


def cores() -> int:
    """Those that this process may use. Python 3.12, which GPU images have, lacks `process_cpu_count`."""
    return getattr(os, "process_cpu_count", os.cpu_count)() or 1


def keep_freed_memory() -> None:
    """Once glibc has freed a block of this size, it reuses smaller ones rather than faulting in new pages for each."""
    bytes(30 * 2**20)


def in_parallel[Item, Result](work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    """The results in order. Workers are forked, so `work` may be a closure over large tables at no cost."""
    workers = min(workers, len(items))
    if workers < 2:
        yield from map(work, items)
        return
    from concurrent import futures
    from multiprocessing import current_process, get_context

    pool: futures.Executor
    if sys.platform == "linux" and threading.active_count() == 1 and not current_process().daemon:
        pool, work = futures.ProcessPoolExecutor(workers, get_context("fork"), _adopt, (work,)), _run
    else:  # forking is unsafe here; threads overlap only inside numpy and onnxruntime
        pool = futures.ThreadPoolExecutor(workers)
    try:
        yield from pool.map(work, items)
    except futures.BrokenExecutor as error:
        raise TypomineError("a worker was killed, perhaps for lack of memory; try fewer --workers") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _run(item: Any) -> Any:
    return _work(item)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
