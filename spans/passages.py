"""The stretches of text that get judged. One that stands in several places is read once."""

import re
from collections.abc import Hashable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from typomine.spans.arrays import Floats, Indices, find
from typomine.spans.corpus import corpus_of
from typomine.spans.kinds import Span
from typomine.spans.reading import read
from typomine.spans.skips import is_skipped
from typomine.spans.syntax.layout import Layout
from typomine.spans.words import split_words

NEAR = 130  # characters on each side of a misspelling, which hold the seven words that bear on it
# English takes about 6 characters a word. A text with far more words for its length is a dump of letters or symbols.
FEWEST_CHARACTERS_A_WORD, SPARE_WORDS = 4.5, 200
_TWO_WORDS = re.compile(r"\s(?<=[^\W\d]\s)[^\W\d]")

type _Regions = Sequence[tuple[int, int, Span]]


class Passages:
    def __init__(self, keys: Sequence[tuple[str, int, *tuple[Hashable, ...]]], documents: list[int], starts: list[int]):
        """One of each for every place. A key is a text, its span, and whatever else tells two passages apart."""
        numbers: dict[Any, int] = {}
        passage = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        self.keys = list(numbers)
        self.reading = read([key[0] for key in numbers], [key[1] for key in numbers])
        self.corpus, self._origins = corpus_of(self.reading)
        self._documents, self._starts = documents, starts
        self._passage, self._by_passage = passage, np.argsort(passage)
        self._edges = np.cumulative_sum(np.bincount(passage), include_initial=True)

    def homes(self, passage: int) -> list[tuple[int, int]]:
        """Each document and offset at which a passage stands."""
        rows = self._by_passage[self._edges[passage] : self._edges[passage + 1]].tolist()
        return [(self._documents[row], self._starts[row]) for row in rows]

    def words_by_document(self, documents: int) -> Floats:
        words = np.bincount(self.reading.words.texts, minlength=len(self.keys))
        return np.bincount(self._documents, words[self._passage], documents)

    def position_of(self, offset: int) -> int:
        """Where the corpus has the word that starts at an offset of the first document, or -1."""
        for passage, start in enumerate(self.reading.words.text_starts.tolist()):
            for document, home in self.homes(passage):
                if document == 0 and home <= offset < home + len(self.keys[passage][0]):
                    [word] = find(self.reading.words.starts, np.array([start + offset - home]))
                    return int(word + self.reading.paragraph[word]) if word >= 0 else -1
        return -1

    def locate(self, position: Indices, width: Indices) -> tuple[Indices, Indices, Indices]:
        """For sites of the corpus: the passage, and where in it the site starts and ends."""
        words, word = self.reading.words, self._origins[position]
        passage, starts, _ = words.locate(word)
        return passage, starts, np.where(width > 0, words.locate(word + (width > 1))[2], starts)


def sentences_of(layouts: Sequence[Layout]) -> Passages:
    """Without a dump's densest paragraphs, so that no text takes much longer to judge than prose of its size."""
    # The search spares finding the millions of strings in a file of data.
    regions: list[_Regions] = [layout.sentences() if _TWO_WORDS.search(layout.text) else [] for layout in layouts]
    passages = _passages(layouts, regions)
    most = [SPARE_WORDS + len(layout.text) / FEWEST_CHARACTERS_A_WORD for layout in layouts]
    dumps = np.flatnonzero(passages.words_by_document(len(layouts)) > most).tolist()
    for document in dumps:
        regions[document] = _sparse_paragraphs(layouts[document])
    return _passages(layouts, regions) if dumps else passages


def _sparse_paragraphs(layout: Layout) -> _Regions:
    paragraphs = list(layout.paragraphs())
    texts = [layout.text[start:end] for start, end, _ in paragraphs]
    words = np.bincount(split_words(texts).texts, minlength=len(texts))
    return list(compress(paragraphs, words * FEWEST_CHARACTERS_A_WORD <= list(map(len, texts))))


def _passages(layouts: Sequence[Layout], regions: Sequence[_Regions]) -> Passages:
    keys: list[tuple[str, int]] = []
    documents: list[int] = []
    starts: list[int] = []
    for document, (layout, own) in enumerate(zip(layouts, regions, strict=True)):
        text = layout.text
        keys += [(text[start:end], span) for start, end, span in own]
        documents += [document] * len(own)
        starts += [start for start, _, _ in own]
    return Passages(keys, documents, starts)


def around_words(layouts: Sequence[Layout], occurrences: Indices) -> tuple[Passages, Indices, Indices]:
    """The paragraph of each flagged word that is not skipped, with the word's offset in it and its row."""
    keys, documents, starts = [], [], []
    for document, start, end, row in occurrences.tolist():
        layout = layouts[document]
        first, last, span = layout.at(start, NEAR)
        if span is not Span.DATA and not is_skipped(layout.text, start, end, span):
            keys.append((layout.text[first:last], span, start - first, row))
            documents.append(document)
            starts.append(first)
    passages = Passages(keys, documents, starts)
    offsets, rows = np.array([key[2:] for key in passages.keys], np.intp).reshape(-1, 2).T
    return passages, offsets, rows
