"""Runs the texts of many requests through the checker together, and gives each its own result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from typomine.model.checker import Checker, checked_text
from typomine.model.findings import Document, Finding, WordScore
from typomine.scan.allowances import AllowedWords, without_allowed
from typomine.scan.results import Skip
from typomine.spans.syntax.languages import is_checked

BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True, slots=True)
class Query:
    """One text and how its sender wants it checked."""

    text: str
    filename: str | None = None
    allowed_words: Sequence[str] = ()
    min_confidence: float | None = None
    scores: bool = False
    thorough: bool = False
    details: bool = False

    @property
    def document(self) -> Document:
        """A scan never shows the checker a byte-order mark, so columns do not count it. Offsets do."""
        return Document(self.text.removeprefix(BYTE_ORDER_MARK), self.filename)

    @property
    def skip(self) -> Skip | None:
        """Why the checker does not read it, so that no findings are not taken for a clean text."""
        if not self.document.text or checked_text(self.document):
            return None
        return Skip.GENERATED if is_checked(self.filename) else Skip.DATA


class Checked(NamedTuple):
    query: Query
    findings: list[Finding]
    scores: list[WordScore] | None


def judge(checker: Checker, queries: Sequence[Query]) -> list[Checked]:
    # One call at the lowest threshold would not do: a weak finding can displace a stronger one beside it.
    groups = defaultdict(list)
    for query in queries:
        groups[query.min_confidence, query.thorough].append(query.document)
    found = {
        (least, thorough): iter(checker.check_many(group, min_confidence=least, thorough=thorough))
        for (least, thorough), group in groups.items()
    }
    to_score = [query.document for query in queries if query.scores]
    scored = iter(checker.score_many(to_score) if to_score else ())

    results = []
    allowed_words = cache(AllowedWords)  # the documents of a batch may share a long list
    for query in queries:
        text = query.document.text
        findings = without_allowed(text, next(found[query.min_confidence, query.thorough]))
        if findings and query.allowed_words:
            findings = allowed_words(tuple(query.allowed_words)).keep(text, findings)
        scores = next(scored) if query.scores else None
        if query.text.startswith(BYTE_ORDER_MARK):
            findings = [replace(finding, offset=finding.offset + 1) for finding in findings]
            scores = scores and [score._replace(offset=score.offset + 1) for score in scores]
        results.append(Checked(query, findings, scores))
    return results
