"""The whole network. Each of the parts that `runtime.GRAPHS` names is exported, and run, on its own."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.models.auto import AutoConfig, AutoModel

from typomine.model.candidates.in_context import FILLERS
from typomine.model.format_1.towers import Tower
from typomine.model.network.config import TypomineConfig
from typomine.model.network.encoder import Encoder
from typomine.model.network.gate import Gate
from typomine.model.network.layers import EvidenceEncoder, Screen, WordEncoder, feed_forward

DROPOUT = 0.1
# "These file" is surely wrong, though either word may be at fault. So the odds that the mistake is in a neighbour
# count against an option only in part: by this factor, as a logarithm.
BLAME_ELSEWHERE = -2.0


def less_blame(ratios: Tensor, nearby: Tensor) -> Tensor:
    """`nearby` is [A, 2]: the log-odds of a mistake close to each word, and to the gap before it, but not in it."""
    blame = functional.softplus(nearby + BLAME_ELSEWHERE)
    return torch.cat([ratios[:, :FILLERS] - blame[:, :1], ratios[:, FILLERS:] - blame[:, 1:]], 1)


class TypomineModel(PreTrainedModel):
    """In shapes, V is words, A the positions asked about, P proposals, D word_size and H hidden_size."""

    config: TypomineConfig
    config_class = TypomineConfig

    def __init__(self, config: TypomineConfig) -> None:
        super().__init__(config)
        word, state = config.word_size, config.hidden_size * (1 if config.bidirectional else 2)
        self.words = WordEncoder(config)
        self.filler = nn.Linear(word, word)  # a word, as a candidate for a position
        self.screen = Screen(config)
        self.hole: nn.Module  # what a position asks for
        if config.bidirectional:
            self.encoder, self.gate = Encoder(config), Gate(config)
            self.hole, self.gap, self.join = (nn.Linear(state, word) for _ in range(3))
            self.repeat, self.nearby = nn.Linear(state, 1), nn.Linear(state, 2)
        else:
            self.left, self.right = Tower(config), Tower(config)
            self.hole = feed_forward(state, state, word)
        # The head for misspellings. Stored weights go by these names: `place` reads the context, `verdict` decides.
        self.evidence = EvidenceEncoder(config.judge_size)
        self.place = nn.Linear(state + word, config.judge_size)
        self.change = nn.Linear(2 * word, config.judge_size)
        self.fits = nn.Linear(6, config.judge_size)
        self.verdict = feed_forward(config.judge_size, config.judge_size // 2, 1)
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(self, pieces: Tensor, styles: Tensor, rows: Tensor, row_styles: Tensor, asked: Tensor) -> Tensor:
        """The states of the `asked` positions, [A, H]. `inputs.py` makes the arguments."""
        states: Tensor = self.encoder(self.words(pieces), styles, rows, row_styles, asked)
        return states

    def edits(self, states: Tensor, *words: Tensor, **named_words: Tensor) -> Tensor:
        """The log-odds of each of `Options` before its prior, [A, options]. The arguments are those of `ratios`."""
        return less_blame(self.ratios(states, *words, **named_words), self.nearby(states))

    def ratios(
        self, states: Tensor, vectors: Tensor, written: Tensor, confusions: Tensor, joined: Tensor, fillers: Tensor
    ) -> Tensor:
        """The logarithm of how much likelier each of `Options` makes the sentence, [A, options]."""
        candidates = self.filler(vectors)
        own = candidates[: confusions.shape[0], None]
        changes = functional.embedding(confusions, candidates) - own  # [words written, confusions, D]
        changes = functional.embedding(written, changes.flatten(1)).view(-1, confusions.shape[1], changes.shape[2])
        return torch.cat(
            [
                (self.hole(states)[:, None] * changes).sum(-1, dtype=changes.dtype),
                self.repeat(states),
                (self.join(states) * functional.embedding(joined, candidates)).sum(-1, True, dtype=changes.dtype),
                self.gap(states) @ (functional.embedding(fillers, candidates) - candidates[:1]).T,
            ],
            1,
        )

    def judge(self, states: Tensor, vectors: Tensor, sites: Tensor, phrases: Tensor, evidence: Tensor) -> Tensor:
        """The log-odds of each proposal against the written word, which `states` was read without.

        sites, evidence: [P], the row of `states` for each proposal, and what is known about it
        phrases: [P, 4], the first and last word as written, then as proposed
        """
        asked = functional.embedding(sites, self.hole(states))
        context, words = functional.embedding(sites, states), functional.embedding(phrases, vectors)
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

    def judge_between_towers(self, pieces: Tensor, sides: Tensor, style: Tensor, **proposals: Tensor) -> Tensor:
        """`judge` for format 1. `sides` and `style` are [sites, 2, WINDOW], and each side ends next to its site."""
        vectors = self.words(pieces)
        around = functional.embedding(sides, vectors)
        states = [tower(around[:, side], style[:, side]) for side, tower in enumerate((self.left, self.right))]
        return self.judge(torch.cat(states, -1), vectors, **proposals)

    def _dropped(self, features: Tensor) -> Tensor:
        return functional.dropout(features, DROPOUT, self.training) / 2

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.1)
        elif isinstance(module, nn.Linear | nn.LayerNorm):
            module.reset_parameters()


AutoConfig.register(TypomineConfig.model_type, TypomineConfig)
AutoModel.register(TypomineConfig, TypomineModel)
