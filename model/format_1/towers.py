"""The transformer of format 1: one causal tower for each side of a site."""

import torch
from torch import Tensor, nn

from typomine.model.network.config import TypomineConfig
from typomine.model.network.layers import MASKED, Block, StyleEmbedding, is_word


class Tower(nn.Module):
    """Reads towards the site. Each word sees those before it, back to the break that opens its paragraph."""

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        self.style = StyleEmbedding(config.word_size)
        self.enter = nn.Linear(2 * config.word_size, config.hidden_size)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.num_hidden_layers))
        self.norm = nn.LayerNorm(config.hidden_size)
        self.heads = config.num_attention_heads

    def forward(self, words: Tensor, style: Tensor) -> Tensor:
        """The state of each row's last word."""
        present = is_word(style)
        position = torch.arange(words.shape[1], device=words.device)
        distance = position[:, None] - position
        slopes = 2.0 ** -torch.arange(self.heads, device=words.device).mul(1.5)
        paragraph = (~present).long().cumsum(1)
        hidden = (paragraph[:, :, None] != paragraph[:, None]) | (distance < 0)
        bias = torch.where(hidden[:, None], MASKED, -slopes[:, None, None] * distance)

        words = words + self.style(style)
        earlier = torch.cat([words[:, :1] * 0, words[:, :-1]], 1) * present[..., None]
        states = self.enter(torch.cat([words, earlier], -1))
        for block in self.blocks:
            states = block(states, bias)
        normed: Tensor = self.norm(states[:, -1])
        return normed
