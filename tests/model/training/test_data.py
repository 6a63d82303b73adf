"""What training makes of text: noise, options, counts and shards."""

from collections import Counter

import numpy as np
import pytest

from typomine.model.candidates.in_context import options_at
from typomine.model.detector import SHIPPED
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.data.noise import Noise
from typomine.model.training.data.rows import columns_of
from typomine.model.training.data.storage import load_arrays, mapped_corpus, save_arrays
from typomine.model.training.data.tally import FOLD_BITS, FOLDS, tally
from typomine.spans.corpus import corpus_of
from typomine.spans.kinds import Span
from typomine.spans.reading import Style, read

TEXT = "If the file is larger than a page, it cannot be sent without a header. We have to set up (and test) the parser."


def corpus_from(*texts):
    return corpus_of(read(texts, [Span.DOC] * len(texts)))[0]


def words_of(corpus):
    return [word.decode() for word in corpus.spellings[corpus.words]]


@pytest.fixture(scope="module")
def noisy():
    lexicon, clean = Lexicon.load(SHIPPED), corpus_from(*[TEXT] * 3000)
    return lexicon, clean, *Noise(lexicon, clean, 0.05, 0.6).applied(clean, np.random.default_rng(0))


def test_mending_the_mistakes_gives_the_clean_text_back(noisy):
    _, clean, corpus, mistakes = noisy
    words = words_of(corpus)
    for position, width, right in reversed(list(zip(*mistakes, strict=True))):
        words[position : position + width] = right.decode().split()
    assert words == words_of(clean)
    assert set(mistakes.width.tolist()) == {0, 1, 2}
    assert 0.02 < len(mistakes.position) / len(words) < 0.06


def test_noise_keeps_the_punctuation_between_words_consistent(noisy):
    style = noisy[2].style[noisy[2].words > 0]
    assert (style[1:, Style.GAP_BEFORE] == style[:-1, Style.GAP_AFTER]).all()


def test_nearly_every_made_up_mistake_has_its_fix_among_the_options(noisy):
    lexicon, _, corpus, mistakes = noisy
    columns = columns_of(mistakes, options_at(lexicon, corpus, mistakes.position), np.arange(len(mistakes.position)))
    assert (columns >= 0).mean() > 0.95


def test_a_tally_on_disk_equals_one_in_memory(tmp_path):
    random = np.random.default_rng(0)
    keys = random.integers(2**64, size=2000, dtype=np.uint64) & ~FOLD_BITS
    batches = [(random.choice(keys, 700), fold % FOLDS) for fold in range(9)]
    expected = Counter((key, fold) for some, fold in batches for key in some.tolist())
    rows = {key: [expected[key, fold] for fold in range(FOLDS)] for key in sorted(keys.tolist())}
    found, counts = tally(batches, 3, None, tmp_path)
    assert list(zip(found.tolist(), counts.tolist(), strict=True)) == [row for row in rows.items() if sum(row[1]) >= 3]
    assert tally(batches, 3, 300, tmp_path)[1].sum(1).mean() > counts.sum(1).mean() + 1


def test_shards_come_back_as_they_were(tmp_path):
    parts, files = (
        [corpus_from(TEXT), corpus_from("Other words, and the rest.", "More!")],
        [tmp_path / "a", tmp_path / "b"],
    )
    for part, file in zip(parts, files, strict=True):
        save_arrays(file, part, np.arange(6).reshape(2, 3))
    whole = mapped_corpus(files, tmp_path / "whole")
    assert words_of(whole) == words_of(parts[0]) + words_of(parts[1])
    assert (whole.style == np.vstack([part.style for part in parts])).all()
    assert load_arrays(files[0])[1][0].tolist() == [[0, 1, 2], [3, 4, 5]]
