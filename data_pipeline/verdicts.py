"""Verdicts on findings. Their file holds no passage of text; importing them finds each one's paragraph in its clone."""

import csv
import gzip
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from typomine.data_pipeline.mining.miner import CONTEXT_CHARACTERS
from typomine.data_pipeline.pairs import METADATA, SCHEMA
from typomine.data_pipeline.snapshot import storable
from typomine.errors import TypomineError
from typomine.repositories.clones import open_history
from typomine.repositories.git import OBJECT_NAME, files_of, read_blobs
from typomine.repositories.sources import Source
from typomine.repositories.writing import replacing_file
from typomine.spans.decoding import decode
from typomine.spans.positions import with_plain_line_ends
from typomine.spans.syntax.layout import Layout

VERDICTS = ("mistake", "right")
_FORMULA, _ESCAPE = re.compile(r"^(?='*[-=+@\t\r])"), re.compile(r"^'(?='*[-=+@\t\r])")
_SCHEMA = pa.schema(
    [*(SCHEMA.field(name) for name in ("wrong", "right", "before", "offset", "span")), ("is_mistake", pa.bool_())]
)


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
    def place(self) -> tuple[object, ...]:
        return self[:6]

    @property
    def name(self) -> str:
        """The repository's name in a harvest."""
        return self.repository.replace("/", "+")


def read_verdicts(file: Path) -> list[Verdict]:
    """The rows that have a verdict. Further columns are ignored, and a `.gz` file is unpacked."""
    try:
        data = file.read_bytes()
        text = (decode(gzip.decompress(data) if file.suffix == ".gz" else data) or [""])[0]
        header, *rows = [*csv.reader(io.StringIO(with_plain_line_ends(text).lstrip() + "\n"), delimiter="\t")]
    except (OSError, EOFError, csv.Error) as error:
        raise TypomineError(f"cannot read {file}: {error}") from error
    names = [name.strip().lower() for name in header]
    if not set(Verdict._fields) <= set(names):
        raise TypomineError(f"{file} must have the tab-separated columns: {' '.join(Verdict._fields)}")
    verdicts = []
    for number, row in enumerate(rows, 2):
        cells = defaultdict(str, zip(names, (_ESCAPE.sub("", cell) for cell in row), strict=False))
        if cells["verdict"].strip():
            if (verdict := _parsed(cells)) is None:
                raise TypomineError(f"row {number} of {file} needs a commit, a line, a column, and mistake or right")
            verdicts.append(verdict)
    return verdicts


def write_table(rows: Iterable[Iterable[object]], file: Path) -> None:
    """A spreadsheet would run a cell that begins like a formula, so such a cell gets an apostrophe before it."""
    text = io.StringIO()
    cells = ([_FORMULA.sub("'", storable(str(cell))) for cell in row] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    data = text.getvalue().encode()
    with replacing_file(file) as unfinished:
        unfinished.write(gzip.compress(data, mtime=0) if file.suffix == ".gz" else data)


def write_verdicts(verdicts: Iterable[Verdict], file: Path) -> list[Verdict]:
    """In order, and of two verdicts on one finding only the later. Returns those."""
    kept = sorted({each.place: each for each in verdicts}.values())
    write_table([Verdict._fields, *kept], file)
    return kept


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
    before = len(list(takewhile(lambda pair: pair[0].lower() == pair[1].lower(), zip(written, meant, strict=False))))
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


def _passages(verdicts: list[Verdict], git_dir: Path) -> Iterator[dict[str, Any]]:
    by_file: dict[str, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    for verdict in verdicts:
        by_file[verdict.commit][verdict.path].append(verdict)
    for commit, paths in by_file.items():
        blobs = {path.decode(errors="replace"): blob for path, blob in files_of(git_dir, commit).items()}
        for batch in read_blobs(git_dir, [(path, blob) for path in paths if (blob := blobs.get(path))]):
            for path, content in batch:
                if decoded := decode(content):
                    yield from _in_paragraphs(paths[path], path, storable(with_plain_line_ends(decoded[0])))


def import_verdicts(verdicts: Iterable[Verdict], sources: Iterable[Source], harvest: Path) -> int:
    """Set the verdicts of those sources of a harvest that have any, and count those that were found in their files.

    Of two verdicts on one finding, the later holds.
    """
    by_name: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in {each.place: each for each in verdicts}.values():
        by_name[verdict.name].append(verdict)
    found = 0
    (harvest / "verdicts").mkdir(exist_ok=True)
    for source in (source for source in sources if source.name in by_name):
        own, target = by_name[source.name], harvest / "verdicts" / f"{source.name}.parquet"
        metadata = METADATA | {b"verdicts": hashlib.sha256(repr(own).encode()).hexdigest().encode()}
        with suppress(OSError, pa.ArrowException):
            if metadata.items() <= (pq.read_schema(target).metadata or {}).items():
                found += pq.read_metadata(target).num_rows
                continue
        with open_history(source) as (git_dir, _):
            rows = list(_passages(own, git_dir))
        with replacing_file(target) as file:
            pq.write_table(pa.Table.from_pylist(rows, _SCHEMA.with_metadata(metadata)), file, compression="zstd")
        found += len(rows)
    return found
