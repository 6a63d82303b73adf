"""The `typomine` command."""

import atexit
import gc
import os
import sys


def main(arguments: list[str] | None = None) -> None:
    """These settings shorten start-up and exit. They affect the whole process, so the library leaves them alone."""
    scans = (arguments or sys.argv[1:])[:1] == ["scan"]
    gc.set_threshold(1_000_000 if scans else 100_000)
    atexit.register(gc.freeze)
    if scans:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start threads that a scan never uses
    try:
        from typomine.commands import app

        app.main(arguments)
    except KeyboardInterrupt:  # before click has taken over
        sys.exit(130)
