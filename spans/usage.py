"""How a tree uses each word: the evidence that tells its own vocabulary from its slips."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from typomine.spans.spellings import SPELLING, Array, combine, distinct, find, keys_of
from typomine.spans.words import NEWLINE, SPACE, Words, is_upper

SHORTEST = 2
_ENDS_PLAIN_WORD = np.isin(np.arange(256), list(b" \n,.:"))
_DIGIT = np.isin(np.arange(256), list(b"0123456789"))


class Count(IntEnum):
    FILES = 0
    TIMES = 1
    PLAIN = 2  # in lower case with a space before it, as in a sentence
    CAPITAL = 3
    JOINED = 4  # as part of a longer name


class Usage(NamedTuple):
    """One row for each distinct word, in the order of their keys."""

    keys: Array
    spellings: Array
    counts: Array  # a column for each Count

    def counts_of(self, keys: Array) -> Array:
        rows = find(self.keys, keys)
        counts = np.zeros((len(keys), len(Count)), np.int32)
        counts[rows >= 0] = self.counts[rows[rows >= 0]]
        return counts


class FileUsage(NamedTuple):
    """One row for each distinct word of each of several texts."""

    texts: Array
    keys: Array
    spellings: Array
    counts: Array


def _outside_encoded_data(words: Words) -> Array:
    """Base64 and hashes fall apart into many tiny words with no space between them."""
    starts, ends, reach = words.starts, words.ends, 10
    keep: Array = ends - starts >= SHORTEST
    if len(starts) > reach:
        following = words.characters[ends]
        glued = (np.append(starts[1:], 0) == ends) | _DIGIT[following]
        links = np.cumsum(glued, dtype=np.int32)
        dense = (links[reach:] - links[:-reach] >= reach - 1) & (ends[reach:] - ends[:-reach] <= 3 * reach)
        for shift in range(1, reach + 1) if dense.any() else ():
            keep[shift : len(dense) + shift] &= ~dense
    return keep


def manners(words: Words, chosen: Array) -> dict[Count, Array]:
    """Which of the chosen words each of these columns counts."""
    starts = words.starts[chosen]
    before, after = words.characters[starts - 1], words.characters[words.ends[chosen]]
    capital = is_upper(words.characters[starts])
    return {
        Count.PLAIN: ((before == SPACE) | (before == NEWLINE)) & _ENDS_PLAIN_WORD.take(after) & ~capital,
        Count.CAPITAL: capital,
        Count.JOINED: (before == ord("_")) | (before - np.uint8(ord("a")) < 26) | (after == ord("_")) | is_upper(after),
    }


def usage_by_text(words: Words) -> FileUsage:
    kept = np.flatnonzero(_outside_encoded_data(words))
    starts, keys = words.starts[kept], words.keys[kept]
    words_per_text = np.diff(np.searchsorted(starts, words.text_starts), append=len(starts))
    texts = np.repeat(np.arange(len(words_per_text), dtype=np.uint64), words_per_text)
    first, row = distinct(combine(keys, texts))

    counts = np.ones((len(first), len(Count)), np.int32)
    counts[:, Count.TIMES] = np.bincount(row, minlength=len(first))
    for column, chosen in manners(words, kept).items():
        counts[:, column] = np.bincount(row[chosen], minlength=len(first))
    return FileUsage(texts[first].astype(np.int32), keys[first], words.spellings[kept[first]], counts)


def merge(parts: Sequence[Usage | FileUsage]) -> Usage:
    """The sum of several tables. A word whose counts cancel out is dropped."""
    if not parts:
        return Usage(np.zeros(0, np.uint64), np.zeros(0, SPELLING), np.zeros((0, len(Count)), np.int32))
    keys = np.concatenate([part.keys for part in parts])
    counts = np.concatenate([part.counts for part in parts])
    first, row = distinct(keys)
    sums = np.stack([np.bincount(row, column, len(first)) for column in counts.T], axis=1).astype(np.int32)
    used = sums[:, Count.TIMES] > 0
    return Usage(keys[first[used]], np.concatenate([part.spellings for part in parts])[first[used]], sums[used])


def usage_from_rows(spellings: Array, counts: Array) -> Usage:
    return merge([Usage(keys_of(spellings), spellings, counts)])
