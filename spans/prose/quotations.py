"""What a paragraph quotes, and so has to stay as it is written: code, strings, labels and licences."""

import re
from collections.abc import Iterator

INLINE_CODE = re.compile(
    r"(?<!`)(`++)[^`]++\1|`[^`'\s]++'|\{@[^{}]*+\}|<(code|tt|c)>[^<]*+</\2>|<(?:a|see|param\w*+) [^<>]*+>"
)
# One that is never closed runs to the end of the paragraph.
_QUOTATIONS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(?:`|>>>).*",
        r'"[^"]*+"?',
        r"(?<!\w)'[^']*+'?",
        r"“[^“”]*+|‘[^‘’]*+",
        r"(?:<[a-z]|\b[A-Z]<)[^<>]*+",
        r"\{[^{}]*+",
        r"(?<=\w)\([^()]*+",
        r"(?<!\S)\$[^\s$\d][^$\n]*+",
        r"\[[^\[\]]*+(?!\]\()",  # a label, unlike the text of a link
    )
]
_OPENS_A_QUOTATION = re.compile(r"[`>\"'“‘<{($\[]")  # none of the above can match without one of these
_LICENCE = re.compile(
    r"permission is (?:hereby )?granted|permission to (?:use|copy)|redistributions? (?:and use|of source|in binary)"
    r"|(?:without|no|any|implied) warrant|warranties|licensed (?:under|to you)|you can redistribute it"
    r"|under the terms of|all rights reserved|above copyright|be (?:held )?liable|general public license"
    r"|endorse or promote|provided as is"
)


def quotations(paragraph: str) -> Iterator[tuple[int, int]]:
    if _LICENCE.search(" ".join(re.findall(r"[a-z]+", paragraph.lower()))):
        yield 0, len(paragraph)
    if not _OPENS_A_QUOTATION.search(paragraph):
        return
    yield from (code.span() for code in INLINE_CODE.finditer(paragraph))
    rest = INLINE_CODE.sub(lambda code: "x" * len(code[0]), paragraph).replace('"""', "   ").replace("'''", "   ")
    for quotation in _QUOTATIONS:
        yield from (found.span() for found in quotation.finditer(rest))
