"""The checker that the command line, the library and the server share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from typomine.errors import TypomineError
from typomine.model.detector import Detector, Doubts, Verdict
from typomine.model.findings import Document, Finding, WordScore, apply
from typomine.model.vocabulary import Vocabulary
from typomine.model.wording import findings_of
from typomine.spans.languages import is_checked
from typomine.spans.layout import Layout
from typomine.spans.positions import Positions, with_plain_line_ends
from typomine.spans.skips import is_generated
from typomine.spans.usage import usage_by_text
from typomine.spans.words import split_words


def checked_text(document: Document) -> str:
    """The text as it is read: with LF line ends, and empty for data and generated files."""
    text, filename = document
    skipped = filename is not None and (not is_checked(filename) or is_generated(text))
    return "" if skipped else with_plain_line_ends(text)


class Checker:
    """Finds mistakes in texts. One checker can be used from several threads."""

    def __init__(self, model: Path | str | None = None, *, device: str = "cpu") -> None:
        self.detector = Detector(None if model is None else Path(model), device)
        self.min_confidence = self.detector.thresholds.min_confidence

    def check(
        self, text: str, filename: str | None = None, *, min_confidence: float | None = None, quick: bool = False
    ) -> list[Finding]:
        """The mistakes in a text, read as the type of file that `filename` names, or as prose without one."""
        return self.check_many([Document(text, filename)], min_confidence=min_confidence, quick=quick)[0]

    def correct(self, text: str, filename: str | None = None) -> str:
        """The text with the sure mistakes of its prose corrected."""
        return apply(text, (finding for finding in self.check(text, filename) if finding.fixable))

    def score(self, text: str, filename: str | None = None) -> list[WordScore]:
        """Every word with the chance that it is a mistake."""
        return self.score_many([Document(text, filename)])[0]

    def check_many(
        self,
        documents: Sequence[Document],
        *,
        min_confidence: float | None = None,
        quick: bool = False,
        doubts: Doubts | None = None,
    ) -> list[list[Finding]]:
        """Check several documents at once, each on its own words, or all on the `doubts` of the tree they are in."""
        least = self.min_confidence if min_confidence is None else min_confidence
        if not 0 <= least <= 1:
            raise TypomineError(f"the minimum confidence must be from 0 to 1, not {least}")
        layouts = [Layout(checked_text(document), document.filename) for document in documents]
        sure = self.detector.thresholds.sure_confidence
        return [
            findings_of(layout, text, filename or "", verdicts, sure) if verdicts else []
            for (text, filename), layout, verdicts in zip(
                documents, layouts, self._verdicts(layouts, least, quick, doubts), strict=True
            )
        ]

    def score_many(self, documents: Sequence[Document]) -> list[list[WordScore]]:
        scores = []
        for (text, _), findings in zip(documents, self.check_many(documents, min_confidence=0), strict=True):
            chances = np.zeros(len(text) + 1)
            for finding in findings:
                chances[finding.offset : finding.offset + len(finding.word)] = finding.confidence
            words, positions = split_words([text]), Positions(text, text)
            edges = zip(
                (words.starts - words.text_starts).tolist(), (words.ends - words.text_starts).tolist(), strict=True
            )
            scores.append([WordScore(text[a:b], *positions.of(a), float(chances[a])) for a, b in edges])
        return scores

    def _verdicts(self, layouts: list[Layout], least: float, quick: bool, doubts: Doubts | None) -> list[list[Verdict]]:
        words = split_words([layout.text for layout in layouts])
        scopes = np.zeros(len(layouts), np.int32)
        if doubts is None:
            doubts, scopes = self.detector.doubts(Vocabulary(usage_by_text(words))), np.arange(len(layouts))
        verdicts = self.detector.misspellings(layouts, words, scopes, doubts, least)
        if not quick:
            verdicts += self.detector.mistakes_in_context(layouts, least)
        by_document: list[list[Verdict]] = [[] for _ in layouts]
        for verdict in verdicts:
            by_document[verdict.document].append(verdict)
        return by_document
