"""Words together with how each is written: its case, its span and the punctuation around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from typomine.spans.arrays import Bytes, Indices
from typomine.spans.words import FOREIGN, NEWLINE, SPACE, Words, among, is_upper, split_words


class Style(IntEnum):
    """The columns of `Reading.style`. Every value is below 128."""

    CASE = 0
    SPAN = 1
    LEAD = 2  # the character before HEAD; like the next three, 0 where it belongs to a word
    HEAD = 3  # the character before the word
    TAIL = 4  # the character after the word
    TRAIL = 5  # the character after TAIL
    GAP_BEFORE = 6
    GAP_AFTER = 7


class Case(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2


class Gap(IntEnum):
    BREAK = 0  # between paragraphs
    SPACE = 1  # one space, or a line end in running text
    NONE = 2  # inside camelCase
    MARK = 3  # one character that is no space
    PUNCTUATION = 4
    LINE = 5  # a line end with punctuation
    WIDE = 6


_CHARACTER_CLASS = np.minimum(np.arange(256), FOREIGN - 1).astype(np.uint8)
_CHARACTER_CLASS[list(b"\n\t\f\r")] = SPACE
_CHARACTER_CLASS[list(b"123456789")] = ord("0")
_OPENS_LINE = b" */#;%!>"


@dataclass(frozen=True)
class Reading:
    words: Words
    style: Bytes
    paragraph: Indices  # counts up through all the texts

    def __len__(self) -> int:
        return len(self.style)


def read(texts: Sequence[str], spans: Sequence[int]) -> Reading:
    """Read texts that are each of one span. A text reads the same whatever comes before and after it."""
    words = split_words(texts)
    characters, starts, ends = words.characters, words.starts, words.ends
    # Gap i lies before word i; one more follows the last word.
    gap_starts, gap_ends = np.append([0], ends), np.append(starts, [len(characters)])
    sizes = gap_ends - gap_starts
    lines = np.bincount(np.searchsorted(starts, np.flatnonzero(characters == NEWLINE)), minlength=len(sizes))
    tail, trail, lead, head = (
        _CHARACTER_CLASS.take(characters.take(at, mode="clip")) * (sizes >= needed)
        for at, needed in ((gap_starts, 1), (gap_starts + 1, 2), (gap_ends - 2, 2), (gap_ends - 1, 1))
    )
    wrapped = (lines == 1) & (tail == SPACE) & among(trail, _OPENS_LINE) & among(lead, _OPENS_LINE) & (head == SPACE)
    spaced = wrapped | ((sizes == 1) & (head == SPACE))
    tests = {Gap.BREAK: lines > 1, Gap.SPACE: spaced, Gap.NONE: sizes == 0, Gap.MARK: sizes == 1}
    tests |= {Gap.LINE: lines == 1, Gap.PUNCTUATION: sizes <= 3}
    gaps = np.full(len(sizes), Gap.WIDE, np.uint8)
    for gap, holds in reversed(tests.items()):  # the first test that holds decides; `np.select` is many times slower
        gaps += (np.uint8(gap) - gaps) * holds
    lead *= ~wrapped
    trail *= ~wrapped

    capital = is_upper(characters.take(starts))
    style = np.empty((len(starts), len(Style)), np.uint8)
    style[:, Style.CASE] = capital.view(np.uint8) + (
        capital & (ends - starts > 1) & is_upper(characters.take(starts + 1))
    )
    style[:, Style.SPAN] = np.fromiter(spans, np.uint8).take(words.texts)
    style[:, Style.LEAD], style[:, Style.HEAD], style[:, Style.GAP_BEFORE] = lead[:-1], head[:-1], gaps[:-1]
    style[:, Style.TAIL], style[:, Style.TRAIL], style[:, Style.GAP_AFTER] = tail[1:], trail[1:], gaps[1:]
    return Reading(words, style, np.cumsum(gaps[:-1] == Gap.BREAK.value, dtype=np.int32))
