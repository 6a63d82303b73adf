"""The transformer. It reads the words on both sides of a hole, and says how well any word would fill it."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedConfig, PreTrainedModel

from typomine.model.candidates.proposals import AMOUNTS, CATEGORIES
from typomine.spans.reading import Style

STYLE_VALUES = 128
CATEGORY_SIZE = 8
DROPOUT = 0.1


class TypomineConfig(PreTrainedConfig):
    model_type = "typomine"

    buckets: int = 32768
    piece_size: int = 96
    word_size: int = 128
    hidden_size: int = 128
    num_hidden_layers: int = 3
    num_attention_heads: int = 4
    intermediate_size: int = 256
    screen_size: int = 96
    judge_size: int = 192


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def summed_rows(table: nn.Embedding, rows: Tensor) -> Tensor:
    if table.training:  # far faster to differentiate, but it exports as a loop
        return functional.embedding_bag(rows.flatten(0, -2), table.weight, mode="sum").view(*rows.shape[:-1], -1)
    summed: Tensor = table(rows).sum(-2)
    return summed


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    if query.is_cuda:
        return functional.scaled_dot_product_attention(query, key, value, bias)
    # For rows this short, the CPU's fused kernel is several times slower.
    heard: Tensor = (query @ key.transpose(-1, -2) * int(query.shape[-1]) ** -0.5 + bias).softmax(-1) @ value
    return heard


class StyleEmbedding(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(len(Style) * STYLE_VALUES, size)

    def forward(self, style: Tensor) -> Tensor:
        return summed_rows(self.table, style + torch.arange(len(Style), device=style.device) * STYLE_VALUES)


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

    def forward(self, states: Tensor, bias: Tensor, first: int) -> Tensor:
        """The new states from position `first` on."""
        normed = self.before_attention(states)
        query, key, value = map(self._by_head, (self.query(normed[:, first:]), self.key(normed), self.value(normed)))
        heard = attend(query, key, value, bias[:, :, first:].to(query.dtype))
        states = states[:, first:] + self.out(heard.transpose(1, 2).flatten(2))
        mixed: Tensor = states + self.mix(self.before_mix(states))
        return mixed


class Tower(nn.Module):
    """Reads towards the hole. Each word sees those before it, back to the break that opens its paragraph."""

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        self.style = StyleEmbedding(config.word_size)
        self.enter = nn.Linear(2 * config.word_size, config.hidden_size)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.num_hidden_layers))
        self.norm = nn.LayerNorm(config.hidden_size)
        self.heads = config.num_attention_heads

    def forward(self, words: Tensor, style: Tensor, *, last_only: bool = False) -> Tensor:
        is_word = style[..., Style.SPAN] < STYLE_VALUES - 1
        length = words.shape[1]
        position = torch.arange(length, device=words.device)
        distance = position[:, None] - position
        slopes = 2.0 ** -torch.arange(self.heads, device=words.device).mul(1.5)  # ALiBi: nearer words weigh more
        paragraph = (~is_word).long().cumsum(1)
        hidden = (paragraph[:, :, None] != paragraph[:, None]) | (distance < 0)
        bias = torch.where(hidden[:, None], -1e4, -slopes[:, None, None] * distance)

        words = words + self.style(style)
        # Pairing each word with the one before spares the attention from having to learn word order.
        earlier = torch.cat([words[:, :1] * 0, words[:, :-1]], 1) * is_word[..., None]
        states = self.enter(torch.cat([words, earlier], -1))
        for block in self.blocks:
            states = block(states, bias, -1 if last_only and block is self.blocks[-1] else 0)
        normed: Tensor = self.norm(states)
        return normed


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
    """Scores a proposal by its evidence alone, to choose where the transformer looks."""

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__()
        self.evidence = EvidenceEncoder(config.screen_size)
        self.score = feed_forward(config.screen_size, config.screen_size // 2, 1)

    def forward(self, evidence: Tensor) -> Tensor:
        logits: Tensor = self.score(self.evidence(evidence).relu())[:, 0]
        return logits


class TypomineModel(PreTrainedModel):
    config: TypomineConfig
    config_class = TypomineConfig

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__(config)
        self.words = WordEncoder(config)
        self.left, self.right = Tower(config), Tower(config)
        self.hole = feed_forward(2 * config.hidden_size, 2 * config.hidden_size, config.word_size)
        self.filler = nn.Linear(config.word_size, config.word_size)
        self.screen = Screen(config)
        # The judge's head. Stored weights go by these names: `place` reads the context, and `verdict` gives the logit.
        self.evidence = EvidenceEncoder(config.judge_size)
        self.place = nn.Linear(2 * config.hidden_size + config.word_size, config.judge_size)
        self.change = nn.Linear(2 * config.word_size, config.judge_size)
        self.fits = nn.Linear(6, config.judge_size)
        self.verdict = feed_forward(config.judge_size, config.judge_size // 2, 1)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(
        self, pieces: Tensor, sides: Tensor, style: Tensor, sites: Tensor, phrases: Tensor, evidence: Tensor
    ) -> Tensor:
        """The log-odds of each proposal against the words as written.

        pieces: [words, PIECES], the distinct words, which `sides` and `phrases` index
        sides, style: [sites, 2, WINDOW], the words to the left and to the right, each ending next to the site
        sites, evidence: [proposals], the site of each proposal and what is known about it
        phrases: [proposals, 4], the first and last word as written, then as proposed
        """
        vectors = self.words(pieces)
        around = functional.embedding(sides, vectors)
        towers = enumerate((self.left, self.right))
        context = torch.cat([tower(around[:, n], style[:, n], last_only=True)[:, 0] for n, tower in towers], -1)
        asked = functional.embedding(sites, self.hole(context))
        context, words = functional.embedding(sites, context), functional.embedding(phrases, vectors)
        matches = asked[:, None] * functional.embedding(phrases, self.filler(vectors))
        fits = matches.sum(-1)
        hidden = (
            self.evidence(evidence)
            + self.fits(torch.cat([fits / 4 + 1.5, (fits[:, 2:] - fits[:, :2]) / 2], -1))
            + self.place(self._dropped(torch.cat([context, words[:, 0]], -1)))
            + self.change(self._dropped(torch.cat([words[:, 2] - words[:, 0], matches[:, 2] - matches[:, 0]], -1)))
        )
        logits: Tensor = self.verdict(hidden.relu())[:, 0]
        return logits

    def _dropped(self, features: Tensor) -> Tensor:
        return functional.dropout(features, DROPOUT, self.training) / 2

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.1)
        elif isinstance(module, nn.Linear | nn.LayerNorm):
            module.reset_parameters()
