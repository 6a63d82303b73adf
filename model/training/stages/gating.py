"""Teaching the gate where the transformer, reading everything, finds mistakes."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.network.config import TypomineConfig
from typomine.model.network.inputs import Inputs, gate_inputs
from typomine.model.network.layers import MASKED
from typomine.model.network.transformer import TypomineModel
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.data import rows
from typomine.model.training.data.noise import Noise
from typomine.model.training.stages.editing import read
from typomine.spans.corpus import Corpus

NOISE_SHARE, FLATTENING = 0.025, 0.85  # close to life, so that the gate spends itself on the slips that people make
LIKELY, TEMPERATURE = 0.5, 1.3  # the transformer's log-odds at which the target is one half, and how softly it rises
_OWN = ("pieces", "styles", "rows", "row_styles", "counts")


def gating_batch(
    corpus: Corpus,
    lexicon: Lexicon,
    noise: Noise,
    config: TypomineConfig,
    words: int,
    random: np.random.Generator,
) -> Inputs:
    text = rows.drawn(corpus, noise, words, None, random).labelled.corpus
    return rows.row_inputs(lexicon, text, config.buckets)[0] | for_the_gate(lexicon, text, config)


def for_the_gate(lexicon: Lexicon, text: Corpus, config: TypomineConfig) -> Inputs:
    return {f"gate_{name}": array for name, array in gate_inputs(lexicon, text, config.gate_buckets).items()}


def gate_logits(network: TypomineModel, batch: Mapping[str, Tensor]) -> Tensor:
    logits: Tensor = network.gate(**{name: batch[f"gate_{name}"] for name in _OWN})
    return logits[0].float()


class Gating(nn.Module):
    def __init__(self, network: TypomineModel) -> None:
        super().__init__()
        self.network = network

    def forward(self, **batch: Tensor) -> Tensor:
        with torch.no_grad():
            odds = read(self.network, batch).odds.logsumexp(1)
        logits = gate_logits(self.network, batch)
        targets, has_options = ((odds - LIKELY) / TEMPERATURE).sigmoid(), (odds > MASKED / 2).float()
        return functional.binary_cross_entropy_with_logits(logits, targets, has_options) / NOISE_SHARE
