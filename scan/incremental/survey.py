"""The first pass over a tree: how it uses each word, and where its rare words stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from typomine.model.tables.lexicon import Lexicon
from typomine.scan.incremental.invalidation import possible_suspects
from typomine.scan.incremental.reader import Content, File, FileReader
from typomine.spans.spellings import SPELLING
from typomine.spans.usage import Count, Usage, counted, merge, total_usage
from typomine.spans.words import split_words

if TYPE_CHECKING:
    from typomine.scan.incremental.engine import Engine

BATCH_BYTES = 1_000_000  # so that a batch's arrays stay in the processor's cache
BYTES_PER_SECOND = 50e6  # roughly, on one core
MERGED_AT_ONCE = 64  # batches
MOST_SMALL_BATCHES = 16
TALLY = np.dtype([("key", np.uint64), ("counts", np.int32, len(Count))])
SIGHTING = np.dtype([("file", np.int32), ("row", np.int32), ("start", np.int32), ("length", np.uint8)])
_GONE = File("", digest=-1)


class Survey(NamedTuple):
    """What is remembered of a batch of files."""

    files: list[File]
    tally: NDArray[np.void]  # one row for each distinct word
    sightings: NDArray[np.void]  # each use of a word that may come to be flagged, in the order of the files

    @property
    def negated_usage(self) -> Usage:
        """What takes this batch out of a total again."""
        return Usage(self.tally["key"], np.zeros(len(self.tally), SPELLING), -self.tally["counts"])


@dataclass(frozen=True)
class Census:
    """The surveys of a whole tree, and their total."""

    surveys: list[Survey] = field(default_factory=list)
    usage: Usage = field(default_factory=lambda: merge([]))
    is_partial: bool = False  # the total also counts files that are in none of the surveys

    @cached_property
    def files(self) -> dict[str, File]:
        return {file.path: file for batch in self.surveys for file in batch.files}


def batches_of(files: Sequence[File], enough_bytes: float) -> list[slice]:
    cuts, size = [0], 0
    for end, file in enumerate(files, 1):
        size += file.size
        if size >= enough_bytes or end == len(files):
            cuts.append(end)
            size = 0
    return list(map(slice, cuts, cuts[1:]))


def survey(lexicon: Lexicon, contents: Sequence[Content]) -> tuple[Survey, Usage]:
    words = counted(split_words([content.checked for content in contents]))
    usage, rows = total_usage(words)
    tally = np.empty(len(usage.keys), TALLY)
    tally["key"], tally["counts"] = usage.keys, usage.counts

    rare = np.flatnonzero(possible_suspects(lexicon, usage).take(rows))
    sightings = np.empty(len(rare), SIGHTING)
    sightings["file"], sightings["start"], ends = words.locate(rare)
    sightings["row"], sightings["length"] = rows[rare], ends - sightings["start"]
    return Survey([content.file for content in contents], tally, sightings), usage


def recounted(
    old: Census, files: dict[str, File], reader: FileReader, engine: "Engine", progress: Callable[[float], None]
) -> Census:
    """The census of `files`, or `old` itself if nothing has changed. Without a cache, `old` is empty."""
    if files == old.files:
        return old
    surveys, parts = [], [old.usage]

    def add(usage: Usage) -> None:
        parts.append(usage)
        if len(parts) > MERGED_AT_ONCE:
            parts[:] = [merge(parts)]

    # Each edit leaves a small batch behind. Once there are too many, they are counted again as one.
    sizes = [sum(file.size for file in batch.files) for batch in old.surveys]
    crowded = sum(2 * size < BATCH_BYTES for size in sizes) > MOST_SMALL_BATCHES
    for batch, size in zip(old.surveys, sizes, strict=True):
        now = [files.get(file.path, _GONE) for file in batch.files]
        unchanged = now == batch.files or all(map(_same_content, now, batch.files))
        if unchanged and not (crowded and 2 * size < BATCH_BYTES):
            surveys.append(batch._replace(files=now))
        else:
            add(batch.negated_usage)
    covered = {file.path for batch in surveys for file in batch.files}
    waiting = [file for path, file in files.items() if path not in covered]
    # A file that was edited is likely to be edited again, which then costs no recount of its old neighbours.
    others: list[File] = []
    edited: list[File] = []
    for file in waiting:
        (others if _same_content(file, old.files.get(file.path, _GONE)) else edited).append(file)
    batches = [group[cut] for group in (others, edited) for cut in batches_of(group, BATCH_BYTES)]
    results = engine.map(
        lambda number: survey(engine.checker.detector.lexicon, [*map(reader.read, batches[number])]),
        len(batches),
        sum(file.size for file in waiting) / BYTES_PER_SECOND,
    )
    for done, (batch, usage) in enumerate(results, 1):
        surveys.append(batch)
        add(usage)
        progress(done / len(batches))
    return Census(surveys, merge(parts) if len(parts) > 1 else parts[0])


def _same_content(file: File, other: File) -> bool:
    return file.digest == other.digest and file.problem == other.problem and file.skip == other.skip
