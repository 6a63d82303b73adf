import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from typomine.spans.arrays import distinct
from typomine.spans.kinds import Span
from typomine.spans.positions import Positions, with_plain_line_ends
from typomine.spans.reading import read
from typomine.spans.usage import Count, merge, usage_by_text
from typomine.spans.words import split_words

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
texts = st.text("abZ'_ .\n\\é😀1", max_size=30)


def words_of(text):
    words = split_words([text])
    return [text[a:b] for a, b in zip(words.starts - words.text_starts, words.ends - words.text_starts, strict=True)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTTPServer snake_case", "parse HTTP Server snake case"),
        ("URLs NULLed", "URLs NULLed"),
        ("doesn't, it’s 'quoted'", "doesn't it’s quoted"),
        ("one\\ntwo", "one two"),
        ("😀 naïve cafe\u0301 日本word", "naïve cafe\u0301 word"),
    ],
)
def test_splitting(text, words):
    assert words_of(text) == words.split()


@seeded
@given(texts, texts, texts)
def test_a_text_reads_the_same_in_any_company(before, text, after):
    alone, together = read([text], [Span.DOC]), read([before, text, after], [Span.CODE, Span.DOC, Span.CODE])
    own = together.words.text_of(np.arange(len(together))) == 1
    assert together.words.spellings[own].tolist() == alone.words.spellings.tolist()
    assert together.style[own].tolist() == alone.style.tolist()


@seeded
@given(st.lists(st.sampled_from(["a", "😀", "\n", "\r\n", " "]), max_size=20).map("".join))
def test_positions_point_into_the_text_as_saved(original):
    plain = with_plain_line_ends(original)
    positions = Positions(plain, original)
    for offset in (offset for offset, character in enumerate(plain) if character != "\n"):
        line, column, at = positions.of(offset)
        assert original.split("\n")[line - 1][column - 1] == original[at] == plain[offset]


@seeded
@given(st.lists(st.sampled_from([0, 1, 2, 3, 2**40, 2**63, 2**63 + 1]), max_size=20))
def test_distinct_agrees_with_numpy(values):
    keys = np.array(values, np.uint64)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    assert [each.tolist() for each in distinct(keys)] == [first.tolist(), inverse.tolist()]


def test_usage_counts_files_and_manners():
    usage = merge([usage_by_text(split_words(["a widget, and a Widget", "make_widget()"]))])
    [counts] = usage.counts[usage.spellings == b"widget"]
    assert dict(zip(Count, counts, strict=True)) == {
        Count.FILES: 2,
        Count.TIMES: 3,
        Count.PLAIN: 1,
        Count.CAPITAL: 1,
        Count.JOINED: 1,
    }
