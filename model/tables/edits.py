"""Words that are a slip or two apart: how to find them, and what the slip was."""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from typomine.model.tables.index import KeyIndex, short
from typomine.spans.arrays import Bytes, Indices, Keys, Mask, ShortKeys, Spellings, combine, distinct, ranges
from typomine.spans.spellings import (
    LONGEST,
    PREFIX_MASKS,
    SPELLING,
    as_spellings,
    keys_of,
    lanes_of,
    lengths_of,
    letters_of,
)

LONG = 6  # from this length on, a word is still recognised after two slips
_AT_ONCE = 4096  # words; for more, getting fresh memory would take longer than the work
_LETTER_KEYS = keys_of(np.arange(256, dtype=np.uint8).view("S1").astype(SPELLING))
_LETTER_NUMBERS = np.array([c & 31 if c >= ord("a") else 27 * (c > 0) + (c == ord(" ")) for c in range(256)], np.uint8)
_CONSONANT_CLASS = np.arange(256, dtype=np.uint8)
_CONSONANT_CLASS[list(b"aeiouy'")] = 0
_CONSONANT_CLASS[list(b"szk")] = ord("c")


def from_letter(spellings: Spellings, starts: Indices) -> Spellings:
    """What is left of each word without its first letters."""
    padded = np.zeros((len(spellings) + 1, 2 * LONGEST), np.uint8)
    padded[:-1, :LONGEST] = letters_of(spellings)
    windows = np.ndarray(padded.size - LONGEST, spellings.dtype, padded.data, strides=(1,))
    rest: Spellings = windows[np.arange(len(spellings)) * 2 * LONGEST + starts]
    return rest


def up_to_letter(spellings: Spellings, ends: Indices) -> Spellings:
    return as_spellings(lanes_of(spellings) & PREFIX_MASKS.take(ends, axis=0))


def _skeletons(spellings: Spellings) -> Keys:
    """The consonants, each run once: what two slips of doubling or of vowels leave alone."""
    sounds = _CONSONANT_CLASS.take(letters_of(spellings).T)
    keys: Keys = np.ones(len(spellings), np.uint64)
    last = np.zeros(len(spellings), np.uint8)
    for column in sounds[: lengths_of(spellings).max(initial=0)]:
        new = (column > 0) & (column != last)
        keys += (keys * np.uint64(130) + column) * new  # arithmetic is faster than `np.where`
        last += (column - last) * new
    return combine(keys, keys)


def _variants(spellings: Spellings) -> tuple[Keys, Indices]:
    """Keys of which near words share at least one, and the word that each belongs to."""
    lengths = lengths_of(spellings)
    owner, gone = ranges(np.zeros_like(lengths), lengths)
    lanes, moved_up = lanes_of(spellings), lanes_of(from_letter(spellings, np.ones_like(lengths)))
    kept = PREFIX_MASKS.take(gone, axis=0)
    shortened = as_spellings(lanes.take(owner, axis=0) & kept | moved_up.take(owner, axis=0) & ~kept)
    long = np.flatnonzero(lengths >= LONG)
    sums = np.asarray(_LETTER_KEYS.take(letters_of(spellings[long]).T).sum(0), np.uint64)
    anagrams = combine(sums, sums)
    # Whatever goes wrong in the middle of a longer word, its first and last letters are usually right.
    longer = long[lengths[long] > LONG + 1]
    edges = (lanes_of(from_letter(spellings[longer], lengths[longer] - 3)), lanes[longer] & PREFIX_MASKS[3])
    ends = combine(edges[0][:, 0], edges[1][:, 0])
    keys = np.concatenate([keys_of(spellings), keys_of(shortened), _skeletons(spellings[long]), anagrams, ends])
    return keys, np.concatenate([np.arange(len(spellings)), owner, long, long, longer])


class Neighbours:
    """Finds the words of a list that are near a given one. Words of different scopes are never near."""

    def __init__(self, spellings: Spellings, scopes: Indices | None = None, table: ShortKeys | None = None) -> None:
        """`table` is that of an earlier instance for the same words: its sorted keys, and the word of each."""
        if table is None:
            parts = [np.zeros(0, np.uint64)]
            for first in range(0, len(spellings), _AT_ONCE):
                some = slice(first, first + _AT_ONCE)
                keys, owners = self._scoped(spellings[some], None if scopes is None else scopes[some])
                parts.append(keys.astype(np.uint64) << np.uint64(32) | (owners + first).astype(np.uint64))
            packed = np.sort(np.concatenate(parts))
            table = np.stack([short(packed), packed.astype(np.uint32)])
        self.spellings, self.table, self._scopes, self._index = spellings, table, scopes, KeyIndex(table[0])

    @staticmethod
    def _scoped(spellings: Spellings, scopes: Indices | None) -> tuple[ShortKeys, Indices]:
        keys, owners = _variants(spellings)
        return short(keys if scopes is None else combine(keys, scopes[owners].astype(np.uint64))), owners

    def of(self, spellings: Spellings, scopes: Indices | None = None) -> tuple[Indices, Indices]:
        """Pairs of a given word's index and a near word's, each once."""
        if not len(self.spellings):
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        keys, owners = self._scoped(spellings, scopes)
        asked, rows = self._index.matches(keys)
        owners, near = owners[asked], self.table[1][rows].astype(np.intp)
        if scopes is not None and self._scopes is not None:  # short keys also meet by chance
            same = np.flatnonzero(scopes[owners] == self._scopes[near])
            owners, near = owners[same], near[same]
        first, _ = distinct(combine(owners.astype(np.uint64), near.astype(np.uint64)))
        return owners[first], near[first]


def distances(written: Spellings, right: Spellings) -> Bytes:
    """Slips between each two words, where a swap of neighbours is one."""
    return np.asarray(cpdist(written.tolist(), right.tolist(), scorer=OSA.distance, dtype=np.uint8))


class LetterEdit(NamedTuple):
    """Where two words first differ. Letters are numbered 1 to 26, and 0 is none."""

    start: Indices
    after: Indices  # letters that follow the difference
    written_size: Indices
    right_size: Indices
    before_letter: Bytes
    written_letter: Bytes
    right_letter: Bytes
    after_letter: Bytes
    swapped: Mask

    @property
    def cell(self) -> tuple[Bytes, Bytes, Bytes, Bytes]:
        """Its cell in a table of how often people make each edit."""
        return self.swapped.astype(np.uint8), self.written_letter, self.right_letter, self.before_letter


def _letter(letters: Bytes, positions: Indices, present: Mask | bool = True) -> Bytes:
    found = letters.take(np.arange(0, letters.size, LONGEST) + np.minimum(positions, LONGEST - 1), mode="clip")
    numbered: Bytes = _LETTER_NUMBERS.take(found) * (present & (positions >= 0))
    return numbered


def describe(written: Spellings, right: Spellings) -> LetterEdit:
    mine, theirs, my_size, their_size = letters_of(written), letters_of(right), lengths_of(written), lengths_of(right)
    start = (mine != theirs).argmax(1)
    shorter = np.minimum(my_size, their_size)
    endings_differ = letters_of(from_letter(written, my_size - shorter)) != letters_of(
        from_letter(right, their_size - shorter)
    )
    last_difference = np.where(endings_differ.any(1), LONGEST - endings_differ[:, ::-1].argmax(1), 0)
    after = (shorter - np.maximum(last_difference, start)).clip(0)
    written_size, right_size = my_size - start - after, their_size - start - after
    written_letter, right_letter = _letter(mine, start, written_size > 0), _letter(theirs, start, right_size > 0)
    crossed = (written_letter == _letter(theirs, start + 1)) & (right_letter == _letter(mine, start + 1))
    return LetterEdit(
        *(start, after, written_size, right_size),
        *(_letter(mine, start - 1), written_letter, right_letter, _letter(mine, start + written_size)),
        swapped=crossed & (written_size == 2) & (right_size == 2),
    )
