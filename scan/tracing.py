"""Why a scan reports nothing at a place: the first step that dropped it."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Protocol

import numpy as np

from typomine.model.candidates.in_context import IMPOSSIBLE, options_at
from typomine.model.candidates.proposals import Kind
from typomine.model.detector import Detector
from typomine.model.findings import Depth, Finding
from typomine.repositories.files import read_text
from typomine.scan.incremental.engine import EngineOptions
from typomine.scan.options import ScanOptions
from typomine.scan.scanning import scan_paths
from typomine.scan.settings.rules import Settings
from typomine.spans.kinds import Span
from typomine.spans.passages import sentences_of
from typomine.spans.positions import with_plain_line_ends
from typomine.spans.skips import is_skipped
from typomine.spans.spellings import spell
from typomine.spans.syntax.layout import Layout

FAINTEST = 0.001


class Step(StrEnum):
    FILE = "its file is passed over"
    SPAN = "not in a checked span"
    SENTENCE = "not in a sentence"
    DEPTH = "a quick scan does not look for it"
    SCREEN = "no correction passes the screen"
    OPTIONS = "the right word is not an option"
    GATE = "the gate does not choose it"
    THRESHOLD = "judged, but below the threshold"
    SETTINGS = "allowed by a setting or a comment"


class KnownMistake(Protocol):
    """`path` is from the folder that was scanned, and `wrong` is empty for a missing word."""

    @property
    def path(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...
    @property
    def wrong(self) -> str: ...
    @property
    def right(self) -> str: ...
    @property
    def kind(self) -> str: ...


def lost_at(folder: Path, missed: Sequence[KnownMistake], engine: EngineOptions) -> list[Step]:
    """For each mistake that an isolated scan of the folder did not report, the step that lost it."""
    folder = folder.resolve()
    report = scan_paths(
        [str(folder)], ScanOptions(replace(engine, min_confidence=FAINTEST, cache=False), isolated=True)
    )
    checked, judged = set(report.checked), {file.absolute: file.findings for file in report.files}
    detector = Detector(engine.model, engine.device)
    paths = ((folder / mistake.path).as_posix() for mistake in missed)
    return [
        _step(mistake, path, judged.get(path, []), detector, engine.depth) if path in checked else Step.FILE
        for mistake, path in zip(missed, paths, strict=True)
    ]


def _step(mistake: KnownMistake, path: str, judged: list[Finding], detector: Detector, depth: Depth) -> Step:
    if any(_touches(finding, mistake) for finding in judged):
        return Step.THRESHOLD
    text = with_plain_line_ends(read_text(path))
    start = len(text) - len(text.split("\n", mistake.line - 1)[-1]) + mistake.column - 1
    word = mistake.wrong or text[start : start + 1]
    probe = Finding(path, mistake.line, mistake.column, start, word, ("",), 1, mistake.kind, "doc", False, False)
    if not Settings().keep(Path(path).name, text, [probe]):
        return Step.SETTINGS
    layout = Layout(text, path)
    span = layout.region_at(start).span
    if span is Span.DATA or (mistake.wrong and is_skipped(text, start, start + len(mistake.wrong), span)):
        return Step.SPAN
    # Words that run together are found as misspellings are.
    if mistake.kind == "nonword" or (mistake.kind == "spacing" and " " not in mistake.wrong):
        return Step.SCREEN
    if not any(first <= start < last for first, last, _ in layout.sentences()):
        return Step.SENTENCE
    if depth is Depth.QUICK:
        return Step.DEPTH
    passages, second_word = sentences_of([layout]), mistake.wrong.rfind(" ") + 1
    if (position := passages.position_of(start + second_word * (mistake.kind == "repeat"))) < 0:
        return Step.SPAN
    options = options_at(detector.lexicon, passages.corpus, np.array([position]))
    _, rights, kinds = options.edits(*np.nonzero(options.priors < IMPOSSIBLE))
    if not ((rights == spell([mistake.right])) | (kinds == Kind.REPEAT)).any():
        return Step.OPTIONS
    return Step.THRESHOLD if position in detector.reader.selected(passages.corpus, depth) else Step.GATE


def _touches(finding: Finding, mistake: KnownMistake) -> bool:
    first, last = finding.column, finding.column + len(finding.word)
    return finding.line == mistake.line and first <= mistake.column + len(mistake.wrong) and mistake.column <= last
