"""Progress on standard error, for runs that turn out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

BAR_AFTER_SECONDS = 1.0
LOG_EVERY_SECONDS = 30.0


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the work done and the total. A terminal gets a bar, and a log gets lines."""
    on_terminal = sys.stderr.isatty()
    due = monotonic() + (BAR_AFTER_SECONDS if on_terminal else LOG_EVERY_SECONDS)
    show: Callable[[int, int], None] | None = None

    def update(done: int, total: int) -> None:
        nonlocal due, show
        if monotonic() < due:
            return
        due = monotonic() + (0.1 if on_terminal else LOG_EVERY_SECONDS)
        if on_terminal:
            show = show or stack.enter_context(_bar(label))
            show(done, total)
        else:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr)

    with ExitStack() as stack:
        yield update


@contextmanager
def _bar(label: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: the scan may fork its workers while the bar is up.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
