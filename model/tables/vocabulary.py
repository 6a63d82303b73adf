"""The words of what is being checked: one tree, or several documents that must not affect each other."""

from functools import cached_property

import numpy as np

from typomine.model.tables.edits import Neighbours
from typomine.model.tables.index import KeyIndex, steps
from typomine.spans.arrays import Bytes, Counts, Indices, Keys, combine
from typomine.spans.spellings import lengths_of
from typomine.spans.usage import Count, FileUsage, Usage

OWN_WORD_USES = 3
OWN_WORD_LETTERS = 4
SHARES = [Count.PLAIN, Count.CAPITAL, Count.JOINED]


def coarse(counts: Counts) -> Bytes:
    """Counts as the network sees them. They are coarse, so that most edits to a tree change none."""
    times = counts[:, Count.TIMES, None]
    rough = steps(counts)
    rough = np.where(rough > 8, rough & 0xFC, rough)
    shares = counts[:, SHARES]
    rough[:, SHARES] = 3 * ((shares > 0).astype(np.uint8) + (3 * shares > times) + (3 * shares > 2 * times))
    rough[:, SHARES] += np.uint8(3) * ((shares == times) & (times > 0))
    return rough


def scoped(keys: Keys, scopes: Indices) -> Keys:
    return combine(keys, scopes.astype(np.uint64))


class Vocabulary:
    """One row for each word of each scope."""

    def __init__(self, usage: Usage | FileUsage, sizes: Counts | None = None) -> None:
        """A `Usage` is one scope, and a `FileUsage` has one for each text. `sizes` are their numbers of words."""
        scopes = usage.texts if isinstance(usage, FileUsage) else np.zeros(len(usage.keys), np.int32)
        keys = scoped(usage.keys, scopes)
        order = np.argsort(keys)
        self.index = KeyIndex(keys[order])
        self.scopes, self.keys, self.spellings = scopes[order], usage.keys[order], usage.spellings[order]
        self.counts = np.vstack([coarse(usage.counts)[order], np.zeros(len(Count), np.uint8)])  # the last: no use
        self.sizes = steps(np.bincount(scopes, usage.counts[:, Count.TIMES]) if sizes is None else sizes) // 4 * 2

    def rows_of(self, keys: Keys, scopes: Indices) -> Indices:
        return self.index.find(scoped(keys, scopes))

    @cached_property
    def own_words(self) -> Neighbours:
        """The words that are used often enough to be offered as corrections."""
        often = self.counts[:-1, Count.TIMES] >= steps(np.array(OWN_WORD_USES))
        rows = np.flatnonzero(often & (lengths_of(self.spellings) >= OWN_WORD_LETTERS))
        return Neighbours(self.spellings[rows], self.scopes[rows])
