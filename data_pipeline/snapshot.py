"""The text of one commit: its prose for pretraining, and how it uses each word."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from typomine.data_pipeline.dictionary import levels
from typomine.repositories.git import files_of, read_blobs
from typomine.spans.arrays import Keys, distinct, find
from typomine.spans.decoding import decode
from typomine.spans.kinds import Span
from typomine.spans.positions import with_plain_line_ends
from typomine.spans.spellings import keys_of, spell
from typomine.spans.syntax.languages import is_checked
from typomine.spans.syntax.layout import Layout
from typomine.spans.usage import Count, Usage, merge, usage_by_text
from typomine.spans.words import split_words

LARGEST_FILE = 1 << 20
LONGEST_PARAGRAPH = 4000
EVERYDAY = 35  # the dictionary size whose words need no example
STRAY_BYTE = re.compile("[\ud800-\udfff]")


def _texts(git_dir: Path, blobs: list[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """The paths and texts of these files, in batches."""
    for batch in read_blobs(git_dir, blobs):
        files = []
        for path, content in batch:
            if len(content) <= LARGEST_FILE and (decoded := decode(content)):
                files.append((path, storable(with_plain_line_ends(decoded[0]))))
        yield files


def storable(text: str) -> str:
    """Parquet holds only valid UTF-8, so each stray byte becomes one accented letter."""
    return text if text.isascii() else STRAY_BYTE.sub("é", text)


@cache
def _everyday_keys() -> Keys:
    return np.sort(keys_of(spell(word for word, level in levels().items() if level <= EVERYDAY)))


def snapshot_tables(git_dir: Path, commit: str) -> tuple[dict[str, pa.Table], int]:
    """A commit's distinct paragraphs as `text` and word counts as `words`, and how many of its files the clone lacks.

    The text also holds the first line of code that uses each uncommon word, as an example of what not to report.
    """
    paragraphs: dict[str, tuple[str, str]] = {}
    usages: list[Usage] = []
    seen: set[int] = set()
    listed = ((path.decode(errors="replace"), blob) for path, blob in files_of(git_dir, commit).items())
    wanted = [(path, blob) for path, blob in listed if is_checked(path)]
    held = [(path, blob) for path, blob in wanted if blob]
    for files in _texts(git_dir, held):
        layouts = [Layout(text, path) for path, text in files]
        for (path, text), layout in zip(files, layouts, strict=True):
            for start, end, span in layout.paragraphs():
                paragraphs.setdefault(text[start:end][:LONGEST_PARAGRAPH].strip(), (span.label, path))
        words = split_words([text for _, text in files])
        usage = merge([usage_by_text(words)])
        usages = [*usages, usage] if len(usages) < 20 else [merge([*usages, usage])]

        first, _ = distinct(words.keys)
        first = first[(find(usage.keys, words.keys[first]) >= 0) & (find(_everyday_keys(), words.keys[first]) < 0)]
        owners = words.text_of(first)
        offsets = words.starts[first] - words.text_starts[owners]
        for key, owner, offset in zip(words.keys[first].tolist(), owners.tolist(), offsets.tolist(), strict=True):
            if key not in seen:
                seen.add(key)
                (start, end, span), (path, text) = layouts[owner].at(offset), files[owner]
                if span in (Span.CODE, Span.STRING):
                    paragraphs.setdefault(text[start:end].strip(), (span.label, path))

    usage = merge(usages)
    counts = {count.name.lower(): usage.counts[:, count] for count in Count}
    word_table = pa.table({"word": pa.array(usage.spellings.tolist(), pa.binary()), **counts})
    columns = {
        "text": list(paragraphs),
        "span": [span for span, _ in paragraphs.values()],
        "path": [path for _, path in paragraphs.values()],
    }
    text_table = pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})
    return {"text": text_table, "words": word_table}, len(wanted) - len(held)
