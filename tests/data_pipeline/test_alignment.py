import pytest

from typomine.data_pipeline.mining.alignment import Side


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTTPHeader_v2x", ["parse", "http", "header", "v", "2", "x"]),
        ("It’s 'quoted', DON'T", ["it's", "quoted", "don't"]),
        (r"\fBbold\nnext \d", [r"\fb", "bold", r"\n", "next", "d"]),
        ("naïve 日本語_A", ["na", "ï", "ve", "日本語", "a"]),
        (" -- ", []),
    ],
)
def test_words_and_the_gaps_between_them_make_up_the_text(text, words):
    side = Side(text)
    assert side.words == words
    pieces = [side.gap(index) + text[slice(*side.offsets(index))] for index in range(len(words))]
    assert "".join(pieces) + side.gap(len(words)) == text
