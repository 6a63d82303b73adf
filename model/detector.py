"""From texts to detections: propose corrections, choose where to look, and let the transformer judge."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from typomine.errors import TypomineError
from typomine.model.candidates.evidence import Surroundings
from typomine.model.candidates.misspellings import at_positions, propose_spellings, suspects
from typomine.model.candidates.proposals import Judged, Kind, Proposals, concatenate, shortlist
from typomine.model.decisions.thresholds import Thresholds, groups_of
from typomine.model.findings import Depth
from typomine.model.network.runtime import GRAPHS, Runtime, runtime_for, screened
from typomine.model.reader import Reader, TransformerReader
from typomine.model.tables.lexicon import Lexicon
from typomine.model.tables.vocabulary import Vocabulary, scoped
from typomine.spans.arrays import Floats, Indices, Keys, Mask, find
from typomine.spans.corpus import Corpus
from typomine.spans.passages import Passages, around_words, sentences_of
from typomine.spans.syntax.layout import Layout

SHIPPED = Path(__file__).with_name("shipped")
WORDS_PER_CALL = 4000  # bounds the memory that a huge file takes
# So many flagged words within so many characters are a list of names or of misspellings, rather than sentences.
CROWD, CROWD_CHARACTERS = 32, 1600


class FlaggedWords(NamedTuple):
    """The words of a vocabulary that are worth judging wherever they stand."""

    keys: Keys  # scoped and sorted
    proposals: Proposals  # whose positions index `keys`


class Detection(NamedTuple):
    """A site that may be wrong. Offsets are into the text of one of the layouts that were judged."""

    document: int
    start: int
    end: int  # equal to `start` where a word is missing
    kind: Kind
    rights: list[str]  # in lower case, best first
    confidence: float
    first_confidence: float  # that it is wrong and the first of `rights` is its fix


def _parts_of(thresholds: Thresholds) -> tuple[Sequence[str], Callable[[Runtime, Lexicon, Thresholds], Reader]]:
    """A model's graphs, and what runs them."""
    if not thresholds.context_floors:
        return GRAPHS, TransformerReader
    from typomine.model.format_1 import judge

    return judge.GRAPHS, judge.WindowReader


def _is_crowded(occurrences: Indices) -> Mask:
    """The screen alone judges the words of a crowd, which bounds the transformer's work on any text."""
    document, start, others = occurrences[:, 0], occurrences[:, 1], CROWD - 1
    opens = (document[others:] == document[:-others]) & (start[others:] - start[:-others] < CROWD_CHARACTERS)
    return np.convolve(opens, np.ones(CROWD, bool)) if opens.any() else np.zeros(len(start), bool)


class Detector:
    def __init__(self, folder: Path | None = None, device: str = "cpu") -> None:
        folder = Path(folder or SHIPPED)
        try:
            self.thresholds = Thresholds.load(folder)
            graphs, reader = _parts_of(self.thresholds)
            with ThreadPoolExecutor(1) as aside:  # both spend most of their time outside the interpreter's lock
                lexicon = aside.submit(Lexicon.load, folder)
                self.runtime = runtime_for(folder, device, graphs)
            self.lexicon = lexicon.result()
        except TypomineError:
            raise
        except Exception as error:  # numpy, zlib and onnxruntime share no narrower base class
            raise TypomineError(f"cannot load the model in {folder}: {error}") from error
        self.reader = reader(self.runtime, self.lexicon, self.thresholds)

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
        is_crowded = _is_crowded(occurrences)
        calls = [
            (alike[first : first + WORDS_PER_CALL], screen_only)
            for alike, screen_only in ((occurrences[~is_crowded], False), (occurrences[is_crowded], True))
            for first in range(0, len(alike), WORDS_PER_CALL)
        ]
        for some, screen_only in calls:
            passages, offsets, rows = around_words(layouts, some)
            if len(rows):
                reading = passages.reading
                at = find(reading.words.starts, reading.words.text_starts + offsets)
                if not len(rows := rows[at >= 0]):
                    continue
                at = at[at >= 0]
                proposals = at_positions(flagged.proposals, rows, at + reading.paragraph[at])
                Surroundings(self.lexicon, passages.corpus).add_evidence(proposals)
                judged = self.judge_spellings(passages.corpus, proposals, screen_only)
                detections += self._detections(passages, judged, True, least)
        return detections

    def judge_spellings(self, corpus: Corpus, proposals: Proposals, screen_only: bool = False) -> Judged:
        """Those proposals that pass the screen, now that their evidence includes the context."""
        logits = screened(self.runtime, proposals.evidence)
        rows = shortlist(proposals, logits, self.thresholds.word_floor)
        proposals, logits, share = proposals.take(rows), logits[rows], self.thresholds.screen_share
        if self.thresholds.transformer and not screen_only:
            opens = proposals.opens_site
            is_plain = opens & np.append(opens[1:], [True]) & (logits > self.thresholds.word_ceiling)
            doubtful = np.flatnonzero(~is_plain)  # the transformer also chooses among a site's proposals
            second = self.reader.misspellings(corpus, proposals.take(doubtful))
            logits[doubtful] = share * logits[doubtful] + (1 - share) * second
        return Judged.of(proposals, logits)

    def mistakes_in_context(self, layouts: Sequence[Layout], least: Floats, depth: Depth) -> list[Detection]:
        """Judge the sentences. The result for a text depends on nothing but that text."""
        passages = sentences_of(layouts)
        parts = self.reader.in_context(passages.corpus, depth, self.thresholds.lowest_odds(least))
        return [detection for judged in parts for detection in self._detections(passages, judged, False, least)]

    def _detections(
        self, passages: Passages, judged: Judged, of_misspellings: bool, least: Floats
    ) -> Iterator[Detection]:
        if not len(judged.logits):
            return
        judged, opens, odds = judged.ranked()
        shares = np.exp(judged.logits - odds)
        confidence = self.thresholds.confidence(groups_of(judged.kind, of_misspellings), odds)
        edges = np.append(np.flatnonzero(opens), [len(opens)])
        chosen = np.flatnonzero((confidence.round(3) >= least[judged.kind])[edges[:-1]])
        if not len(first := edges[chosen]):
            return
        positions = passages.locate(judged.position[first], judged.width[first])
        for row, stop, index, start, end in np.stack([first, edges[chosen + 1], *positions], 1).tolist():
            rights = [judged.right[each].decode() for each in range(row, stop) if each == row or shares[each] > 0.05]
            kind, chance = Kind(judged.kind[row]), float(confidence[row])
            for document, home in passages.homes(index):
                yield Detection(document, home + start, home + end, kind, rights, chance, chance * float(shares[row]))
