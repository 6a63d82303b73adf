"""Showing a corpus to a transformer of format 1, one window for each site that passes its screen."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from typomine.model.candidates.evidence import WINDOW, Surroundings
from typomine.model.candidates.proposals import Judged, Kind, Proposals, shortlist
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.findings import Depth
from typomine.model.format_1.in_context import propose_in_context
from typomine.model.network.characters import pieces_of
from typomine.model.network.inputs import proposed_words
from typomine.model.network.runtime import Runtime, screened
from typomine.model.tables.lexicon import Lexicon
from typomine.spans.arrays import Floats, Indices
from typomine.spans.corpus import Corpus

GRAPHS = ("screen", "judge")
POSITIONS_PER_STEP = 200_000  # bounds the memory that a huge text takes
THOROUGH_MARGIN = 3  # log-odds below the floors; the sites below that take long and add next to nothing
_MARGIN = WINDOW + 3  # positions beyond which nothing bears on a site


class WindowReader:
    def __init__(self, runtime: Runtime, lexicon: Lexicon, thresholds: Thresholds) -> None:
        self.runtime, self.lexicon, self.thresholds = runtime, lexicon, thresholds

    def misspellings(self, corpus: Corpus, proposals: Proposals) -> Floats:
        opens = proposals.opens_site
        edges = [*np.flatnonzero(opens)[:: self.runtime.rows_per_call // 3].tolist(), len(opens)]
        logits: list[Floats] = [np.zeros(0, np.float32)]
        for start, end in pairwise(edges):
            rows = np.r_[start, start:end]  # one site to spare, as in `in_calls`
            some, away = proposals.take(rows), np.arange(WINDOW, 0, -1)
            first, last = some.position[opens[rows]], (some.position + some.width - 1)[opens[rows]]
            around = np.stack([first[:, None] - away, last[:, None] + away], 1)
            spellings, phrases = proposed_words(corpus, some)
            used, words = np.unique(np.append(corpus.words.take(around, mode="clip"), phrases), return_inverse=True)
            inputs = {
                "pieces": pieces_of(spellings[used], self.thresholds.buckets),
                "sides": words[: around.size].reshape(around.shape),
                "style": corpus.style.take(around, axis=0, mode="clip").astype(np.int64),
                "sites": np.cumsum(opens[rows]) - 1,
                "phrases": words[around.size :].reshape(phrases.shape),
            }
            logits.append(self.runtime.run("judge", **inputs, evidence=some.evidence)[1:])
        return np.concatenate(logits)

    def in_context(self, corpus: Corpus, depth: Depth, floor: float) -> Iterator[Judged]:
        for proposals, logits in self._screened(corpus, depth):
            yield Judged.of(proposals, self.misspellings(corpus, proposals) if self.thresholds.transformer else logits)

    def selected(self, corpus: Corpus, depth: Depth) -> Indices:
        parts = [proposals.position for proposals, _ in self._screened(corpus, depth)]
        return np.unique(np.concatenate([np.zeros(0, np.intp), *parts]))

    def _screened(self, corpus: Corpus, depth: Depth) -> Iterator[tuple[Proposals, Floats]]:
        context_floor, spacing_floor = self.thresholds.context_floors
        for first in range(0, len(corpus.words), POSITIONS_PER_STEP):
            stretch = slice(max(first - _MARGIN, 0), first + POSITIONS_PER_STEP + _MARGIN)
            surroundings = Surroundings(self.lexicon, Corpus(corpus[0], corpus.words[stretch], corpus.style[stretch]))
            proposals = propose_in_context(surroundings)
            own = np.searchsorted(proposals.position + stretch.start, [first, first + POSITIONS_PER_STEP])
            if len((proposals := proposals.take(np.arange(*own))).position):
                surroundings.add_evidence(proposals)
                logits = screened(self.runtime, proposals.evidence)
                floors = np.where(proposals.kind >= Kind.SPACING, spacing_floor, context_floor)
                rows = shortlist(proposals, logits, floors - THOROUGH_MARGIN * (depth is Depth.THOROUGH))
                yield proposals.take(rows)._replace(position=proposals.position[rows] + stretch.start), logits[rows]
