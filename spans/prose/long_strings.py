"""Strings of several lines that a layout does not see, so that a line of one can pass for a comment.

A layout ends a quoted string with its line, as one stray quote must not change how the rest of a file is read. Before a
fix the opposite mistake is the safe one, so here a quote stays open.
"""

import re
from bisect import bisect_right
from functools import cache, lru_cache

from typomine.spans.kinds import Span
from typomine.spans.syntax.languages import Language
from typomine.spans.syntax.layout import Layout
from typomine.spans.syntax.rules import MULTILINE_DOUBLE, block

_QUOTES = "|".join(block(quote, quote, Span.STRING, escapes=True).pattern for quote in "\"'")
_SHELL_QUOTES = rf"{MULTILINE_DOUBLE.pattern}|'[^']*+'?"
_HERE_DOCUMENT = r"<<<?[-~]?[ \t]*+[\\'\"]?(?P<mark>\w++)[^\n]*+(?:\n[^\n]*+){0,500}?\n[ \t]*+(?P=mark)(?=[;,)]*$)"
_BRACED = r"(?:\bqq?|%[qQ])\{[^{}]*+"
_BY_LANGUAGE = {
    "Shell": f"{_HERE_DOCUMENT}|{_SHELL_QUOTES}",
    **dict.fromkeys(("Perl", "Ruby", "Crystal"), f"{_HERE_DOCUMENT}|{_BRACED}|{_QUOTES}"),
    "PHP": f"{_HERE_DOCUMENT}|{_QUOTES}",
    "Dockerfile": _HERE_DOCUMENT,
    **dict.fromkeys(("R", "SQL", "PowerShell"), _QUOTES),
    **dict.fromkeys(("Julia", "Elixir", "OCaml", "F#", "Tcl and Awk", "Autoconf"), MULTILINE_DOUBLE.pattern),
    "C++": r'R"(?P<mark>\w{1,16})\((?:(?!\)(?P=mark)").)*+',
    "Rust": r'r(?P<mark>#{2,8})"(?:(?!"(?P=mark)).)*+(?:"#++)?',
    "Lua": r"\[(?P<mark>={1,8})\[(?:(?!\](?P=mark)\]).)*+",
    "YAML": r"[:-] [|>][-+]?[ \t]*+(?=\n++(?P<indent> ++))(?:\n(?P=indent)[^\n]*+|\n(?=\n))*+",
}


def in_long_string(layout: Layout, offset: int) -> bool:
    return layout.language.name in _BY_LANGUAGE and bisect_right(_edges(layout), offset) % 2 == 1


@cache
def _scanner(language: Language) -> re.Pattern[str]:
    known = [rule.pattern.replace("mark", "end") for rule in language.rules]
    docs = [rule.pattern for rule in language.rules if rule.span is Span.DOC]
    # An escaped quote opens nothing, and neither does one in a comment.
    patterns = [*docs, f"(?P<string>{_BY_LANGUAGE[language.name]})", r"\\.", *known]
    return re.compile("|".join(patterns), re.DOTALL | re.MULTILINE)


@lru_cache(1)  # a file's findings come one after another
def _edges(layout: Layout) -> list[int]:
    found = _scanner(layout.language).finditer(layout.text)
    return [edge for match in found if match["string"] for edge in match.span()]
