"""Why a scan reports nothing at a place: the first step that dropped it."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from typomine.model.checker import checked_text
from typomine.model.findings import Depth, Document, Finding
from typomine.repositories.files import read_text
from typomine.scan.incremental.engine import EngineOptions, check_files
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Settings
from typomine.scan.walk import Target, Walker
from typomine.spans.kinds import Span
from typomine.spans.skips import is_skipped
from typomine.spans.syntax.layout import Layout


class Step(StrEnum):
    FILE = "its file is passed over"
    SPAN = "not in a checked span"
    SENTENCE = "not in a sentence"
    DEPTH = "a quick scan does not look for it"
    MODEL = "not proposed, or screened out"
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
    def kind(self) -> str: ...


def lost_at(folder: Path, missed: Sequence[KnownMistake], engine: EngineOptions) -> list[Step]:
    """For each mistake that an isolated scan of the folder did not report, the step that lost it."""
    folder = folder.resolve()
    walker = Walker(Settings(), RegexQuota(), isolated=True)
    targets = {target.path: target for target in walker.targets([str(folder)])}
    results = check_files(list(targets), replace(engine, min_confidence=0, cache=False))
    judged = {result.path: result.findings for result in results}
    unread = {result.path for result in results if result.problem}
    steps = []
    for mistake in missed:
        if (path := (folder / mistake.path).as_posix()) in targets and path not in unread:
            steps.append(_step(mistake, targets[path], judged.get(path, []), engine.depth))
        else:
            steps.append(Step.FILE)
    return steps


def _step(mistake: KnownMistake, target: Target, judged: list[Finding], depth: Depth) -> Step:
    content = read_text(target.path)
    if not (text := checked_text(Document(content, target.path))):
        return Step.FILE
    if near := [finding for finding in judged if _touches(finding, mistake)]:
        return Step.THRESHOLD if target.settings.keep(Path(target.path).name, content, near) else Step.SETTINGS
    start = len(text) - len(text.split("\n", mistake.line - 1)[-1]) + mistake.column - 1
    layout = Layout(text, target.path)
    span = layout.region_at(start).span
    if span is Span.DATA or (mistake.wrong and is_skipped(text, start, start + len(mistake.wrong), span)):
        return Step.SPAN
    # Words that run together are found as misspellings are.
    if mistake.kind == "nonword" or (mistake.kind == "spacing" and " " not in mistake.wrong):
        return Step.MODEL
    if not any(first <= start < last for first, last, _ in layout.sentences()):
        return Step.SENTENCE
    return Step.DEPTH if depth is Depth.QUICK else Step.MODEL


def _touches(finding: Finding, mistake: KnownMistake) -> bool:
    first, last = finding.column, finding.column + len(finding.word)
    return finding.line == mistake.line and first <= mistake.column + len(mistake.wrong) and mistake.column <= last
