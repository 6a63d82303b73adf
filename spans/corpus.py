"""Clean prose as compact arrays, prepared once so that training never waits for Python."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from typomine.spans.arrays import Bytes, Indices, Keys, Mask, Spellings, combine, distinct, find, opens_run, ranges
from typomine.spans.reading import Gap, Reading, Style
from typomine.spans.spellings import SPELLING, keys_of, spell

BREAK_STYLE = 127  # every style column of the empty word that parts two paragraphs
FEWEST_WORDS = 4
_GLUE = (
    "the of to and is for that this be it with are if as by not or we you from at can will when which has have "
    "should all but its was only into than then there their they does use used"
)
GLUE_WORDS = np.sort(keys_of(spell(_GLUE.split())))


class Corpus(NamedTuple):
    """Paragraphs end to end. `words` indexes `spellings`, whose first entry is the empty word between paragraphs."""

    spellings: Spellings
    words: Indices
    style: Bytes


def paragraph_starts(reading: Reading) -> Indices:
    return np.flatnonzero(opens_run(reading.paragraph))


def paragraph_keys(reading: Reading) -> Keys:
    """A hash of each paragraph's words, blind to case, punctuation and wrapping."""
    keys = reading.words.keys
    before = np.where(reading.style[:, Style.GAP_BEFORE] == Gap.BREAK, np.uint64(0), np.roll(keys, 1))
    return np.add.reduceat(combine(keys, before), paragraph_starts(reading))


def is_english_prose(reading: Reading) -> Mask:
    """Whether each paragraph is made of English sentences, rather than code, a table or another language."""
    starts = paragraph_starts(reading)
    sizes = np.diff(starts, append=len(reading))
    spaced = np.add.reduceat(reading.style[:, Style.GAP_BEFORE] == Gap.SPACE, starts, dtype=np.int64)
    glue = np.add.reduceat(find(GLUE_WORDS, reading.words.keys) >= 0, starts, dtype=np.int64)
    terse = (sizes < 10) & (spaced == sizes - 1)
    prose: Mask = (sizes >= FEWEST_WORDS) & (spaced >= 0.5 * sizes) & ((glue >= 0.1 * sizes) | terse)
    return prose


def in_running_text(corpus: Corpus) -> Mask:
    """The paragraphs in which many words follow a single space, each with the break before it, and the last break."""
    breaks = np.flatnonzero(corpus.words == 0)
    sizes = np.diff(breaks, append=len(corpus.words))
    spaced = np.add.reduceat(corpus.style[:, Style.GAP_BEFORE] == Gap.SPACE.value, breaks, dtype=np.int32)
    is_running = (spaced >= 2) & (spaced >= 0.4 * (sizes - 1))
    is_running[-1] = True
    return is_running.repeat(sizes)


def corpus_of(reading: Reading, chosen_paragraphs: Mask | None = None) -> tuple[Corpus, Indices]:
    """The corpus, and which word of the reading each of its places holds (-1 for a break)."""
    kept = np.arange(len(reading))
    if chosen_paragraphs is not None:
        kept = kept[chosen_paragraphs[reading.paragraph - 1]]
    origins = np.insert(kept, np.append(np.flatnonzero(opens_run(reading.paragraph[kept])), [len(kept)]), -1)
    first, words = distinct(np.append(reading.words.keys, np.zeros(1, np.uint64))[origins])
    spellings = np.zeros(len(first), SPELLING)
    spellings[1:] = reading.words.take(origins[first[1:]]).spellings
    style = np.vstack([reading.style, np.full(len(Style), BREAK_STYLE, np.uint8)]).take(origins, axis=0)
    return Corpus(spellings, words.astype(np.int32), style), origins


def join(corpora: Iterable[Corpus]) -> Corpus:
    parts = list(corpora)
    spellings = np.concatenate([part.spellings for part in parts], dtype=SPELLING)
    first, inverse = distinct(keys_of(spellings))
    inverses = np.split(inverse.astype(np.int32), np.cumsum([len(part.spellings) for part in parts]))
    words = [new[part.words] for new, part in zip(inverses, parts, strict=False)]
    return Corpus(spellings[first], np.concatenate(words), np.concatenate([part.style for part in parts]))


def excerpts(corpus: Corpus, starts: Indices, ends: Indices) -> tuple[Corpus, Indices]:
    """Stretches of a corpus as one of their own, each a paragraph apart, and how far each has moved."""
    lengths = ends - starts
    firsts = np.cumsum(lengths + 1) - lengths
    positions = ranges(starts, lengths)[1]
    targets = positions + np.repeat(firsts - starts, lengths)
    words = np.zeros(len(positions) + len(starts) + 1, np.uint64)
    style = np.full((len(words), len(Style)), BREAK_STYLE, np.uint8)
    words[targets] = corpus.words.take(positions, mode="wrap")
    style.view(np.uint64)[targets, 0] = corpus.style.view(np.uint64)[:, 0].take(positions, mode="wrap")
    first, renumbered = distinct(words << np.uint64(32))
    return Corpus(corpus.spellings[words[first]], renumbered.astype(np.int32), style), firsts - starts


def within_paragraph(corpus: Corpus, first: Indices, last: Indices, reach: int) -> tuple[Indices, Indices]:
    """The start and end of each stretch from `first` to `last`, widened by up to `reach` words of its paragraph."""
    steps = np.arange(1, reach + 1)
    before, after = (
        np.logical_and.accumulate(corpus.words.take(edge[:, None] + way * steps, mode="clip") > 0, axis=1).sum(1)
        for edge, way in ((first, -1), (last, 1))
    )
    return first - before, last + 1 + after
