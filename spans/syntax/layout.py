"""Where a file's comments, docs, strings and code are."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from typomine.spans.kinds import Span
from typomine.spans.syntax.languages import NOTEBOOK, PYTHON, language_of
from typomine.spans.syntax.notebooks import notebook_regions
from typomine.spans.syntax.rules import Rule

REACH = 400  # characters
SPACES_IN_A_SENTENCE = 4
BLANK_LINE = re.compile(r"\n[^\w\n]*+(?=\n)")
BLOCK_HEAD = re.compile(r"(?::[ \t]*+(?:#[^\n]*+)?|\A)\s*+(?:#[^\n]*+\s++)*+[rRuU]?\Z")


class Paragraph(NamedTuple):
    start: int
    end: int
    span: Span


@cache
def _scanner(rules: tuple[Rule, ...]) -> tuple[re.Pattern[str], dict[int | None, Span]]:
    """One pattern for all the rules. An empty group after each tells which one matched."""
    marked = (f"{rule.pattern}(?P<rule{number}>)" for number, rule in enumerate(rules))
    pattern = re.compile("|".join(marked) or "\\Z(?!)", re.DOTALL | re.MULTILINE)
    return pattern, {pattern.groupindex[f"rule{number}"]: rule.span for number, rule in enumerate(rules)}


class Layout:
    """The regions of a text whose lines end in LF."""

    def __init__(self, text: str, filename: str | None) -> None:
        self.text = text
        self.suffix = "." + (filename or "").rpartition(".")[2].lower()
        self.language = language_of(filename, text)

    @cached_property
    def _marked(self) -> list[tuple[int, int, Span]]:
        if self.language is NOTEBOOK:
            return notebook_regions(self.text)
        scanner, spans = _scanner(self.language.rules)
        marked = [(match.start(), match.end(), spans[match.lastindex]) for match in scanner.finditer(self.text)]
        if self.language is PYTHON:
            self._demote_strings_that_are_no_docstrings(marked)
        return marked

    def _demote_strings_that_are_no_docstrings(self, marked: list[tuple[int, int, Span]]) -> None:
        code_starts, doc = 0, Span.DOC
        for index, (start, end, span) in enumerate(marked):
            if span is doc:
                opens_file = code_starts >= 0 and not self.text[code_starts:start].strip("rRuU \n")
                if not opens_file and not BLOCK_HEAD.search(self.text, max(start - 200, 1), start):
                    marked[index] = (start, end, Span.STRING)
            if code_starts >= 0:
                only_comments = span is Span.COMMENT and not self.text[code_starts:start].strip()
                code_starts = end if only_comments else -1

    def region_at(self, offset: int) -> Paragraph:
        """The whole comment, string, or stretch between those, that holds a character."""
        index = bisect_right(self._marked, (offset, len(self.text) + 1))
        if index and offset < self._marked[index - 1][1]:
            return Paragraph(*self._marked[index - 1])
        start = self._marked[index - 1][1] if index else 0
        end = self._marked[index][0] if index < len(self._marked) else len(self.text)
        return Paragraph(start, end, self.language.rest)

    def at(self, offset: int, reach: int = REACH) -> Paragraph:
        """The paragraph, or the line of code, that holds a character, cut at `reach` on each side."""
        start, end, span = self.region_at(offset)
        start, end = max(start, offset - reach), min(end, offset + reach)
        if span is Span.CODE:
            line_end = self.text.find("\n", offset, end)
            return Paragraph(self.text.rfind("\n", start, offset) + 1 or start, end if line_end < 0 else line_end, span)
        for blank in BLANK_LINE.finditer(self.text, start, end):
            if blank.start() >= offset:
                return Paragraph(start, blank.start(), span)
            start = min(blank.end() + 1, offset)
        return Paragraph(start, end, span)

    def sentences(self) -> list[tuple[int, int, Span]]:
        """The regions that may hold sentences: comments, docs, and strings of several words."""
        regions = self._marked
        if self.language.rest in (Span.DOC, Span.STRING):
            ends = [0, *(end for _, end, _ in regions)]
            starts = [*(start for start, _, _ in regions), len(self.text)]
            regions = sorted(regions + [(a, b, self.language.rest) for a, b in zip(ends, starts, strict=True)])
        count = self.text.count
        string, comment, doc = Span.STRING, Span.COMMENT, Span.DOC
        return [
            (start, end, span)
            for start, end, span in regions
            if end - start > 6
            and (span is comment or span is doc or (span is string and count(" ", start, end) >= SPACES_IN_A_SENTENCE))
        ]

    def paragraphs(self) -> Iterator[Paragraph]:
        """The regions of `sentences`, cut at blank lines."""
        for start, end, span in self.sentences():
            for blank in BLANK_LINE.finditer(self.text, start, end):
                if blank.start() > start:
                    yield Paragraph(start, blank.start(), span)
                start = blank.end() + 1
            if start < end:
                yield Paragraph(start, end, span)
