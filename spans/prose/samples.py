"""Blocks inside a comment or document that a program reads or that show code."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from typomine.spans.prose.parsers import within
from typomine.spans.syntax.languages import MARKDOWN, Language
from typomine.spans.syntax.rules import PROSE_DIRECTIVES

UNCLOSED = 4000  # characters that an opener without a closer is taken to cover

_FENCE = re.compile(r"^[ \t/*#;%!'>-]*+(```++|~~~(?!~))(?!.*`)", re.MULTILINE)
_CODE_TAGS = "pre|code|c|tt|kbd|samp|var|literal|screen|textarea|xmp|template"
# Each pair opens and closes a block.
_PAIRS = [
    (re.compile(opener, re.MULTILINE), re.compile(closer, re.MULTILINE))
    for opener, closer in {
        rf"<(?<!`<)(?i:{_CODE_TAGS})[\s>]": rf"</(?i:{_CODE_TAGS})>",
        r"[@\\](?<![\w{].)(?:code|verbatim|dot)\b(?!\{\w\w)": r"[@\\]end ?(?:code|verbatim|dot)",
        r"[@\\](?<!\w.)(?:small)?examples?\b": r"@(?:end|param|returns?|export|see|since|throws)\b",
        r"\.(?<![^\n].)(?:nf|EX|Bd)\b": r"^\.(?:fi|EE|Ed)\b",
        r"#\+(?i:begin_(?:src|example))": r"#\+(?i:end_)",
        r"\[(?<![^\n].)(?:source|listing|literal)\b.*\n[^-.]": r"\n\n",  # an AsciiDoc paragraph
        r"\{[%{][-<%]? *+(?:highlight|raw|code)": r"\{%-? *+end|\{\{[<%] *+/",
        r"# /// \w": r"^# ///$",  # a script's metadata
        r"-----BEGIN PGP SIGNED": r"-----END PGP SIGNATURE",
        r"BEGIN INIT INFO": r"END INIT INFO",
    }.items()
]
_GO_OUTPUT = re.compile(r"//[ \t]*+(?i:(?:unordered )?output:)")  # what an example must print
_OPENS_CODE = re.compile(r"::$|\.\. (?:code|code-block|sourcecode|math|raw|test\w+|doctest|ipython|plot|toctree)::")
_OPENS_PROSE = re.compile(rf"\s*+\.\. (?i:{PROSE_DIRECTIVES.replace(' ', '|')}|admonition|deprecated|version\w+)::")
_ITEM = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s")
_SENTENCE = re.compile(r"(?:\b[a-zA-Z][a-z']*+,? ){4}[a-z]")
_HAS_TEXT = re.compile(r"[^\W_]")


class Samples:
    """Those of one comment or document, whose first line is indented as it is in the file."""

    def __init__(self, text: str, language: Language) -> None:
        self._text = text
        self._language = language
        self._in_block = within(self._blocks())
        self._is_indented: dict[int, bool] = {}

    def hold(self, offset: int) -> bool:
        if self._in_block(offset) or self._language is MARKDOWN:  # its parser knows the indented ones
            return self._in_block(offset)
        if not self._indent(self._text[self._text.rfind("\n", 0, offset) + 1 : offset]):
            return False
        number = bisect_right(self._line_starts, offset) - 1
        if number not in self._is_indented:
            self._is_indented[number] = self._is_indented_sample(number)
        return self._is_indented[number]

    def _blocks(self) -> Iterator[tuple[int, int]]:
        text = self._text
        for opener, closer in _PAIRS:
            if opened := [found.end() for found in opener.finditer(text)]:
                closed = [found.start() for found in closer.finditer(text)]
                for start in opened:
                    after = bisect_left(closed, start)
                    yield start - 1, closed[after] if after < len(closed) else start + UNCLOSED
        if self._language.name == "Go" and (output := _GO_OUTPUT.search(text)):
            yield output.start(), len(text)
        if self._language is not MARKDOWN and ("```" in text or "~~~" in text):
            yield from _fenced(text)

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    @cached_property
    def _outline(self) -> dict[int, tuple[int, int]]:
        """For each line with text: its indent, and the number of the line that it is indented under, or -1."""
        outline: dict[int, tuple[int, int]] = {}
        parent = -1
        for number, line in enumerate(self._lines):
            if _HAS_TEXT.search(line) or line.rstrip().endswith("::"):
                indent = self._indent(line)
                while parent >= 0 and outline[parent][0] >= indent:
                    parent = outline[parent][1]
                outline[number], parent = (indent, parent), number
        return outline

    def _indent(self, line: str) -> int:
        line = line.replace("\t", "    ")
        return len(line) - len(line.lstrip(" " if self._language.rest.is_prose else " */#;%!"))

    def _is_indented_sample(self, number: int) -> bool:
        """Goes up through the lines that a line is indented under."""
        line, outline = self._lines[number], self._outline
        reads_as_prose = _SENTENCE.search(line) is not None and not re.search(r"#|//|/\*", line)
        indent, parent = outline[number]
        while parent >= 0:
            above = self._lines[parent].rstrip()
            above = above if len(above) < 200 else above[:100] + above[-100:]  # only its ends matter
            if not _OPENS_PROSE.match(above):
                deeper, set_off = indent - outline[parent][0], parent + 1 not in outline
                set_off &= self._line_starts[number] - self._line_starts[parent] < UNCLOSED  # else it is a section
                if _OPENS_CODE.search(above) or (set_off and self._marks_code(above, deeper, reads_as_prose)):
                    return True
            indent, parent = outline[parent]
        return False

    def _marks_code(self, above: str, deeper: int, reads_as_prose: bool) -> bool:
        """Whether a blank line and this much more indent under `above` mean code."""
        if not self._language.rest.is_prose:
            return deeper >= 2
        if self._language.name == "reStructuredText":  # where code comes only after `::`
            return not reads_as_prose
        if item := _ITEM.match(above):
            deeper -= len(item[0].lstrip())
        # Plain text also indents whole sections and quotations.
        return deeper >= 2 and (above.endswith(":") or not reads_as_prose)


def _fenced(text: str) -> Iterator[tuple[int, int]]:
    opener = None
    for fence in _FENCE.finditer(text):
        if opener is None:
            opener = fence
        elif fence[1].startswith(opener[1]):
            yield opener.start(), fence.end()
            opener = None
    if opener:
        yield opener.start(), len(text)
