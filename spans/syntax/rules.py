"""Patterns for comments, strings and code blocks.

Each starts with a literal character, which lets `re` skip quickly to the next one. An unclosed block runs to the end of
the file, or fails at the next opener, so that no pattern looks at the same text twice.
"""

import re
from typing import NamedTuple

from typomine.spans.kinds import Span


class Rule(NamedTuple):
    pattern: str
    span: Span


def line(marker: str, *, after_space: bool = False) -> Rule:
    """Comments to the end of the line. Those on consecutive lines make one region."""
    mark = re.escape(marker)
    guard = rf"(?<!\S{mark})" if after_space else ""
    return Rule(rf"{mark}{guard}[^\n]*+(?:\n[ \t]*+{mark}[^\n]*+)*+", Span.COMMENT)


def block(opener: str, closer: str, span: Span = Span.COMMENT, *, escapes: bool = False) -> Rule:
    first, rest = re.escape(closer[0]), re.escape(closer[1:])
    body = rf"[^{first}\\]++|\\." if escapes else f"[^{first}]++"
    return Rule(rf"{re.escape(opener)}(?:{body}|{first}(?!{rest}))*+(?:{first}{rest})?", span)


def quoted(quote: str) -> Rule:
    """A string, which ends with its line if it is not closed. A quote after a letter or digit opens none."""
    return Rule(rf"{quote}(?<!\w\w\w{quote})(?:[^{quote}\\\n]++|\\.)*+{quote}?", Span.STRING)


def indented_after(header: str, name: str) -> Rule:
    """Code that follows `header` and goes on while lines are blank or indented as far as its first."""
    blanks = r"(?:\n[ \t]*+(?=\n))*+"
    return Rule(rf"{header}(?:{blanks}(?=\n(?P<{name}>[ \t]++))(?:{blanks}\n(?P={name})[^\n]*+)++)?", Span.CODE)


def element(name: str, end: str = "") -> Rule:
    """An HTML element that holds code. A tag in quotes or backticks opens none, nor does one that is never closed."""
    opener = rf"<(?<![`\"'\\]<)(?i:{name})(?=[\s>])(?![^<>]*+(?<=/)>)"
    return Rule(rf"{opener}(?:[^<]++|(?!{opener}|</(?i:{name})\b)<)*+(?=</{end})", Span.CODE)


def between_lines(opener: str, closer: str, span: Span) -> Rule:
    return Rule(rf"{opener}[^\n]*+(?:\n(?!{closer})[^\n]*+)*+(?:\n[^\n]*+)?", span)


def at_line_start(marker: str) -> str:
    return rf"{re.escape(marker)}(?<![^\n]{re.escape(marker)})"


def delimited(mark: str, name: str) -> Rule:
    """An AsciiDoc block, between two equal lines of a mark. Longer ones right under text are a title's underline."""
    longer = rf"(?<![\w?)`]\n.{{4}}){re.escape(mark)}++"
    return between_lines(
        rf"{at_line_start(mark * 4)}(?P<{name}>(?:{longer})?)$", rf"{re.escape(mark * 4)}(?P={name})$", Span.CODE
    )


DOUBLE, SINGLE = quoted('"'), quoted("'")
QUOTES = (DOUBLE, SINGLE)
CHARACTER = Rule(r"'(?:\\.|[^'\\\n])'", Span.CODE)
BACKTICKS = block("`", "`", Span.STRING, escapes=True)
RAW_BACKTICKS = block("`", "`", Span.STRING)
LONG_STRING = block('"""', '"""', Span.STRING, escapes=True)
LONG_SINGLE = block("'''", "'''", Span.STRING, escapes=True)
MULTILINE_DOUBLE = block('"', '"', Span.STRING, escapes=True)
LONG_DOC = LONG_STRING._replace(span=Span.DOC)
HASH = line("#", after_space=True)
SLASHES = Rule(line("//").pattern.replace("//", "//(?<![:\\\\]//)", 1), Span.COMMENT)
STARS = block("/*", "*/")
C_COMMENTS = (SLASHES, STARS)
MARKUP_COMMENT = block("<!--", "-->")
HERE_DOCUMENT = Rule(
    r"<<(?<![<\d]<<)<?[-~]?['\"]?(?P<mark>[A-Z][A-Z_\d]++)[^\n]*+(?:\n(?![ \t]*+(?P=mark)\b)[^\n]*+)*+", Span.STRING
)
POD = between_lines(at_line_start("=") + "[a-z]", "=(?:cut|end)", Span.DOC)

# A Python string is a docstring when it opens a block or the file; the layout checks that.
DOCSTRINGS = (LONG_DOC, LONG_SINGLE._replace(span=Span.DOC))

FENCES = (
    # Backticks in the middle of a sentence open no block, and fewer than opened one do not close it.
    between_lines(
        r"```(?<![^\s>:]```)(?:(?<![^\W\d] ```)(?<![,`] ```)|(?=\w++$))(?P<ticks>`*+)(?=[^`\n]*+$)",
        r"[ \t>]*+```(?P=ticks)`*+(?!\w)",
        Span.CODE,
    ),
    # Under a line of three characters, three tildes are a title's underline.
    between_lines(at_line_start("~~~") + r"(?!~)(?<!^[^\n]{3}\n~~~)", r"~~~", Span.CODE),
)
PROSE_DIRECTIVES = "note warning seealso tip hint important caution attention danger error todo glossary"
RST_BLOCKS = (
    indented_after(
        r"::(?<=[^\n]::)"
        + "".join(rf"(?<!\.\. (?i:{name})::)" for name in PROSE_DIRECTIVES.split())
        + r"[ \t]*+(?=\n[ \t]*+\n)",
        "literal",
    ),
    indented_after(r"\.\. (?<!\S\.\. )(?:code|code-block|sourcecode|math|raw|testcode|ipython|plot)::[^\n]*+", "code"),
)
ADDED_LINES = Rule(at_line_start("+") + r"(?!\+\+ )[^\n]*+", Span.CODE)
DOCTEST = Rule(r">>> [^\n]*+(?:\n[ \t]*+\S[^\n]*+)*+", Span.CODE)
TAG = Rule(r"</?[a-zA-Z!?][^<>]*+>", Span.CODE)
_CODE_ELEMENTS = ("script", "style", "pre", "programlisting")
HTML_CODE = tuple(element(name, r"|\Z") for name in _CODE_ELEMENTS)
CLOSED_HTML_CODE = tuple(map(element, _CODE_ELEMENTS))
