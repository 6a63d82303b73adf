"""Runs the texts of many requests through the checker together, and gives each its own verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from typomine.model.findings import Document, Finding, WordScore
from typomine.serve.allowances import without_allowed

if TYPE_CHECKING:
    from typomine.model.checker import Checker

BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True, slots=True)
class Query:
    """One text and how its sender wants it checked."""

    text: str
    filename: str | None = None
    allowed_words: Sequence[str] = ()
    min_confidence: float | None = None
    scores: bool = False


class Verdict(NamedTuple):
    text: str
    findings: list[Finding]
    scores: list[WordScore] | None


def judge(checker: "Checker", queries: Sequence[Query]) -> list[Verdict]:
    # A scan never shows the checker a byte-order mark, so columns do not count it. Offsets do.
    documents = [Document(query.text.removeprefix(BYTE_ORDER_MARK), query.filename) for query in queries]
    thresholds = [checker.min_confidence if query.min_confidence is None else query.min_confidence for query in queries]
    found = checker.check_many(documents, min_confidence=min(thresholds, default=None))
    to_score = [document for document, query in zip(documents, queries, strict=True) if query.scores]
    scored = iter(checker.score_many(to_score) if to_score else ())

    verdicts = []
    for query, document, threshold, candidates in zip(queries, documents, thresholds, found, strict=True):
        confident = [finding for finding in candidates if finding.confidence >= threshold]
        findings = without_allowed(document.text, confident, query.allowed_words)
        scores = next(scored) if query.scores else None
        if query.text.startswith(BYTE_ORDER_MARK):
            findings = [replace(finding, offset=finding.offset + 1) for finding in findings]
            scores = scores and [score._replace(offset=score.offset + 1) for score in scores]
        verdicts.append(Verdict(query.text, findings, scores))
    return verdicts
