"""Proposals that only context can settle: another word, one more, one less, or two joined."""

from typing import NamedTuple

import numpy as np

from typomine.model.evidence import Surroundings, first_and_last, pair_evidence
from typomine.model.index import short
from typomine.model.lexicon import PRIOR_SCALE, Fact, is_suspect
from typomine.model.phrases import LEVELS_PER_E, levels_of, pair_keys, triple_keys
from typomine.model.proposals import COLUMNS, Kind, Proposals
from typomine.spans.kinds import Span
from typomine.spans.reading import Case, Gap, Style
from typomine.spans.spellings import SPELLING, Array, distinct, keys_of, letters_of, opens_run, ranges
from typomine.spans.words import SPACE

FAMILIAR_TRIPLE = 4  # a level of the phrase table: some 20 sightings, too many for a slip
LEAST_GAIN = -7.5  # log-odds by word pairs alone, below which a proposal is dropped unseen
_STANDS_FREE = np.isin(np.arange(128), [Gap.BREAK, Gap.SPACE, Gap.PUNCTUATION, Gap.LINE, Gap.WIDE])
_MAY_PRECEDE = np.isin(np.arange(128), list(b' ("*[>'))
_MAY_FOLLOW = np.isin(np.arange(128), list(b' ,.:;)"*]!?\\<'))


class _Terms(NamedTuple):
    keys: Array
    uses: Array

    def take(self, rows: Array) -> "_Terms":
        return _Terms(self.keys.take(rows), self.uses.take(rows))


class _PairOdds:
    """How often a word would be seen between two others, going by pairs of words. All values are logarithms."""

    def __init__(self, surroundings: Surroundings) -> None:
        self.lexicon = surroundings.lexicon
        self.total = np.float32(np.log(self.lexicon.prose_words + 1))

    def uses(self, keys: Array, facts: Array) -> Array:
        return np.where(keys == 0, self.total - 2, facts[:, Fact.IN_PROSE] * np.float32(np.log(2) / 2))

    def pair(self, first: _Terms, second: _Terms) -> Array:
        level = levels_of(self.lexicon.phrases, pair_keys(first.keys, second.keys))
        unseen = np.minimum(first.uses + second.uses - self.total, 0) - np.float32(0.7)
        seen: Array = level / np.float32(LEVELS_PER_E) + unseen * (level == 0)
        return seen

    def fit(self, left: _Terms, first: _Terms, last: _Terms, right: _Terms, empty: Array, two: Array) -> Array:
        """With the words from `first` to `last` in between: none in the rows `empty`, and two in the rows `two`."""
        score: Array = self.pair(left, first) + (self.pair(last, right) - last.uses)
        score[empty] = self.pair(left.take(empty), right.take(empty))
        score[two] += self.pair(first.take(two), last.take(two)) - first.uses[two]
        return score


def _unfamiliar(surroundings: Surroundings, checked: Array) -> tuple[Array, Array]:
    """The plain words of sentences whose triple is not a common one, and the gaps between two such words."""
    words, style = surroundings.corpus.words, surroundings.corpus.style.T.copy()
    spaced_before, spaced_after = style[Style.GAP_BEFORE] == Gap.SPACE, style[Style.GAP_AFTER] == Gap.SPACE
    plain = checked & (words > 0) & (style[Style.CASE] != Case.UPPER) & (spaced_before | spaced_after)
    plain &= _STANDS_FREE[style[Style.GAP_BEFORE]] & _STANDS_FREE[style[Style.GAP_AFTER]]
    plain &= _MAY_PRECEDE[style[Style.HEAD]] & _MAY_FOLLOW[style[Style.TAIL]]
    keys = surroundings.keys
    triples = triple_keys(np.roll(keys, 1) * spaced_before, keys, np.roll(keys, -1) * spaced_after)
    odd = levels_of(surroundings.lexicon.phrases, triples) < FAMILIAR_TRIPLE + 3 * ~(spaced_before & spaced_after)
    gaps = plain & spaced_before & np.roll(plain, 1) & (odd | np.roll(odd, 1))
    return np.flatnonzero(plain & odd), np.flatnonzero(gaps)


def _candidates(surroundings: Surroundings, singles: Array, gaps: Array) -> tuple[Array, Array, Array]:
    """The place, width and row of the swap table of everything that is worth weighing."""
    lexicon, words, keys = surroundings.lexicon, surroundings.corpus.words, surroundings.keys
    table = short(surroundings.distinct_keys)
    first = np.searchsorted(lexicon.swap_keys, table)
    counts = (np.searchsorted(lexicon.swap_keys, table, "right") - first) * ~is_suspect(surroundings.facts)
    swapped, swaps = ranges(first[words[singles]], counts[words[singles]])
    joined, joins = lexicon.swaps.matches(short(pair_keys(keys[gaps - 1], keys[gaps])))

    # A word is only missing where people have written it between these two.
    fillers = np.flatnonzero(lexicon.swap_keys[:100] == 0)
    triples = triple_keys(keys[gaps - 1, None], keys_of(lexicon.swap_rights[fillers]), keys[gaps, None])
    filled, filler = np.nonzero(levels_of(lexicon.phrases, triples.ravel()).reshape(triples.shape))
    places = singles[swapped], gaps[joined] - 1, gaps[filled]
    widths = np.repeat(np.array([1, 2, 0], np.int8), list(map(len, places)))
    return np.concatenate(places), widths, np.concatenate([swaps, joins, fillers[filler]])


def _gains(surroundings: Surroundings, place: Array, width: Array, swaps: Array) -> Array:
    lexicon, odds = surroundings.lexicon, _PairOdds(surroundings)
    word_keys, words = surroundings.distinct_keys, surroundings.corpus.words
    word_uses = odds.uses(word_keys, surroundings.facts)
    opens = opens_run(place) | opens_run(width)
    site, place, width = np.cumsum(opens) - 1, place[opens], width[opens]
    end = place + width - 1
    sides = surroundings.side(place, -1, Style.GAP_BEFORE)[0], surroundings.side(end, 1, Style.GAP_AFTER)[0]
    left, right, first, last = (_Terms(word_keys[at], word_uses[at]) for at in (*sides, words[place], words[end]))
    as_written = odds.fit(left, first, last, right, np.flatnonzero(width == 0), np.flatnonzero(width == 2))

    once, row = distinct(swaps.astype(np.uint64) << np.uint64(32))
    halves = [keys_of(half) for half in first_and_last(lexicon.swap_rights[swaps[once]])]
    first, last = (_Terms(keys, odds.uses(keys, lexicon.facts_of(keys))).take(row) for keys in halves)
    empty, two = np.flatnonzero(first.keys == 0), np.flatnonzero(first.keys != last.keys)
    gains: Array = odds.fit(left.take(site), first, last, right.take(site), empty, two) - as_written.take(site)
    return gains - lexicon.swap_priors.take(swaps) / np.float32(PRIOR_SCALE)


def propose_in_context(surroundings: Surroundings) -> Proposals:
    lexicon, (spellings, words, style) = surroundings.lexicon, surroundings.corpus
    checked = style[:, Style.SPAN] != Span.CODE
    place, width, swaps = _candidates(surroundings, *_unfamiliar(surroundings, checked))
    # People double words so often that some doubled ones are familiar, so these are all proposed.
    doubled = checked & (words == np.roll(words, 1)) & (style[:, Style.GAP_BEFORE] == Gap.SPACE)
    doubled &= np.roll(_STANDS_FREE[style[:, Style.GAP_BEFORE]], 1) & _STANDS_FREE[style[:, Style.GAP_AFTER]]
    kept = (_gains(surroundings, place, width, swaps) > LEAST_GAIN) & ~(doubled | np.roll(doubled, -1))[place]
    repeats = np.flatnonzero(doubled)
    place, width = np.append(place[kept], repeats), np.append(width[kept], np.ones(len(repeats), np.int8))
    order = np.argsort(3 * place + width, kind="stable")
    place, width, swaps = place[order], width[order], np.append(swaps[kept], np.full(len(repeats), -1))[order]

    is_swap = swaps >= 0
    right, written = np.zeros(len(place), SPELLING), spellings[words[place] * (width > 0)]
    right[is_swap] = lexicon.swap_rights[swaps[is_swap]]
    two = width == 2
    written[two] = np.strings.add(np.strings.add(written[two], b" "), spellings[words[place[two] + 1]])
    evidence = pair_evidence(lexicon, written, right)
    evidence[is_swap, COLUMNS["fixes"].start] = lexicon.swap_fixes[swaps[is_swap]]
    evidence[is_swap, COLUMNS["prior"].start] = lexicon.swap_priors[swaps[is_swap]] // 4
    evidence[:, COLUMNS["kind"].start] = np.select(
        [~is_swap, width == 0, right == b"", two | (letters_of(right) == SPACE).any(1)],
        [Kind.REPEAT, Kind.MISSING, Kind.EXTRA, Kind.SPACING],
        Kind.REALWORD,
    )
    return Proposals(place, width, right, evidence)
