"""How a tree uses each word: the evidence that tells its own vocabulary from its slips."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from typomine.spans.arrays import Counts, Indices, Keys, Mask, Spellings, combine, distinct, opens_run
from typomine.spans.spellings import SPELLING, keys_of
from typomine.spans.words import Words, among, is_upper

SHORTEST = 2


class Count(IntEnum):
    FILES = 0
    TIMES = 1
    PLAIN = 2  # in lower case with a space before it, as in a sentence
    CAPITAL = 3
    JOINED = 4  # as part of a longer name


class Usage(NamedTuple):
    """One row for each distinct word, in the order of their keys."""

    keys: Keys
    spellings: Spellings
    counts: Counts  # a column for each Count


class FileUsage(NamedTuple):
    """One row for each distinct word of each of several texts."""

    texts: Indices
    keys: Keys
    spellings: Spellings
    counts: Counts


def _outside_encoded_data(words: Words) -> Mask:
    """Base64 and hashes fall apart into many tiny words with no space between them."""
    starts, ends, reach = words.starts, words.ends, 10
    keep: Mask = ends - starts >= SHORTEST
    if len(starts) > reach:
        following = words.characters.take(ends)
        glued = (np.append(starts[1:], [0]) == ends) | (following - np.uint8(ord("0")) < 10)
        links = np.cumsum(glued, dtype=np.int32)
        dense = (links[reach:] - links[:-reach] >= reach - 1) & (ends[reach:] - ends[:-reach] <= 3 * reach)
        for shift in range(1, reach + 1) if dense.any() else ():
            keep[shift : len(dense) + shift] &= ~dense
    return keep


def counted(words: Words) -> Words:
    """The words that count as uses. No other is ever taken for a misspelling."""
    return words.take(np.flatnonzero(_outside_encoded_data(words)))


def manners(words: Words, chosen: Indices | slice = slice(None)) -> dict[Count, Mask]:
    """Which of the chosen words each of these columns counts."""
    starts, characters = words.starts[chosen], words.characters
    before, after = characters.take(starts - 1), characters.take(words.ends[chosen])
    capital = is_upper(characters.take(starts))
    return {
        Count.PLAIN: among(before, b" \n") & among(after, b" \n,.:") & ~capital,
        Count.CAPITAL: capital,
        Count.JOINED: (before == ord("_")) | (before - np.uint8(ord("a")) < 26) | (after == ord("_")) | is_upper(after),
    }


def _counts(words: Words, row: Indices, rows: int) -> Counts:
    """All columns in one pass: each word is counted under its mix of manners. FILES is left at 1."""
    chosen = manners(words)
    mixes = sum(flags.view(np.uint8) * np.uint8(1 << bit) for bit, flags in enumerate(chosen.values()))
    by_mix = np.bincount(row * 8 + mixes, minlength=8 * rows).reshape(rows, 8)
    counts = np.ones((rows, len(Count)), np.int32)
    counts[:, Count.TIMES] = sum(by_mix.T)
    for bit, column in enumerate(chosen):
        counts[:, column] = sum(by_mix[:, mix] for mix in range(8) if mix >> bit & 1)
    return counts


def usage_by_text(words: Words) -> FileUsage:
    words = counted(words)
    texts = words.texts
    first, row = distinct(combine(words.keys, texts.astype(np.uint64)))
    return FileUsage(texts[first], words.keys[first], words.take(first).spellings, _counts(words, row, len(first)))


def total_usage(words: Words) -> tuple[Usage, Indices]:
    """The usage of words that are `counted` over all their texts, and each word's row in it."""
    first, row = distinct(words.keys)
    counts, bits = _counts(words, row, len(first)), len(words.text_starts).bit_length()
    pairs = np.sort((row << bits | words.texts).astype(np.min_scalar_type(len(first) << bits)))
    counts[:, Count.FILES] = np.bincount(pairs.compress(opens_run(pairs)) >> bits, minlength=len(first))
    return Usage(words.keys[first], words.take(first).spellings, counts), row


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


def usage_from_rows(spellings: Spellings, counts: Counts) -> Usage:
    return merge([Usage(keys_of(spellings), spellings, counts)])
