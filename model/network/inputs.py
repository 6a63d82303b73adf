"""A corpus as the networks' inputs. Training and scanning both go through here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from typomine.model.candidates.evidence import first_and_last
from typomine.model.candidates.proposals import Proposals
from typomine.model.network.characters import GATE_PIECES, pieces_of
from typomine.model.tables.lexicon import Fact, Lexicon
from typomine.model.tables.phrases import levels_of, pair_keys, triple_keys
from typomine.spans.arrays import Bytes, Indices, Mask, Spellings, combine, distinct, rolled
from typomine.spans.corpus import Corpus
from typomine.spans.reading import Gap, Style
from typomine.spans.spellings import keys_of

type Inputs = dict[str, NDArray[Any]]

GATE_COUNTS = 4


def distinct_styles(style: Bytes) -> tuple[Bytes, Indices]:
    """The styles that occur, which are few, and each word's row among them."""
    packed = np.ascontiguousarray(style).view(np.uint64).ravel()
    first, rows = distinct(combine(packed, packed))
    return style.take(first, axis=0), rows


def proposed_words(corpus: Corpus, proposals: Proposals) -> tuple[Spellings, Indices]:
    """The corpus's spellings and then those proposed, with the `phrases` of `TypomineModel.judge` that index them."""
    position, width, right, _ = proposals
    halves = np.concatenate(first_and_last(right))
    first, proposed = distinct(keys_of(halves))
    written = corpus.words[np.stack([position, position + width - 1])] * (width > 0)
    phrases = np.concatenate([written, proposed.reshape(2, -1) + len(corpus.spellings)])
    return np.concatenate([corpus.spellings, halves[first]]), phrases.T.copy()


def phrase_counts(lexicon: Lexicon, corpus: Corpus) -> Bytes:
    """How common each word is: alone, after the one before, before the next, and between both."""
    distinct_keys = keys_of(corpus.spellings)
    keys = distinct_keys.take(corpus.words)
    spaced: Mask = corpus.style[:, Style.GAP_BEFORE] == Gap.SPACE.value
    # As in the table, the empty word stands for punctuation.
    before, after = rolled(keys, 1) * spaced, rolled(keys * spaced, -1)
    counts = np.empty((len(keys), GATE_COUNTS), np.uint8)
    counts[:, 0] = (lexicon.facts_of(distinct_keys)[:, Fact.IN_PROSE] // 3).take(corpus.words)
    counts[:, 1] = levels_of(lexicon.phrases, pair_keys(before, keys))
    counts[:, 2] = rolled(counts[:, 1] * spaced, -1)
    counts[:, 3] = levels_of(lexicon.phrases, triple_keys(before, keys, after))
    # The rarest phrases count as unseen. In training they would be seen, since the table was counted on that text.
    return counts * (counts > 1)


def gate_inputs(lexicon: Lexicon, corpus: Corpus, buckets: int) -> Inputs:
    """For the whole corpus as one row."""
    styles, row_styles = distinct_styles(corpus.style)
    return {
        "pieces": np.ascontiguousarray(pieces_of(corpus.spellings, buckets)[:, GATE_PIECES]),
        "styles": styles,
        "rows": corpus.words[None].astype(np.int64),
        "row_styles": row_styles[None],
        "counts": phrase_counts(lexicon, corpus)[None],
    }
