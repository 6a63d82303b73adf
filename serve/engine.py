"""Checking many files as one tree: count its words, screen the rare ones, then judge each file."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.model.findings import Document, Finding
from typomine.serve.engine_workers import cores, in_parallel
from typomine.serve.files import read_bytes
from typomine.spans.decoding import decode

BATCH_BYTES = 2_000_000


@dataclass(frozen=True)
class EngineOptions:
    model: Path | None = None
    device: str = "cpu"
    quick: bool = False
    min_confidence: float | None = None
    workers: int | None = None  # one for each core
    cache: bool = True


class FileResult(NamedTuple):
    path: str
    findings: list[Finding]
    problem: str | None


def check_files(
    paths: Sequence[str], options: EngineOptions, progress: Callable[[int, int], None] | None = None
) -> list[FileResult]:
    """The files that have findings or could not be read, in the order given."""
    import numpy as np

    from typomine.model.checker import Checker, checked_text
    from typomine.model.detector import WORDS_PER_CALL, Doubts
    from typomine.model.misspellings import suspects
    from typomine.model.proposals import concatenate
    from typomine.model.vocabulary import Vocabulary
    from typomine.spans.usage import Usage, merge, usage_by_text
    from typomine.spans.words import split_words

    checker = Checker(options.model, device=options.device)
    workers = (options.workers or cores()) if options.device == "cpu" else 1
    batches = _batches(paths)

    def count(batch: list[str]) -> Usage:
        return merge([usage_by_text(split_words([checked_text(_read(path)[0]) for path in batch]))])

    vocabulary = Vocabulary(merge(list(in_parallel(count, batches, workers))))
    rows = suspects(checker.detector.lexicon, vocabulary)
    shares = np.array_split(rows, len(rows) // WORDS_PER_CALL + 1)
    parts = list(in_parallel(lambda share: checker.detector.doubts(vocabulary, share), shares, workers))
    firsts = np.cumsum([0, *(len(part.keys) for part in parts)])
    proposals = [part._replace(place=part.place + first) for (_, part), first in zip(parts, firsts, strict=False)]
    doubts = Doubts(np.concatenate([part.keys for part in parts]), concatenate(proposals))

    def judge(batch: list[str]) -> list[FileResult]:
        documents, problems = zip(*map(_read, batch), strict=True)
        found = checker.check_many(documents, min_confidence=options.min_confidence, quick=options.quick, doubts=doubts)
        return [*map(FileResult, batch, found, problems)]

    results: list[FileResult] = []
    for judged in in_parallel(judge, batches, workers):
        results += judged
        if progress:
            progress(len(results), len(paths))
    return [result for result in results if result.findings or result.problem]


def _read(path: str) -> tuple[Document, str | None]:
    try:
        decoded = decode(read_bytes(path))
    except TypomineError as error:
        return Document("", path), str(error)
    return Document(decoded[0] if decoded else "", path), None


def _batches(paths: Sequence[str]) -> list[list[str]]:
    batches: list[list[str]] = []
    size = BATCH_BYTES
    for path in paths:
        if size >= BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(path)
        with suppress(OSError):
            size += os.stat(path).st_size  # noqa: PTH116 (a Path for each file is slow)
    return batches
