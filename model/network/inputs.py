"""Sites of a corpus as the transformer's inputs. Training and scanning both go through here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from typomine.model.candidates.evidence import WINDOW, first_and_last
from typomine.model.candidates.proposals import Proposals
from typomine.model.network.characters import pieces_of
from typomine.spans.arrays import Indices, Mask, distinct
from typomine.spans.corpus import Corpus
from typomine.spans.spellings import keys_of


def windows(position: Indices, width: Indices) -> Indices:
    """The places to the left and to the right of each site, [sites, 2, WINDOW], each ending next to it."""
    away = np.arange(WINDOW, 0, -1)
    return np.stack([position[:, None] - away, (position + width - 1)[:, None] + away], 1)


def judge_inputs(corpus: Corpus, proposals: Proposals, buckets: int, opens_site: Mask) -> dict[str, NDArray[Any]]:
    position, width, right, evidence = proposals
    around = windows(position[opens_site], width[opens_site])
    sides = corpus.words.take(around, mode="clip")
    written = corpus.words[np.stack([position, position + width - 1])] * (width > 0)
    spellings = np.concatenate([corpus.spellings[np.append(sides, written)], *first_and_last(right)])
    first, words = distinct(keys_of(spellings))
    return {
        "pieces": pieces_of(spellings[first], buckets),
        "sides": words[: sides.size].reshape(sides.shape),
        "style": corpus.style.take(around, axis=0, mode="clip").astype(np.int64),
        "sites": np.cumsum(opens_site) - 1,
        "phrases": words[sides.size :].reshape(4, -1).T.copy(),
        "evidence": evidence,
    }
