"""Patterns for comments, strings and code blocks.

Each starts with a literal character and has no capturing group, which lets `re` skip quickly to the next one.
An unclosed block runs to the end of the file, so that no pattern looks at the same text twice.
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


def indented_after(header: str) -> Rule:
    """Code that follows `header` and goes on while lines are blank or indented."""
    return Rule(rf"{header}(?:\n(?:[ \t][^\n]*+|(?=\n)))*+", Span.CODE)


def between_lines(opener: str, closer: str, span: Span) -> Rule:
    return Rule(rf"{opener}[^\n]*+(?:\n(?!{closer})[^\n]*+)*+(?:\n[^\n]*+)?", span)


def at_line_start(marker: str) -> str:
    return rf"{re.escape(marker)}(?<![^\n]{re.escape(marker)})"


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
    r"<<(?<!<<<)<?[-~]?['\"]?[A-Z][A-Z_]++['\"]?[^\n]*+(?:\n(?![ \t]*+[A-Z][A-Z_]++;?$)[^\n]*+)*+", Span.STRING
)
POD = between_lines(at_line_start("=") + "[a-z]", "=(?:cut|end)", Span.DOC)

# A Python string is a docstring when it opens a block or the file; the layout checks that.
DOCSTRINGS = (LONG_DOC, LONG_SINGLE._replace(span=Span.DOC))

FENCES = (
    between_lines(r"```(?=[^`\n]*+$|`)", r"[ \t>]*+```", Span.CODE),
    between_lines(at_line_start("~~~") + r"(?!~)", r"~~~", Span.CODE),
)
RST_BLOCKS = (
    indented_after(r"::(?<=[^\n]::)(?<!note::)(?<!warning::)(?<!seealso::)[ \t]*+(?=\n[ \t]*+\n)"),
    indented_after(at_line_start(".. ") + r"(?:code|code-block|sourcecode|math|raw|testcode|ipython|plot)::[^\n]*+"),
)
DOCTEST = Rule(r">>> [^\n]*+(?:\n[ \t]*+\S[^\n]*+)*+", Span.CODE)
TAG = Rule(r"</?[a-zA-Z!?][^<>]*+>", Span.CODE)
HTML_CODE = tuple(
    Rule(rf"<{name}\b(?:[^<]++|<(?!/{name}\b))*+", Span.CODE) for name in ("script", "style", "pre", "programlisting")
)
