"""A tree as a zip archive of JSON and plain arrays. Zip's checksums tell a damaged one."""

import json
from collections.abc import Iterator
from dataclasses import fields
from operator import attrgetter
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from typomine.model.candidates.proposals import Proposals
from typomine.model.detector import FlaggedWords
from typomine.model.findings import Finding
from typomine.scan.incremental.survey import SIGHTING, TALLY, File, Survey
from typomine.scan.incremental.tree import Tree
from typomine.spans.usage import Usage

_FIELDS = [field.name for field in fields(Finding)]


def _tables(tree: Tree) -> list[NDArray[Any]]:
    return [*tree.usage, tree.flagged.keys, *tree.flagged.proposals]


def write_tree(file: IO[bytes], version: str, tree: Tree) -> None:
    findings = {path: list(map(attrgetter(*_FIELDS), found)) for path, found in tree.findings.items()}
    arrays = [*_tables(tree), *(array for batch in tree.surveys for array in (batch.tally, batch.sightings))]
    with ZipFile(file, "w") as archive:
        archive.writestr("version", version)
        archive.writestr("files", json.dumps([batch.files for batch in tree.surveys]))
        archive.writestr("findings", json.dumps(findings))
        for number, array in enumerate(arrays):
            archive.writestr(str(number), array.tobytes())


def read_tree(file: IO[bytes], version: str) -> Tree:
    """An empty tree if the archive is of another version."""
    with ZipFile(file) as archive:
        if archive.read("version").decode() != version:
            return Tree()
        members: Iterator[bytes] = (archive.read(str(number)) for number in range(len(archive.filelist)))
        keys, spellings, counts, occurrences, *proposals = (
            np.frombuffer(next(members), empty.dtype).reshape(-1, *empty.shape[1:]) for empty in _tables(Tree())
        )
        surveys = [
            Survey(
                [*map(File._make, files)], np.frombuffer(next(members), TALLY), np.frombuffer(next(members), SIGHTING)
            )
            for files in json.loads(archive.read("files"))
        ]
        findings = {path: [*map(_finding, found)] for path, found in json.loads(archive.read("findings")).items()}
    return Tree(surveys, Usage(keys, spellings, counts), FlaggedWords(occurrences, Proposals(*proposals)), findings)


def _finding(values: list[Any]) -> Finding:
    named = dict(zip(_FIELDS, values, strict=True))
    named["suggestions"] = tuple(named["suggestions"])
    return Finding(**named)
