"""Shards on disk: small enough to carry to another machine, and mapped into memory for training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from typomine.model.network.inputs import distinct_styles
from typomine.repositories.writing import replacing_file
from typomine.spans.arrays import Indices, distinct
from typomine.spans.corpus import Corpus
from typomine.spans.reading import Style
from typomine.spans.spellings import keys_of


def _by_use(table: NDArray[Any], rows: Indices) -> tuple[NDArray[Any], Indices]:
    """The same with the commonest entries first, since small numbers compress best. The first stays where it is."""
    uses = np.bincount(rows, minlength=len(table))
    uses[0] = len(rows) + 1
    order = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    rank = np.zeros(len(table), np.min_scalar_type(len(order)))
    rank[order] = np.arange(len(order))
    return table[order], rank.take(rows)


def save_arrays(path: Path, corpus: Corpus, *others: NDArray[Any]) -> None:
    compact = *_by_use(corpus.spellings, corpus.words), *_by_use(*distinct_styles(corpus.style))
    with replacing_file(path) as file:  # a table compresses far better column by column
        np.savez_compressed(file, *compact, *map(np.asfortranarray, others))


def load_arrays(path: Path) -> tuple[Corpus, list[NDArray[Any]]]:
    with np.load(path) as file:
        spellings, words, styles, rows, *others = file.values()
    return Corpus(spellings, words.astype(np.int32), styles.take(rows, axis=0)), list(map(np.ascontiguousarray, others))


def mapped_corpus(shards: Sequence[Path], folder: Path) -> Corpus:
    """The shards as one corpus whose words lie in files of `folder`, so that only its vocabulary takes memory."""
    if not (folder / "spellings.npy").exists():
        folder.mkdir(parents=True, exist_ok=True)
        vocabularies = []
        for shard in shards:
            with np.load(shard) as file:
                vocabularies.append(file[file.files[0]])
        spellings = np.concatenate(vocabularies)
        first, inverse = distinct(keys_of(spellings))
        numbers = np.split(inverse.astype(np.int32), np.cumsum(list(map(len, vocabularies))))
        with (folder / "words").open("wb") as words, (folder / "style").open("wb") as style:
            for shard, renumbered in zip(shards, numbers, strict=False):
                corpus, _ = load_arrays(shard)
                renumbered.take(corpus.words).tofile(words)
                corpus.style.tofile(style)
        with replacing_file(folder / "spellings.npy") as file:  # last, since it marks the others as whole
            np.save(file, spellings[first])
    return Corpus(
        np.load(folder / "spellings.npy"),
        np.asarray(np.memmap(folder / "words", np.int32, "r")),
        np.asarray(np.memmap(folder / "style", np.uint8, "r")).reshape(-1, len(Style)),
    )
