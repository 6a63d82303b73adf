"""A bound on the time of a check, since a text's length does not tell how much the model must read.

A thread cannot be stopped from outside, so the slow steps look at the budget themselves. Without one they never stop.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline = ContextVar("deadline", default=math.inf)


class OverBudget(Exception):
    pass


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Counts this thread's processor time, so that other work on the machine does not use it up."""
    token = _deadline.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_budget() -> None:
    if time.thread_time() > _deadline.get():
        raise OverBudget


@contextmanager
def charged() -> Iterator[None]:
    """Also counts a wait for another process that works for this thread."""
    check_budget()
    started = time.monotonic()
    yield
    _deadline.set(_deadline.get() - (time.monotonic() - started))
