"""Mistakes of context put into clean text: the confusion table, run backwards."""

from typing import NamedTuple

import numpy as np

from typomine.model.candidates.evidence import first_and_last
from typomine.model.candidates.in_context import IMPOSSIBLE, REPEAT_PRIOR, Eligible
from typomine.model.tables.edits import from_letter, up_to_letter
from typomine.model.tables.index import KeyIndex, short
from typomine.model.tables.lexicon import PRIOR_SCALE, Lexicon, is_suspect
from typomine.model.tables.phrases import pair_keys
from typomine.spans.arrays import Floats, Indices, Keys, Mask, Spellings, distinct, opens_run, ranges
from typomine.spans.corpus import Corpus
from typomine.spans.reading import Case, Gap, Style
from typomine.spans.spellings import SPELLING, keys_of, lengths_of, spell
from typomine.spans.words import SPACE

HIGHEST_RATE = 0.15  # of one slip, among the uses of the word that was meant
# Flattening favours the many rare ways to add a word over the few common ways to drop one. This evens that out.
OTHER, EXTRA, MISSING = range(3)
_FAVOUR = np.array([[1], [0.3], [5]])
_FRONT, _BACK = [Style.LEAD, Style.HEAD, Style.GAP_BEFORE], [Style.TRAIL, Style.TAIL, Style.GAP_AFTER]
_ONE_SPACE = np.array([0, SPACE, Gap.SPACE], np.uint8)


class Mistakes(NamedTuple):
    """Where a corpus is wrong, and what would put it right."""

    position: Indices
    width: Indices
    right: Spellings


def phrase_keys(phrases: Spellings) -> Keys:
    """The keys by which the confusion table knows none, one or two words."""
    first, last = first_and_last(phrases)
    return np.where(first != phrases, pair_keys(keys_of(first), keys_of(last)), keys_of(first))


def _written_forms(lexicon: Lexicon, vocabulary: Spellings) -> Spellings:
    """What may stand in the confusion table, which keeps only hashes: valid words, and corrections cut in two."""
    words = np.concatenate([vocabulary, lexicon.targets])
    rights = np.unique(lexicon.confusion_rights)
    rights = rights[first_and_last(rights)[0] == rights]
    owner, cut = ranges(np.ones(len(rights), np.intp), (lengths_of(rights) - 1).clip(0))
    halves = up_to_letter(rights[owner], cut) + b" " + from_letter(rights[owner], cut)
    valid = words[~is_suspect(lexicon.facts_of(keys_of(words)))]
    forms = np.concatenate([spell([""]), valid, halves.astype(SPELLING)])
    return forms[distinct(keys_of(forms))[0]]


class Noise:
    """Makes about one mistake in `1 / share` words. A `flattening` below 1 gives rare slips more than their part."""

    def __init__(self, lexicon: Lexicon, corpus: Corpus, share: float, flattening: float) -> None:
        written = _written_forms(lexicon, corpus.spellings)
        owner, rows = lexicon.confusions.matches(short(phrase_keys(written)))
        meant = phrase_keys(lexicon.confusion_rights[rows])
        order = np.argsort(meant, kind="stable")
        self.typed, self.right = written[owner[order]], lexicon.confusion_rights[rows[order]]
        firsts = np.flatnonzero(opens_run(meant[order]))
        self.meant, priors = KeyIndex(meant[order][firsts]), lexicon.confusion_priors[rows[order]]
        sorts = EXTRA * (self.right == b"") + MISSING * (self.typed == b"")

        def set_rates(scale: float) -> None:
            by_prior = scale * np.exp(np.arange(IMPOSSIBLE + 1) * -flattening / PRIOR_SCALE)
            self.rates = np.minimum(_FAVOUR * by_prior, HIGHEST_RATE)  # for each sort of slip, and each prior
            self.ladder = np.append([0], np.cumsum(self.rates[sorts, priors]))
            # The last entry is for a word that nobody confuses.
            self.bases = self.ladder[np.append(firsts, [len(priors)])]
            self.totals = np.append(np.diff(self.bases), [0])

        set_rates(1)
        sample = keys_of(corpus.spellings[corpus.words[:: len(corpus.words) // 100_000 + 1]])
        extra = self.totals[self.meant.find(np.zeros(1, np.uint64))].sum()
        set_rates(share / (self.totals[self.meant.find(sample)].mean() + extra + self.rates[OTHER, REPEAT_PRIOR]))

    def _drawn(self, meant: Indices, allowed: Mask, random: np.random.Generator) -> tuple[Indices, Indices]:
        """The positions that slip, and the row of each one's slip."""
        lots: Floats = random.random(len(meant), np.float32)
        at = np.flatnonzero((lots < self.totals.take(meant)) & allowed)
        rows = np.searchsorted(self.ladder, self.bases[meant[at]] + lots[at], "right") - 1
        return at, rows.clip(0, len(self.typed) - 1)

    def applied(self, corpus: Corpus, random: np.random.Generator) -> tuple[Corpus, Mistakes]:
        spellings, words, style = corpus
        plain, gap, _ = Eligible.of(corpus)
        keys, following = keys_of(spellings), np.roll(words, -1)
        meant, pairs = self.meant.find(keys), self.meant.find(pair_keys(keys.take(words), keys.take(following)))
        drawn = [
            self._drawn(np.full(len(words), meant[0]), gap, random),
            self._drawn(meant.take(words), plain, random),
            self._drawn(pairs, plain & np.roll(plain & gap, -1), random),
        ]
        doubled = np.flatnonzero(plain & (random.random(len(words), np.float32) < self.rates[OTHER, REPEAT_PRIOR]))
        twice = spellings[words[doubled]]
        position = np.concatenate([*(at for at, _ in drawn), doubled])
        removed = np.repeat([0, 1, 2, 1], [*(len(at) for at, _ in drawn), len(doubled)])
        rows = np.concatenate([rows for _, rows in drawn])
        first, last = (np.concatenate([half, twice]) for half in first_and_last(self.typed[rows]))
        added = np.append((first[: len(rows)] != b"") * (1 + (first[: len(rows)] != self.typed[rows])), 2 + 0 * doubled)
        right = np.concatenate([self.right[rows], np.zeros(len(doubled), SPELLING)])

        droppable = gap & np.roll(gap, -1) & (style[:, Style.CASE] == Case.LOWER.value)
        kept = np.flatnonzero(((added > 0) | droppable[position] & (removed == 1)) & (added + removed < 4))
        kept = kept[np.argsort(position[kept], kind="stable")]
        # Only two plain replacements may stand side by side.
        simple = (added[kept] == 1) & (removed[kept] == 1)
        kept = kept[np.diff(position[kept], prepend=-9) > np.where(simple & np.roll(simple, 1), 0, 2)]
        return _rewritten(corpus, position[kept], removed[kept], added[kept], (first[kept], last[kept]), right[kept])


def _rewritten(
    corpus: Corpus, at: Indices, removed: Indices, added: Indices, typed: tuple[Spellings, Spellings], right: Spellings
) -> tuple[Corpus, Mistakes]:
    """Put `added` of the typed words in place of `removed` ones, with the punctuation that stood around those."""
    copies = np.ones(len(corpus.words), np.intp)
    copies[at] = np.where(removed < 2, 1 + added - removed, 1)
    copies[at[removed == 2] + 1] = 0
    new = (np.cumsum(copies) - copies)[at]
    spellings = np.concatenate([corpus.spellings, *typed])
    words, style = corpus.words.repeat(copies), corpus.style.repeat(copies, axis=0)
    numbers = len(corpus.spellings) + np.arange(len(at))
    words[new[added > 0]], words[new[added > 1] + 1] = numbers[added > 0], numbers[added > 1] + len(at)

    grown, merged = added > removed, removed == 2
    style[np.ix_(new[grown], _BACK)] = style[np.ix_(new[grown] + 1, _FRONT)] = _ONE_SPACE
    style[(new + removed)[grown], Style.CASE] = Case.LOWER.value
    style[np.ix_(new[merged], _BACK)] = corpus.style[np.ix_(at[merged] + 1, _BACK)]
    first, renumbered = distinct(keys_of(spellings))
    is_repeat = (added == 2) & (right == b"")  # of which the second word is the one reported
    mistakes = Mistakes(new + is_repeat, added - is_repeat, right)
    return Corpus(spellings[first], renumbered.astype(np.int32).take(words), style), mistakes
