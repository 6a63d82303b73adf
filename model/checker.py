"""The checker that the command line, the library and the server share."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import Kind
from typomine.model.decisions.fixes import corrected
from typomine.model.decisions.identifiers import without_accepted_names
from typomine.model.decisions.replacements import findings_of
from typomine.model.detector import Detection, Detector, FlaggedWords
from typomine.model.findings import Depth, Document, Finding, WordScore
from typomine.model.tables.index import KeyIndex
from typomine.model.tables.vocabulary import Vocabulary, scoped
from typomine.spans.arrays import Indices
from typomine.spans.positions import Positions, with_plain_line_ends
from typomine.spans.skips import is_generated
from typomine.spans.syntax.languages import is_checked
from typomine.spans.syntax.layout import Layout
from typomine.spans.usage import counted, usage_by_text
from typomine.spans.words import Words, split_words


def checked_text(document: Document) -> str:
    """The text as it is read: with LF line ends, and empty for data and generated files."""
    text, filename = document
    skipped = filename is not None and (not is_checked(filename) or is_generated(text))
    return "" if skipped else with_plain_line_ends(text)


class Checker:
    """Finds mistakes in texts. One checker can be used from several threads."""

    def __init__(self, model: Path | str | None = None, *, device: str = "cpu") -> None:
        self.detector = Detector(None if model is None else Path(model), device)

    def check(
        self,
        text: str,
        filename: str | None = None,
        *,
        min_confidence: float | None = None,
        quick: bool = False,
        thorough: bool = False,
    ) -> list[Finding]:
        """The mistakes in a text, read as the type of file that `filename` names, or as prose without one."""
        return self.check_many(
            [Document(text, filename)], min_confidence=min_confidence, quick=quick, thorough=thorough
        )[0]

    def correct(self, text: str, filename: str | None = None) -> str:
        """The text with the sure mistakes of its prose corrected."""
        body = text.removeprefix("\ufeff")  # a file's text comes without its byte-order mark
        check = partial(self.check, filename=filename)
        return text[: len(text) - len(body)] + corrected(body, check(body), check)

    def score(self, text: str, filename: str | None = None) -> list[WordScore]:
        """Every word with the chance that it is a mistake."""
        return self.score_many([Document(text, filename)])[0]

    def check_many(
        self,
        documents: Sequence[Document],
        *,
        min_confidence: float | None = None,
        quick: bool = False,
        thorough: bool = False,
    ) -> list[list[Finding]]:
        """Check several documents at once, each on its own words."""
        layouts = _layouts(documents)
        occurrences, flagged = self._flagged(split_words([layout.text for layout in layouts]))
        return self._findings(documents, layouts, occurrences, flagged, min_confidence, Depth.of(quick, thorough))

    def check_in_tree(
        self,
        documents: Sequence[Document],
        occurrences: Indices,
        flagged: FlaggedWords,
        min_confidence: float | None,
        depth: Depth,
    ) -> list[list[Finding]]:
        """Check documents with the flagged words of their tree. `occurrences` is as for `Detector.misspellings`."""
        return self._findings(documents, _layouts(documents), occurrences, flagged, min_confidence, depth)

    def score_many(self, documents: Sequence[Document]) -> list[list[WordScore]]:
        """The transformer reads every sentence. A word also answers for one that is missing just before it."""
        layouts, anything = _layouts(documents), np.zeros(len(Kind))
        occurrences, flagged = self._flagged(split_words([layout.text for layout in layouts]))
        detections = self.detector.misspellings(layouts, occurrences, flagged, anything)
        detections += self.detector.mistakes_in_context(layouts, anything, Depth.THOROUGH)
        right: list[dict[int, float]] = [defaultdict(lambda: 1.0) for _ in layouts]  # the chance, by offset
        for detection in detections:
            right[detection.document][detection.start] *= 1 - detection.confidence
        scores = []
        for (original, _), chances in zip(documents, right, strict=True):
            text = with_plain_line_ends(original)
            words, positions = split_words([text]), Positions(text, original)
            _, starts, ends = words.locate(np.arange(len(words.starts)))
            edges = zip(starts.tolist(), ends.tolist(), strict=True)
            scores.append([WordScore(text[a:b], *positions.of(a), float(f"{1 - chances[a]:.3g}")) for a, b in edges])
        return scores

    def _flagged(self, words: Words) -> tuple[Indices, FlaggedWords]:
        """The occurrences of the flagged words of texts that are each their own tree, and those words."""
        flagged, words = self.detector.flag_words(Vocabulary(usage_by_text(words))), counted(words)
        rows = KeyIndex(flagged.keys).find(scoped(words.keys, words.texts))
        found = np.flatnonzero(rows >= 0)
        return np.stack([*words.locate(found), rows[found]], 1), flagged

    def _findings(
        self,
        documents: Sequence[Document],
        layouts: list[Layout],
        occurrences: Indices,
        flagged: FlaggedWords,
        min_confidence: float | None,
        depth: Depth,
    ) -> list[list[Finding]]:
        thresholds = self.detector.thresholds
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise TypomineError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")
        least = thresholds.least_by_kind(min_confidence, depth)
        detections = self.detector.misspellings(layouts, occurrences, flagged, least)
        if depth is not Depth.QUICK:
            detections += self.detector.mistakes_in_context(layouts, least, depth)
        by_document: list[list[Detection]] = [[] for _ in layouts]
        for detection in detections:
            by_document[detection.document].append(detection)
        edges = np.searchsorted(occurrences[:, 0], np.arange(len(layouts) + 1))
        findings: list[list[Finding]] = [[] for _ in layouts]
        for number, ((text, filename), layout, own) in enumerate(zip(documents, layouts, by_document, strict=True)):
            if own:
                own = without_accepted_names(layout, occurrences[edges[number] : edges[number + 1], 1:], own)
                findings[number] = findings_of(layout, text, filename or "", own, thresholds.sure_confidence)
        return findings


def _layouts(documents: Sequence[Document]) -> list[Layout]:
    return [Layout(checked_text(document), document.filename) for document in documents]
