"""Dropping the findings that inline comments or a list of words allow."""

import re
from collections.abc import Collection

from typomine.model.findings import Finding
from typomine.scan.directives import read_directives

_REACH = 120  # no name is longer, and a huge line must not be searched once per finding
_IDENTIFIER = re.compile(r"\w*")
_COMPOUND = re.compile(r"[\w'’-]*")  # what codespell takes for a word


def without_allowed(text: str, findings: list[Finding], words: Collection[str] = ()) -> list[Finding]:
    """The findings that neither a comment in `text` nor one of `words` allows.

    A word in lower case allows every capitalisation; a word with a capital allows only itself.
    """
    if not findings:
        return []
    directives = read_directives(text)
    allowed = frozenset(words)
    kept = []
    for finding in findings:
        spellings = _spellings(text, finding)
        listed = any(spelling in allowed or spelling.lower() in allowed for spelling in spellings)
        if not listed and not directives.allow(finding, spellings):
            kept.append(finding)
    return kept


def identifier_around(text: str, finding: Finding) -> str:
    return _widen(text, finding, _IDENTIFIER)


def _spellings(text: str, finding: Finding) -> set[str]:
    """The entries by which a user could mean this finding: its words, or the whole name that it is part of."""
    compound = _widen(text, finding, _COMPOUND)
    return {finding.word, *finding.word.split(), identifier_around(text, finding), compound, compound.strip("'’-")}


def _widen(text: str, finding: Finding, characters: re.Pattern[str]) -> str:
    start, end = finding.offset, finding.offset + len(finding.word)
    before = characters.match(text[max(0, start - _REACH) : start][::-1])
    after = characters.match(text, end, end + _REACH)
    assert before and after  # both patterns match the empty string
    return text[start - before.end() : after.end()]
