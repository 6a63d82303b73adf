"""The time of a scan beside codespell and typos, as Markdown tables.

    python benchmarks/scan_speed.py TREE [--large TREE] [--runs N] [--only PART]

TREE holds one folder for each repository. It is copied, as files get edited, and the copy loses its vendored and
minified code, which only typomine would pass over. Every figure is of a whole process, and the tools take turns, so
that a slow spell of the machine hits them alike. Needs a POSIX system.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import typomine
from typomine.repositories.vendored import is_minified
from typomine.scan.options import ScanOptions
from typomine.scan.results import Skip

TOOLS = Path(sys.executable).parent
SCAN = [TOOLS / "typomine", "scan"]
UNCACHED = [*SCAN, "--no-cache"]
PEERS = {"codespell": [TOOLS / "codespell"], "typos": [TOOLS / "typos", "--format", "brief"]}
TUNING = ("MALLOC_", "OMP_", "OPENBLAS_", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")  # which users do not have
SOURCE_SUFFIXES = {".c", ".go", ".java", ".js", ".md", ".py", ".rs"}
EDITED_FILES = 5
REPOSITORY_FILES = 2000  # in the one where a single file is edited


class Cost(NamedTuple):
    clock: float
    cpu: float
    megabytes: float  # the peak of the largest process


def run(command: list, folder: Path) -> Cost:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(TUNING)}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = process.stderr.read().decode(errors="replace")
    _, status, usage = os.wait4(process.pid, 0)
    clock = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    # A file over the size limit also ends a scan with 2, so it is the summary line that shows a whole scan.
    finished = " scanned" in errors if command[:2] == SCAN else process.returncode in (0, 1, 2, 65)
    if not finished or "Traceback" in errors:
        sys.exit(f"{command} failed:\n{errors}")
    return Cost(clock, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024))


def compare(title: str, commands: dict[str, list], folder: Path, runs: int, before: Callable = lambda: None) -> None:
    costs = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            before()
            costs[name].append(run(command, folder))
    clocks = {name: median(cost.clock for cost in costs[name]) for name in commands}
    peers = [peer for peer in PEERS if peer in commands]
    print(
        f"\n{title}; median of {runs}\n\n| | seconds (range) | CPU seconds | peak MB |",
        *(f"{p} ÷ this |" for p in peers),
    )
    print("|---" * (4 + len(peers)) + "|")
    for name, measured in costs.items():
        times, cpu, memory = zip(*measured, strict=True)
        cells = f"{clocks[name]:.2f} ({min(times):.2f} to {max(times):.2f}) | {median(cpu):.2f} | {max(memory):.0f}"
        print(f"| {name} | {cells} |", *(f"{clocks[peer] / clocks[name]:.2f} |" for peer in peers), flush=True)


def files_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def described(folder: Path) -> str:
    """Reading the files also brings them into memory, so that no tool is the one that waits for the disk."""
    sizes = [len(path.read_bytes()) for path in files_of(folder)]
    return f"{len(sizes):,} files, {sum(sizes) / 1e6:,.1f} MB"


def sources_of(folder: Path) -> list[Path]:
    return [path for path in files_of(folder) if path.suffix in SOURCE_SUFFIXES]


def remove_vendored(repository: Path) -> None:
    """What a scan passes over as other people's code, by a folder's name, `.gitattributes` or being minified."""
    listing = ScanOptions(isolated=True).walker(repository).listing([str(repository)])
    paths = [path for path, reason in listing.skipped if reason in (Skip.VENDORED, Skip.GENERATED)]
    paths += [path for path, *_ in listing.targets if is_minified(path, Path(path).read_text(errors="replace"))]
    for path in paths:
        shutil.rmtree(path) if path.endswith("/") else Path(path).unlink()


def commit_all(folder: Path) -> None:
    for arguments in (["init"], ["add", "-A"], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-m", "a"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def append_lines(path: Path, source: Path) -> None:
    with path.open("ab") as file:
        file.writelines(source.read_bytes().splitlines(keepends=True)[:40])


def editor(folder: Path) -> Callable[[], None]:
    """Each call adds to a few files the first lines of others, and so changes the tree's vocabulary too."""
    sources, turn = sources_of(folder), 0

    def edit() -> None:
        nonlocal turn
        turn += 1
        for number in range(turn, len(sources), len(sources) // EDITED_FILES + 1):
            append_lines(sources[number], sources[-number])

    return edit


def whole_tree(tree: Path, runs: int) -> None:
    commands = {"default": UNCACHED, **{f"`{flag}`": [*UNCACHED, flag] for flag in ("--quick", "--thorough")}, **PEERS}
    compare(f"No cache: {described(tree)}", commands, tree, runs)


def rescan(tree: Path, runs: int) -> None:
    compare(f"Filling the cache: {described(tree)}", {"default": SCAN}, tree, 1)
    commands = {"default": SCAN, "`--format brief`": [*SCAN, "--format", "brief"], "typos": PEERS["typos"]}
    compare(f"Cached, {EDITED_FILES} files edited", commands, tree, runs, editor(tree))


def one_file(tree: Path, runs: int) -> None:
    """As a hook does: a file of a repository is edited anew before each run, and the cache holds the rest."""
    nearest = min(tree.iterdir(), key=lambda folder: abs(len(files_of(folder)) - REPOSITORY_FILES))
    repository = shutil.copytree(nearest, tree.with_name("repository"), symlinks=True)
    title, sources = f"{nearest.name} ({described(repository)})", sources_of(repository)
    commit_all(repository)
    time.sleep(3)  # the cache does not trust the times of a file that was only just written
    run(SCAN, repository)
    by_size, others = sorted(sources, key=lambda path: path.stat().st_size), cycle(sources)
    for percentile in (50, 99):
        path = by_size[len(by_size) * percentile // 100]
        content = path.read_bytes()

        def edit(path: Path = path, content: bytes = content) -> None:
            path.write_bytes(content)
            append_lines(path, next(others))

        commands = {name: [*command, path] for name, command in {"default": SCAN, **PEERS}.items()}
        commands["`--since HEAD`"] = [*SCAN, "--since", "HEAD"]
        heading = f"One changed file of {len(content):,} bytes (percentile {percentile}) in {title}"
        compare(heading, commands, repository, 5 * runs, edit)
        path.write_bytes(content)


def features(tree: Path, runs: int) -> None:
    batch = [TOOLS / "typomine", "batch", *sorted(tree.iterdir()), "--out", tree.with_name("batch")]
    compare(f"Each repository by itself: {described(tree)}", {"`typomine batch`": batch}, tree, 1)
    by_size = sorted(tree.iterdir(), key=lambda folder: sum(path.stat().st_size for path in files_of(folder)))
    for folder in (by_size[0], by_size[-1]):
        commit_all(folder)
        editor(folder)()
        run(SCAN, folder)
        commands = {
            "command line": UNCACHED,
            "`typomine.scan()`": [sys.executable, "-P", "-c", "import typomine; typomine.scan(cache=False)"],
            "`--since HEAD`": [*SCAN, "--since", "HEAD"],
            **{f"`--format {name}`, cached": [*SCAN, "--format", name] for name in ("text", "json", "sarif", "html")},
        }
        compare(f"Features on {folder.name}", commands, folder, runs)
        compare(f"Fixing {folder.name}", {"`--fix`": [*UNCACHED, "--fix"]}, folder, 1)


def large_tree(large: Path, scratch: Path) -> None:
    quarter = scratch / "quarter"
    for path in files_of(large)[::4]:
        (quarter / path.relative_to(large)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, quarter / path.relative_to(large))
    compare(f"Every fourth file of {large.name}: {described(quarter)}", {"default": SCAN}, quarter, 1)
    compare(f"{large.name}: {described(large)}", {"default": SCAN, "again, cached": SCAN, **PEERS}, large, 1)


def main() -> None:
    parts = {part.__name__: part for part in (whole_tree, one_file, rescan, features)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--large", type=Path, help="a tree of a gigabyte or more; it is only read")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=parts, nargs="*", default=list(parts))
    options = parser.parse_args()
    compileall.compile_dir(Path(typomine.__file__).parent, quiet=2)  # as installing does
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        tree = shutil.copytree(options.tree, Path(scratch, "tree").resolve(), symlinks=True)
        for repository in tree.iterdir():
            remove_vendored(repository)
        for name in options.only:
            parts[name](tree, options.runs)
        if options.large:
            large_tree(options.large, Path(scratch))


if __name__ == "__main__":
    main()
