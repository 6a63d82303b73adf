"""Whether a word is plain prose, which can be changed without changing what any program does."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby

from typomine.spans.kinds import Span
from typomine.spans.prose.parsers import within
from typomine.spans.prose.quotations import INLINE_CODE, quotations
from typomine.spans.prose.samples import Samples
from typomine.spans.prose.second_opinion import second_opinion
from typomine.spans.skips import is_in_doc_tag
from typomine.spans.syntax.languages import NOTEBOOK
from typomine.spans.syntax.layout import Layout, Paragraph
from typomine.spans.syntax.notebooks import Cell

LONGEST_LINE = 4000
NEAR = 100  # characters on each side of a word

type Place = tuple[int, int]  # where a word starts and ends

# These match right before and right after the word.
_ALONE = (
    re.compile(r"(?:^|\s|\"\"\"|>|(?<!\S)//)[(*]*(?:[a-zA-Z]+-)*\Z"),
    re.compile(r"(?:-[a-zA-Z]+)*[.,;:!?)*]*(?:\s|$|\"\"\"|</|\*/|\]\()"),
)
_JOINED_BY_MARKUP = re.compile(r"\w(?:</?(?!p>|li>|t[dh]>|br)\w[^<>]*>)+\Z"), re.compile(r"(?:<\w[^<>]*>)+\w")
_IN_A_PHRASE = re.compile(r"[a-zA-Z`],? (?:[a-z]+-)*\Z"), re.compile(r"(?:-[a-z]+)*,? [a-zA-Z`]")
_GOES_ON_ABOVE = re.compile(r"[a-z] [a-z]+,?\n[\s/*#;%!-]*\Z"), re.compile(r"[.,](?:\s|$)|$")
_NAMED_BY_A_TAG = re.compile(
    r"(?:[@\\](?!brief|returns?|note|deprecated|todo|details|warning)|(?<!\S):)\w+(?:\[\w+\])?\s+(?:\{[^{}]*\}\s+)?\Z"
)

# These match the word's line, after the comment's marker.
_MARKER = re.compile(r"[ \t]*(?:[/*#;%!]+|--+|\"\"\")?\s*")
NOT_PROSE = {
    "prompt": r"(?:>>>|\.\.\.|\$|\w+(?:\(\d+\))?>|In \[\d+\]:)\s",
    "directive or link label": r"\.\.\s(?!note|warning)|\[[^\]]*\]:|\.[A-Za-z]{1,2}\s",
    "declaration": r"(?:import|from|def|class|include|package|using|\#\s*(?:include|define))\s\S+"
    r"(?:\s+(?:import|as)\s.*|[:(].*)?$",
    "statement": r"(?:if|elif|for|while|with|except)\s(?:\S+\s){0,5}\S+:$|(?:\S+\s+){1,3}\S+;$"
    r"|(?:return|raise|yield|assert|del|print|echo|throw|goto|await)\s(?:not\s)?\w+$",
    "command": r"(?:sudo\s|\./\w)|(?:[a-z][\w-]*\s){1,3}--?[a-z]\S*(?:\s\S+){0,3}$",
    "word to a tool": r"[a-z][\w-]*:\S|[a-z]+[- ](?:disable|enable|ignore)\s*-|\+build|cgo\s|compdef\s|-\*-"
    r"|(?:type|pragma|pylint|mypy|cython|distutils|vim?|fmt|isort):|(?:noqa|pragma|noinspection|shellcheck)\b"
    r"|(?:globals?|export(?:ed)?)\s\w+(?:,\s*\w+)*\s*(?:\*/)?$",
    "expectation of a test": r"(?:CHECK[\w-]*|RUN|REQUIRES|[EN]):|~[\^|]*\s*[A-Z]+|expected-(?:error|warning|note)",
    "operator, outside a sentence": r"(?![^\"'#]*?(?<!\S)(?:[a-zA-Z][a-z]*+,? ){6})"
    r".*(?:[{}]|\);|\s[-+*:=!<>]?=\s|=>|\w=\w|&&|\|\|)",
}
_NOT_PROSE = re.compile("|".join(NOT_PROSE.values()))

_PARAGRAPH_START = re.compile(r"\n[^\w\n]*+(?=\n)|\n(?=[ \t]*+(?:[-+|]|\d++\.) )|\n(?=\* )")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(?:(?!\1\n).*+\n)*+(?=\1\n)")
_DOUBLED = re.compile(r"(\w{5,}) \1", re.IGNORECASE)  # a shorter word may be a keyword
_QUOTE_AS_MARKER = re.compile(r"""^([ \t]*+)["']""", re.MULTILINE)
_CGO_PREAMBLE = re.compile(r'\nimport "C"')
_READ_DOCSTRING = re.compile(r"def [pt]_\w+\([^()]*\):\s*[rR]?\Z")  # PLY's grammar rules


def plain_prose(layout: Layout, places: Sequence[Place]) -> list[bool]:
    """Whether the word at each place, which come in order, is plain prose."""
    if layout.language is NOTEBOOK:
        return _in_notebook(layout, places)
    verdicts = _first_opinion(layout, places)
    agreed = iter(second_opinion(layout, [start for (start, _), holds in zip(places, verdicts, strict=True) if holds]))
    return [holds and next(agreed) for holds in verdicts]


def _in_notebook(layout: Layout, places: Sequence[Place]) -> list[bool]:
    verdicts: list[bool] = []
    for region, group in groupby(places, lambda place: layout.region_at(place[0])):
        cell = Cell(layout.text, region.start, region.end)
        inside = [cell.place(*place) if region.span is Span.DOC else None for place in group]
        found = iter(plain_prose(Layout(cell.text, "cell.md"), [place for place in inside if place]))
        verdicts += [place is not None and next(found) for place in inside]
    return verdicts


def _first_opinion(layout: Layout, places: Sequence[Place]) -> list[bool]:
    text, verdicts = layout.text, []
    preamble = _preamble_end(layout)
    page = None
    for region, group in groupby(places, lambda place: layout.region_at(place[0])):
        if not region.span.is_prose or _is_read_by_a_program(layout, region):
            verdicts += [False for _ in group]
            continue
        if layout.language.rest.is_prose and text[region.start - 1 : region.start] == ">":
            # Tags cut the prose of a page into regions, and a word may be inside one such as <code>.
            passage = page = page or _Passage(layout, 0, len(text))
        else:
            passage = _Passage(layout, region.start, region.end)
        verdicts += [
            start >= preamble and passage.is_prose(start, end) and not _is_a_name(layout, region, start, end)
            for start, end in group
        ]
    return verdicts


class _Passage:
    """A comment or document. Whatever is worked out for one of its lines or paragraphs serves all the words there."""

    def __init__(self, layout: Layout, start: int, end: int) -> None:
        indent = re.sub(r"[^\t]", " ", layout.text[max(start - NEAR, 0) : start].rpartition("\n")[2])
        self._text = indent + layout.text[start:end].replace("\xa0", " ")
        if layout.region_at(start).span is Span.COMMENT:  # in Vim script and Visual Basic, a quote opens one
            self._text = _QUOTE_AS_MARKER.sub(r"\1#", self._text) if layout.text[start] in "\"'" else self._text
        self._start = start - len(indent)
        self._samples = Samples(self._text, layout.language)
        self._paragraph_starts = [0, *(found.end() for found in _PARAGRAPH_START.finditer(self._text)), len(self._text)]
        self._is_quoted: dict[int, Callable[[int], bool]] = {}
        self._line, self._line_is_prose = (0, 0), False

    def is_prose(self, start: int, end: int) -> bool:
        start, end = start - self._start, end - self._start
        before, after = self._text[max(start - NEAR, 0) : start], self._text[end : end + NEAR].partition("\n")[0]
        return self._is_in_a_line_of_prose(start) and _stands_in_a_phrase(before, after) and not self._quotes(start)

    def _is_in_a_line_of_prose(self, offset: int) -> bool:
        text = self._text
        if not self._line[0] <= offset < self._line[1]:
            start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
            self._line = start, end = start, len(text) if end < 0 else end
            self._line_is_prose = end - start < LONGEST_LINE and not _is_code(text[start:end])
        return self._line_is_prose and not self._samples.hold(offset)

    def _quotes(self, offset: int) -> bool:
        number = bisect_right(self._paragraph_starts, offset)
        start, end = self._paragraph_starts[number - 1 : number + 1]
        if start not in self._is_quoted:
            self._is_quoted[start] = within(quotations(self._text[start:end]))
        return self._is_quoted[start](offset - start)


def _preamble_end(layout: Layout) -> int:
    """Of a script's first line, or a page's front matter."""
    if layout.text.startswith("#!"):
        return len(layout.text.partition("\n")[0])
    front = _FRONT_MATTER.match(layout.text) if layout.language.rest.is_prose else None
    return front.end() if front else 0


def _is_read_by_a_program(layout: Layout, region: Paragraph) -> bool:
    if region.span is Span.DOC and _READ_DOCSTRING.search(layout.text, max(region.start - NEAR, 0), region.start):
        return True
    return _CGO_PREAMBLE.match(layout.text, region.end) is not None


def _stands_in_a_phrase(before: str, after: str) -> bool:
    """A word with no other beside it may well be a name."""
    if not (_ALONE[1].match(after) and _ALONE[0].search(before)) or _NAMED_BY_A_TAG.search(before.rpartition("\n")[2]):
        return False
    if is_in_doc_tag(before, len(before)):
        return False
    if (before.endswith(">") and _JOINED_BY_MARKUP[0].search(before)) or _JOINED_BY_MARKUP[1].match(after):
        return False
    return bool(
        _IN_A_PHRASE[1].match(after)
        or _IN_A_PHRASE[0].search(before)
        or (_GOES_ON_ABOVE[1].match(after) and _GOES_ON_ABOVE[0].search(before))
    )


def _is_a_name(layout: Layout, region: Paragraph, start: int, end: int) -> bool:
    """As in `target target to match` over a function that takes a `target`, or a Go comment's first word."""
    text = layout.text
    doubled = _DOUBLED.fullmatch(text, start, end)
    if not doubled and not (layout.language.name == "Go" and start <= region.start + len("// ")):
        return False
    name = doubled[1] if doubled else text[start:end]
    declaration = " ".join(text[region.end : region.end + 400].split("\n")[:3])
    return not layout.language.rest.is_prose and name in re.findall(r"\w+", declaration)


def _is_code(line: str) -> bool:
    line = INLINE_CODE.sub("x", line).rstrip()
    marker = _MARKER.match(line)
    return _NOT_PROSE.match(line, marker.end() if marker else 0) is not None
