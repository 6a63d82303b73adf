"""A first, cheap estimate of how much better a correction fits, going by pairs of words. All are logarithms."""

from typing import NamedTuple

import numpy as np

from typomine.model.candidates.evidence import Surroundings, first_and_last
from typomine.model.tables.lexicon import PRIOR_SCALE, Fact, Lexicon
from typomine.model.tables.phrases import LEVELS_PER_E, levels_of, pair_keys
from typomine.spans.arrays import Bytes, Floats, Indices, Keys, Mask
from typomine.spans.reading import Style
from typomine.spans.spellings import keys_of

_AT_ONCE = 2**14  # candidates whose arrays fit in the processor's cache


class _Terms(NamedTuple):
    keys: Keys
    uses: Floats

    def take(self, rows: Indices) -> "_Terms":
        return _Terms(self.keys.take(rows), self.uses.take(rows))


class _PairOdds:
    """How often a word would be seen between two others."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.total = np.float32(np.log(lexicon.prose_words + 1))

    def terms(self, keys: Keys, facts: Bytes) -> _Terms:
        return _Terms(keys, np.where(keys == 0, self.total - 2, facts[:, Fact.IN_PROSE] * np.float32(np.log(2) / 2)))

    def pair(self, first: _Terms, second: _Terms) -> Floats:
        level = levels_of(self.lexicon.phrases, pair_keys(first.keys, second.keys))
        unseen = np.minimum(first.uses + second.uses - self.total, 0) - np.float32(0.7)
        seen: Floats = level / np.float32(LEVELS_PER_E) + unseen * (level == 0)
        return seen

    def fit(self, left: _Terms, first: _Terms, last: _Terms, right: _Terms, empty: Mask, two: Mask) -> Floats:
        """With the words from `first` to `last` in between: none where `empty`, and two where `two`."""
        score: Floats = self.pair(left, first) + (self.pair(last, right) - last.uses)
        gaps, pairs = np.flatnonzero(empty), np.flatnonzero(two)
        score[gaps] = self.pair(left.take(gaps), right.take(gaps))
        score[pairs] += self.pair(first.take(pairs), last.take(pairs)) - first.uses[pairs]
        return score


def gains(surroundings: Surroundings, position: Indices, width: Indices, site: Indices, confusions: Indices) -> Floats:
    """The log-odds of each confusion against what is written at its site, which indexes `position` and `width`."""
    lexicon, odds, words = surroundings.lexicon, _PairOdds(surroundings.lexicon), surroundings.corpus.words
    terms, end = odds.terms(surroundings.distinct_keys, surroundings.facts), position + width - 1
    sides = surroundings.side(position, -1, Style.GAP_BEFORE)[0], surroundings.side(end, 1, Style.GAP_AFTER)[0]
    left, right, first, last = (
        terms.take(at.astype(np.intp)) for at in (*sides, words.take(position), words.take(end))
    )
    as_written = odds.fit(left, first, last, right, width == 0, width == 2)

    is_used, row_of = np.zeros(len(lexicon.confusion_keys), bool), np.empty(len(lexicon.confusion_keys), np.intp)
    is_used[confusions] = True
    used = np.flatnonzero(is_used)
    row_of[used] = np.arange(len(used))
    halves = map(keys_of, first_and_last(lexicon.confusion_rights.take(used)))
    firsts, lasts = (odds.terms(keys, lexicon.facts_of(keys)) for keys in halves)
    gained = np.empty(len(confusions), np.float32)
    for start in range(0, len(confusions), _AT_ONCE):
        at, rows = site[start : start + _AT_ONCE], row_of.take(confusions[start : start + _AT_ONCE])
        first, last = firsts.take(rows), lasts.take(rows)
        fit = odds.fit(left.take(at), first, last, right.take(at), first.keys == 0, first.keys != last.keys)
        gained[start : start + _AT_ONCE] = fit - as_written.take(at)
    gained -= lexicon.confusion_priors.take(confusions) / np.float32(PRIOR_SCALE)
    return gained
