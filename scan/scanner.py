"""Checking files and texts with all that their project adds: its settings, its baseline and its own words."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import SIZE_LIMIT, TOO_LARGE, Stamp, read_text, stamp
from typomine.scan import baseline
from typomine.scan.incremental.engine import Engine, FileResult, Progress, Strictness, unseen
from typomine.scan.options import ScanOptions
from typomine.scan.results import Excerpt, FileFindings, Problem, Report, Skip, Skipped
from typomine.scan.walk import Listing, Target
from typomine.spans.decoding import decode

if TYPE_CHECKING:
    from typomine.repositories.changed_lines import ChangedLines
    from typomine.scan.incremental.tree import Tree

STDIN = "-"
SURVEY_SHARE = 0.2  # of the work, for the progress shown
_CLEAN = FileResult("", [], None)


class Scanner:
    """Gives any file the verdict that a scan of its whole repository gives it.

    It keeps the model, the settings and each repository's words, so that `check_text` is quick from its second call
    on. Call `refresh` when files have changed on disk. Only one thread may use it at a time.
    """

    def __init__(self, folder: Path, options: ScanOptions | None = None, engine: Engine | None = None) -> None:
        """`folder` is absolute, and holds what will be checked. Scanners with the same options can share an engine."""
        self._folder = folder
        self._options = options or ScanOptions()
        self.engine = engine or Engine(self._options.engine)
        self.refresh()

    def refresh(self) -> None:
        """Forget the settings and the trees. The next check reads the files that have changed since."""
        self.walker = self._options.walker(self._folder)
        self._trees: dict[str | None, Tree] = {}

    def check_text(self, path: str, text: str) -> list[Finding]:
        """The findings that the file at `path` would get if it held `text`. It need not exist."""
        report = self.check_content(path, text.encode(errors="replace"))
        return [excerpt.finding for excerpt in report.excerpts]

    def check_content(self, path: str, content: bytes) -> Report:
        listing = Listing()
        self.walker.add_file(listing, path, self._options.force_exclude)
        return self.check(listing, {target.absolute: content for target in listing.targets})

    def check(
        self,
        listing: Listing,
        contents: Mapping[str, bytes],
        changes: "ChangedLines | None" = None,
        name: str | None = None,
        progress: Progress = unseen,
    ) -> Report:
        """`contents` stand in for the files at those absolute paths. A listing with a `name` is cached."""
        common = self.walker.folder(self._folder)
        project = common.project or (Path.cwd() if self._folder.is_relative_to(Path.cwd()) else self._folder)
        report = Report(Path(project), skipped=listing.skipped, problems=listing.problems)
        on_disk = (target.absolute for target in listing.targets if target.absolute not in contents)
        stamps = {path: stamp(path) for path in on_disk} if self._options.will_write else {}
        texts, results = _decoded(contents)
        waiting = [target for target in listing.targets if target.absolute not in results]
        trees: dict[str | None, Tree] = {}
        results.update(self._results(waiting, texts, listing.named, name, progress, trees))
        report.warnings += self.walker.warnings
        for target in listing.targets:
            _, findings, problem, skip = results.get(path := target.absolute, _CLEAN)
            if findings or (target.settings.corrects and not (problem or skip)):
                try:
                    text = texts[path] if path in texts else _text_checked(path, findings)
                except TypomineError as error:
                    problem = str(error)
                else:
                    report.files += _kept(target, text, findings, changes, stamps.get(path), contents.get(path))
            if problem or (skip and target.path == STDIN):
                report.problems.append(Problem(target.path, f"not checked: {problem or Skip.BINARY.explanation}"))
            elif skip:
                report.skipped.append(Skipped(target.path, skip))
                if skip is Skip.GARBLED or path in listing.named:
                    report.warnings.append(str(report.skipped[-1]))
            else:
                report.checked.append(path)
        if self._options.use_baseline:
            _subtract_baselines(report, listing.targets, common.settings.baseline)
        if report.files:
            from typomine.scan.fixing.context import FixContext

            again = partial(self._check_again, listing, trees, changes)
            report.context = FixContext(listing, self.walker, report.project, again)
            report.context.protect(report, texts)
        return report

    def _check_again(
        self,
        listing: Listing,
        trees: "dict[str | None, Tree]",
        changes: "ChangedLines | None",
        contents: Mapping[str, bytes],
    ) -> list[FileFindings]:
        """Some files of an earlier check with other contents, among the same other files."""
        scanner = copy(self)
        scanner._trees = trees
        targets = [target for target in listing.targets if target.absolute in contents]
        return scanner.check(Listing(targets, named=listing.named), contents, changes).files

    def _results(
        self,
        targets: list[Target],
        texts: dict[str, str],
        named: set[str],
        name: str | None,
        progress: Progress,
        trees: "dict[str | None, Tree]",
    ) -> Iterator[tuple[str, FileResult]]:
        """The engine's result for each absolute path, unless the file is clean. `trees` gets those used."""
        done = 0.0
        for repository, group in _grouped(targets, attrgetter("repository")).items():
            if group[0].path == STDIN and group[0].absolute in texts:
                text, strictness = texts[group[0].absolute], self._options.strictness(group[0].settings)
                findings = self.engine.check_prose(text, strictness)
                yield group[0].absolute, FileResult(STDIN, findings, None)
                continue
            share = len(group) / len(targets)
            on_disk = [target.absolute for target in group if target.absolute not in texts]
            tree = self._tree(repository, on_disk, named, name, _part(progress, done, SURVEY_SHARE * share))
            trees[repository] = tree
            done += SURVEY_SHARE * share
            for strictness, alike in self._by_strictness(group).items():
                paths = {target.absolute.removeprefix(tree.root): target.absolute for target in alike}
                given = {path: texts[absolute] for path, absolute in paths.items() if absolute in texts}
                stored, share = [path for path in paths if path not in given], len(alike) / len(targets)
                results = tree.check(stored, strictness, name, _part(progress, done, (1 - SURVEY_SHARE) * share))
                done += (1 - SURVEY_SHARE) * share
                for result in [*results, *(tree.check_texts(given, strictness) if given else ())]:
                    yield paths[result.path], result

    def _by_strictness(self, targets: list[Target]) -> dict[Strictness, list[Target]]:
        groups: dict[Strictness, list[Target]] = defaultdict(list)
        for settings, run in groupby(targets, attrgetter("settings")):
            groups[self._options.strictness(settings)] += run
        return groups

    def _tree(
        self, repository: str | None, paths: list[str], named: set[str], name: str | None, progress: Progress
    ) -> "Tree":
        """The files whose words `paths` are weighed against: those of their repository, or else only themselves."""
        from typomine.scan.incremental.reader import FileReader
        from typomine.scan.incremental.tree import Tree

        if not paths and repository in self._trees:
            return self._trees[repository]
        self.engine.start_loading()
        root, members = self.walker.folder(self._folder), []
        with suppress(TypomineError):  # the walk has warned of an inner repository's broken settings
            if repository:
                root, members = self.walker.folder(Path(repository)), self.walker.members(repository)
        if paths and named.isdisjoint(paths) and set(members).isdisjoint(paths):
            members = []  # a folder that the repository passes over, such as another project, is a tree of its own
        base = repository or (root.base if all(path.startswith(root.base) for path in paths) else "")
        from_base = [path.removeprefix(base) for path in dict.fromkeys([*members, *paths])]
        reader = FileReader(base, minified=bool(root.settings.vendored))
        tree = Tree(self.engine, reader, from_base, repository if members else name, progress)
        if not paths:
            self._trees[repository] = tree
        return tree


def _decoded(contents: Mapping[str, bytes]) -> tuple[dict[str, str], dict[str, FileResult]]:
    """The texts, and the results of the contents that give none."""
    texts, results = {}, {}
    for path, content in contents.items():
        if (decoded := decode(content)) is None:
            from typomine.scan.incremental.reader import binary_skip

            results[path] = FileResult(path, [], None, binary_skip(path, content))
        elif len(content) > SIZE_LIMIT:
            results[path] = FileResult(path, [], TOO_LARGE)
        else:
            texts[path] = decoded[0]
    return texts, results


def _text_checked(path: str, findings: list[Finding]) -> str:
    text = read_text(path)
    if not all(text.startswith(finding.word, finding.offset) for finding in findings):
        raise TypomineError("it changed during the scan")
    return text


def _kept(
    target: Target,
    text: str,
    findings: list[Finding],
    changes: "ChangedLines | None",
    at: Stamp | None,
    content: bytes | None,
) -> list[FileFindings]:
    """The file with the findings that are to be reported, if there are any."""
    if target.settings.corrects:
        findings = target.settings.corrected(target.path, text, findings)
    findings = target.settings.keep(target.absolute.rpartition("/")[2], text, findings)
    if changes:
        is_changed = changes.in_text(target.absolute, text)
        findings = [finding for finding in findings if is_changed(finding.offset, finding.offset + len(finding.word))]
    shown = (finding if finding.path == target.path else replace(finding, path=target.path) for finding in findings)
    excerpts = [Excerpt.of(text, finding) for finding in shown]
    return [FileFindings(target.path, target.absolute, excerpts, at, content)] if excerpts else []


def _subtract_baselines(report: Report, targets: list[Target], common: Path | None) -> None:
    """Each file is held against the baseline of its own settings."""
    baselines = {target.absolute: target.settings.baseline for target in targets}
    groups = _grouped(report.files, lambda file: baselines[file.absolute])
    left = {file.absolute: file for file in groups.pop(None, [])}
    if common:
        groups.setdefault(common, [])  # it is read even if nothing was found, so that a damaged one is noticed
    for path, files in groups.items():
        assert path is not None
        part = replace(report, files=files)
        try:
            baseline.subtract(part, path)
        except TypomineError as error:
            if path == common:
                raise
            report.warnings.append(str(error))  # like broken settings in a folder below, it may be some test's input
        report.in_baseline = part.in_baseline
        left |= {file.absolute: file for file in part.files}
    report.files = [left[file.absolute] for file in report.files if file.absolute in left]


def _grouped[Item, Key: Hashable](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for value, run in groupby(items, key):
        groups[value] += run
    return groups


def _part(progress: Progress, start: float, size: float) -> Progress:
    return lambda share: progress(start + size * share)
