"""A scan from start to end: find the files, check them, and keep what the project has not allowed."""

import os
import warnings
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import read_bytes
from typomine.scan.incremental.engine import EngineOptions
from typomine.scan.options import ScanOptions
from typomine.scan.results import Report
from typomine.scan.scanner import STDIN, Scanner
from typomine.scan.unused import unused_entries
from typomine.scan.walk import absolute


def scan(
    *paths: str | os.PathLike[str],
    model: Path | None = None,
    device: str = "cpu",
    min_confidence: float | None = None,
    quick: bool = False,
    thorough: bool = False,
    spans: Collection[str] | None = None,
    exclude: Collection[str] = (),
    words: Collection[str] = (),
    vendored: bool | None = None,
    cache: bool = True,
    workers: int | None = None,
) -> list[Finding]:
    """What `typomine scan` reports for these files and folders (the current folder if none is given).

    Raises TypomineError for a missing path or broken settings, and warns of each file that could not be checked.
    """
    if any(isinstance(listed, str) for listed in (spans, exclude, words)):
        raise TypeError("spans, exclude and words each take a list of strings, not one string")
    engine = EngineOptions(model, device, quick, min_confidence, workers, cache, thorough)
    options = ScanOptions(engine, exclude, words, spans, vendored=vendored)
    report = scan_paths([os.fspath(path) for path in paths] or ["."], options)
    for message in [*report.warnings, *(f"{path}: {message}" for path, message in report.problems)]:
        warnings.warn(message, stacklevel=2)
    return [excerpt.finding for excerpt in report.excerpts]


def scan_paths(
    arguments: Sequence[str], options: ScanOptions, progress: Callable[[int, int], None] | None = None
) -> Report:
    """`progress` is given how many of how many files are done, roughly."""
    folders = [Path(path).resolve() if os.path.isdir(path) else absolute(path).parent for path in arguments]  # noqa: PTH112
    folder, changes = _common_folder(folders), None
    scanner = Scanner(folder, options)
    if options.staged or options.since is not None:
        from typomine.repositories.changed_lines import changed_lines

        changes = changed_lines(folder, options.since)
    if changes is None and any(map(os.path.isdir, arguments)):
        scanner.engine.start_loading()
    listing = scanner.walker.listing(arguments, changes.edges if changes else None, options.force_exclude)
    paths = [target.absolute for target in listing.targets]
    staged = {path: changes.staged_content(path) for path in paths if path in changes.unstaged} if changes else {}
    # The findings of lists of files and of changed lines are seldom asked for twice, and would crowd the cache.
    walked = [str(folder) for path, folder in zip(arguments, folders, strict=True) if os.path.isdir(path)]  # noqa: PTH112
    name = "\0".join(walked) if walked and changes is None else None

    def show(share: float) -> None:
        if progress:
            progress(round(share * len(paths)), len(paths))

    report = scanner.check(listing, staged, changes, name, show)
    if options.list_unused:
        report.unused = list(unused_entries(report, arguments, listing.targets))
    return report


def scan_content(content: bytes, filename: str | None, options: ScanOptions) -> Report:
    """Check what came on standard input, as the file `filename` of its project, or else as prose."""
    return Scanner(absolute(filename or STDIN).parent, options).check_content(filename or STDIN, content)


def scan_commit_message(arguments: Sequence[str], options: ScanOptions) -> Report:
    """As a file of the current folder: git keeps it in `.git`, which may be excluded, or another work tree's."""
    if len(arguments) != 1:
        raise TypomineError("--commit-message takes one file")
    try:
        content = read_bytes(arguments[0])
    except TypomineError as error:
        raise TypomineError(f"{arguments[0]}: {error}") from error
    return scan_content(content, "COMMIT_EDITMSG", options)


def _common_folder(folders: list[Path]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError:  # they are on several drives
        return Path.cwd()
