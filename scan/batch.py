"""The job that scans one repository of a batch."""

import os
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from typomine.errors import TypomineError
from typomine.repositories.clones import Checkout, is_read_in_place, open_tree
from typomine.repositories.jobs.resuming import Finished, Product, SourceJob
from typomine.repositories.jobs.versions import SourceVersion, folder_version, history_version
from typomine.repositories.sources import Source
from typomine.scan.fixing.planning import corrections
from typomine.scan.incremental.cache import version_of
from typomine.scan.options import ScanOptions
from typomine.scan.reports.diff import render_diff
from typomine.scan.reports.formats import Format, render
from typomine.scan.results import Problem, Report
from typomine.scan.scanning import scan_paths

_SUFFIXES = {Format.JSON: ".jsonl", Format.SARIF: ".sarif", Format.HTML: ".html"}
_CODE = ("spans", "repositories", "model", "scan")


@dataclass(frozen=True)
class Outcome:
    """How the scan of one repository went."""

    name: str
    source: str
    commit: str | None
    result: str | None = None  # the file with its findings, from the output folder
    patch: str | None = None  # the same for its safe fixes
    files: int = 0
    findings: int = 0
    kinds: dict[str, int] = field(default_factory=dict)
    fixable: int = 0  # the findings that `--fix` would apply
    unreadable: int = 0  # files for which a scan exits with 2
    lacking: int = 0  # files that would be checked if the clone had their content
    passed_over: dict[str, int] = field(default_factory=dict)  # paths left out on purpose, by reason
    notes: list[str] = field(default_factory=list)  # files not checked, and settings not used
    error: str | None = None
    reused: bool = False

    @classmethod
    def of(cls, finished: Finished) -> "Outcome":
        source, record, reused = finished
        if isinstance(record, Exception):
            return cls(source.name, source.label, source.commit, error=str(record) or repr(record))
        return cls(**record["outcome"] | {"reused": reused})

    @property
    def not_checked(self) -> int:
        return self.unreadable + self.lacking


class BatchJob(SourceJob):
    """Its results name no path of the worker, so they are the same wherever it ran."""

    records = "done"
    format_version = 1
    keeps_outdated = False

    def __init__(self, out: Path, options: ScanOptions, format: Format, patches: bool = False) -> None:
        self.out, self.format, self._patches = out.resolve(), format, patches
        # Repositories run side by side, and most are temporary clones that a cache would never see again.
        self._scan = replace(options, engine=replace(options.engine, workers=1, cache=False), outputs=[self.out])

    @property
    def asked(self) -> dict[str, Any]:
        engine = self._scan.engine
        return {
            "format": self.format.value,
            "patches": self._patches,
            "model": engine.model and str(engine.model),
            "device": engine.device,
            "depth": engine.depth.value,
            "min_confidence": engine.min_confidence,
            "exclude": list(self._scan.exclude),
            "vendored": self._scan.vendored,
            "isolated": self._scan.isolated,
        }

    @cached_property
    def options(self) -> dict[str, Any]:
        """A retrained model or another release of typomine gives other results."""
        return {"options": self.asked, "checker": version_of(self._scan.engine.model, _CODE)}

    def files_for(self, name: str) -> list[str]:
        return [f"results/{name}{_SUFFIXES.get(self.format, '.txt')}", *[f"patches/{name}.patch"] * self._patches]

    def version(self, source: Source) -> SourceVersion:
        if source.path and not source.path.is_dir():
            raise TypomineError(f"{source.path} is not a folder")
        return folder_version(source, self.out) if is_read_in_place(source) else history_version(source)

    def run(self, source: Source) -> Product:
        with open_tree(source) as checkout:
            top = checkout.folder.resolve()
            prefix = os.path.join(top, "")  # noqa: PTH118 (Path drops the final separator)
            try:
                report = scan_paths([str(top)], replace(self._scan, top=top, all_tracked=not is_read_in_place(source)))
            except TypomineError as error:
                raise TypomineError(str(error).replace(prefix, "")) from None
            patch = _patch(report, top) if self._patches else b""  # it takes several times as long as the scan
        unreadable = len({problem.path for problem in report.problems})
        lacking = _note_lacking(report, checkout, top)
        report = _from_root(report, prefix, source.name)
        result, *patch_file = self.files_for(source.name)
        files = {result: b"".join(render(report, self.format))} | {name: patch for name in patch_file if patch}
        outcome = Outcome(
            source.name,
            source.label,
            checkout.commit,
            result,
            patch_file[0] if patch else None,
            files=len(report.checked),
            findings=len(report.excerpts),
            kinds=dict(Counter(excerpt.finding.kind for excerpt in report.excerpts)),
            fixable=sum(excerpt.finding.fixable for excerpt in report.excerpts),
            unreadable=unreadable,
            lacking=lacking,
            passed_over=dict(Counter(str(reason) for _, reason in report.skipped).most_common()),
            notes=[*(f"{path}: {message}" for path, message in report.problems), *report.warnings],
        )
        final = not (is_read_in_place(source) or checkout.lacking)
        return Product(checkout.commit or "", files, {"outcome": asdict(outcome)}, final)


def _patch(report: Report, top: Path) -> bytes:
    """What `--fix` would change. Git cannot patch UTF-16, which is left out."""
    lines: list[bytes] = []
    for correction in corrections(report):
        if b"\0" not in correction.before:
            lines += render_diff(Path(correction.left.absolute).relative_to(top).as_posix(), correction)
    return b"".join(lines)


def _note_lacking(report: Report, checkout: Checkout, top: Path) -> int:
    """The scan took the files that the clone lacks for empty ones. Returns how many of them it would have checked."""
    lacking = {(top / path).as_posix() for path in checkout.lacking}.intersection(report.checked)
    report.checked = [path for path in report.checked if path not in lacking]
    if lacking and not report.checked:
        raise TypomineError("the clone lacks the content of every file; fetch it, or name the URL")
    report.problems += (Problem(path, "not checked: the clone lacks its content") for path in sorted(lacking))
    if others := len(checkout.lacking) - len(lacking):
        report.warnings.append(f"files of settings, data or other passed-over kinds that the clone lacks: {others}")
    return len(lacking)


def _from_root(report: Report, prefix: str, name: str) -> Report:
    files = []
    for file in report.files:
        path = file.path.removeprefix(prefix.rstrip(os.sep) + "/")
        excerpts = [excerpt._replace(finding=replace(excerpt.finding, path=path)) for excerpt in file.excerpts]
        files.append(replace(file, path=path, absolute=f"/{name}/{path}", excerpts=excerpts))
    return replace(
        report,
        project=Path("/", name),
        files=files,
        problems=[problem._replace(path=problem.path.removeprefix(prefix)) for problem in report.problems],
        skipped=[skipped._replace(path=skipped.path.removeprefix(prefix)) for skipped in report.skipped],
        warnings=[warning.replace(prefix, "") for warning in report.warnings],
    )
