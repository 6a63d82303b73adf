"""Arrays of lower-case words, so that millions can be compared without a Python object for each."""

from collections.abc import Iterable

import numpy as np

from typomine.spans.arrays import Bytes, Indices, Keys, Spellings, combine

LONGEST = 24  # letters kept of a word
SPELLING = np.dtype(f"S{LONGEST}")
# Row n keeps the first n letters of a spelling that is seen as three 64-bit lanes.
PREFIX_MASKS = (np.tri(LONGEST + 1, LONGEST, -1, np.uint8) * np.uint8(255)).view(np.uint64)


def spell(words: Iterable[str]) -> Spellings:
    return np.array([word.lower().replace("’", "'").encode("ascii", "replace") for word in words], SPELLING)


def lanes_of(spellings: Spellings) -> Keys:
    return np.ascontiguousarray(spellings).view(np.uint64).reshape(-1, 3)


def letters_of(spellings: Spellings) -> Bytes:
    return np.ascontiguousarray(spellings).view(np.uint8).reshape(-1, LONGEST)


def as_spellings(lanes_or_letters: Keys | Bytes) -> Spellings:
    return np.ascontiguousarray(lanes_or_letters).view(SPELLING).reshape(-1)


def lengths_of(spellings: Spellings) -> Indices:
    return np.strings.str_len(spellings)


def keys_of(spellings: Spellings) -> Keys:
    """A 64-bit hash of each spelling, best in its high bits. The empty word gives 0."""
    lanes = lanes_of(spellings)
    return combine(lanes[:, 0], combine(lanes[:, 1], lanes[:, 2]))
