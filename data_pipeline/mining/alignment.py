"""The words that a hunk changed, wherever its lines were broken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz.distance import Indel

_CONTRACTION = r"(?:['’](?i:s|t|nt|re|ve|ll|d|m)(?![A-Za-z])|)"
# Each token is told by its first character, which is matched up front so that `re` skips quickly to the next.
_TOKEN = re.compile(
    r"([\w\\](?:"
    rf"(?<=[a-z])[a-z]*+{_CONTRACTION}"  # words, and the parts of identifiers
    rf"|(?<=[A-Z])(?:[a-z]++|[A-Z]*(?![a-z])){_CONTRACTION}"
    r"|(?<=\d)\d*+"
    r"|(?<=\\)(?:[nrt]|f[BIRP])"  # escapes; troff has `\fB`
    r"|(?<![\\_])[^\W\d_A-Za-z]*+"  # other alphabets
    r"))"
)


class Side:
    """The old or the new text of a hunk, as lower-cased words. Punctuation and comment markers are not words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces: list[str] = _TOKEN.split(text)  # gaps and words in turn
        self._ends: list[int] = []
        self.words = " ".join(self._pieces[1::2]).lower().replace("’", "'").split()

    def offsets(self, index: int) -> tuple[int, int]:
        """Where a word starts and ends in the text."""
        ends = self._ends = self._ends or list(accumulate(map(len, self._pieces)))
        return ends[2 * index], ends[2 * index + 1]

    def written(self, first: int, stop: int) -> str:
        return "".join(self._pieces[2 * first + 1 : 2 * stop])

    def gap(self, index: int) -> str:
        """What lies between a word and the one before it."""
        return self._pieces[2 * index]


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
