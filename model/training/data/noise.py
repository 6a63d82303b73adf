"""Mistakes put into clean text, at the rates and in the shapes that the harvest shows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from typomine.model.tables.edits import describe, from_letter, up_to_letter
from typomine.model.tables.index import short
from typomine.model.tables.lexicon import PRIOR_SCALE, Lexicon, is_suspect
from typomine.model.training.data.confusions import WordPair
from typomine.spans.arrays import Floats, Indices, Spellings, distinct, find
from typomine.spans.corpus import Corpus
from typomine.spans.reading import Case, Gap, Style
from typomine.spans.spellings import LONGEST, SPELLING, keys_of, lengths_of, spell
from typomine.spans.words import SPACE

TRIES = 24  # real edits drawn for each word, of which the first that applies is made
RANDOM_EDITS = 0.15
FLATTENING = 0.8  # a power below one gives the rare slips more than their share, so that they are learned at all
DOUBLING_RATE, EXTRA_SHARE = 1e-4, 0.5
APART = 8  # words between two mistakes


class Slips:
    """Edits seen in real misspellings, each as the letters meant and the letters typed."""

    def __init__(self, fixes: Iterable[WordPair]) -> None:
        real = sorted(fix for fix in fixes if fix.kind == "nonword") or [WordPair("teh", "the", "nonword")]
        wrong, right = (
            np.strings.add(b"^", np.strings.add(spell(side), b"$")) for side in list(zip(*real, strict=True))[:2]
        )
        wrong, right = wrong.astype(SPELLING), right.astype(SPELLING)
        edit = describe(wrong, right)
        start = (edit.start - 1).clip(0)
        # With the letter before, and the one after where nothing else would say where a letter goes in.
        reach = 1 + (edit.right_size == 0)
        self.typed = up_to_letter(from_letter(wrong, start), (edit.written_size + reach).clip(0, LONGEST))
        self.meant = up_to_letter(from_letter(right, start), (edit.right_size + reach).clip(0, LONGEST))

    def misspell(self, words: Spellings, random: np.random.Generator) -> Spellings:
        if not len(words):
            return words
        marked = np.strings.add(b"^", np.strings.add(words, b"$"))
        drawn = random.integers(len(self.meant), size=(len(words), TRIES))
        applies = np.strings.find(marked[:, None], self.meant[drawn]) >= 0
        chosen = drawn[np.arange(len(words)), applies.argmax(1)]
        learned = np.strings.strip(np.strings.replace(marked, self.meant[chosen], self.typed[chosen], 1), b"^$")
        at_random = ~applies.any(1) | (random.random(len(words)) < RANDOM_EDITS)
        return np.where(at_random, _random_edits(words, random), learned).astype(SPELLING)


def _random_edits(words: Spellings, random: np.random.Generator) -> Spellings:
    """Drop, swap, double, add or replace one letter."""
    at = (random.random(len(words)) * (lengths_of(words) - 1)).astype(np.int64)
    this, following = (up_to_letter(from_letter(words, at + step), np.ones_like(at)) for step in (0, 1))
    other = random.integers(ord("a"), ord("z") + 1, len(words), np.uint8).view("S1")
    middles = [this, following + this, this + following + following, this + other + following, this + other]
    middle = np.choose(random.choice(5, len(words), p=[0.35, 0.35, 0.1, 0.1, 0.1]), middles)
    edited: Spellings = up_to_letter(words, at) + middle + from_letter(words, at + 2)
    return edited


class Mistakes(NamedTuple):
    """Where a corpus is wrong, and what would put it right."""

    position: Indices
    width: Indices
    right: Spellings


def _draw(rates: Floats, count: int, random: np.random.Generator) -> Indices:
    """Places in proportion to their rates, none close to another."""
    positions: Indices = np.sort(np.searchsorted(np.cumsum(rates), random.random(count) * rates.sum()))
    return positions[(np.diff(positions, prepend=-APART) >= APART) & (positions < len(rates))]


def confuse(corpus: Corpus, lexicon: Lexicon, count: int, random: np.random.Generator) -> tuple[Corpus, Mistakes]:
    """Swap, drop, double and add words: the swap table, run backwards."""
    spellings, words, style = corpus
    keys = keys_of(spellings)
    valid = lexicon.targets[~is_suspect(lexicon.facts_of(keys_of(lexicon.targets)))]
    written = np.concatenate([spellings[~is_suspect(lexicon.facts_of(keys))], valid, spell([""])])
    written = written[distinct(keys_of(written))[0]]
    owner, confusions = lexicon.confusions.matches(short(keys_of(written)))
    rates = np.exp(lexicon.confusion_priors[confusions] * (-FLATTENING / PRIOR_SCALE))
    meant = find(keys, keys_of(lexicon.confusion_rights[confusions]))

    # Every word can also be doubled. The empty word, number 0, stands for the gaps that an extra word can fall in.
    typed = np.concatenate([written[owner[meant >= 0]], spellings[1:]])
    rates = np.concatenate([rates[meant >= 0], np.full(len(keys) - 1, DOUBLING_RATE**FLATTENING)])
    meant = np.concatenate([meant[meant >= 0], np.arange(1, len(keys))])
    rates[meant == 0] *= EXTRA_SHARE
    order = np.argsort(meant, kind="stable")
    typed, ladder = typed[order], np.cumsum(rates[order])
    totals = np.bincount(meant, rates, len(keys))

    inside = (style[:, Style.GAP_BEFORE] == Gap.SPACE) & (style[:, Style.CASE] == Case.LOWER)
    positions = _draw(
        (totals[words] * (style[:, Style.CASE] != Case.UPPER) + totals[0] * inside) * (words > 0), count, random
    )
    is_extra = inside[positions] & (random.random(len(positions)) * (totals[words[positions]] + totals[0]) < totals[0])
    original = words[positions] * ~is_extra
    rungs = np.cumsum(totals)[original] - totals[original] * random.random(len(positions))
    typed = typed[np.searchsorted(ladder, rungs).clip(max=len(typed) - 1)]
    is_added, is_dropped = is_extra | (typed == spellings[original]), typed == b""
    possible = inside[positions] & (style[positions, Style.GAP_AFTER] == Gap.SPACE) | ~(is_added | is_dropped)
    positions, typed, original = positions[possible], typed[possible], original[possible]
    is_added, is_dropped = is_added[possible], is_dropped[possible]

    change = np.zeros(len(words), np.int64)
    change[positions] = is_added.astype(int) - is_dropped
    new_positions = positions + np.cumsum(change)[positions] - change[positions]
    stream, style = np.repeat(spellings[words], 1 + change), np.repeat(style, 1 + change, axis=0)
    stream[new_positions[~is_dropped]] = typed[~is_dropped]
    style[new_positions[is_added], Style.TAIL] = SPACE
    first, new_words = distinct(keys_of(stream))
    new_positions += is_added & (original > 0)  # of a doubled word, the second is the one reported
    mistakes = Mistakes(new_positions, (~is_dropped).astype(np.int8), spellings[original * ~is_added])
    return Corpus(stream[first], new_words.astype(np.int32), style), mistakes
