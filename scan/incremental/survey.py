"""The first pass over a tree: how it uses each word, and where its rare words stand."""

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from typomine.errors import TypomineError
from typomine.model.checker import checked_text
from typomine.model.findings import Document
from typomine.model.tables.lexicon import Lexicon
from typomine.repositories.files import read_bytes
from typomine.scan.incremental.invalidation import possible_suspects
from typomine.spans.decoding import decode
from typomine.spans.spellings import SPELLING
from typomine.spans.usage import Count, Usage, counted, total_usage
from typomine.spans.words import split_words

BATCH_BYTES = 1_000_000  # so that a batch's arrays stay in the processor's cache
SETTLED_NS = 2 * 10**9  # the coarsest file times: a file written since then could be written again and look the same
UNTRUSTED = 0
TALLY = np.dtype([("key", np.uint64), ("counts", np.int32, len(Count))])
SIGHTING = np.dtype([("file", np.int32), ("row", np.int32), ("start", np.int32), ("length", np.uint8)])


class File(NamedTuple):
    path: str
    size: int
    stamp: int  # changes whenever the file does, unless it is UNTRUSTED
    digest: str = ""  # of the content, once that has been read
    problem: str | None = None


class Survey(NamedTuple):
    """What is remembered of a batch of files."""

    files: list[File]
    tally: NDArray[np.void]  # one row for each distinct word
    sightings: NDArray[np.void]  # each use of a word that may come to be flagged, in the order of the files

    @property
    def negated_usage(self) -> Usage:
        """What takes this batch out of a total again."""
        return Usage(self.tally["key"], np.zeros(len(self.tally), SPELLING), -self.tally["counts"])


def look_at(paths: Iterable[str]) -> list[File]:
    settled = time.time_ns() - SETTLED_NS
    files = []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 (a Path for each file is slow)
        except OSError:
            files.append(File(path, 0, UNTRUSTED))
        else:
            times = status.st_mtime_ns, status.st_ctime_ns
            stamp = hash((status.st_ino, status.st_size, *times)) if max(times) < settled else UNTRUSTED
            files.append(File(path, status.st_size, stamp))
    return files


def read(file: File) -> tuple[File, bytes]:
    try:
        data = read_bytes(file.path)
    except TypomineError as error:
        return File(file.path, 0, UNTRUSTED, "", str(error)), b""
    return File(file.path, file.size, file.stamp, hashlib.sha256(data).hexdigest()[:32]), data


def document_of(file: File, data: bytes) -> Document:
    """A binary file is an empty text."""
    decoded = decode(data)
    return Document(decoded[0] if decoded else "", file.path)


def batches_of(files: Sequence[File], enough_bytes: float) -> list[slice]:
    cuts, size = [0], 0
    for end, file in enumerate(files, 1):
        size += file.size
        if size >= enough_bytes or end == len(files):
            cuts.append(end)
            size = 0
    return list(map(slice, cuts, cuts[1:]))


def survey(lexicon: Lexicon, contents: Sequence[tuple[File, bytes]]) -> tuple[Survey, Usage]:
    words = counted(split_words([checked_text(document_of(*content)) for content in contents]))
    usage, rows = total_usage(words)
    tally = np.empty(len(usage.keys), TALLY)
    tally["key"], tally["counts"] = usage.keys, usage.counts

    rare = np.flatnonzero(possible_suspects(lexicon, usage).take(rows))
    sightings = np.empty(len(rare), SIGHTING)
    sightings["file"], sightings["start"], ends = words.locate(rare)
    sightings["row"], sightings["length"] = rows[rare], ends - sightings["start"]
    return Survey([file for file, _ in contents], tally, sightings), usage
