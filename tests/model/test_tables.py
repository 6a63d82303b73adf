import numpy as np
import pytest

from typomine.model.tables.edits import Neighbours, describe
from typomine.model.tables.phrases import LEVELS_PER_E, levels_of, pair_keys, phrase_table
from typomine.spans.spellings import keys_of, spell

WORDS = spell(["receive", "necessary", "table", "parameter"])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("recieve", "receive"),
        ("tabl", "table"),
        ("tablee", "table"),
        ("tadle", "table"),
        ("neccesary", "necessary"),
        ("paremater", "parameter"),
    ],
)
def test_near_words(written, meant):
    assert WORDS[Neighbours(WORDS).of(spell([written]))[1]].tolist() == [meant.encode()]


def test_words_of_another_scope_are_not_near():
    neighbours = Neighbours(spell(["table", "cable"]), np.array([0, 1]))
    assert neighbours.of(spell(["able"]), np.array([1]))[1].tolist() == [1]


def test_describing_edits():
    edit = describe(spell(["recieve", "tabl", "occcur"]), spell(["receive", "table", "occur"]))
    assert edit.start.tolist() == [3, 4, 3]
    assert edit.swapped.tolist() == [True, False, False]
    assert (edit.written_size.tolist(), edit.right_size.tolist()) == ([2, 0, 1], [2, 1, 0])


def test_phrase_table_keeps_rough_counts_in_word_order():
    less, than = keys_of(spell(["less", "than"]))[:, None]
    table = phrase_table(pair_keys(less, than), np.array([3000]), 100)
    assert levels_of(table, pair_keys(less, than))[0] == round(np.log(3000) * LEVELS_PER_E)
    assert levels_of(table, pair_keys(than, less))[0] == 0
