"""Detections as findings: the exact text to replace, and suggestions written the way the original was."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable
from itertools import pairwise

from typomine.model.candidates.proposals import Kind
from typomine.model.detector import Detection
from typomine.model.findings import Finding
from typomine.repositories.roles import is_kept_as_written
from typomine.spans.casing import in_case_of
from typomine.spans.kinds import Span
from typomine.spans.positions import Positions
from typomine.spans.prose.edits import Replacement, harmless
from typomine.spans.skips import is_cut_short, is_in_doc_tag, is_repeated_by_layout
from typomine.spans.syntax.layout import Layout

_WORD_BEFORE = re.compile(r"(?<![^\W\d])[^\W\d][\w'’]* \Z")
_WORD_AFTER = re.compile(r" ([^\W\d][\w'’]*)")
_WORD = re.compile(r"[\w'’]+")
_PART_OF_A_NAME = re.compile(r"\w")
# Two detections within so many characters, with at most one word between, are two readings of one mistake.
SAME_MISTAKE_REACH = 25
ON_ITS_OWN = 0.9  # unless both are misspellings or this sure, which readings that compete never are


def _replacement(text: str, detection: Detection, span: Span) -> tuple[int, int, list[str]] | None:
    """A stretch of one line and what to put there. Adding or dropping a word takes in a neighbour."""
    _, start, end, kind, rights, _, _ = detection
    written = text[start:end]
    before = _WORD_BEFORE.search(text, max(start - 40, 0), start)
    if kind is Kind.MISSING:
        following = _WORD.match(text, start)
        end, start, kept = following.end() if following else end, before.start() if before else start, start
        return start, end, [f"{text[start:kept]}{in_case_of('', right)} {text[kept:end]}" for right in rights]
    if kind is Kind.REPEAT and is_repeated_by_layout(text, start, end):
        return None
    if not rights[0]:
        after = _WORD_AFTER.match(text, end)
        if before and (kind is Kind.REPEAT or not after):
            return before.start(), end, [before[0][:-1]]
        return (start, after.end(), [in_case_of(written[:1], after[1])]) if after else (start, end, [""])
    if is_cut_short(text, start, end, rights[0]):
        return None
    if "\n" in written or (rights[0] == (text[start - 1 : start] + written).lower() and text[start - 2] == "\\"):
        return None
    # A name cannot take a space or an apostrophe, and a quote after a word may be the apostrophe that seems missing.
    in_name = span is Span.CODE or any(map(_PART_OF_A_NAME.match, (text[start - 1 : start], text[end : end + 1])))
    in_name &= text[start - 2 : start - 1] != "\\"
    unfit = (" '" if in_name else "") + ("'" if text.startswith("'", end) else "")
    fitting = [right for right in rights if right and not any(mark in right for mark in unfit)]
    return (start, end, [in_case_of(written, right) for right in fitting]) if fitting[:1] == rights[:1] else None


def _are_one_mistake(text: str, first: tuple[int, int, bool], second: tuple[int, int, bool]) -> bool:
    between = second[0] - first[1]
    both_certain = first[2] and second[2]
    return between < 0 or (
        not both_certain and between < SAME_MISTAKE_REACH and len(text[first[1] : second[0]].split()) < 2
    )


def _precedence(detection: Detection) -> tuple[bool, float, Detection]:
    """A likely misspelling comes first, since it also makes its neighbours look wrong."""
    return detection.kind is not Kind.NONWORD or detection.confidence < 0.5, -detection.confidence, detection


def findings_of(
    layout: Layout, original: str, path: str, detections: Iterable[Detection], sure: float
) -> list[Finding]:
    """The findings of one text in order. `original` may have the CRLF line ends that the layout's text lacks."""
    text = layout.text
    taken: list[tuple[int, int, bool]] = []
    chosen = []
    for detection in sorted(detections, key=_precedence):
        span = layout.region_at(detection.start).span
        if replacement := _replacement(text, detection, span):
            if span.is_prose and is_in_doc_tag(text, replacement[0]):
                span = Span.CODE  # a name can be misspelled, but is no part of the sentence
                if detection.kind is not Kind.NONWORD or not (replacement := _replacement(text, detection, span)):
                    continue
            stretch = (*replacement[:2], detection.kind is Kind.NONWORD or detection.confidence >= ON_ITS_OWN)
            at = bisect_left(taken, stretch)
            near = [*taken[max(at - 1, 0) : at], stretch, *taken[at : at + 1]]
            if not any(_are_one_mistake(text, *pair) for pair in pairwise(near) if stretch in pair):
                insort(taken, stretch)
                chosen.append((*replacement, span, detection))

    findings = []
    positions = Positions(text, original)
    chosen.sort()
    edits = [Replacement(start, end, suggestions[0]) for start, end, suggestions, *_ in chosen]
    verdicts = [False] * len(edits) if is_kept_as_written(path) else harmless(layout, edits)
    for (start, end, suggestions, span, detection), is_harmless in zip(chosen, verdicts, strict=True):
        kind, is_sure = detection.kind.label, detection.first_confidence >= sure
        findings.append(
            Finding(
                *(path, *positions.of(start), text[start:end], tuple(suggestions), round(detection.confidence, 3)),
                *(kind, span.label, is_sure, is_harmless and span.is_prose),
            )
        )
    return findings
