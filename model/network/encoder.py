"""The bidirectional transformer, which reads rows of words."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.network.config import TypomineConfig
from typomine.model.network.layers import MASKED, Block, StyleEmbedding, is_word, with_neighbours


class Encoder(nn.Module):
    """Each word sees its own paragraph. Half of the heads look to the left and half to the right."""

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        self.style = StyleEmbedding(config.word_size)
        self.enter = nn.Linear(3 * config.word_size, config.hidden_size)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.num_hidden_layers))
        self.norm = nn.LayerNorm(config.hidden_size)
        self.heads = config.num_attention_heads

    def _bias(self, present: Tensor) -> Tensor:
        """[R, heads, L, L]. ALiBi: the further a word, the less it weighs, at a rate of each head's own."""
        position = torch.arange(present.shape[1], device=present.device)
        head = torch.arange(self.heads, device=present.device)[:, None, None]
        distance = (position[:, None] - position) * (1 - 2 * (head % 2))
        by_distance = torch.where(distance < 0, MASKED, -(2.0 ** (-1.5 * (head // 2))) * distance)
        paragraph = (~present).long().cumsum(1) * present
        paragraph = paragraph - (~present).long()  # a break belongs to no paragraph
        return by_distance + (paragraph[:, None, :, None] != paragraph[:, None, None]) * MASKED

    def forward(self, vectors: Tensor, styles: Tensor, rows: Tensor, row_styles: Tensor, asked: Tensor) -> Tensor:
        """The states of the `asked` positions, [asked, H]. `rows` and `row_styles` are [R, L] and index the others."""
        present = is_word(styles)[row_styles]
        words = functional.embedding(rows, vectors) + functional.embedding(row_styles, self.style(styles))
        # Pairing each word with its neighbours spares the attention from having to learn word order.
        states = self.enter(with_neighbours(words * present[..., None]))
        bias = self._bias(present).to(states.dtype)
        states = states.float()
        for block in self.blocks:
            states = block(states, bias, asked) if block is self.blocks[-1] else block(states, bias)
        normed: Tensor = self.norm(states)
        return normed
