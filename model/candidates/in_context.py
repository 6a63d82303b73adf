"""What may have been meant where the words are valid: another word, one more, one less, or two joined."""

from typing import NamedTuple

import numpy as np

from typomine.model.candidates.proposals import Kind
from typomine.model.tables.index import short
from typomine.model.tables.lexicon import MOST_CONFUSIONS, MOST_FILLERS, PRIOR_SCALE, Lexicon, is_suspect
from typomine.model.tables.phrases import pair_keys
from typomine.spans.arrays import Bytes, Indices, Mask, Spellings, distinct, opens_run, rolled
from typomine.spans.corpus import Corpus
from typomine.spans.kinds import Span
from typomine.spans.reading import Case, Gap, Style
from typomine.spans.spellings import keys_of, letters_of
from typomine.spans.words import SPACE, among

# The columns of a position's options: first its word's confusions, then these two, then the words to put before it.
REPEAT, JOIN, FILLERS = MOST_CONFUSIONS, MOST_CONFUSIONS + 1, MOST_CONFUSIONS + 2
IMPOSSIBLE = 255  # the prior of an option that a position does not have
REPEAT_PRIOR = round(-PRIOR_SCALE * np.log(4e-5))  # the share of all words that people write twice
_STANDS_FREE = (Gap.BREAK, Gap.SPACE, Gap.PUNCTUATION, Gap.LINE, Gap.WIDE)
_MAY_PRECEDE = b' ("*[>'
_MAY_FOLLOW = b' ,.:;)"*]!?\\<'


class Eligible(NamedTuple):
    """Where a corpus can have a mistake of context."""

    plain: Mask  # a word of a sentence, not part of a name, a path or an acronym
    gap: Mask  # the space before the word, which has a plain word on at least one side
    doubled: Mask  # the second of two equal words

    @classmethod
    def of(cls, corpus: Corpus) -> "Eligible":
        words, style = corpus.words, corpus.style.T.copy()
        checked = (style[Style.SPAN] != Span.CODE.value) & (words > 0)
        before, after = style[Style.GAP_BEFORE], style[Style.GAP_AFTER]
        spaced, starts_free, ends_free = (
            before == Gap.SPACE.value,
            among(before, _STANDS_FREE),
            among(after, _STANDS_FREE),
        )
        plain = checked & starts_free & ends_free & (spaced | (after == Gap.SPACE.value))
        plain &= style[Style.CASE] != Case.UPPER.value
        plain &= among(style[Style.HEAD], _MAY_PRECEDE) & among(style[Style.TAIL], _MAY_FOLLOW)
        # A word that stands four times in a row is filler or test data.
        again = spaced & (words == rolled(words, 1))
        fourth = again & rolled(again, 1) & rolled(again, 2)
        for back in range(4) if fourth.any() else ():
            checked &= ~rolled(fourth, -back)
        plain &= checked
        follows = checked & spaced & rolled(checked, 1)
        doubled = follows & again & rolled(starts_free, 1) & ends_free
        return cls(plain, follows & (plain | rolled(plain, 1)), doubled)

    @property
    def anything(self) -> Mask:
        return self.plain | self.gap | self.doubled


class Options(NamedTuple):
    """What the transformer chooses among at A positions. Priors are as in the lexicon, and words index `spellings`."""

    spellings: Spellings  # the corpus's, then those that are proposed
    written: Indices  # [A]
    confusions: Indices  # [the corpus's spellings, MOST_CONFUSIONS]
    joined: Indices  # [A], the word that this one makes with the next
    fillers: Indices  # [MOST_FILLERS], the words that people leave out
    word_priors: Bytes  # [A, FILLERS]
    filler_priors: Bytes  # [MOST_FILLERS]
    has_gap: Mask  # [A]

    @property
    def priors(self) -> Bytes:
        """[A, all columns]."""
        return np.hstack([self.word_priors, np.where(self.has_gap[:, None], self.filler_priors, np.uint8(IMPOSSIBLE))])

    def edits(self, at: Indices, column: Indices) -> tuple[Indices, Spellings, Bytes]:
        """For some options: how many words each replaces, with what, and its `Kind`."""
        is_confusion, is_filler = column < REPEAT, column >= FILLERS
        confusion = self.confusions[self.written[at], column * is_confusion]
        filler = self.fillers[(column - FILLERS) * is_filler]
        right = self.spellings[confusion * is_confusion + self.joined[at] * (column == JOIN) + filler * is_filler]
        kinds = {
            Kind.MISSING: is_filler,
            Kind.REPEAT: column == REPEAT,
            Kind.EXTRA: right == b"",
            Kind.SPACING: (column == JOIN) | (letters_of(right) == SPACE).any(1),
        }
        kind = np.select(list(kinds.values()), list(map(int, kinds)), Kind.REALWORD).astype(np.uint8)
        return (1 + (column == JOIN) - is_filler).astype(np.int8), right, kind


def _table_rows(lexicon: Lexicon, spellings: Spellings, wanted: Mask, most: int) -> Indices:
    """[spellings, most]: the rows of the confusion table for each wanted word, and then -1."""
    keys = short(keys_of(spellings))
    first = np.searchsorted(lexicon.confusion_keys, keys)
    counts = (np.searchsorted(lexicon.confusion_keys, keys, "right") - first) * wanted
    return np.where(np.arange(most) < counts[:, None], first[:, None] + np.arange(most), -1)


def options_at(lexicon: Lexicon, corpus: Corpus, positions: Indices) -> Options:
    """The corpus ends with a break, and is best cut down to the words that are read."""
    plain, gap, doubled = Eligible.of(corpus)
    written, keys = corpus.words[positions].astype(np.int64), keys_of(corpus.spellings)
    # A doubled word is only that, and a suspect word is judged as a misspelling.
    plain &= ~(doubled | rolled(doubled, -1))
    wanted = np.zeros(len(keys), bool)
    wanted[written[plain[positions]]] = True
    confusions = _table_rows(lexicon, corpus.spellings, wanted & ~is_suspect(lexicon.facts_of(keys)), MOST_CONFUSIONS)
    [fillers] = _table_rows(lexicon, corpus.spellings[:1], np.ones(1, bool), MOST_FILLERS)

    pairs = np.flatnonzero((plain & rolled(plain & gap, -1))[positions])
    following = corpus.words[positions[pairs] + 1]
    pair, rows = lexicon.confusions.matches(short(pair_keys(keys[written[pairs]], keys[following])))
    joined = np.full(len(positions), -1)
    joined[pairs[pair[opens_run(pair)]]] = rows[opens_run(pair)]

    # Row -1 stands for no option.
    used = np.unique(np.concatenate([confusions[wanted].ravel(), fillers, rows]))
    used = used[used >= 0]
    first, proposed = distinct(keys_of(lexicon.confusion_rights[used]))
    word_of = np.zeros(len(lexicon.confusion_keys) + 1, np.int64)
    word_of[used] = proposed + len(keys)
    prior_of = np.append(np.minimum(lexicon.confusion_priors, IMPOSSIBLE - 1), np.full(1, IMPOSSIBLE, np.uint8))

    priors = np.empty((len(positions), FILLERS), np.uint8)
    priors[:, :REPEAT] = prior_of[confusions].take(written * plain[positions], axis=0)
    priors[:, REPEAT], priors[:, JOIN] = np.where(doubled[positions], REPEAT_PRIOR, IMPOSSIBLE), prior_of[joined]
    spellings = np.concatenate([corpus.spellings, lexicon.confusion_rights[used[first]]])
    words = word_of[confusions], word_of[joined], word_of[fillers]
    return Options(spellings, written, *words, priors, prior_of[fillers], gap[positions])
