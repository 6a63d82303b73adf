"""A scan from start to end: find the files, check them, and keep what the project has not allowed."""

import os
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from typomine.errors import TypomineError
from typomine.model.findings import Depth, Finding
from typomine.repositories.files import SIZE_LIMIT, TOO_LARGE, Stamp, is_binary, read_text, stamp
from typomine.scan import baseline
from typomine.scan.allowances import AllowedWords
from typomine.scan.incremental.engine import EngineOptions, check_files
from typomine.scan.results import Excerpt, FileFindings, Problem, Report
from typomine.scan.settings.globs import GitignoreGlobs
from typomine.scan.settings.own import checked_spans
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Allowance, Settings
from typomine.scan.walk import Target, Walker, absolute
from typomine.spans.decoding import decode

if TYPE_CHECKING:
    from typomine.repositories.changed_lines import ChangedLines

STDIN = "-"


@dataclass(frozen=True)
class ScanOptions:
    """What is given here adds to the project's settings, or replaces a single value of theirs."""

    engine: EngineOptions = field(default_factory=EngineOptions)
    exclude: Collection[str] = ()
    words: Collection[str] = ()
    spans: Collection[str] | None = None
    hidden: bool | None = None
    isolated: bool = False  # read no settings
    baseline: Path | None = None
    use_baseline: bool = True
    outputs: Collection[Path] = ()  # files that this run writes, and so must not check
    since: str | None = None
    staged: bool = False
    will_write: bool = False
    top: Path | None = None  # an untrusted folder: nothing outside it is read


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
    cache: bool = True,
    workers: int | None = None,
) -> list[Finding]:
    """What `typomine scan` reports for these files and folders (the current folder if none is given).

    Raises TypomineError for a missing path or broken settings, and warns of each file that could not be checked.
    """
    if any(isinstance(listed, str) for listed in (spans, exclude, words)):
        raise TypeError("spans, exclude and words each take a list of strings, not one string")
    engine = EngineOptions(
        model=model,
        device=device,
        quick=quick,
        thorough=thorough,
        min_confidence=min_confidence,
        workers=workers,
        cache=cache,
    )
    report = scan_paths([os.fspath(path) for path in paths] or ["."], ScanOptions(engine, exclude, words, spans))
    for message in [*report.warnings, *(f"{path}: {message}" for path, message in report.problems)]:
        warnings.warn(message, stacklevel=2)
    return [excerpt.finding for excerpt in report.excerpts]


def scan_paths(
    arguments: Sequence[str], options: ScanOptions, progress: Callable[[int, int], None] | None = None
) -> Report:
    folders = [Path(path).resolve() if os.path.isdir(path) else absolute(path).parent for path in arguments]  # noqa: PTH112
    walks = any(map(os.path.isdir, arguments))
    run = _Scan(Path(os.path.commonpath(folders)), options, walks)
    if options.staged or options.since is not None:
        from typomine.repositories.changed_lines import changed_lines

        run.changes = changed_lines(run.folder, options.since)
    targets = run.walker.targets(arguments, None if run.changes is None else run.changes.edges)
    named = set(arguments)
    unstaged = run.changes.unstaged if run.changes else set()
    # Lists of files and changed lines are seldom asked for twice, and would crowd whole trees out of the cache.
    name = "\0".join([*arguments, *map(str, folders)]) if walks and run.changes is None else None
    run.check_files([target for target in targets if target.absolute not in unstaged], progress, name)
    for target in targets:
        if target.path in named and is_binary(target.path):
            run.report.warnings.append(f"{target.path} is not checked, because it is not text")
        if run.changes and target.absolute in unstaged:
            run.check_content(target, run.changes.staged_content(target.absolute))
    return run.finish()


def scan_content(content: bytes, filename: str | None, options: ScanOptions) -> Report:
    """Check what came on standard input, as the file `filename` with that file's settings, or else as prose."""
    run = _Scan(absolute(filename or STDIN).parent, options, walks=False)
    if target := run.walker.named(filename or STDIN):
        run.check_content(target, content)
    return run.finish()


class _Scan:
    """`folder` holds every argument. Its settings choose what cannot differ from file to file."""

    def __init__(self, folder: Path, options: ScanOptions, walks: bool) -> None:
        if not 0 <= (options.engine.min_confidence or 0) <= 1:
            raise TypomineError(f"the minimum confidence must be from 0 to 1, not {options.engine.min_confidence}")
        quota = RegexQuota()
        overrides = _overrides(options, folder, quota)
        self.folder = folder
        self.options = options
        self.changes: ChangedLines | None = None
        self.walker = Walker(overrides, quota, isolated=options.isolated, top=options.top, walks=walks)
        common = self.walker.folder(folder)
        self.baseline = common.settings.baseline if options.use_baseline else None
        self.engine = replace(options.engine, min_confidence=common.settings.min_confidence)
        if self.engine.depth is Depth.DEFAULT and (depth := common.settings.depth):
            self.engine = replace(self.engine, quick=depth is Depth.QUICK, thorough=depth is Depth.THOROUGH)
        project = common.project or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)
        self.report = Report(
            Path(project), excluded=self.walker.excluded, problems=self.walker.problems, warnings=self.walker.warnings
        )

    def check_files(self, targets: list[Target], progress: Callable[[int, int], None] | None, name: str | None) -> None:
        by_path = {target.path: target for target in targets}
        stamps = {path: stamp(path) for path in by_path} if self.options.will_write else {}
        self.report.checked += [target.absolute for target in targets]
        for path, findings, problem in check_files(list(by_path), self.engine, progress, name) if by_path else []:
            try:
                text = _text_checked(path, findings) if findings else ""
            except TypomineError as error:
                findings, problem = [], str(error)
            if problem:
                self.report.problems.append(Problem(path, f"not checked: {problem}"))
            if findings:
                self._add(by_path[path], text, findings, stamps.get(path), None)

    def check_content(self, target: Target, content: bytes) -> None:
        from typomine.model.checker import Checker

        self.report.checked.append(target.absolute)
        if (decoded := decode(content)) is None:
            if not self.changes:
                self.report.problems.append(Problem(target.path, "not checked: it is not text"))
        elif len(content) > SIZE_LIMIT:
            self.report.problems.append(Problem(target.path, f"not checked: {TOO_LARGE}"))
        else:
            findings = Checker(self.engine.model, device=self.engine.device).check(
                decoded[0],
                None if target.path == STDIN else target.path,
                min_confidence=self.engine.min_confidence,
                quick=self.engine.quick,
                thorough=self.engine.thorough,
            )
            self._add(target, decoded[0], [replace(finding, path=target.path) for finding in findings], None, content)

    def _add(self, target: Target, text: str, found: list[Finding], at: Stamp | None, content: bytes | None) -> None:
        if self.changes:
            found = [finding for finding in found if self.changes.touch(target.absolute, finding.line)]
        if kept := target.settings.keep(target.absolute.rpartition("/")[2], text, found):
            excerpts = [Excerpt.of(text, finding) for finding in kept]
            self.report.files.append(FileFindings(target.path, target.absolute, excerpts, at, content))

    def finish(self) -> Report:
        if self.baseline:
            baseline.subtract(self.report, self.baseline)
        return self.report


def _text_checked(path: str, findings: list[Finding]) -> str:
    text = read_text(path)
    if not all(text.startswith(finding.word, finding.offset) for finding in findings):
        raise TypomineError("it changed during the scan")
    return text


def _overrides(options: ScanOptions, folder: Path, quota: RegexQuota) -> Settings:
    # Patterns start from the current folder, unless the scan is of somewhere else.
    base = (Path.cwd() if folder.is_relative_to(Path.cwd()) and not options.top else folder).as_posix()
    globs = [glob.removeprefix(".") if glob.startswith("./") else glob for glob in options.exclude]
    return Settings(
        excludes=(GitignoreGlobs(globs, base.rstrip("/") + "/", "--exclude", quota),) if globs else (),
        allowances=(Allowance(words=AllowedWords(options.words)),) if options.words else (),
        word_lists=frozenset(absolute(str(path)).as_posix() for path in [*options.outputs, options.baseline] if path),
        hidden=options.hidden,
        spans=None if options.spans is None else checked_spans(options.spans, "--spans"),
        min_confidence=options.engine.min_confidence,
        baseline=options.baseline,
    )
