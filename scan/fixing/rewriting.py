"""Putting corrections into files, and changing no other byte."""

import os
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.decisions.fix_guards import safe_fixes
from typomine.model.findings import Finding, apply
from typomine.repositories.files import read_bytes, stamp
from typomine.repositories.workers import in_parallel
from typomine.repositories.writing import write_atomically
from typomine.scan.results import Excerpt, FileFindings, Problem, Report
from typomine.spans.decoding import decode

Choose = Callable[[str, FileFindings], list[Finding]]  # from a file's text and findings, those to apply


def choose_safe(text: str, file: FileFindings) -> list[Finding]:
    return safe_fixes(text, file.path, file.findings)


def choose_sure(text: str, file: FileFindings) -> list[Finding]:
    return [finding for finding in file.findings if finding.sure]


@dataclass(frozen=True)
class Correction:
    before: bytes
    after: bytes
    applied: list[Finding]
    left: FileFindings  # the findings that were not applied, at their new places


def correct(file: FileFindings, choose: Choose) -> Correction:
    before = read_bytes(file.path) if file.content is None else file.content
    text, codec = decode(before) or ("", "utf-8")
    if not all(text.startswith(finding.word, finding.offset) for finding in file.findings):
        raise TypomineError("it changed after it was read")
    body = text.encode(codec, "surrogateescape")
    if not before.endswith(body):
        raise TypomineError("its encoding cannot be kept")
    # Bytes that are not UTF-8 mean some other encoding, in which only ASCII is certain to be the same.
    ascii_only = codec == "utf-8" and len(text.encode(errors="ignore")) < len(body)
    applied: list[Finding] = []
    for finding in sorted(choose(text, file), key=lambda finding: finding.offset):
        overlaps = bool(applied) and finding.offset < _end(applied[-1])
        if not overlaps and (finding.suggestions[0].isascii() or not ascii_only):
            applied.append(finding)
    fixed = apply(text, applied)
    mark = before[: len(before) - len(body)]
    left = [Excerpt.of(fixed, finding) for finding in _moved(file.findings, applied, fixed)]
    return Correction(before, mark + fixed.encode(codec, "surrogateescape"), applied, replace(file, excerpts=left))


def fix_files(report: Report, choose: Choose, workers: int = 1) -> list[Finding]:
    """Write the chosen corrections and return them. The report keeps the findings that are left."""

    def corrected(index: int) -> Correction | TypomineError:
        try:
            return correct(report.files[index], choose)
        except TypomineError as error:
            return error

    applied: list[Finding] = []
    for index, correction in enumerate(in_parallel(corrected, range(len(report.files)), workers)):
        file = report.files[index]
        try:
            if isinstance(correction, TypomineError):
                raise correction
            if correction.applied:
                write_back(file, correction.after)
                applied += correction.applied
                report.files[index] = correction.left
        except TypomineError as error:
            report.problems.append(Problem(file.path, f"not fixed: {error}"))
    report.files = [file for file in report.files if file.excerpts]
    return applied


def write_back(file: FileFindings, content: bytes) -> None:
    if file.content is not None:
        raise TypomineError("it has changes that are not staged")
    if (real := os.path.realpath(file.path)) != os.path.abspath(file.path):  # noqa: PTH100 (it must drop `..`)
        raise TypomineError(f"it is reached through a symbolic link; name {real} to fix it")
    if file.stamp is None or stamp(file.path) != file.stamp:
        raise TypomineError("it changed after it was read")
    write_atomically(Path(file.path), content, file.stamp)


def _moved(findings: list[Finding], applied: list[Finding], fixed: str) -> list[Finding]:
    """The findings that no applied one overlaps, at their places in the fixed text."""
    ends = [_end(finding) for finding in applied]
    shifts = [0, *accumulate(len(finding.suggestions[0]) - len(finding.word) for finding in applied)]
    line_starts = [0, *accumulate(len(line) + 1 for line in fixed.split("\n"))]
    moved = []
    for finding in findings:
        earlier = bisect_right(ends, finding.offset)
        if earlier == len(applied) or applied[earlier].offset >= _end(finding):
            offset = finding.offset + shifts[earlier]
            line = bisect_right(line_starts, offset)
            moved.append(replace(finding, offset=offset, line=line, column=offset - line_starts[line - 1] + 1))
    return moved


def _end(finding: Finding) -> int:
    return finding.offset + len(finding.word)
