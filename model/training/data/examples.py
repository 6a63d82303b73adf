"""Misspellings to learn from, each with its proposals: real ones, made-up ones, and rare words that stand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from typomine.model.candidates.proposals import Proposals, concatenate
from typomine.model.reader import MISSPELLING_REACH
from typomine.model.training.data.labelled import Origin
from typomine.model.training.data.storage import load_arrays, save_arrays
from typomine.spans.arrays import Bytes, Indices, Mask
from typomine.spans.corpus import Corpus, excerpts, join, within_paragraph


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

    def trimmed(self, reach: int) -> "Examples":
        """The same with only so many words on each side of a site."""
        opens = self.proposals.opens_site
        sites = self.proposals.position[opens]
        corpus, moves = excerpts(self.corpus, *within_paragraph(self.corpus, sites, sites, reach))
        position = (sites + moves)[np.cumsum(opens) - 1].astype(np.int32)
        return self._replace(corpus=corpus, proposals=self.proposals._replace(position=position))

    def save(self, path: Path) -> None:
        save_arrays(path, self.corpus, *self.proposals, self.origin, self.correct)

    @classmethod
    def load(cls, path: Path) -> "Examples":
        corpus, (position, width, right, evidence, origin, correct) = load_arrays(path)
        return cls(corpus, Proposals(position, width, right, evidence), origin, correct)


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


def sampled(parts: Callable[[], Iterable[Examples]], most: Mapping[Origin, int], seed: int) -> Examples:
    """The parts together, with about `most` sites of each origin that it names. They are gone through twice."""
    sites = sum(np.bincount(part.origin[part.proposals.opens_site], minlength=len(Origin)) for part in parts())
    shares, random, kept = (
        np.array([most.get(origin, np.inf) for origin in Origin]) / np.maximum(sites, 1),
        np.random.default_rng(seed),
        [],
    )
    for part in parts():
        lots = random.random(part.sites)[np.cumsum(part.proposals.opens_site) - 1]
        kept.append(part.take(np.flatnonzero(lots < shares[part.origin])).trimmed(MISSPELLING_REACH))
    return merged(kept)
