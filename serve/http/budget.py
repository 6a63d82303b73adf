"""A bound on the processor time of one batch, since a text's length does not tell how much the model must read."""

import inspect
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from typomine.model.checker import Checker

_deadline = ContextVar("deadline", default=math.inf)


class OverBudget(Exception):
    pass


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """Only this thread's own time counts, so a busy machine refuses nothing that a quiet one answers."""
    token = _deadline.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_budget() -> None:
    if time.thread_time() > _deadline.get():
        raise OverBudget


def meter(checker: Checker) -> None:
    """A thread cannot be stopped from outside, so the checker looks at the budget each time it runs a network."""
    runtime = checker.detector.runtime
    for name, method in inspect.getmembers(runtime, inspect.ismethod):
        if not name.startswith("_"):
            setattr(runtime, name, partial(_within_budget, method))


def _within_budget(method: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    check_budget()
    return method(*arguments, **named)
