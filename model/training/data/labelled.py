"""Sites whose truth is known: the fixes of a harvest, and verdicts on findings."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from typomine.model.training.data.noise import Mistakes
from typomine.model.training.data.storage import load_arrays, save_arrays
from typomine.spans.arrays import Bytes, Counts, Indices, Keys, find
from typomine.spans.corpus import Corpus, corpus_of, excerpts, join, paragraph_keys, within_paragraph
from typomine.spans.kinds import Span
from typomine.spans.reading import Reading, read
from typomine.spans.spellings import spell

REACH = 14  # words kept on each side of a site


class Origin(IntEnum):
    UNLABELLED = 0  # nobody has fixed it, which makes it likely to be right but not certain
    FIXED = 1
    SYNTHETIC = 2
    JUDGED_RIGHT = 3  # by a verdict on a finding
    JUDGED_WRONG = 4


class Labelled(NamedTuple):
    """Sites of a corpus, in order. `right` is empty for a word too many, and where a verdict names no correction."""

    corpus: Corpus
    sites: Mistakes
    origin: Bytes

    def take(self, rows: Indices) -> "Labelled":
        """Those sites, each in a paragraph of its own."""
        position, width, right = self.sites.position[rows], self.sites.width[rows], self.sites.right[rows]
        corpus, moves = excerpts(self.corpus, *within_paragraph(self.corpus, position, position, REACH))
        return Labelled(corpus, Mistakes(position + moves, width, right), self.origin[rows])

    def save(self, path: Path) -> None:
        save_arrays(path, self.corpus, *self.sites, self.origin)

    @classmethod
    def load(cls, path: Path) -> "Labelled":
        corpus, (position, width, right, origin) = load_arrays(path)
        return cls(corpus, Mistakes(position, width, right), origin)


def joined(parts: Sequence[Labelled]) -> Labelled:
    offsets = np.cumsum([0, *(len(part.corpus.words) for part in parts)])
    sites = Mistakes(
        np.concatenate([part.sites.position + at for part, at in zip(parts, offsets, strict=False)]),
        np.concatenate([part.sites.width for part in parts]),
        np.concatenate([part.sites.right for part in parts]),
    )
    return Labelled(join(part.corpus for part in parts), sites, np.concatenate([part.origin for part in parts]))


class Located(NamedTuple):
    labelled: Labelled
    reading: Reading
    words: Indices  # the word of the reading at each site
    copies: Counts  # how often each mistake was made


def located(rows: Sequence[dict[str, Any]], held_out: Keys) -> Located:
    """Pairs and verdicts as sites, but for those in a held-out paragraph and those that begin inside a word."""
    reading = read([row["before"] for row in rows], [Span[row["span"].upper()] for row in rows])
    offsets = reading.words.text_starts + np.array([row["offset"] for row in rows], np.int64)
    is_repeat = np.array([row.get("kind") == "repeat" for row in rows], bool)
    words = find(reading.words.starts, offsets)
    usable = np.flatnonzero(words >= 0)
    usable = usable[find(held_out, paragraph_keys(reading)[reading.paragraph[words[usable]] - 1]) < 0]
    words = np.minimum(words + is_repeat, len(reading) - 1)[usable]
    widths = np.array([min(len(row["wrong"].split()), 2) for row in rows], np.int8)
    right = spell("" if repeated else row["right"] for row, repeated in zip(rows, is_repeat, strict=True))
    sites = Mistakes(words + reading.paragraph[words], np.where(is_repeat, 1, widths)[usable], right[usable])
    origins = {None: Origin.FIXED, True: Origin.JUDGED_WRONG, False: Origin.JUDGED_RIGHT}
    origin = np.array([origins[row.get("is_mistake")] for row in rows], np.uint8)
    copies = np.array([1 + row.get("copies", 0) for row in rows], np.int32)
    return Located(Labelled(corpus_of(reading)[0], sites, origin[usable]), reading, words, copies[usable])
