"""The gate: a small convolutional network that guesses where the transformer would find a mistake of context."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.network.config import TypomineConfig
from typomine.model.network.inputs import GATE_COUNTS
from typomine.model.network.layers import Convolution, StyleEmbedding, is_word, summed_rows


class Residuals(nn.ModuleList):
    """Convolutions that each add to the states. Breaks are zeroed, so nothing crosses into the next paragraph."""

    def forward(self, states: Tensor, is_present: Tensor, row_styles: Tensor) -> Tensor:
        """`is_present` is for each style."""
        present = functional.embedding(row_styles, is_present.float()[:, None])
        for layer in self:
            states = states * present
            states = states + layer(states)
        return states


class Gate(nn.Module):
    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        size = config.gate_size
        self.pieces, self.style = nn.Embedding(config.gate_buckets, size), StyleEmbedding(size)
        self.counts = nn.Linear(GATE_COUNTS, size)
        self.layers = Residuals(Convolution(size) for _ in range(config.gate_layers))
        self.score = nn.Linear(size, 1)

    def forward(self, pieces: Tensor, styles: Tensor, rows: Tensor, row_styles: Tensor, counts: Tensor) -> Tensor:
        """For each of [R, L], the log-odds of a mistake in the word or just before it."""
        # Whatever can be is added to the small tables, since each pass over the positions costs as much as a layer.
        vectors, by_style = summed_rows(self.pieces, pieces), self.style(styles) + self.counts.bias
        states = functional.embedding(rows, vectors) + functional.embedding(row_styles, by_style)
        counted = torch.addmm(states.flatten(0, 1), counts.flatten(0, 1).float(), self.counts.weight.T / 8)
        logits: Tensor = self.score(self.layers(counted.view_as(states), is_word(styles), row_styles))[..., 0]
        return logits
