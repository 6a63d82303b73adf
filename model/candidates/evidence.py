"""What is known about a proposal, as bytes for the network."""

from functools import cached_property

import numpy as np

from typomine.model.candidates.proposals import AMOUNTS, CATEGORIES, COLUMNS, Proposals
from typomine.model.tables.edits import describe, distances, from_letter, up_to_letter
from typomine.model.tables.lexicon import Fact, Lexicon, Listed
from typomine.model.tables.phrases import levels_of, pair_keys, triple_keys
from typomine.spans.arrays import Bytes, Indices, Keys, Mask, ShortKeys, Spellings, combine, distinct, find
from typomine.spans.corpus import GLUE_WORDS, Corpus
from typomine.spans.reading import Case, Gap, Style
from typomine.spans.spellings import keys_of, lengths_of, letters_of
from typomine.spans.words import FOREIGN, SPACE

WINDOW = 7  # words read on each side of a site
_OUTWARDS = np.arange(WINDOW)[:, None, None] * np.array([[-1], [1]])  # by distance and side


def first_and_last(phrases: Spellings) -> tuple[Spellings, Spellings]:
    """The two words of each phrase. A phrase of one word is both."""
    space = (letters_of(phrases) == SPACE).argmax(1)
    two = np.flatnonzero(space)
    first, last = phrases.copy(), phrases.copy()
    if len(two):
        first[two], last[two] = up_to_letter(phrases[two], space[two]), from_letter(phrases[two], space[two] + 1)
    return first, last


def phrase_facts(lexicon: Lexicon, phrases: Spellings) -> Bytes:
    first, last = first_and_last(phrases)
    facts, two = lexicon.facts_of(keys_of(first)), np.flatnonzero(first != phrases)
    if len(two):
        facts[two] = np.minimum(facts[two], lexicon.facts_of(keys_of(last[two])))
    return facts


def pair_evidence(lexicon: Lexicon, written: Spellings, right: Spellings) -> Bytes:
    """New evidence rows, holding all that follows from the two spellings alone."""
    first, pair = distinct(combine(keys_of(written), keys_of(right)))
    written, right = written[first], right[first]
    edit = describe(written, right)
    sizes = (lengths_of(written), lengths_of(right), edit.start, edit.after)
    slips = (distances(written, right), edit.written_size, edit.right_size, edit.swapped)
    doubling = [(edit.before_letter == letter) & (letter > 0) for letter in (edit.written_letter, edit.right_letter)]
    seen = (lexicon.edits[edit.cell], lexicon.edits[(*edit.cell[:3], -1)])

    evidence = np.zeros((len(first), AMOUNTS + CATEGORIES), np.uint8)
    evidence[:, COLUMNS["written_facts"]] = phrase_facts(lexicon, written)
    evidence[:, COLUMNS["right_facts"]] = phrase_facts(lexicon, right)
    evidence[:, COLUMNS["edit"]] = np.vstack([sizes, 4 * np.minimum([*slips, *doubling], 4), seen]).T
    letters = (edit.before_letter, edit.written_letter, edit.right_letter, edit.after_letter)
    evidence[:, COLUMNS["edit_letters"]] = np.stack(letters, 1)
    return evidence.take(pair, axis=0)


class Surroundings:
    """A corpus with what the lexicon knows of each of its words."""

    def __init__(self, lexicon: Lexicon, corpus: Corpus) -> None:
        self.lexicon, self.corpus = lexicon, corpus
        self.distinct_keys = keys_of(corpus.spellings)
        self.facts = lexicon.facts_of(self.distinct_keys)
        self.keys = self.distinct_keys.take(corpus.words)
        self.spaced: dict[Style, Mask] = {
            gap: corpus.style[:, gap] == Gap.SPACE.value for gap in (Style.GAP_BEFORE, Style.GAP_AFTER)
        }

    def side(self, edge: Indices, step: int, gap: Style) -> tuple[Indices, Indices]:
        """The next two words outwards from `edge`. Punctuation ends a phrase, so the empty word stands for it."""
        words, spaced = self.corpus.words, self.spaced[gap]
        near = words.take(edge + step, mode="clip") * spaced.take(edge, mode="clip")
        onward = (near > 0) & spaced.take(edge + step, mode="clip")
        return near, words.take(edge + 2 * step, mode="clip") * onward

    def _phrases(self, sides: list[Keys], first: Keys, last: Keys, two: Mask) -> Bytes:
        left, far_left, right, far_right = sides
        empty = first == 0
        opening, closing = np.where(empty, right, first), np.where(empty, left, last)
        second = np.where(empty, far_right, np.where(two, last, right))
        last_but_one = np.where(empty, far_left, np.where(two, first, left))
        pairs = pair_keys(np.array([left, closing, first]), np.array([opening, right, last]))
        triples = triple_keys(
            np.array([far_left, left, last_but_one, closing]),
            np.array([left, opening, closing, right]),
            np.array([opening, second, right, far_right]),
        )
        levels = 2 * levels_of(self.lexicon.phrases, np.concatenate([pairs[:2], triples, pairs[2:]]))
        levels[-1] *= two
        return levels.T

    @cached_property
    def _traits(self) -> ShortKeys:
        """The first four columns of `_company` for each distinct word, as the bytes of one number."""
        unknown = (self.facts[:, Fact.LISTED] < Listed.ORDINARY) & (self.facts[:, Fact.IN_PROSE] < 16)
        foreign = (letters_of(self.corpus.spellings) == FOREIGN).any(1)
        glue = find(GLUE_WORDS, self.distinct_keys) >= 0
        return np.stack([np.ones_like(glue), unknown, foreign, glue], 1).view(np.uint32).ravel()

    def _company(self, position: Indices, width: Indices) -> Bytes:
        """How many words are near, and how many of those are unknown, foreign, glue, spaced or capitalised."""
        near = np.array([position - 1, position + width]) + _OUTWARDS
        words, style = self.corpus.words.take(near, mode="clip"), self.corpus.style.take(near, axis=0, mode="clip")
        present = words > 0
        for distance in range(1, WINDOW):
            present[distance] &= present[distance - 1]
        by_word = (self._traits.take(words) * present).sum((0, 1), np.uint32).view(np.uint8).reshape(-1, 4)
        by_position = style[..., Style.GAP_BEFORE] == Gap.SPACE.value, style[..., Style.CASE] != Case.LOWER.value
        company: Bytes = 2 * np.column_stack(
            [by_word, *((holds & present).sum((0, 1), np.uint8) for holds in by_position)]
        )
        return company

    def add_evidence(self, proposals: Proposals) -> None:
        """Fill in the columns that depend on the position."""
        position, width, right, evidence = proposals
        end, corpus = position + width - 1, self.corpus
        sides = [*self.side(position, -1, Style.GAP_BEFORE), *self.side(end, 1, Style.GAP_AFTER)]
        keys = [self.distinct_keys.take(words) for words in sides]
        written = self.keys[position] * (width > 0), self.keys[end]
        first, last = first_and_last(right)
        evidence[:, COLUMNS["written_phrases"]] = self._phrases(keys, *written, width == 2)
        evidence[:, COLUMNS["right_phrases"]] = self._phrases(keys, keys_of(first), keys_of(last), first != right)
        outer = (pair_keys(keys[1], keys[0]), pair_keys(keys[2], keys[3]))
        evidence[:, COLUMNS["side_phrases"]] = np.stack(
            [
                *(2 * levels_of(self.lexicon.phrases, pairs) for pairs in outer),
                *(self.facts[words, Fact.IN_PROSE] for words in sides[::2]),
            ],
            1,
        )
        opens = proposals.opens_site
        evidence[:, COLUMNS["company"]] = self._company(position[opens], width[opens])[np.cumsum(opens) - 1]
        style, closing = corpus.style.take(position, axis=0), [Style.TAIL, Style.TRAIL, Style.GAP_AFTER]
        style[:, closing] = corpus.style.take(end, axis=0)[:, closing]
        evidence[:, COLUMNS["style"]] = style
        evidence[:, COLUMNS["next_letter"].start] = letters_of(corpus.spellings)[corpus.words[end + 1], 0] & 127
