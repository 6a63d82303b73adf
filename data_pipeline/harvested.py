"""Reading a harvest back, one repository at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from datasets import Dataset

from typomine.errors import TypomineError
from typomine.spans.kinds import Span
from typomine.spans.spellings import SPELLING
from typomine.spans.usage import Count, Usage, merge, usage_from_rows

SPAN_BY_LABEL = {span.label: span for span in Span}


@dataclass(frozen=True)
class Harvested:
    """One repository of a harvest. A source that was a patch has pairs but no text."""

    folder: Path
    name: str

    def _file(self, part: str) -> Path:
        return self.folder / part / f"{self.name}.parquet"

    def pairs(self) -> list[dict[str, Any]]:
        return Dataset(pq.read_table(self._file("pairs"))).to_list() if self._file("pairs").exists() else []

    def paragraphs(self) -> tuple[list[str], list[Span]]:
        if not self._file("text").exists():
            return [], []
        table = pq.read_table(self._file("text"), columns=["text", "span"])
        return table["text"].to_pylist(), [SPAN_BY_LABEL[label] for label in table["span"].to_pylist()]

    def usage(self) -> Usage:
        if not self._file("words").exists():
            return merge([])
        table = pq.read_table(self._file("words"))
        counts = np.stack([table[count.name.lower()].to_numpy() for count in Count], 1)
        return usage_from_rows(np.array(table["word"].to_pylist(), SPELLING), counts)


def repositories_in(folder: Path) -> list[Harvested]:
    names = sorted(path.stem for path in (folder / "pairs").glob("*.parquet"))
    if not names:
        raise TypomineError(f"{folder} holds no harvest; make one with: typomine harvest SOURCE --out {folder}")
    return [Harvested(folder, name) for name in names]
