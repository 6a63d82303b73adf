"""A bound on the processor time of one batch, since a text's length does not tell how much the model must read."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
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


class _Metered:
    def __init__(self, runtime: object) -> None:
        self._runtime = runtime

    def __getattr__(self, name: str) -> Any:
        check_budget()
        return getattr(self._runtime, name)


def meter(checker: "Checker") -> None:
    """A thread cannot be stopped from outside, so the checker looks at the budget each time it turns to the network."""
    checker.detector.runtime = cast(Any, _Metered(checker.detector.runtime))
