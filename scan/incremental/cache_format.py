"""A cache entry as bytes: a line of JSON, plain arrays, and a checksum of both and of the version.

The checksum makes an entry of another version look like a damaged one, so the layout can change freely.
"""

import json
from collections.abc import Iterator
from dataclasses import fields
from itertools import islice
from operator import attrgetter
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from typomine.model.candidates.proposals import Proposals
from typomine.model.detector import FlaggedWords
from typomine.model.findings import Finding
from typomine.scan.incremental.judging import TreeFindings
from typomine.scan.incremental.reader import File
from typomine.scan.incremental.survey import SIGHTING, TALLY, Census, Survey
from typomine.spans.usage import Usage

_FIELDS = [field.name for field in fields(Finding)]
_SUGGESTIONS = _FIELDS.index("suggestions")
_ALIGNMENT = 8  # numpy is slow on numbers that straddle their natural boundaries


class Record(NamedTuple):
    values: Any  # what JSON can hold
    arrays: list[NDArray[Any]]  # read back as bytes


def write_record(file: IO[bytes], version: str, record: Record) -> None:
    checksum = xxh3_128(version.encode())
    arrays = [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data for array in record.arrays]
    head = json.dumps([[*map(len, arrays)], record.values], separators=(",", ":")).encode() + b"\n"
    for part in (memoryview(head), *arrays):
        for piece in (part, memoryview(bytes(-len(part) % _ALIGNMENT))):
            checksum.update(piece)
            file.write(piece)
    file.write(checksum.digest())


def read_record(content: bytes, version: str) -> Record | None:
    checksum = xxh3_128(version.encode())
    checksum.update(memoryview(content)[: -checksum.digest_size])
    if not content.endswith(checksum.digest()):
        return None
    end = content.index(b"\n") + 1
    sizes, values = json.loads(content[:end])
    arrays = []
    for size in sizes:
        start = end + -end % _ALIGNMENT
        arrays.append(np.frombuffer(content, np.uint8, size, start))
        end = start + size
    return Record(values, arrays)


def pack_census(census: Census) -> Record:
    """The files go in columns, which load several times faster than a list for each."""
    files = [file for batch in census.surveys for file in batch.files]
    paths, sizes, stamps, digests, problems, skips = ([file[at] for file in files] for at in range(len(File._fields)))
    arrays = (array for batch in census.surveys for array in (batch.tally, batch.sightings))
    values = [[len(batch.files) for batch in census.surveys], paths, problems, skips]
    return Record(values, [np.array([sizes, stamps, digests], np.int64), *census.usage, *arrays])


def unpack_census(record: Record) -> Census:
    arrays, (counts, paths, problems, skips) = iter(record.arrays), record.values
    sizes, stamps, digests = next(arrays).view(np.int64).reshape(3, len(paths)).tolist()
    files = map(File._make, zip(paths, sizes, stamps, digests, problems, skips, strict=True))
    usage = Usage(*(_next_like(arrays, empty) for empty in Census().usage))
    surveys = [Survey([*islice(files, size)], next(arrays).view(TALLY), next(arrays).view(SIGHTING)) for size in counts]
    return Census(surveys, usage)


def pack_verdicts(verdicts: TreeFindings) -> Record:
    findings = {path: [*map(attrgetter(*_FIELDS), found)] for path, found in verdicts.findings.items()}
    digests = np.fromiter(verdicts.digests.values(), np.int64)
    return Record([list(verdicts.digests), findings], [digests, *_tables(verdicts)])


def unpack_verdicts(record: Record) -> TreeFindings:
    arrays, (paths, findings) = iter(record.arrays), record.values
    digests = dict(zip(paths, next(arrays).view(np.int64).tolist(), strict=True))
    keys, spellings, counts, screened, flagged, *proposals = (
        _next_like(arrays, each) for each in _tables(TreeFindings())
    )
    findings = {path: [*map(_finding, found)] for path, found in findings.items()}
    usage, words = Usage(keys, spellings, counts), FlaggedWords(flagged, Proposals(*proposals))
    return TreeFindings(usage, screened, words, digests, findings)


def _tables(verdicts: TreeFindings) -> list[NDArray[Any]]:
    return [*verdicts.usage, verdicts.screened, verdicts.flagged.keys, *verdicts.flagged.proposals]


def _next_like(arrays: Iterator[NDArray[Any]], empty: NDArray[Any]) -> NDArray[Any]:
    return next(arrays).view(empty.dtype).reshape(-1, *empty.shape[1:])


def _finding(values: list[Any]) -> Finding:
    values[_SUGGESTIONS] = tuple(values[_SUGGESTIONS])
    return Finding(*values)
