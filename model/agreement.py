"""Code gives a word almost no context, so the sentences of the same file have the last say."""

from collections import defaultdict

from typomine.model.detector import Verdict
from typomine.spans.kinds import Span
from typomine.spans.layout import Layout
from typomine.spans.skips import is_skipped
from typomine.spans.spellings import Array


def agreeing_with_prose(layout: Layout, doubted: Array, verdicts: list[Verdict]) -> list[Verdict]:
    """The verdicts, but for those in code on a word that passed wherever a comment or doc uses it, as a French one may.

    Each row of `doubted` is a start, an end and a number for the word.
    """
    in_code = {verdict.start for verdict in verdicts if layout.region_at(verdict.start).span is Span.CODE}
    if not in_code:
        return verdicts
    reported = {verdict.start for verdict in verdicts}
    word_at = {start: word for start, _, word in doubted.tolist() if start in in_code}
    words = set(word_at.values())
    passed: dict[int, list[bool]] = defaultdict(list)
    for start, end, word in doubted.tolist():
        if word in words:
            span = layout.region_at(start).span
            if span.is_prose and not is_skipped(layout.text, start, end, span):
                passed[word].append(start not in reported)
    cleared = {start for start, word in word_at.items() if word in passed and all(passed[word])}
    return [verdict for verdict in verdicts if verdict.start not in cleared]
