"""Code gives a word almost no context, so the sentences of the same file have the last say."""

from collections import defaultdict

from typomine.model.detector import Detection
from typomine.spans.arrays import Indices
from typomine.spans.kinds import Span
from typomine.spans.skips import is_skipped
from typomine.spans.syntax.layout import Layout


def without_accepted_names(layout: Layout, occurrences: Indices, detections: list[Detection]) -> list[Detection]:
    """Drop detections in code of a word that passed in every comment and doc that uses it, as a French one may.

    Each row of `occurrences` is a start, an end and a number for the word.
    """
    in_code = {detection.start for detection in detections if layout.region_at(detection.start).span is Span.CODE}
    if not in_code:
        return detections
    reported = {detection.start for detection in detections}
    word_at = {start: word for start, _, word in occurrences.tolist() if start in in_code}
    words = set(word_at.values())
    passed: dict[int, list[bool]] = defaultdict(list)
    for start, end, word in occurrences.tolist():
        if word in words:
            span = layout.region_at(start).span
            if span.is_prose and not is_skipped(layout.text, start, end, span):
                passed[word].append(start not in reported)
    cleared = {start for start, word in word_at.items() if word in passed and all(passed[word])}
    return [detection for detection in detections if detection.start not in cleared]
