"""Sites to learn from: real fixes, made-up mistakes, and text as its maintainers left it."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from typomine.model.candidates.proposals import Proposals, concatenate
from typomine.model.network.inputs import windows
from typomine.repositories.writing import replacing_file
from typomine.spans.arrays import Bytes, Indices, Keys, Mask, combine
from typomine.spans.corpus import Corpus, join
from typomine.spans.spellings import keys_of


class Origin(IntEnum):
    UNLABELLED = 0  # nobody has fixed it, which makes it likely to be right but not certain
    FIXED = 1
    SYNTHETIC = 2
    REVIEWED_RIGHT = 3
    REVIEWED_WRONG = 4


class Examples(NamedTuple):
    corpus: Corpus
    proposals: Proposals
    origin: Bytes  # like `correct`, one for each proposal
    correct: Mask

    @property
    def sites(self) -> int:
        return int(np.count_nonzero(self.proposals.opens_site))

    def take(self, rows: Indices) -> "Examples":
        return Examples(self.corpus, self.proposals.take(rows), self.origin[rows], self.correct[rows])

    def trimmed(self) -> "Examples":
        """The same without the words that no site can see."""
        position, width = self.proposals.position, self.proposals.width
        opens = self.proposals.opens_site
        seen = np.zeros(len(self.corpus.words), bool)
        seen[windows(position[opens], width[opens]).clip(0, len(seen) - 1)] = True
        seen[position] = seen[position + width - 1] = seen[0] = seen[-1] = True
        used, words = np.unique(self.corpus.words[seen], return_inverse=True)
        corpus = Corpus(self.corpus.spellings[used], words.astype(np.int32), self.corpus.style[seen])
        return self._replace(corpus=corpus, proposals=self.proposals._replace(position=np.cumsum(seen)[position] - 1))

    def site_keys(self) -> Keys:
        """A name for each proposal's site that holds from one preparation to the next, and quotes no text."""
        word_keys, position = keys_of(self.corpus.spellings), self.proposals.position
        keys: Keys = self.proposals.width.astype(np.uint64)
        for step in (-1, 1):
            inside = np.ones(len(position), bool)
            for distance in range(4):
                words = self.corpus.words.take(position + step * distance, mode="clip")
                inside &= words > 0
                keys = combine(keys, word_keys[words] * inside)
        return keys

    def save(self, path: Path) -> None:
        with replacing_file(path) as file:
            np.savez_compressed(file, *self.corpus, *self.proposals, self.origin, self.correct)

    @classmethod
    def load(cls, path: Path) -> "Examples":
        with np.load(path) as file:
            arrays = list(file.values())
        return cls(Corpus(*arrays[:3]), Proposals(*arrays[3:7]), *arrays[7:])


def merged(parts: Sequence[Examples]) -> Examples:
    offsets = np.cumsum([0, *(len(part.corpus.words) for part in parts)])
    moved = [
        part.proposals._replace(position=part.proposals.position + at) for part, at in zip(parts, offsets, strict=False)
    ]
    return Examples(
        join(part.corpus for part in parts),
        concatenate(moved),
        np.concatenate([part.origin for part in parts]),
        np.concatenate([part.correct for part in parts]),
    )


def examples_in(shards: Path) -> Examples:
    return merged([Examples.load(path) for path in sorted((shards / "examples").glob("*.npz"))])
