"""Made-up misspellings, in the shapes that the harvest shows."""

from collections.abc import Iterable

import numpy as np

from typomine.model.tables.edits import describe, from_letter, up_to_letter
from typomine.model.training.data.confusions import WordPair
from typomine.spans.arrays import Spellings
from typomine.spans.spellings import LONGEST, SPELLING, lengths_of, spell

TRIES = 24  # real edits drawn for each word, of which the first that applies is made
RANDOM_EDITS = 0.15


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
