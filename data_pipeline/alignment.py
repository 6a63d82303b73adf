"""The words that a hunk changed, wherever its lines were broken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Indel

# Escapes (troff has `\fB`), numbers, runs of other alphabets, and words or the parts of identifiers.
_TOKEN = re.compile(
    r"\\(?:[nrt]|f[BIRP])|\d+|[^\W\d_A-Za-z]+"
    r"|(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))(?:['’](?i:s|t|nt|re|ve|ll|d|m)(?![A-Za-z]))?"
)


class Side:
    """The old or the new text of a hunk, as lower-cased words. Punctuation and comment markers are not words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = " ".join(_TOKEN.findall(text)).lower().replace("’", "'").split()

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        return [token.span() for token in _TOKEN.finditer(self.text)]

    def written(self, first: int, stop: int) -> str:
        return self.text[self.places[first][0] : self.places[stop - 1][1]] if stop > first else ""

    def gap(self, index: int) -> str:
        """What lies between a word and the one before it."""
        start = self.places[index - 1][1] if index else 0
        return self.text[start : self.places[index][0] if index < len(self.places) else None]


@dataclass(frozen=True, slots=True)
class Edit:
    """Words `first:stop` of the old side became words `new_first:new_stop` of the new."""

    old: Side
    new: Side
    first: int
    stop: int
    new_first: int
    new_stop: int

    @property
    def removed(self) -> list[str]:
        return self.old.words[self.first : self.stop]

    @property
    def added(self) -> list[str]:
        return self.new.words[self.new_first : self.new_stop]

    def neighbours(self, reach: int) -> list[str]:
        words = self.old.words
        return words[max(0, self.first - reach) : self.first] + words[self.stop : self.stop + reach]

    def word_pair(self, index: int, new_index: int) -> "Edit":
        first, new_first = self.first + index, self.new_first + new_index
        return Edit(self.old, self.new, first, first + 1, new_first, new_first + 1)


def align(old_text: str, new_text: str) -> Iterator[Edit]:
    """Each run of changed words, between the longest sequence of words that stayed."""
    old, new = Side(old_text), Side(new_text)
    first = new_first = 0
    for same in Indel.editops(old.words, new.words).as_matching_blocks():
        if same.a > first or same.b > new_first:
            yield Edit(old, new, first, same.a, new_first, same.b)
        first, new_first = same.a + same.size, same.b + same.size
