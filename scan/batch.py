"""Scanning many repositories into one folder of results, which a rerun completes."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from typomine.errors import TypomineError
from typomine.repositories.clones import open_tree
from typomine.repositories.files import reason
from typomine.repositories.jobs import run_jobs
from typomine.repositories.sources import Source
from typomine.repositories.writing import write_atomically
from typomine.scan.options import ScanOptions
from typomine.scan.reports.formats import Format, render
from typomine.scan.results import Report
from typomine.scan.scanning import scan_paths

VERSION = 1
SUMMARY = "summary.json"
_SUFFIXES = {Format.JSON: ".jsonl", Format.SARIF: ".sarif", Format.HTML: ".html"}


@dataclass(frozen=True)
class Outcome:
    """How the scan of one repository went."""

    name: str
    source: str
    commit: str | None
    result: str | None = None  # the file with its findings, from the output folder
    files: int = 0
    findings: int = 0
    notes: list[str] = field(default_factory=list)  # files not checked, and settings not used
    error: str | None = None


class BatchScan:
    """Workers send their results back, so a cluster needs no shared folder. A record in `done/` is written last."""

    def __init__(self, out: Path, options: ScanOptions, format: Format) -> None:
        self._out = out
        self._format = format
        # Repositories run side by side, and most are temporary clones that a cache would never see again.
        engine = replace(options.engine, workers=1, cache=False)
        self._options = replace(options, engine=engine, outputs=[out.resolve()])
        self._asked = {
            "format": format.value,
            "model": engine.model and str(engine.model),
            "depth": engine.depth,
            "min_confidence": engine.min_confidence,
            "exclude": list(options.exclude),
            "isolated": options.isolated,
        }

    def run(self, sources: list[Source], workers: int | None, scheduler: str | None) -> Iterator[Outcome]:
        """Each repository's outcome: first those that an earlier run finished, then the rest as they finish."""
        try:
            for folder in ("results", "done"):
                (self._out / folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TypomineError(f"cannot write to {self._out}: {reason(error)}") from error
        waiting = []
        for source in map(self._named_apart, sources):
            record = self._record(source)
            if record and record["options"] == self._asked and (self._out / record["outcome"].result).is_file():
                yield record["outcome"]
            else:
                waiting.append(source)
        job = partial(scan_repository, options=self._options, format=self._format)
        for source, done in run_jobs(job, waiting, workers=workers, scheduler=scheduler) if waiting else ():
            if isinstance(done, Exception):
                yield Outcome(source.name, source.label, source.commit, error=str(done) or repr(done))
            else:
                yield self._store(*done)

    def write_summary(self, outcomes: list[Outcome]) -> None:
        summary = {
            "findings": sum(outcome.findings for outcome in outcomes),
            "failed": sum(outcome.error is not None for outcome in outcomes),
            "repositories": [asdict(outcome) for outcome in sorted(outcomes, key=lambda outcome: outcome.name)],
        }
        self._write_record(SUMMARY, summary)

    def _named_apart(self, source: Source) -> Source:
        """An earlier run may have given this name to another repository."""
        record = self._record(source)
        taken = record and (record["outcome"].source, record["outcome"].commit) != (source.label, source.commit)
        return source.with_longer_name() if taken else source

    def _record(self, source: Source) -> dict[str, Any] | None:
        """What an earlier run noted. A damaged record is as none, and the repository is scanned again."""
        path = self._out / "done" / f"{source.name}.json"
        try:
            record = json.loads(path.read_bytes())
            if record["version"] != VERSION:
                raise TypomineError(f"{path} has format version {record['version']}; this typomine reads {VERSION}")
            outcome = Outcome(**record["outcome"])
            return {"options": record["options"], "outcome": outcome} if isinstance(outcome.result, str) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _store(self, outcome: Outcome, content: bytes) -> Outcome:
        outcome = replace(outcome, result=f"results/{outcome.name}{_SUFFIXES.get(self._format, '.txt')}")
        record = f"done/{outcome.name}.json"
        (self._out / record).unlink(missing_ok=True)  # it must never vouch for a result made with other options
        self._write(str(outcome.result), content)
        self._write_record(record, {"outcome": asdict(outcome)})
        return outcome

    def _write_record(self, name: str, content: dict[str, Any]) -> None:
        self._write(
            name, (json.dumps({"version": VERSION, "options": self._asked} | content, indent=1) + "\n").encode()
        )

    def _write(self, name: str, content: bytes) -> None:
        try:
            write_atomically(self._out / name, content)
        except TypomineError as error:
            raise TypomineError(f"cannot write {self._out / name}: {error}") from error


def scan_repository(source: Source, options: ScanOptions, format: Format) -> tuple[Outcome, bytes]:
    """The job that runs in a worker. Its result names no path of that worker, so it is the same wherever it ran."""
    with open_tree(source) as (tree, _, _):
        top = tree.resolve()
        prefix = os.path.join(top, "")  # noqa: PTH118 (Path drops the final separator)
        try:
            report = scan_paths([str(top)], replace(options, top=top, all_tracked=tree != Path(source.location)))
        except TypomineError as error:
            raise TypomineError(str(error).replace(prefix, "")) from None
    report = _from_root(report, prefix, source.name)
    notes = [*(f"{path}: {message}" for path, message in report.problems), *report.warnings]
    outcome = Outcome(source.name, source.label, source.commit, None, len(report.checked), len(report.excerpts), notes)
    return outcome, b"".join(render(report, format))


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
        warnings=[warning.replace(prefix, "") for warning in report.warnings],
    )
