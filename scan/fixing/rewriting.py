"""Putting corrections into files, and changing no other byte."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.decisions.fixes import apart
from typomine.model.findings import Finding, apply
from typomine.repositories.files import read_bytes, stamp
from typomine.repositories.writing import write_atomically
from typomine.scan.results import Excerpt, FileFindings, Problem, Report
from typomine.spans.decoding import decode

Choose = Callable[[str, FileFindings], list[Finding]]  # from a file's text and findings, those to apply


@dataclass(frozen=True)
class Correction:
    before: bytes
    after: bytes
    applied: list[Finding]
    left: FileFindings  # the findings that remain, at their new places


class Original:
    """A file's text, and how to store another in the same way."""

    def __init__(self, file: FileFindings) -> None:
        self.file = file
        self._content = read_bytes(file.path) if file.content is None else file.content
        self.text, self._codec = decode(self._content) or ("", "utf-8")
        if not all(self.text.startswith(finding.word, finding.offset) for finding in file.findings):
            raise TypomineError("it changed after it was read")
        body = self.text.encode(self._codec, "surrogateescape")
        if not self._content.endswith(body):
            raise TypomineError("its encoding cannot be kept")
        self._mark = self._content[: len(self._content) - len(body)]
        # Bytes that are not UTF-8 mean some other encoding, in which only ASCII is certain to be the same.
        self._ascii_only = self._codec == "utf-8" and len(self.text.encode(errors="ignore")) < len(body)

    def can_take(self, finding: Finding) -> bool:
        return finding.suggestions[0].isascii() or not self._ascii_only

    def encoded(self, text: str) -> bytes:
        return self._mark + text.encode(self._codec, "surrogateescape")

    def changed_to(self, text: str, applied: list[Finding], left: list[Finding]) -> Correction:
        excerpts = [Excerpt.of(text, finding) for finding in left]
        return Correction(self._content, self.encoded(text), applied, replace(self.file, excerpts=excerpts))


def correct(file: FileFindings, choose: Choose) -> Correction:
    """The file with just the chosen findings applied."""
    original = Original(file)
    applied = apart(filter(original.can_take, choose(original.text, file)))
    fixed = apply(original.text, applied)
    return original.changed_to(fixed, applied, _moved(file.findings, applied, fixed))


def write_all(report: Report, corrections: Iterable[Correction]) -> list[Finding]:
    """The findings that were applied. The report keeps those that are left."""
    files = {file.absolute: file for file in report.files}
    applied: list[Finding] = []
    for correction in corrections:
        file = correction.left
        try:
            if correction.applied:
                write_back(file, correction.after)
            applied += correction.applied
            files[file.absolute] = file
        except TypomineError as error:
            report.problems.append(Problem(file.path, f"not fixed: {error}"))
    report.files = [file for file in files.values() if file.excerpts]
    return applied


def write_back(file: FileFindings, content: bytes) -> None:
    if file.content is not None:
        raise TypomineError("it has changes that are not staged")
    if (path := Path(file.path)).is_symlink():
        raise TypomineError(f"it is a symbolic link; name {path.resolve()} to fix it")
    if file.stamp is None or stamp(file.path) != file.stamp:
        raise TypomineError("it changed after it was read")
    write_atomically(path, content, file.stamp)


def _moved(findings: list[Finding], applied: list[Finding], fixed: str) -> list[Finding]:
    """The findings that no applied one overlaps, at their places in the fixed text."""
    ends = [finding.end for finding in applied]
    shifts = [0, *accumulate(len(finding.suggestions[0]) - len(finding.word) for finding in applied)]
    line_starts = [0, *accumulate(len(line) + 1 for line in fixed.split("\n"))]
    moved = []
    for finding in findings:
        earlier = bisect_right(ends, finding.offset)
        if earlier == len(applied) or applied[earlier].offset >= finding.end:
            offset = finding.offset + shifts[earlier]
            line = bisect_right(line_starts, offset)
            moved.append(replace(finding, offset=offset, line=line, column=offset - line_starts[line - 1] + 1))
    return moved
