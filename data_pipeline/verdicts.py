"""Verdicts on findings. Their file holds no passage of text; importing them finds each one's paragraph in its clone."""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from typomine.data_pipeline.mining.miner import CONTEXT_CHARACTERS
from typomine.data_pipeline.pairs import METADATA
from typomine.data_pipeline.snapshot import storable
from typomine.errors import TypomineError
from typomine.repositories.git import OBJECT_NAME, files_of, read_blobs
from typomine.repositories.writing import replacing_file
from typomine.spans.decoding import decode
from typomine.spans.positions import with_plain_line_ends
from typomine.spans.syntax.layout import Layout

VERDICTS = ("mistake", "right")


class Verdict(NamedTuple):
    repository: str  # owner/name, or a clone's name
    commit: str
    path: str
    line: int
    column: int
    word: str  # as in a finding; empty for a gap
    suggestion: str  # empty where none was recorded
    verdict: str  # `mistake` or `right`, of the text as it stands
    labeller: str  # `model` marks it as model-labelled

    @property
    def name(self) -> str:
        """The repository's name in a harvest."""
        return self.repository.replace("/", "+")


def read_verdicts(file: Path) -> list[Verdict]:
    """The rows that have a verdict. Further columns are ignored, and a `.gz` file is unpacked."""
    try:
        data = file.read_bytes()
        text = (decode(gzip.decompress(data) if file.suffix == ".gz" else data) or [""])[0]
        header, *rows = [*csv.reader(with_plain_line_ends(text).lstrip().split("\n"), delimiter="\t")]
    except (OSError, EOFError, csv.Error) as error:
        raise TypomineError(f"cannot read {file}: {error}") from error
    names = [name.strip().lower() for name in header]
    if not set(Verdict._fields) <= set(names):
        raise TypomineError(f"{file} must have the tab-separated columns: {' '.join(Verdict._fields)}")
    verdicts = []
    for number, row in enumerate(rows, 2):
        cells = defaultdict(str, zip(names, row, strict=False))
        if cells["verdict"].strip():
            if (verdict := _parsed(cells)) is None:
                raise TypomineError(f"row {number} of {file} needs a commit, a line, a column, and mistake or right")
            verdicts.append(verdict)
    return verdicts


def _parsed(cells: dict[str, str]) -> Verdict | None:
    repository, commit, line, column, verdict, labeller = (
        cells[name].strip() for name in ("repository", "commit", "line", "column", "verdict", "labeller")
    )
    has_place = re.fullmatch(OBJECT_NAME, commit.lower()) and re.fullmatch(
        r"[1-9]\d{0,9} [1-9]\d{0,9}", f"{line} {column}"
    )
    if not has_place or verdict.lower() not in VERDICTS:
        return None
    place = commit.lower(), cells["path"], int(line), int(column)
    return Verdict(repository, *place, cells["word"], cells["suggestion"], verdict.lower(), labeller)


def _site(word: str, suggestion: str) -> tuple[int, str, str]:
    """A finding takes in a neighbour to add or drop a word. This is the part that differs, with its offset."""
    written, meant = word.split(" "), suggestion.split(" ")
    if not suggestion or len(written) == len(meant) == 1:
        return 0, word, suggestion
    before = len(commonprefix([word.lower().split(" "), suggestion.lower().split(" ")]))
    written, meant, offset = written[before:], meant[before:], sum(len(each) + 1 for each in written[:before])
    while written and meant and written[-1].lower() == meant[-1].lower():
        written, meant = written[:-1], meant[:-1]
    return offset, " ".join(written), " ".join(meant)


def _in_paragraphs(verdicts: list[Verdict], path: str, text: str) -> Iterator[dict[str, Any]]:
    layout, line_starts = Layout(text, path), [0, *(end.end() for end in re.finditer("\n", text))]
    for verdict in verdicts:
        start = line_starts[min(verdict.line, len(line_starts)) - 1] + verdict.column - 1
        if verdict.line <= len(line_starts) and start < len(text) and text.startswith(verdict.word, start):
            offset, wrong, right = _site(verdict.word, verdict.suggestion)
            first, last, span = layout.at(start)
            first = max(first, start - CONTEXT_CHARACTERS)
            site = {"wrong": wrong, "right": right, "before": text[first:last], "offset": start + offset - first}
            yield site | {"span": span.label, "is_mistake": verdict.verdict == "mistake"}


def write_passages(verdicts: Iterable[Verdict], git_dir: Path, target: Path) -> int:
    """Save the verdicts of one repository in their paragraphs, and count them. A later verdict replaces an earlier."""
    by_file: dict[str, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    for verdict in {each[:6]: each for each in verdicts}.values():
        by_file[verdict.commit][verdict.path].append(verdict)
    rows: list[dict[str, Any]] = []
    for commit, paths in by_file.items():
        blobs = {path.decode(errors="replace"): blob for path, blob in files_of(git_dir, commit).items()}
        for batch in read_blobs(git_dir, [(path, blob) for path in paths if (blob := blobs.get(path))]):
            for path, content in batch:
                if decoded := decode(content):
                    rows += _in_paragraphs(paths[path], path, storable(with_plain_line_ends(decoded[0])))
    if rows:
        with replacing_file(target) as file:
            pq.write_table(pa.Table.from_pylist(rows, metadata=METADATA), file, compression="zstd")
    return len(rows)
