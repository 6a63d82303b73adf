"""The time of mining a history, beside a plain PyDriller traversal with the same message filter.

    python benchmarks/harvest_speed.py REPOSITORY...

Both feed the same miner. The last column is for a traversal that reads the matching diffs and does nothing with them.
"""

import gc
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pydriller import Repository

from typomine.data_pipeline.dictionary import levels
from typomine.data_pipeline.history.changes import Change, FileChange, tidy
from typomine.data_pipeline.history.commits import choose_commits, read_changes
from typomine.data_pipeline.history.messages import mentions_typos
from typomine.data_pipeline.mining.miner import mine
from typomine.repositories.diffs import parse_diff


def traverse(clone: Path) -> Iterator[Change]:
    for commit in Repository(str(clone)).traverse_commits():
        if mentions_typos(commit.msg):
            files = [
                FileChange(file.old_path, diff.hunks, lambda f=file: tidy(f.source_code_before))
                for file in commit.modified_files
                if file.old_path and file.new_path
                for diff in parse_diff(tidy(file.diff))
            ]
            yield Change(commit.hash, commit.msg, files)


def harvest(clone: Path) -> int:
    dropped: Counter[str] = Counter()
    return len(mine(read_changes(clone, choose_commits(clone, "HEAD", 0), dropped), clone.name, dropped))


def seconds(work: Callable[[Path], object], clone: Path) -> tuple[float, float]:
    """On the clock, and on the CPU."""
    clock, cpu = time.perf_counter(), sum(os.times()[:4])
    work(clone)
    clock = time.perf_counter() - clock
    gc.collect()  # git's time counts only once its processes have been waited for
    return clock, sum(os.times()[:4]) - cpu


def main() -> None:
    levels()
    runs = harvest, lambda clone: mine(traverse(clone), "", Counter()), lambda clone: sum(1 for _ in traverse(clone))
    print("| repository | time | typomine | PyDriller | PyDriller, reading only |\n|---|---|---|---|---|")
    for source in sys.argv[1:]:
        with TemporaryDirectory() as scratch:
            clone = Path(scratch, "clone.git")  # PyDriller writes to the config of whatever it opens
            subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", "--", source, clone], check=True)
            times = [seconds(run, clone) for run in runs]
        for measure, (ours, *others) in zip(("clock", "CPU"), zip(*times, strict=True), strict=True):
            cells = " | ".join(f"{other:.2f} s ({other / ours:.1f}x)" for other in others)
            print(f"| {source} | {measure} | {ours:.2f} s | {cells} |", flush=True)


if __name__ == "__main__":
    main()
