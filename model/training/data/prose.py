"""A harvest's text as pretraining shards: English prose, each paragraph once, none from held-out trees."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from typomine.data_pipeline.dataset import Harvested
from typomine.model.training.data.storage import save_arrays
from typomine.spans.arrays import Keys, distinct, find
from typomine.spans.corpus import corpus_of, is_english_prose, paragraph_keys, paragraph_starts
from typomine.spans.decoding import decode
from typomine.spans.positions import with_plain_line_ends
from typomine.spans.reading import Reading, read
from typomine.spans.syntax.layout import Layout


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


def write_shards(repositories: Iterable[Harvested], held_out: Keys, most_words: int, folder: Path) -> None:
    """One shard for each repository, of at most about `most_words` so that no project sets the tone."""
    folder.mkdir(parents=True, exist_ok=True)
    seen = held_out
    for repository in repositories:
        reading = read(*repository.paragraphs())
        keys = paragraph_keys(reading)
        chosen = np.zeros(len(keys), bool)
        first, _ = distinct(keys)  # in the order of their hashes, which is as good as random
        first = first[is_english_prose(reading)[first] & (find(seen, keys[first]) < 0)]
        sizes = np.diff(paragraph_starts(reading), append=len(reading))
        first = first[np.cumsum(sizes[first]) <= most_words]
        chosen[first] = True
        seen = np.sort(np.concatenate([seen, keys[first]]), kind="stable")
        save_arrays(folder / f"{repository.name}.npz", corpus_of(reading, chosen)[0])
