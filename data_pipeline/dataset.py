"""Reading a harvest back, one repository at a time."""

import glob
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from typomine.data_pipeline.pairs import FORMAT_VERSION, METADATA
from typomine.errors import TypomineError
from typomine.repositories.sources import Source, parse_sources
from typomine.spans.kinds import Span
from typomine.spans.spellings import SPELLING
from typomine.spans.usage import Count, Usage, merge, usage_from_rows

if TYPE_CHECKING:
    from datasets import Dataset

SPAN_BY_LABEL = {span.label: span for span in Span}


@dataclass(frozen=True)
class Harvested:
    """One repository of a harvest. A source that was a patch has pairs but no text."""

    folder: Path
    name: str

    def file(self, part: str) -> Path:
        return self.folder / part / f"{self.name}.parquet"

    def _table(self, part: str) -> pa.Table | None:
        file = self.file(part)
        if not file.exists():
            return None
        try:
            table = pq.read_table(file)
        except pa.ArrowException as error:
            raise TypomineError(f"{file} is damaged; delete it and its report, and harvest again") from error
        if not METADATA.items() <= (table.schema.metadata or {}).items():
            raise TypomineError(f"{file} is not of a harvest in format {FORMAT_VERSION}")
        return table

    def report(self) -> dict[str, Any]:
        """Empty if there is none."""
        file = self.folder / "reports" / f"{self.name}.json"
        try:
            return dict(json.loads(file.read_bytes())) if file.exists() else {}
        except (ValueError, TypeError) as error:
            raise TypomineError(f"{file} is damaged; harvest that source again") from error

    def pairs(self) -> list[dict[str, Any]]:
        return self._rows("pairs")

    def verdicts(self) -> list[dict[str, Any]]:
        """Those that `typomine labels import` added, each in its paragraph."""
        return self._rows("verdicts")

    def _rows(self, part: str) -> list[dict[str, Any]]:
        table = self._table(part)
        return [] if table is None else list(table.to_pylist())

    def paragraphs(self) -> tuple[list[str], list[Span]]:
        if (table := self._table("text")) is None:
            return [], []
        return table["text"].to_pylist(), [SPAN_BY_LABEL[label] for label in table["span"].to_pylist()]

    def text(self, cache: Path) -> "Dataset":
        """The paragraphs and their spans, mapped into memory from a copy in `cache`."""
        import datasets  # only here, since training from shards must run without it

        datasets.disable_progress_bars()
        if not self.file("text").exists():
            texts, spans = self.paragraphs()
            return datasets.Dataset.from_dict({"text": texts, "span": [span.label for span in spans]})
        return datasets.Dataset.from_parquet(
            glob.escape(str(self.file("text"))), cache_dir=str(cache), columns=["text", "span"]
        )

    def usage(self) -> Usage:
        if (table := self._table("words")) is None:
            return merge([])
        counts = np.stack([table[count.name.lower()].to_numpy() for count in Count], 1)
        return usage_from_rows(np.array(table["word"].to_pylist(), SPELLING), counts)


def repositories_in(folder: Path) -> list[Harvested]:
    names = sorted(path.stem for path in (folder / "reports").glob("*.json"))
    if not names:
        raise TypomineError(f"{folder} holds no harvest; make one with: typomine harvest SOURCE --out {folder}")
    return [Harvested(folder, name) for name in names]


def sources_of(folder: Path, clones: Path | None = None) -> list[Source]:
    """The repositories that a harvest was made from, under the names that they have there."""
    sources = []
    for repository in repositories_in(folder):
        location = str(repository.report().get("source"))
        if Source(location, repository.name).is_url or Path(location).is_dir():
            sources.append(replace(parse_sources([location], clones)[0], name=repository.name))
    return sources
