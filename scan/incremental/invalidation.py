"""Which words of a tree need a look: before all of it is counted, and again after some of it has changed."""

from collections.abc import Sequence

import numpy as np

from typomine.model.candidates.misspellings import at_positions, suspects
from typomine.model.candidates.proposals import concatenate
from typomine.model.detector import FlaggedWords
from typomine.model.tables.edits import Neighbours
from typomine.model.tables.index import short
from typomine.model.tables.lexicon import Lexicon
from typomine.model.tables.vocabulary import Vocabulary
from typomine.spans.arrays import Indices, Keys, Mask, Spellings, find
from typomine.spans.spellings import keys_of
from typomine.spans.usage import Count, Usage


def possible_suspects(lexicon: Lexicon, usage: Usage) -> Mask:
    """Whether each word of a part of a tree could be a suspect of the whole tree.

    More uses make a word less suspect, with one exception: a short word is suspect only once a sentence uses it.
    The rest of the tree may hold such a use, so every use is counted as one.
    """
    counts = usage.counts.copy()
    counts[:, Count.PLAIN] = counts[:, Count.TIMES]
    vocabulary = Vocabulary(usage._replace(counts=counts))
    possible = np.zeros(len(counts), bool)
    possible[find(usage.keys, vocabulary.keys[suspects(lexicon, vocabulary)])] = True
    return possible


def _used_differently(vocabulary: Vocabulary, other: Vocabulary) -> Spellings:
    rows = other.index.find(vocabulary.index.keys)
    spellings: Spellings = vocabulary.spellings[(vocabulary.counts[:-1] != other.counts[rows]).any(1)]
    return spellings


def stale(lexicon: Lexicon, before: Vocabulary, after: Vocabulary, rows: Indices) -> Mask:
    """Whether the evidence about each of these rows of `after` may differ from what it was in `before`.

    It holds the size of the tree, the usage of the word, and the usage of its corrections: near words and known fixes.
    """
    if not np.array_equal(before.sizes, after.sizes):
        return np.ones(len(rows), bool)
    changed = np.union1d(_used_differently(before, after), _used_differently(after, before))
    affected = np.zeros(len(rows), bool)
    if len(changed):
        affected[Neighbours(changed).of(after.spellings[rows])[0]] = True  # every word is near itself
        owners, confusions = lexicon.confusions.matches(short(after.keys[rows]))
        affected[owners[np.isin(keys_of(lexicon.confusion_rights[confusions]), keys_of(changed))]] = True
    return affected


def chosen(flagged: FlaggedWords, rows: Indices) -> FlaggedWords:
    return FlaggedWords(flagged.keys[rows], at_positions(flagged.proposals, rows, np.arange(len(rows))))


def joined(parts: Sequence[FlaggedWords]) -> FlaggedWords:
    """Several sets of flagged words, which have none in common, as one."""
    firsts = np.cumsum([0, *(len(part.keys) for part in parts)])
    proposals = [part._replace(position=part.position + first) for (_, part), first in zip(parts, firsts, strict=False)]
    keys = np.concatenate([np.zeros(0, np.uint64), *(part.keys for part in parts)])
    return chosen(FlaggedWords(keys, concatenate(proposals)), np.argsort(keys))


def differing(before: FlaggedWords, after: FlaggedWords) -> Keys:
    """The sorted keys of the words whose proposals are not the same in both."""

    def rows(flagged: FlaggedWords) -> set[tuple[int, bytes, bytes]]:
        position, _, right, evidence = flagged.proposals
        return set(zip(flagged.keys[position].tolist(), right.tolist(), map(bytes, evidence), strict=True))

    return np.array(sorted({key for key, _, _ in rows(before) ^ rows(after)}), np.uint64)
