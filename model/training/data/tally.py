"""Counting more keys than fit in memory: they are dealt into files by their high bits, each sorted alone."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from typomine.spans.arrays import Counts, Keys, opens_run

PARTS = 64
FOLDS = 6
FOLD_BITS = np.uint64(7)  # a key's low bits make way for its fold


def tally(batches: Iterable[tuple[Keys, int]], least: int, most: int | None, scratch: Path) -> tuple[Keys, Counts]:
    """From keys with their fold: those seen at least so often, in order and without their low bits, and their counts
    by fold. Of more than about `most`, the rarest are left out.
    """
    edges = np.arange(1, PARTS, dtype=np.uint64) * np.uint64(2**64 // PARTS)
    kept_keys, kept_counts = [], []
    with ExitStack() as opened:
        files = [opened.enter_context(TemporaryFile(dir=scratch)) for _ in range(PARTS)]
        for keys, fold in batches:
            marked = np.sort(keys & ~FOLD_BITS | np.uint64(fold))
            for file, part in zip(files, np.split(marked, marked.searchsorted(edges)), strict=True):
                file.write(part.tobytes())
        for file in files:
            file.seek(0)
            marked = np.sort(np.frombuffer(file.read(), np.uint64))
            starts = np.flatnonzero(opens_run(marked & ~FOLD_BITS))
            totals = np.diff(starts, append=len(marked))
            often = np.flatnonzero(totals >= least)
            if most is not None:
                often = np.sort(often[np.argsort(-totals[often], kind="stable")[: most // PARTS + 1]])
            keys = marked[starts[often]] & ~FOLD_BITS
            bounds = np.stack([marked.searchsorted(keys + np.uint64(fold)) for fold in range(FOLDS + 1)], 1)
            kept_keys.append(keys)
            kept_counts.append(np.diff(bounds).astype(np.int32))
    return np.concatenate(kept_keys), np.concatenate(kept_counts)
