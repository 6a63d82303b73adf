"""Runs the texts of many requests through the checker together, and gives each its own result."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from typomine.model.checker import Checker, checked_text
from typomine.model.decisions.fixes import Draft, fix_all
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
    wants_corrected: bool = True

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
    corrected: str  # as `typomine scan --fix` would leave the text


def judge(checker: Checker, queries: Sequence[Query]) -> list[Checked]:
    allowed_words = cache(AllowedWords)  # the documents of a batch may share a long list

    def check(texts: Mapping[int, str]) -> dict[int, list[Finding]]:
        """The findings of the queries with these numbers, if they held these texts."""
        # One call at the lowest threshold would not do: a weak finding can displace a stronger one beside it.
        groups = defaultdict(list)
        for number in texts:
            groups[queries[number].min_confidence, queries[number].thorough].append(number)
        found = {}
        for (least, thorough), numbers in groups.items():
            documents = [Document(texts[number], queries[number].filename) for number in numbers]
            results = checker.check_many(documents, min_confidence=least, thorough=thorough)
            for number, findings in zip(numbers, results, strict=True):
                found[number] = findings = without_allowed(texts[number], findings)
                if findings and (words := queries[number].allowed_words):
                    found[number] = allowed_words(tuple(words)).keep(texts[number], findings)
        return found

    texts = {number: query.document.text for number, query in enumerate(queries)}
    found = check(texts)
    drafts = {number: Draft(text, found[number]) for number, text in texts.items()}
    fix_all({number: draft for number, draft in drafts.items() if queries[number].wants_corrected}, check)
    to_score = [query.document for query in queries if query.scores]
    scored = iter(checker.score_many(to_score) if to_score else ())

    results = []
    for number, query in enumerate(queries):
        findings, scores, corrected = found[number], next(scored) if query.scores else None, drafts[number].text
        if query.text.startswith(BYTE_ORDER_MARK):
            findings = [replace(finding, offset=finding.offset + 1) for finding in findings]
            scores = scores and [score._replace(offset=score.offset + 1) for score in scores]
            corrected = BYTE_ORDER_MARK + corrected
        results.append(Checked(query, findings, scores, corrected))
    return results
