"""The building blocks of the networks. In shapes, V is words, R rows, L their length, D word_size and H hidden_size."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from typomine.model.candidates.proposals import AMOUNTS, CATEGORIES
from typomine.model.network.config import TypomineConfig
from typomine.spans.reading import Style

STYLE_VALUES = 128
CATEGORY_SIZE = 8
MASKED = -1e4  # an attention bias that hides a word


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def summed_rows(table: nn.Embedding, rows: Tensor) -> Tensor:
    if table.training:  # far faster to differentiate, but it exports as a loop
        return functional.embedding_bag(rows.flatten(0, -2), table.weight, mode="sum").view(*rows.shape[:-1], -1)
    summed: Tensor = table(rows).sum(-2)
    return summed


def is_word(styles: Tensor) -> Tensor:
    """Whether each style is a word's, and not that of the break between two paragraphs."""
    return styles[..., Style.SPAN].long() < STYLE_VALUES - 1


def with_neighbours(states: Tensor) -> Tensor:
    """Each of [R, L, size] between the one before and the one after it: [R, L, 3 * size]."""
    padded = functional.pad(states, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], states, padded[:, 2:]], -1)


class Convolution(nn.Linear):
    """A ReLU layer over each of [R, L, size] and its two neighbours."""

    def __init__(self, size: int) -> None:
        super().__init__(3 * size, size)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(with_neighbours(input)).relu()


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    if query.is_cuda:
        # Not cuDNN's kernel, which has known faults on very short rows.
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            return functional.scaled_dot_product_attention(query, key, value, bias)
    # For rows this short, the CPU's fused kernel is several times slower.
    heard: Tensor = (query @ key.transpose(-1, -2) * int(query.shape[-1]) ** -0.5 + bias).softmax(-1) @ value
    return heard


class StyleEmbedding(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(len(Style) * STYLE_VALUES, size)

    def forward(self, style: Tensor) -> Tensor:
        return summed_rows(self.table, style.long() + torch.arange(len(Style), device=style.device) * STYLE_VALUES)


class WordEncoder(nn.Module):
    """A word's vector, from runs of its characters."""

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        self.pieces = nn.Embedding(config.buckets, config.piece_size)
        self.mix = feed_forward(config.piece_size, 2 * config.word_size, config.word_size)
        self.skip = nn.Linear(config.piece_size, config.word_size, bias=False)
        self.norm = nn.LayerNorm(config.word_size)

    def forward(self, pieces: Tensor) -> Tensor:
        summed = summed_rows(self.pieces, pieces)
        vectors: Tensor = self.norm(self.mix(summed) + self.skip(summed))
        return vectors


class Block(nn.Module):
    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.heads, self.head_size = config.num_attention_heads, size // config.num_attention_heads
        self.before_attention, self.before_mix = nn.LayerNorm(size), nn.LayerNorm(size)
        self.query, self.key, self.value, self.out = (nn.Linear(size, size, bias=False) for _ in range(4))
        self.mix = feed_forward(size, config.intermediate_size, size)

    def _by_head(self, states: Tensor) -> Tensor:
        return states.reshape(-1, states.shape[1], self.heads, self.head_size).transpose(1, 2)

    def forward(self, states: Tensor, bias: Tensor, asked: Tensor | None = None) -> Tensor:
        """[R, L, H] from the same, or only the `asked` positions of the rows laid end to end: [asked, H]."""
        normed = self.before_attention(states)
        query, key, value = (self._by_head(project(normed)) for project in (self.query, self.key, self.value))
        heard = attend(query, key, value, bias.to(query.dtype)).transpose(1, 2).flatten(2)
        if asked is not None:
            states, heard = (each.flatten(0, 1).index_select(0, asked) for each in (states, heard))
        states = states + self.out(heard)
        mixed: Tensor = states + self.mix(self.before_mix(states))
        return mixed


class EvidenceEncoder(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.categories = nn.Embedding(CATEGORIES * STYLE_VALUES, CATEGORY_SIZE)
        self.enter = nn.Linear(2 * AMOUNTS + CATEGORIES * CATEGORY_SIZE, size)

    def forward(self, evidence: Tensor) -> Tensor:
        amounts, categories = evidence[:, :AMOUNTS].float(), evidence[:, AMOUNTS:].long()
        categories = self.categories(categories + torch.arange(CATEGORIES, device=evidence.device) * STYLE_VALUES)
        # The second view spreads out the small counts, where none, one and two mean very different things.
        views = [amounts / 8 - 0.75, 2 / (1 + amounts) - 1, categories.flatten(1)]
        encoded: Tensor = self.enter(torch.cat(views, 1))
        return encoded


class Screen(nn.Module):
    """Scores a correction of a rare word by its evidence alone, to choose which words the transformer judges."""

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        self.evidence = EvidenceEncoder(config.screen_size)
        self.score = feed_forward(config.screen_size, config.screen_size // 2, 1)

    def forward(self, evidence: Tensor) -> Tensor:
        logits: Tensor = self.score(self.evidence(evidence).relu())[:, 0]
        return logits
