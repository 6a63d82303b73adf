"""What settings come to, whichever tool they were written for."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path

from typomine.model.findings import Depth, Finding
from typomine.scan.allowances import AllowedWords, identifier_around, without_allowed
from typomine.scan.settings.corrections import Corrections, with_corrections
from typomine.scan.settings.globs import Globs
from typomine.scan.settings.patterns import Pattern, RustPattern
from typomine.spans.positions import with_plain_line_ends

Ranges = list[tuple[int, int]]


@dataclass(frozen=True)
class Allowance:
    """Text that is not to be reported, and words that always are, in the files whose name `applies_to` accepts."""

    source: Path | None = None  # the file, if it is one of our own settings
    applies_to: Callable[[str], object] = bool
    words: AllowedWords = field(default_factory=AllowedWords)
    identifiers: frozenset[str] = frozenset()
    lines: frozenset[str] = frozenset()
    word_patterns: tuple[RustPattern, ...] = ()
    identifier_patterns: tuple[RustPattern, ...] = ()
    line_patterns: tuple[Pattern, ...] = ()
    text_patterns: tuple[Pattern, ...] = ()
    end_patterns: tuple[RustPattern, ...] = ()  # a match must hold the first or the last character of a finding
    corrections: Corrections = field(default_factory=Corrections)

    def keep(self, text: str, findings: list[Finding]) -> list[Finding]:
        findings = self.words.keep(text, findings)
        if self.identifiers or self.word_patterns or self.identifier_patterns:
            findings = [finding for finding in findings if not self._allows_name(text, finding)]
        if findings and (self.lines or self.line_patterns):
            findings = self._outside_allowed_lines(text, findings)
        for pattern in self.text_patterns:
            findings = _outside_matches(pattern, text, findings, _overlaps)
        for end_pattern in self.end_patterns:
            findings = _outside_matches(end_pattern, text, findings, _holds_an_end)
        return findings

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
        def allowed_ranges(number: int) -> list[Ranges]:
            line = lines[number - 1].rstrip()
            if line in self.lines:
                return [[(0, len(line))]]
            return [pattern.ranges(line) for pattern in self.line_patterns]

        return [
            finding
            for finding in findings
            if not any(
                _overlaps(ranges, finding.column - 1, len(finding.word)) for ranges in allowed_ranges(finding.line)
            )
        ]


def _outside_matches(
    pattern: Pattern | RustPattern, text: str, findings: list[Finding], allows: Callable[[Ranges, int, int], bool]
) -> list[Finding]:
    if not findings:
        return findings
    ranges = pattern.ranges(text)
    kept = [finding for finding in findings if not allows(ranges, finding.offset, len(finding.word))]
    if kept and "\r\n" in text:  # a pattern written for `\n` must work in a checkout with CRLF line ends too
        plain = with_plain_line_ends(text)
        starts = [0, *accumulate(len(line) + 1 for line in plain.split("\n"))]
        ranges = pattern.ranges(plain)
        kept = [f for f in kept if not allows(ranges, starts[f.line - 1] + f.column - 1, len(f.word))]
    pattern.used |= len(kept) < len(findings)
    return kept


def _overlaps(ranges: Ranges, start: int, length: int) -> bool:
    begun = bisect_left(ranges, (start + length,))
    return begun > 0 and ranges[begun - 1][1] > start


def _holds_an_end(ranges: Ranges, start: int, length: int) -> bool:
    return _overlaps(ranges, start, 1) or _overlaps(ranges, start + length - 1, 1)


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
    unheeded: frozenset[str] = frozenset()  # names of ignore files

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
                merged.unheeded | other.unheeded,
            )
        return merged

    def single_values(self) -> "Settings":
        return replace(self, excludes=(), allowances=())

    def leaves_out(self, path: str, name: str, is_folder: bool) -> bool:
        for globs in self.excludes:
            if globs.excludes(path, name, is_folder):
                return True
        return path in self.word_lists

    @cached_property
    def corrects(self) -> bool:
        """Whether a file can have findings where the model has none."""
        return any(allowance.corrections for allowance in self.allowances)

    def corrected(self, path: str, text: str, findings: list[Finding]) -> list[Finding]:
        """The findings together with those of the project's own corrections."""
        name = Path(path).name
        layers = [each.corrections for each in self.allowances if each.corrections and each.applies_to(name)]
        return with_corrections(path, text, findings, layers)

    def keep(self, name: str, text: str, findings: list[Finding]) -> list[Finding]:
        """The findings in the file called `name` that neither these settings nor its comments allow."""
        allowances = [allowance for allowance in self.allowances if allowance.applies_to(name)]
        findings = [finding for finding in findings if self.spans is None or finding.span in self.spans]
        findings = without_allowed(text, findings)
        for allowance in allowances:
            findings = allowance.keep(text, findings)
        return findings
