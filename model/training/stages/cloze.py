"""Pretraining: tell each word of clean prose from its two sides, and tell when a hole should stay empty."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.network.characters import pieces_of
from typomine.model.network.transformer import TypomineModel
from typomine.spans.corpus import Corpus
from typomine.spans.reading import Gap, Style

ROW = 32
EMPTY_HOLE_EVERY = 8
SELF_NORMALISING = 0.02  # pulls scores towards log-probabilities, since a scan never sums over all words


def cloze_batch(corpus: Corpus, words: int, buckets: int, random: np.random.Generator) -> dict[str, Tensor]:
    """Rows are cut from one stream of paragraphs, so none is padded. Word 0 is the empty word."""
    positions = random.integers(len(corpus.words) - ROW, size=(max(words // ROW, 1), 1)) + np.arange(ROW)
    distinct, rows = np.unique(np.append([0], corpus.words[positions]), return_inverse=True)
    return {
        "pieces": torch.from_numpy(pieces_of(corpus.spellings[distinct], buckets)),
        "rows": torch.from_numpy(rows[1:].reshape(positions.shape)),
        "style": torch.from_numpy(corpus.style[positions]).long(),
    }


class Cloze(nn.Module):
    def __init__(self, network: TypomineModel) -> None:
        super().__init__()
        self.network = network

    def holes(self, words: Tensor, style: Tensor) -> Tensor:
        """What each hole asks for: first those left by a word, then some between two words."""
        left = self.network.left(words, style)
        right = self.network.right(words.flip(1), style.flip(1)).flip(1)
        filled = torch.cat([left[:, :-2], right[:, 2:]], -1)
        empty = torch.cat([left[:, 3:-1:EMPTY_HOLE_EVERY], right[:, 4::EMPTY_HOLE_EVERY]], -1)
        asked: Tensor = self.network.hole(torch.cat([filled, empty], 1))
        return asked

    def forward(self, pieces: Tensor, rows: Tensor, style: Tensor) -> Tensor:
        vectors = self.network.words(pieces)
        asked = self.holes(functional.embedding(rows, vectors), style)
        spaced = style[:, 4::EMPTY_HOLE_EVERY, Style.GAP_BEFORE] == Gap.SPACE
        answers = torch.cat([rows[:, 1:-1], torch.zeros_like(spaced, dtype=torch.long)], 1)
        counted = torch.cat([rows[:, 1:-1] > 0, spaced], 1)
        asked, answers, fillers = asked[counted], answers[counted], self.network.filler(vectors)
        losses = functional.cross_entropy(asked @ fillers.T, answers, reduction="none")
        # A hole's normaliser is its answer's score plus its loss.
        normalisers = (asked * functional.embedding(answers, fillers)).sum(-1) + losses
        return (losses + SELF_NORMALISING * normalisers.square()).mean()
