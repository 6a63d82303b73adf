"""From texts to detections: propose, screen, and let the transformer judge."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from typomine.errors import TypomineError
from typomine.model.candidates.evidence import WINDOW, Surroundings
from typomine.model.candidates.in_context import propose_in_context
from typomine.model.candidates.misspellings import at_positions, propose_spellings, suspects
from typomine.model.candidates.proposals import SHORTLIST, Kind, Proposals, best_rows, concatenate, shortlist, site_odds
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.network.inputs import judge_inputs
from typomine.model.network.runtime import runtime_for, screened
from typomine.model.tables.lexicon import Lexicon
from typomine.model.tables.vocabulary import Vocabulary, scoped
from typomine.spans.arrays import Floats, Indices, Keys, find
from typomine.spans.corpus import Corpus
from typomine.spans.passages import Passages, around_words, sentences_of
from typomine.spans.syntax.layout import Layout

SHIPPED = Path(__file__).with_name("shipped")
WORDS_PER_CALL = 4000
POSITIONS_PER_CALL = 200_000  # these two bound the memory that a huge file takes
_MARGIN = WINDOW + 3  # places beyond which nothing bears on a site


class FlaggedWords(NamedTuple):
    """The words of a vocabulary that are worth judging wherever they stand."""

    keys: Keys  # scoped and sorted
    proposals: Proposals  # whose places index `keys`


class Detection(NamedTuple):
    """A site that may be wrong. Offsets are into the text of one of the layouts that were judged."""

    document: int
    start: int
    end: int  # equal to `start` where a word is missing
    kind: Kind
    rights: list[str]  # in lower case, best first
    confidence: float
    first_confidence: float  # that it is wrong and the first of `rights` is its fix


class Detector:
    def __init__(self, folder: Path | None = None, device: str = "cpu") -> None:
        folder = Path(folder or SHIPPED)
        try:
            self.thresholds = Thresholds.load(folder)
            with ThreadPoolExecutor(1) as aside:  # both spend most of their time outside the interpreter's lock
                lexicon = aside.submit(lambda: Lexicon.load(folder).indexed())
                self.runtime = runtime_for(folder, device)
            self.lexicon = lexicon.result()
        except TypomineError:
            raise
        except Exception as error:  # numpy, zlib and onnxruntime share no narrower base class
            raise TypomineError(f"cannot load the model in {folder}: {error}") from error

    def flag_words(self, vocabulary: Vocabulary, rows: Indices | None = None) -> FlaggedWords:
        """Screen some suspect rows of a vocabulary, or all of them. No word's result depends on the others asked."""
        rows = suspects(self.lexicon, vocabulary) if rows is None else rows
        parts = []
        for first in range(0, len(rows), WORDS_PER_CALL):
            proposals = propose_spellings(self.lexicon, vocabulary, rows[first : first + WORDS_PER_CALL])
            logits = screened(self.runtime, proposals.evidence)
            parts.append(proposals.take(shortlist(proposals, logits, self.thresholds.word_floor)))
        kept = concatenate(parts)
        opens = kept.opens_site
        keys = scoped(vocabulary.keys[kept.position[opens]], vocabulary.scopes[kept.position[opens]])
        return FlaggedWords(keys, kept._replace(position=np.cumsum(opens) - 1))

    def misspellings(
        self, layouts: Sequence[Layout], occurrences: Indices, flagged: FlaggedWords, least: Floats
    ) -> list[Detection]:
        """Judge flagged words in context. Each row of `occurrences` is a layout, start, end and row of `flagged`."""
        detections: list[Detection] = []
        for first in range(0, len(occurrences), WORDS_PER_CALL):
            passages, offsets, rows = around_words(layouts, occurrences[first : first + WORDS_PER_CALL])
            if len(rows):
                reading = passages.reading
                at = find(reading.words.starts, reading.words.text_starts + offsets)
                rows, at = rows[at >= 0], at[at >= 0]
                proposals = at_positions(flagged.proposals, rows, at + reading.paragraph[at])
                surroundings = Surroundings(self.lexicon, passages.corpus)
                judged = self._judge(surroundings, proposals)
                detections += self._detections(passages, *judged, least)
        return detections

    def mistakes_in_context(self, layouts: Sequence[Layout], least: Floats) -> list[Detection]:
        """Judge the sentences. The result for a text depends on nothing but that text."""
        passages = sentences_of(layouts)
        detections: list[Detection] = []
        for first in range(0, len(passages.corpus.words), POSITIONS_PER_CALL):
            start = max(first - _MARGIN, 0)
            surroundings = Surroundings(self.lexicon, passages.stretch(start, first + POSITIONS_PER_CALL + _MARGIN))
            proposals = propose_in_context(surroundings)
            own = np.searchsorted(proposals.position + start, [first, first + POSITIONS_PER_CALL])
            proposals, logits = self._judge(surroundings, proposals.take(np.arange(*own)))
            detections += self._detections(
                passages, proposals._replace(position=proposals.position + start), logits, least
            )
        return detections

    def _judge(self, surroundings: Surroundings, proposals: Proposals) -> tuple[Proposals, Floats]:
        if not len(proposals.position):
            return proposals, np.zeros(0)
        surroundings.add_evidence(proposals)
        logits = screened(self.runtime, proposals.evidence)
        rows = shortlist(proposals, logits, self.thresholds.floors(proposals))
        proposals, logits = proposals.take(rows), logits[rows]
        if self.thresholds.transformer:
            share = self.thresholds.screen_share * proposals.is_of_misspelling
            logits = share * logits + (1 - share) * self._logits(surroundings.corpus, proposals)
        return proposals, logits

    def _logits(self, corpus: Corpus, proposals: Proposals) -> Floats:
        opens = proposals.opens_site
        edges = [*np.flatnonzero(opens)[:: self.runtime.sites_per_call].tolist(), len(opens)]
        logits: list[Floats] = [np.zeros(0, np.float32)]
        for start, end in pairwise(edges):
            rows = np.r_[start, start:end]  # one site to spare, for the same reason as in `screened`
            inputs = judge_inputs(corpus, proposals.take(rows), self.thresholds.buckets, opens[rows])
            logits.append(self.runtime.judge(inputs)[1:])
        return np.concatenate(logits)

    def _detections(
        self, passages: Passages, proposals: Proposals, logits: Floats, least: Floats
    ) -> Iterator[Detection]:
        if not len(logits):
            return
        order = best_rows(np.cumsum(proposals.opens_site), logits, SHORTLIST)
        proposals, logits = proposals.take(order), logits[order]
        opens = proposals.opens_site
        odds = site_odds(opens, logits)
        shares = np.exp(logits - odds)
        confidence = self.thresholds.confidence(proposals.kind, proposals.is_of_misspelling, odds).round(3)
        edges = np.append(np.flatnonzero(opens), [len(opens)])
        chosen = np.flatnonzero((confidence >= least[proposals.kind])[edges[:-1]])
        first = edges[chosen]
        positions = passages.locate(proposals.position[first], proposals.width[first])
        for row, stop, index, start, end in np.stack([first, edges[chosen + 1], *positions], 1).tolist():
            rights = [proposals.right[each].decode() for each in range(row, stop) if each == row or shares[each] > 0.05]
            kind, chance = Kind(proposals.kind[row]), float(confidence[row])
            first_chance = round(chance * float(shares[row]), 3)
            for document, home in passages.homes(index):
                yield Detection(document, home + start, home + end, kind, rights, chance, first_chance)
