"""Headings and the links to them. An anchor is made of its heading's words, so correcting one breaks the links."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote

from typomine.spans.prose.alignment import WIDEST, is_underline
from typomine.spans.syntax.languages import NOTEBOOK, Language

_LINE_END = re.compile(r"\r\n?|\n")
_MARKED = re.compile(r"[ \t>]*+(?:[-*] )?(?:#++|=++|\*++|=head\d|=item|@\w+|\.S[HSh]) (.*)")
_IN_A_COMMENT = re.compile(
    r"\s*+(?://[/!]?|\*|#) #++ (.*)|\s*+=(?:head\d|item) (.*)"
)  # as rustdoc, godoc and POD take it
_IN_A_CELL = re.compile(r'(?:"|\\n)#++ ((?:[^"\\]|\\[^n])*+)')
_IN_A_TAG = re.compile(r"<h\d[^<>]*+>(.*?)(?:</h\d|$)")
_NO_PART_OF_THE_ANCHOR = re.compile(r"\]\([^()]*+\)|\]\[[^\[\]]*+\]|</?\w[^<>]*+>|\{[#:][^{}]*+\}|&\w++;|:\w++:(?=`)")
# Each kind of reference: to an anchor, and to a title by its words.
_REFERENCES = [
    re.compile(pattern)
    for pattern in (
        r"#(?:user-content-|hdr-)?([^\s#\"'<>()\[\]`]++)",
        r"`([^`<>]++)`_",
        r":(?:ref|term|any|numref):`(?:[^`<>:]*+:)?([^`<>]++)`",
        r"<(?:[^<>:/]*+[:/])?([^<>,]++)[>,]",
        r"\[(?:[^\[\]#|]*+[#|]\*?)?([^\[\]]++)\](?!\()",
        r"ref\{([^{},]++)",
        r"(?<![\w-])([\w-]++)(?<=_)",
    )
]


class Heading(NamedTuple):
    anchor: str  # its letters, which every way to make an anchor keeps
    longest_word: str


def heading_at(text: str, offset: int, language: Language) -> Heading | None:
    """The heading or defined term on the line that holds an offset."""
    before = text[max(offset - WIDEST - 1, 0) : offset]
    before = before[max(before.rfind("\n"), before.rfind("\r")) + 1 :]
    rest, below, *_ = _LINE_END.split(text[offset : offset + 2 * WIDEST] + "\n", 2)
    if len(line := before + rest) > WIDEST:
        return None
    marked = _IN_A_CELL.search if language is NOTEBOOK else (_MARKED if language.rest.is_prose else _IN_A_COMMENT).match
    if found := marked(line) or _IN_A_TAG.search(line):
        title = found[found.lastindex or 0]
    elif is_underline(below) or (language.name == "reStructuredText" and _is_term(line, below)):
        title = line
    else:
        return None
    title = _NO_PART_OF_THE_ANCHOR.sub("", title).lower()
    return Heading(_letters(title), max(re.findall("[a-z]*", title), key=len))


def anchors_linked(text: str) -> set[str]:
    """Whatever a text may link to, as anchors."""
    targets = {target for reference in _REFERENCES for target in reference.findall(text) if len(target) <= WIDEST}
    return {_letters(unquote(target)) for target in targets}


def _is_term(line: str, below: str) -> bool:
    return len(line.split()) <= 5 and len(line) - len(line.lstrip()) < len(below) - len(below.lstrip())


def _letters(title: str) -> str:
    return re.sub("[^a-z]+", "", unicodedata.normalize("NFKD", title).lower())
