"""A harvest's text as pretraining shards: English prose, each paragraph once, none from held-out trees."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from typomine.data_pipeline.dataset import SPAN_BY_LABEL, Harvested
from typomine.model.training.data.storage import save_arrays
from typomine.spans.arrays import Keys, distinct, find
from typomine.spans.corpus import Corpus, corpus_of, is_english_prose, paragraph_keys, paragraph_starts
from typomine.spans.decoding import decode
from typomine.spans.positions import with_plain_line_ends
from typomine.spans.reading import Reading, read
from typomine.spans.syntax.layout import Layout

if TYPE_CHECKING:
    from datasets import Dataset

ROWS_AT_ONCE = 20_000


def _readings(tree: Path) -> Iterator[Reading]:
    for path in tree.rglob("*"):
        if path.is_file() and (decoded := decode(path.read_bytes())):
            text = with_plain_line_ends(decoded[0])
            regions = Layout(text, path.name).sentences()
            yield read([text[start:end] for start, end, _ in regions], [span for _, _, span in regions])


def held_out_keys(trees: Sequence[Path]) -> Keys:
    """The paragraphs of trees that a model will be measured on. Vendored copies would otherwise leak them."""
    keys = [paragraph_keys(reading) for tree in trees for reading in _readings(tree) if len(reading)]
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *keys]))


def _read(rows: Mapping[str, Any]) -> Reading:
    return read(rows["text"], [SPAN_BY_LABEL[label] for label in rows["span"]])


def _described(rows: Mapping[str, Any], numbers: list[int]) -> dict[str, Any]:
    """For each paragraph of some rows: its row, its hash, its size, and whether it is English prose."""
    if not len(reading := _read(rows)):
        return {column: [] for column in ("row", "key", "words", "is_prose")}
    starts = paragraph_starts(reading)
    return {
        "row": np.array(numbers)[reading.words.text_of(starts)],
        "key": paragraph_keys(reading).view(np.int64),
        "words": np.diff(starts, append=len(reading)),
        "is_prose": is_english_prose(reading),
    }


def _prose_of(text: "Dataset", seen: Keys, most_words: int) -> tuple[Corpus, Keys]:
    """The paragraphs to learn from, and their hashes. The text stays on disk, and is read a batch at a time."""
    in_batches: dict[str, Any] = {"batched": True, "batch_size": ROWS_AT_ONCE}
    paragraphs = text.map(
        _described, with_indices=True, remove_columns=text.column_names, **in_batches, new_fingerprint="described"
    )
    table = paragraphs.with_format("arrow")[:]
    rows, keys, words, is_prose = (
        np.asarray(table[name]) if len(table) else np.zeros(0, int) for name in ("row", "key", "words", "is_prose")
    )
    keys = keys.view(np.uint64)
    first, _ = distinct(keys)  # in the order of their hashes, which is as good as random
    first = first[(is_prose[first] > 0) & (find(seen, keys[first]) < 0)]
    first = first[np.cumsum(words[first]) <= most_words]
    reading = _read(text.with_format("arrow")[:].take(np.unique(rows[first])).to_pydict())
    return corpus_of(reading, find(keys[first], paragraph_keys(reading)) >= 0)[0], keys[first]


def write_shards(repositories: Iterable[Harvested], held_out: Keys, most_words: int, folder: Path) -> None:
    """One shard for each repository, of at most about `most_words` so that no project sets the tone."""
    folder.mkdir(parents=True, exist_ok=True)
    seen = held_out
    for repository in repositories:
        with TemporaryDirectory(dir=folder.parent) as cache:
            corpus, keys = _prose_of(repository.text(Path(cache)), seen, most_words)
        seen = np.sort(np.concatenate([seen, keys]), kind="stable")
        save_arrays(folder / f"{repository.name}.npz", corpus)
