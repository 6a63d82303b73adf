"""What settings come to, whichever tool they were written for."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from typomine.model.findings import Depth, Finding
from typomine.scan.allowances import AllowedWords, identifier_around, without_allowed
from typomine.scan.settings.globs import Globs
from typomine.scan.settings.patterns import Pattern
from typomine.spans.casing import in_case_of
from typomine.spans.positions import with_plain_line_ends


@dataclass(frozen=True)
class Allowance:
    """Text that is not to be reported, in the files whose name `applies_to` accepts."""

    applies_to: Callable[[str], object] = bool
    words: AllowedWords = field(default_factory=AllowedWords)
    identifiers: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()
    word_patterns: tuple[Pattern, ...] = ()
    identifier_patterns: tuple[Pattern, ...] = ()
    line_patterns: tuple[Pattern, ...] = ()
    text_patterns: tuple[Pattern, ...] = ()
    corrections: Mapping[str, str] = field(default_factory=dict)  # the project's own, by lower-case word

    def keep(self, text: str, findings: list[Finding]) -> list[Finding]:
        findings = self.words.keep(text, findings)
        if self.identifiers or self.word_patterns or self.identifier_patterns:
            findings = [finding for finding in findings if not self._allows_name(text, finding)]
        if findings and (self.lines or self.line_patterns):
            findings = self._outside_allowed_lines(text, findings)
        for pattern in self.text_patterns:
            findings = _outside_matches(pattern, text, findings)
        return [self._corrected(finding) for finding in findings]

    def _allows_name(self, text: str, finding: Finding) -> bool:
        identifier = identifier_around(text, finding)
        return (
            identifier in self.identifiers
            or any(pattern.occurs_in(identifier) for pattern in self.identifier_patterns)
            or any(pattern.occurs_in(finding.word) for pattern in self.word_patterns)
        )

    def _outside_allowed_lines(self, text: str, findings: list[Finding]) -> list[Finding]:
        lines = text.split("\n")

        @cache
        def allowed_ranges(number: int) -> list[list[tuple[int, int]]]:
            line = lines[number - 1].rstrip()
            if line in self.lines:
                return [[(0, len(line))]]
            return [pattern.ranges(line) for pattern in self.line_patterns]

        return [
            finding
            for finding in findings
            if not any(_overlaps(ranges, finding.column - 1, finding) for ranges in allowed_ranges(finding.line))
        ]

    def _corrected(self, finding: Finding) -> Finding:
        if not (wanted := self.corrections.get(finding.word.lower())):
            return finding
        wanted = in_case_of(finding.word, wanted)
        return replace(finding, suggestions=(wanted, *(other for other in finding.suggestions if other != wanted)))


def _outside_matches(pattern: Pattern, text: str, findings: list[Finding]) -> list[Finding]:
    if not findings:
        return findings
    ranges = pattern.ranges(text)
    findings = [finding for finding in findings if not _overlaps(ranges, finding.offset, finding)]
    if findings and "\r\n" in text:  # a pattern written for `\n` must work in a checkout with CRLF line ends too
        plain = with_plain_line_ends(text)
        starts = [0, *accumulate(len(line) + 1 for line in plain.split("\n"))]
        ranges = pattern.ranges(plain)
        findings = [f for f in findings if not _overlaps(ranges, starts[f.line - 1] + f.column - 1, f)]
    return findings


def _overlaps(ranges: list[tuple[int, int]], start: int, finding: Finding) -> bool:
    begun = bisect_left(ranges, (start + len(finding.word),))
    return begun > 0 and ranges[begun - 1][1] > start


@dataclass(frozen=True)
class Settings:
    """The settings in force in one folder. None means not set."""

    excludes: tuple[Globs, ...] = ()
    allowances: tuple[Allowance, ...] = ()
    word_lists: frozenset[str] = frozenset()  # files of settings, which hold misspellings on purpose
    hidden: bool | None = None
    spans: frozenset[str] | None = None
    min_confidence: float | None = None
    depth: Depth | None = None
    baseline: Path | None = None
    vendored: bool | None = None

    def extended(self, others: Iterable["Settings"]) -> "Settings":
        """Lists add up; of single values, the last one set wins."""
        merged = self
        for other in others:
            merged = Settings(
                merged.excludes + other.excludes,
                merged.allowances + other.allowances,
                merged.word_lists | other.word_lists,
                merged.hidden if other.hidden is None else other.hidden,
                merged.spans if other.spans is None else other.spans,
                merged.min_confidence if other.min_confidence is None else other.min_confidence,
                other.depth or merged.depth,
                merged.baseline if other.baseline is None else other.baseline,
                merged.vendored if other.vendored is None else other.vendored,
            )
        return merged

    def single_values(self) -> "Settings":
        return replace(self, excludes=(), allowances=())

    def leaves_out(self, path: str, name: str, is_folder: bool) -> bool:
        for globs in self.excludes:
            if globs.excludes(path, name, is_folder):
                return True
        return path in self.word_lists

    def keep(self, name: str, text: str, findings: list[Finding]) -> list[Finding]:
        """The findings in the file called `name` that neither these settings nor its comments allow."""
        allowances = [allowance for allowance in self.allowances if allowance.applies_to(name)]
        findings = [finding for finding in findings if self.spans is None or finding.span in self.spans]
        findings = without_allowed(text, findings)
        for allowance in allowances:
            findings = allowance.keep(text, findings)
        return findings
