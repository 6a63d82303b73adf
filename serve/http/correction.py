"""Runs the texts of many requests through the checker together, and gives each its own result."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from typomine.budget import OverBudget, check_budget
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
    corrected: str


def meter(checker: Checker) -> None:
    """Makes the checker look at the budget each time that it runs a network."""
    runtime = checker.detector.runtime
    for name, method in inspect.getmembers(runtime, inspect.ismethod):
        if not name.startswith("_"):
            setattr(runtime, name, partial(_within_budget, method))


def _within_budget(method: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    check_budget()
    return method(*arguments, **named)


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
    to_score = [query.document for query in queries if query.scores]
    scored = iter(checker.score_many(to_score) if to_score else ())

    def check_again(changed: Mapping[int, str]) -> dict[int, list[Finding]]:
        """`--fix` looks for mistakes that its changes uncover. That doubles the time, so only files get it."""
        files = {number: text for number, text in changed.items() if queries[number].filename is not None}
        return {number: [] for number in changed} | check(files)

    drafts = {number: Draft(text, found[number]) for number, text in texts.items()}
    with suppress(OverBudget):  # the fixes made so far are sound
        fix_all(drafts, check_again)

    results = []
    for number, query in enumerate(queries):
        findings, scores, corrected = found[number], next(scored) if query.scores else None, drafts[number].text
        if query.text.startswith(BYTE_ORDER_MARK):
            findings = [replace(finding, offset=finding.offset + 1) for finding in findings]
            scores = scores and [score._replace(offset=score.offset + 1) for score in scores]
            corrected = BYTE_ORDER_MARK + corrected
        results.append(Checked(query, findings, scores, corrected))
    return results
