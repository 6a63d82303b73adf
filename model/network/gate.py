"""The gate: a small convolutional network that guesses where the transformer would find a mistake of context."""

from torch import Tensor, nn
from torch.nn import functional

from typomine.model.network.config import TypomineConfig
from typomine.model.network.inputs import GATE_COUNTS
from typomine.model.network.layers import Convolution, StyleEmbedding, is_word, summed_rows


class Gate(nn.Module):
    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        size = config.gate_size
        self.pieces, self.style = nn.Embedding(config.gate_buckets, size), StyleEmbedding(size)
        self.counts = nn.Linear(GATE_COUNTS, size)
        self.layers = nn.ModuleList(Convolution(size) for _ in range(config.gate_layers))
        self.score = nn.Linear(size, 1)

    def forward(self, pieces: Tensor, styles: Tensor, rows: Tensor, row_styles: Tensor, counts: Tensor) -> Tensor:
        """For each of [R, L], the log-odds of a mistake in the word or just before it."""
        vectors = summed_rows(self.pieces, pieces)
        present = functional.embedding(row_styles, is_word(styles).float()[:, None])
        states = functional.embedding(rows, vectors) + functional.embedding(row_styles, self.style(styles))
        states = states + self.counts(counts.float() / 8)
        for layer in self.layers:
            states = states * present  # so that nothing crosses from one paragraph to the next
            states = states + layer(states)
        logits: Tensor = self.score(states)[..., 0]
        return logits
