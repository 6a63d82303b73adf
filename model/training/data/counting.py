"""Counting a harvest into lexicons.

Repositories are dealt into folds, and each fold's examples get a lexicon counted without it. Otherwise every real
fix would already be in the table of fixes, and the network would learn to trust the table alone.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from typomine.data_pipeline.dictionary import levels
from typomine.model.tables.edits import describe
from typomine.model.tables.index import short, steps
from typomine.model.tables.lexicon import Fact, Lexicon, Listed, is_suspect
from typomine.model.tables.phrases import pair_keys, phrase_table, triple_keys
from typomine.model.training.data.confusions import WordPair, confusion_table
from typomine.model.training.data.storage import load_arrays
from typomine.model.training.data.tally import FOLD_BITS, FOLDS, tally
from typomine.spans.arrays import Bytes, Counts, Keys, Mask, ShortKeys, Spellings, distinct, find, opens_run
from typomine.spans.corpus import Corpus
from typomine.spans.reading import Gap, Style
from typomine.spans.spellings import SPELLING, keys_of, lengths_of, letters_of, spell
from typomine.spans.usage import Count, Usage
from typomine.spans.words import FOREIGN

_LISTED_UP_TO = {
    20: Listed.BASIC,
    35: Listed.EVERYDAY,
    50: Listed.KNOWN,
    60: Listed.ORDINARY,
    70: Listed.RARE,
    99: Listed.OBSCURE,
    160: Listed.NAME,
    199: Listed.RARE_NAME,
}


class CountedRepository(NamedTuple):
    fold: int
    usage: Callable[[], Usage]  # this and the corpus are read when needed, so that only one of each is in memory
    corpus: Path
    fixes: set[WordPair]


def _phrases_of(corpus: Corpus, size: int) -> Keys:
    """The keys of all pairs (size 0) or triples (size 1), with the empty word in place of punctuation."""
    keys = keys_of(corpus.spellings)[corpus.words]
    stream = np.insert(keys, np.flatnonzero((corpus.style[:, Style.GAP_BEFORE] != Gap.SPACE) & (keys > 0)), 0)
    stream = stream[opens_run(stream) | (stream > 0)]
    if not size:
        return pair_keys(stream[:-1], stream[1:])
    return triple_keys(stream[:-2], stream[1:-1], stream[2:])[stream[1:-1] > 0]


def _shared_words(repositories: Sequence[CountedRepository], scratch: Path) -> Spellings:
    """The words that more than one repository uses. Most words are used by one alone."""
    keys, _ = tally(((each.usage().keys, each.fold) for each in repositories), 2, None, scratch)
    spellings = np.zeros(len(keys) + 1, SPELLING)  # the last is for all others
    for usage in (each.usage() for each in repositories):
        spellings[find(keys, usage.keys & ~FOLD_BITS)] = usage.spellings
    return spellings[:-1]


class HarvestCounts:
    """Everything that a lexicon holds, fold by fold."""

    def __init__(self, repositories: Sequence[CountedRepository], phrase_buckets: int, scratch: Path) -> None:
        self.repositories, self.phrase_buckets = repositories, phrase_buckets
        listed = spell(levels())
        fixed = spell({word for each in repositories for fix in each.fixes for word in (fix.wrong, fix.right)})
        spellings = np.concatenate([listed, fixed, _shared_words(repositories, scratch)])
        first, inverse = distinct(keys_of(spellings))
        self.spellings, self.keys = spellings[first], keys_of(spellings[first])
        self.listed = np.zeros(len(first), np.uint8)
        bands = np.searchsorted(list(_LISTED_UP_TO), list(levels().values()))
        self.listed[inverse[: len(listed)]] = np.array(list(_LISTED_UP_TO.values()))[bands]
        self.by_fold = np.zeros((FOLDS, len(Fact), len(first)), np.int32)
        self.words = np.zeros(FOLDS, np.int64)
        for each in repositories:
            self._add(each, self.by_fold[each.fold])
        self.pairs, self.triples = (
            tally(
                ((_phrases_of(load_arrays(each.corpus)[0], size), each.fold) for each in repositories),
                2 + size,
                3 * phrase_buckets,
                scratch,
            )
            for size in (0, 1)
        )

    def _add(self, repository: CountedRepository, counts: Counts) -> None:
        usage, (corpus, _) = repository.usage(), load_arrays(repository.corpus)
        self.words[repository.fold] += np.count_nonzero(corpus.words)
        used = find(self.keys, usage.keys)
        counts[Fact.REPOSITORIES, used[used >= 0]] += 1
        counts[Fact.PLAIN_REPOSITORIES, used[used >= 0]] += usage.counts[used >= 0, Count.PLAIN] > 0
        prose = find(self.keys, keys_of(corpus.spellings))
        counts[Fact.IN_PROSE, prose[prose >= 0]] += np.bincount(corpus.words, minlength=len(prose))[prose >= 0]
        slips = [fix for fix in repository.fixes if fix.kind in ("nonword", "spacing")]
        counts[Fact.FIXED, find(self.keys, keys_of(spell(fix.wrong for fix in slips)))] += 1
        counts[Fact.RESTORED, find(self.keys, keys_of(spell(fix.right for fix in slips)))] += 1

    def _phrases(self, folds: Counts) -> ShortKeys:
        buckets = self.phrase_buckets
        keys = np.concatenate([self.pairs[0], self.triples[0]])
        counts = np.concatenate([self.pairs[1] @ folds, self.triples[1] @ folds])
        worth = np.minimum(counts * np.where(np.arange(len(keys)) < len(self.pairs[0]), 2, 1), 1000).astype(np.int16)
        kept = np.argsort(-worth, kind="stable")[: min(3 * buckets, np.count_nonzero(worth > 2))]
        return phrase_table(keys[kept], counts[kept], min(buckets, len(kept) + 1))

    def lexicon(self, without_fold: int | None = None) -> Lexicon:
        folds = (np.arange(FOLDS) != without_fold).astype(np.int32)
        counts = self.by_fold[folds > 0].sum(0).T
        facts = steps(counts)
        facts[:, Fact.LISTED] = self.listed
        known = (self.listed > 0) | (counts[:, Fact.REPOSITORIES] > 2) | (counts[:, Fact.PLAIN_REPOSITORIES] > 1)
        known |= counts[:, [Fact.FIXED, Fact.RESTORED]].any(1)
        known &= self.keys > 0
        spellings, facts, counts = self.spellings[known], facts[known], counts[known]

        made: dict[WordPair, int] = defaultdict(int)
        for each in self.repositories:
            for fix in each.fixes if folds[each.fold] else ():
                made[fix] += 1
        prose_words = int(self.words @ folds)
        return Lexicon(
            np.diff(short(self.keys[known]), prepend=np.uint32(0)),
            np.vstack([facts, np.zeros(len(Fact), np.uint8)]),
            spellings[_is_target(spellings, facts, counts)],
            *confusion_table(made, spellings, counts[:, Fact.IN_PROSE], ~is_suspect(facts), prose_words),
            _edit_counts(made),
            np.array(prose_words),
            self._phrases(folds),
        )


def _is_target(spellings: Spellings, facts: Bytes, counts: Counts) -> Mask:
    listed, used, plain = facts[:, Fact.LISTED], counts[:, Fact.REPOSITORIES], counts[:, Fact.PLAIN_REPOSITORIES]
    restored = counts[:, Fact.RESTORED] > counts[:, Fact.FIXED]
    in_use = ((listed >= Listed.RARE) & (plain > 1)) | ((used >= 10) & (counts[:, Fact.IN_PROSE] >= 30))
    long_enough = (lengths_of(spellings) > 4) | restored | (facts[:, Fact.IN_PROSE] >= 18) | (listed == Listed.BASIC)
    sound = (listed >= Listed.ORDINARY) | (counts[:, Fact.FIXED] == 0) | restored
    letters = letters_of(spellings)
    one_word = ((letters != FOREIGN) & (letters != ord(" "))).all(1)
    target: Mask = ((listed >= Listed.EVERYDAY) | in_use | restored) & long_enough & sound & one_word
    return target


def _edit_counts(made: Mapping[WordPair, int]) -> Bytes:
    """How many distinct misspellings show each edit. The last cell of each row sums over the letter before."""
    slips = [fix for fix in made if fix.kind == "nonword"]
    counts = np.zeros((2, 32, 32, 33), np.int64)
    np.add.at(counts, describe(spell(fix.wrong for fix in slips), spell(fix.right for fix in slips)).cell, 1)
    counts[..., -1] = counts.sum(-1)
    return steps(counts)
