"""Whether a word is plain prose, which can be changed without changing what any program does."""

import re

from typomine.spans.kinds import Span
from typomine.spans.prose.long_strings import in_long_string
from typomine.spans.prose.samples import in_sample
from typomine.spans.syntax.languages import MARKDOWN, NOTEBOOK, PYTHON, UNKNOWN
from typomine.spans.syntax.layout import Layout, Paragraph
from typomine.spans.syntax.notebooks import cell_around

REACH = 4000

# These match right before and right after the word.
_ALONE = (
    re.compile(r"(?:^|\s|\"\"\"|>)[(*]*(?:[a-zA-Z]+-)*\Z"),
    re.compile(r"(?:-[a-zA-Z]+)*[.,;:!?)*]*(?:\s|$|\"\"\"|</|\*/|\]\()"),
)
_JOINED_BY_MARKUP = re.compile(r"\w(?:</?(?!p>|li>|t[dh]>|br)\w[^<>]*>)+\Z"), re.compile(r"(?:<\w[^<>]*>)+\w")
_IN_A_PHRASE = re.compile(r"[a-zA-Z`],? (?:[a-z]+-)*\Z"), re.compile(r"(?:-[a-z]+)*,? [a-zA-Z`]")
_ENDS_A_SENTENCE = re.compile(r"[a-z] [a-z]+,?\n[\s/*#;%!-]*\Z"), re.compile(r"[.,](?:\s|$)")
_NAMED_BY_A_TAG = re.compile(
    r"(?:[@\\](?!brief|returns?|note|deprecated|todo|details|warning)|(?<!\S):)"
    r"\w+(?:\[\w+\])?\s+(?:\{[^{}]*\}\s+|[\w.\[\]]+\s+)?\Z"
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
    "operator": r".*(?:[{}]|\);|\s[-+*:=!<>]?=\s|=>|\w=\w|&&|\|\|)",
}
_NOT_PROSE = re.compile("|".join(NOT_PROSE.values()))
_INLINE_CODE = re.compile(r"(?<!`)(`++)[^`]++\1|\{@\w+[^{}]*\}|<(code|tt|c)>[^<]*+</\2>|<(?:a|see|param\w*) [^<>]*>")

# These match the word's paragraph, up to the word.
_PARAGRAPH_START = re.compile(r"\n[^\w\n]*+(?=\n)|\n(?=[ \t]*(?:[-+|]|\d+\.) )|\n(?=\* )")
_LEFT_OPEN = re.compile(
    r"(?:(?:<[a-z]|\b[A-Z]<)[^<>]*|(?<!\w)'[^']*|“[^“”]*|‘[^‘’]*|\{[^{}]*|\w\([^()]*|(?<!\S)\$[^\s$\d][^$\n]*)\Z"
)
_OPEN_BRACKET, _LINK_TEXT = re.compile(r"\[[^\[\]]*\Z"), re.compile(r"[^\[\]]*\]\(")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(?:(?!\1\n).*\n)*+")
_DOCSTRING = (
    re.compile(r"(?:^|def .*:)[ \t]*[rRuU]?\Z", re.MULTILINE),
    re.compile(r"[ \t]*(?:#.*)?(?:\n|\Z)(?!\s*[,.%}])"),
)
_DOUBLED = re.compile(r"(\w{5,}) \1", re.IGNORECASE)  # a shorter word may be a keyword
_CGO_PREAMBLE = re.compile(r'\nimport "C"')


def is_plain_prose(layout: Layout, start: int, end: int) -> bool:
    text, region = layout.text, layout.region_at(start)
    if not region.span.is_prose or layout.language is UNKNOWN:
        return False
    if layout.language is NOTEBOOK:
        cell = cell_around(text, region.start, start, end, region.end)
        return bool(cell and is_plain_prose(Layout("".join(cell), "a.md"), len(cell[0]), len(cell[0] + cell[1])))
    if _is_read_by_a_program(layout, region, start) or in_long_string(layout, start):
        return False
    # Tags cut the prose of a page into regions, and the word may be inside one such as <code>.
    is_page = layout.language.rest.is_prose and text[region.start - 1 : region.start] == ">"
    top = max(0 if is_page else region.start, start - REACH)
    above = _lead_in(text, region, top) + text[top:start].replace("\xa0", " ")
    after = text[end : min(len(text) if is_page else region.end, end + REACH)].partition("\n")[0].replace("\xa0", " ")
    line = above.rpartition("\n")[2] + text[start:end] + after
    return (
        len(line) < REACH
        and _stands_in_a_phrase(above[-200:], after)
        and not _is_code(line)
        and not _names_what_it_describes(layout, region, start, end)
        and not _is_quoted(_PARAGRAPH_START.split(above)[-1], after)
        and not in_sample(above, line, layout.language)
    )


def _lead_in(text: str, region: Paragraph, top: int) -> str:
    """What matters of the text before `top`: a fence that is still open, or the column at which a comment starts."""
    if top > region.start:
        return "```\n" * (text.count("```", region.start, top) % 2)
    return re.sub(r"[^\t]", " ", text[max(top - 200, 0) : top].rpartition("\n")[2])


def _is_read_by_a_program(layout: Layout, region: Paragraph, start: int) -> bool:
    text = layout.text
    if text.startswith("#!") and text.find("\n", 0, start) < 0:
        return True
    if layout.language is MARKDOWN and start < REACH and (front := _FRONT_MATTER.match(text, 0, REACH)):
        return start < front.end()
    if layout.language is PYTHON and region.span is Span.DOC:  # a docstring stands alone; a value in a dict does not
        before = text[max(region.start - 200, 0) : region.start]
        return not (_DOCSTRING[0].search(before) and _DOCSTRING[1].match(text, region.end))
    return _CGO_PREAMBLE.match(text, region.end) is not None


def _stands_in_a_phrase(before: str, after: str) -> bool:
    """A word with no other beside it may well be a name."""
    if not (_ALONE[0].search(before) and _ALONE[1].match(after)) or _NAMED_BY_A_TAG.search(before.rpartition("\n")[2]):
        return False
    if _JOINED_BY_MARKUP[0].search(before) or _JOINED_BY_MARKUP[1].match(after):
        return False
    return bool(
        _IN_A_PHRASE[0].search(before)
        or _IN_A_PHRASE[1].match(after)
        or (_ENDS_A_SENTENCE[0].search(before) and _ENDS_A_SENTENCE[1].match(after))
    )


def _names_what_it_describes(layout: Layout, region: Paragraph, start: int, end: int) -> bool:
    """As in `target target to match` over a function that takes a `target`, or a Go comment's first word."""
    text = layout.text
    doubled = _DOUBLED.fullmatch(text, start, end)
    if not doubled and not (layout.language.name == "Go" and start <= region.start + len("// ")):
        return False
    name = doubled[1] if doubled else text[start:end]
    declaration = " ".join(text[region.end : region.end + 400].split("\n")[:3])
    return not layout.language.rest.is_prose and name in re.findall(r"\w+", declaration)


def _is_code(line: str) -> bool:
    line = _INLINE_CODE.sub("x", line).rstrip()
    marker = _MARKER.match(line)
    return _NOT_PROSE.match(line, marker.end() if marker else 0) is not None


def _is_quoted(paragraph: str, after: str) -> bool:
    if ">>>" in paragraph:
        return True
    rest = _INLINE_CODE.sub("x", paragraph).replace('"""', "").replace("'''", "")
    return bool(
        "`" in rest
        or rest.count('"') % 2
        or _LEFT_OPEN.search(rest)
        or (_OPEN_BRACKET.search(rest) and not _LINK_TEXT.match(after))
    )
