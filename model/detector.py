"""From texts to verdicts: propose, screen, and let the transformer judge."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from typomine.data_pipeline.corpus import Corpus, corpus_of
from typomine.errors import TypomineError
from typomine.model.confusions import propose_in_context
from typomine.model.evidence import Surroundings
from typomine.model.inputs import judge_inputs
from typomine.model.lexicon import Lexicon
from typomine.model.misspellings import at_places, propose_spellings, suspects
from typomine.model.proposals import SHORTLIST, Kind, Proposals, best_rows, concatenate, shortlist, site_odds
from typomine.model.runtime import runtime_for, screened
from typomine.model.thresholds import Thresholds
from typomine.model.vocabulary import Vocabulary
from typomine.spans.kinds import Span
from typomine.spans.layout import Layout
from typomine.spans.reading import Reading, read
from typomine.spans.skips import is_skipped
from typomine.spans.spellings import Array, find

SHIPPED = Path(__file__).with_name("shipped")
WORDS_PER_CALL = 4000


class Doubts(NamedTuple):
    """The words of a vocabulary that are worth judging wherever they stand."""

    keys: Array  # scoped and sorted
    proposals: Proposals  # whose places index `keys`


class Verdict(NamedTuple):
    """A site that may be wrong. Offsets are into the text of one of the layouts that were judged."""

    document: int
    start: int
    end: int  # equal to `start` where a word is missing
    kind: Kind
    rights: list[str]  # in lower case, best first
    confidence: float
    first_confidence: float  # that it is wrong and the first of `rights` is its fix


class _Passage(NamedTuple):
    """A text that is read once, and each document and offset at which it stands."""

    text: str
    span: int
    homes: list[tuple[int, int]]


class Detector:
    def __init__(self, folder: Path | None = None, device: str = "cpu") -> None:
        folder = Path(folder or SHIPPED)
        try:
            self.thresholds, self.lexicon = Thresholds.load(folder), Lexicon.load(folder)
            self.runtime = runtime_for(folder, device)
        except TypomineError:
            raise
        except Exception as error:  # numpy, zlib and onnxruntime share no narrower base class
            raise TypomineError(f"cannot load the model in {folder}: {error}") from error

    def doubts(self, vocabulary: Vocabulary, rows: Array | None = None) -> Doubts:
        """Screen some suspect rows of a vocabulary, or all of them. No word's result depends on the others asked."""
        rows = suspects(self.lexicon, vocabulary) if rows is None else rows
        parts = []
        for first in range(0, len(rows), WORDS_PER_CALL):
            proposals = propose_spellings(self.lexicon, vocabulary, rows[first : first + WORDS_PER_CALL])
            logits = screened(self.runtime, proposals.evidence)
            parts.append(proposals.take(shortlist(proposals, logits, self.thresholds.word_floor)))
        kept = concatenate(parts)
        opens = kept.opens_site
        return Doubts(vocabulary.index.keys[kept.place[opens]], kept._replace(place=np.cumsum(opens) - 1))

    def misspellings(self, layouts: Sequence[Layout], doubted: Array, doubts: Doubts, least: float) -> list[Verdict]:
        """Judge doubtful words where they stand. Each row of `doubted` is a layout, start, end and row of `doubts`."""
        passages: dict[tuple[str, int, int, int], _Passage] = {}
        for document, start, end, row in doubted.tolist():
            layout = layouts[document]
            first, last, span = layout.at(start)
            if span is not Span.DATA and not is_skipped(layout.text, start, end, span):
                text = layout.text[first:last]
                passage = passages.setdefault((text, span, start - first, row), _Passage(text, span, []))
                passage.homes.append((document, first))
        if not passages:
            return []
        reading = _read(list(passages.values()))
        offsets, rows = np.array([key[2:] for key in passages]).T
        at = find(reading.words.starts, reading.words.text_starts + offsets)
        rows, at = rows[at >= 0], at[at >= 0]
        corpus, origins = corpus_of(reading)
        proposals = at_places(doubts.proposals, rows, at + reading.paragraph[at])
        judged = self._judge(Surroundings(self.lexicon, corpus), proposals, self.thresholds.word_floor)
        return list(self._verdicts(list(passages.values()), reading, origins, *judged, least))

    def mistakes_in_context(self, layouts: Sequence[Layout], least: float) -> list[Verdict]:
        """Judge the sentences. The result for a text depends on nothing but that text."""
        passages: dict[tuple[str, int], _Passage] = {}
        for document, layout in enumerate(layouts):
            for start, end, span in layout.sentences():
                key = layout.text[start:end], span
                (passages.get(key) or passages.setdefault(key, _Passage(*key, []))).homes.append((document, start))
        reading = _read(list(passages.values()))
        corpus, origins = corpus_of(reading)
        surroundings = Surroundings(self.lexicon, corpus)
        judged = self._judge(surroundings, propose_in_context(surroundings), self.thresholds.context_floor)
        return list(self._verdicts(list(passages.values()), reading, origins, *judged, least))

    def _judge(self, surroundings: Surroundings, proposals: Proposals, floor: float) -> tuple[Proposals, Array]:
        if not len(proposals.place):
            return proposals, np.zeros(0)
        surroundings.add_evidence(proposals)
        logits = screened(self.runtime, proposals.evidence)
        rows = shortlist(proposals, logits, floor)
        proposals = proposals.take(rows)
        return proposals, self._logits(surroundings.corpus, proposals) if self.thresholds.transformer else logits[rows]

    def _logits(self, corpus: Corpus, proposals: Proposals) -> Array:
        opens = proposals.opens_site
        edges = [*np.flatnonzero(opens)[:: self.runtime.sites_per_call].tolist(), len(opens)]
        logits = [np.zeros(0, np.float32)]
        for start, end in pairwise(edges):
            rows = np.r_[start, start:end]  # one site to spare, for the same reason as in `screened`
            inputs = judge_inputs(corpus, proposals.take(rows), self.thresholds.buckets, opens[rows])
            logits.append(self.runtime.judge(inputs)[1:])
        return np.concatenate(logits)

    def _verdicts(
        self,
        passages: list[_Passage],
        reading: Reading,
        origins: Array,
        proposals: Proposals,
        logits: Array,
        least: float,
    ) -> Iterator[Verdict]:
        order = best_rows(np.cumsum(proposals.opens_site), logits, SHORTLIST)
        proposals, logits = proposals.take(order), logits[order]
        opens = proposals.opens_site
        odds = site_odds(opens, logits)
        shares = np.exp(logits - odds)
        confidence = self.thresholds.confidence(proposals.kind, proposals.is_of_misspelling, odds).round(3)
        edges = np.append(np.flatnonzero(opens), len(opens))
        chosen = np.flatnonzero(confidence[edges[:-1]] >= least)
        first = edges[chosen]
        word, width = origins[proposals.place[first]], proposals.width[first]
        passage = reading.words.text_of(word)
        starts = reading.words.starts[word]
        ends = np.where(width > 0, reading.words.ends[word + (width > 1)], starts)
        base = reading.words.text_starts[passage]
        for row, stop, index, start, end in np.stack(
            [first, edges[chosen + 1], passage, starts - base, ends - base], 1
        ).tolist():
            rights = [proposals.right[each].decode() for each in range(row, stop) if each == row or shares[each] > 0.05]
            kind, chance = Kind(proposals.kind[row]), float(confidence[row])
            for document, home in passages[index].homes:
                yield Verdict(
                    document, home + start, home + end, kind, rights, chance, round(chance * float(shares[row]), 3)
                )


def _read(passages: list[_Passage]) -> Reading:
    return read([passage.text for passage in passages], [passage.span for passage in passages])
