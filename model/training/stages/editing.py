"""Teaching the transformer to mend sentences: at every word and gap, keep it or choose one of its options."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.candidates.in_context import FILLERS, IMPOSSIBLE, REPEAT
from typomine.model.network.inputs import Inputs
from typomine.model.network.layers import MASKED
from typomine.model.network.transformer import TypomineModel, less_blame
from typomine.model.tables.lexicon import PRIOR_SCALE, Lexicon
from typomine.model.training.data import rows
from typomine.model.training.data.labelled import Labelled, Origin
from typomine.model.training.data.noise import EXTRA, MISSING, OTHER, Noise
from typomine.spans.corpus import Corpus

NOISE_SHARE, FLATTENING = 0.05, 0.6
# Mistakes are far rarer in life than in training. Weighing the clean words more moves the learning to where it counts.
CLEAN_WEIGHT = 3.0
UNFIXED = 0.5  # the mistakes taken to stand in "clean" text, against those that the priors expect
NEARBY_WEIGHT = 0.15  # each mistake has a dozen sites close by, which would drown it out
NEARBY_NOISE = math.log(12 * NEARBY_WEIGHT)  # noise, as it is weighed, makes some 12 times as many mistakes as life
MASKED_SHARE, CLOZE_WEIGHT = 0.05, 0.15
SELF_NORMALISING = 0.02  # pulls cloze scores towards log-probabilities, since a scan never sums over all words


class Read(NamedTuple):
    states: Tensor  # [A, H]
    vectors: Tensor  # [V, D]
    ratios: Tensor  # [A, options]
    nearby: Tensor  # [A, 2]
    priors: Tensor  # [A, options]

    @property
    def odds(self) -> Tensor:
        """The log-odds of each option, as a scan gets them."""
        return less_blame(self.against_clean, self.nearby)

    @property
    def against_clean(self) -> Tensor:
        """The log-odds of each option in real text, against there being no mistake there or close by."""
        return torch.where(self.priors < IMPOSSIBLE, self.ratios - self.priors / PRIOR_SCALE, MASKED)


def read(network: TypomineModel, batch: Mapping[str, Tensor]) -> Read:
    vectors, words = network.words(batch["pieces"]), batch["rows"]
    everywhere = torch.arange(words.numel(), device=words.device)
    states = network.encoder(vectors, batch["styles"], words, batch["row_styles"], everywhere)
    ratios = network.ratios(states, vectors, words.flatten(), batch["confusions"], batch["joined"], batch["fillers"])
    of_gaps = torch.where(batch["has_gap"][:, None], batch["filler_priors"], IMPOSSIBLE)
    return Read(
        states, vectors, ratios.float(), network.nearby(states).float(), torch.cat([batch["word_priors"], of_gaps], 1)
    )


def editing_batch(
    corpus: Corpus,
    lexicon: Lexicon,
    noise: Noise,
    buckets: int,
    words: int,
    random: np.random.Generator,
    given: Labelled | None = None,
) -> Inputs:
    return editing_inputs(rows.drawn(corpus, noise, words, given, random), lexicon, buckets, random)


def editing_inputs(sentences: rows.Sentences, lexicon: Lexicon, buckets: int, random: np.random.Generator) -> Inputs:
    """This hides some of the drawn words, for the transformer to tell from their context."""
    stream, sites = sentences.labelled.corpus.words, sentences.labelled.sites
    may_hide = stream > 0
    may_hide[: sentences.first_drawn] = may_hide[sites.position] = False
    may_hide[sites.position[sites.width == 2] + 1] = may_hide[sites.position[sites.right == b""] - 1] = False
    hidden = np.flatnonzero(may_hide & (random.random(len(stream), np.float32) < MASKED_SHARE))
    answers, stream[hidden] = stream[hidden].astype(np.int64), 0
    inputs, options = rows.row_inputs(lexicon, sentences.labelled.corpus, buckets)
    sorts = np.full(
        (len(options.confusions), FILLERS + len(options.fillers)), OTHER, np.uint8
    )  # of each word's options
    sorts[:, :REPEAT][(options.spellings == b"")[options.confusions]], sorts[:, FILLERS:] = EXTRA, MISSING
    return inputs | rows.targets_of(sentences, options) | {"hidden": hidden, "answers": answers, "sorts": sorts}


def _choice_losses(real: Tensor, made_up: Tensor, nearby: Tensor, reported: Tensor, target: Tensor) -> Tensor:
    """The loss of each site, which stands, is mended by an option, or has a mistake close by.

    `real`, `made_up` and `reported` are the log-odds of its options in real text, in text with noise, and in a scan.
    """
    wrong, elsewhere = real.logsumexp(1), nearby + NEARBY_NOISE
    # A site that stands is right, or wrong and not yet fixed, so a sure report costs little (positive-unlabelled).
    stands = functional.softplus(torch.logaddexp(wrong, nearby) + math.log(UNFIXED))
    total = torch.stack([stands, elsewhere, made_up.logsumexp(1)]).logsumexp(0)
    chosen = made_up.gather(1, target.clamp(min=0)[:, None])[:, 0]
    losses = torch.where(target >= 0, total - chosen, CLEAN_WEIGHT * (total - stands))
    losses = torch.where(target == rows.NEARBY, NEARBY_WEIGHT * (total - elsewhere), losses)
    # Verdicts were given on real text, so they show the true rate.
    odds = reported.logsumexp(1)
    losses = torch.where(target == rows.NO_MISTAKE, functional.softplus(odds), losses)
    losses = torch.where(target == rows.ANY_MISTAKE, functional.softplus(-odds), losses)
    return losses * ((target != rows.IGNORED) & (wrong > MASKED / 2))


class Editing(nn.Module):
    """The network learns how much likelier an option makes the sentence. How often people slip comes from a table."""

    def __init__(self, network: TypomineModel, noise: Noise, weights: Mapping[Origin, float] | None = None) -> None:
        super().__init__()
        self.network = network
        self.noise_odds: Tensor
        self.weights: Tensor
        noise_odds = np.where(np.arange(IMPOSSIBLE + 1) < IMPOSSIBLE, np.log(noise.rates / CLEAN_WEIGHT), MASKED)
        self.register_buffer("noise_odds", torch.tensor(noise_odds, dtype=torch.float32), persistent=False)
        by_origin = torch.tensor([(weights or {}).get(origin, 1.0) for origin in Origin])
        self.register_buffer("weights", by_origin, persistent=False)

    def forward(self, **batch: Tensor) -> Tensor:
        return self.loss(read(self.network, batch), batch)

    def loss(self, found: Read, batch: Mapping[str, Tensor]) -> Tensor:
        sorts = batch["sorts"][batch["rows"].flatten()]
        real, made_up = found.against_clean, found.ratios + self.noise_odds[sorts.long(), found.priors.long()]
        targets, weights = batch["targets"].long(), self.weights[batch["origins"].long()]
        reported, parts = less_blame(real, found.nearby), (slice(FILLERS), slice(FILLERS, None))
        losses = [
            _choice_losses(real[:, part], made_up[:, part], found.nearby[:, n], reported[:, part], targets[:, n])
            for n, part in enumerate(parts)
        ]
        editing = (torch.stack(losses, 1) * weights).sum() / (NOISE_SHARE * len(targets))
        return editing + CLOZE_WEIGHT * self._cloze(found, batch)

    def _cloze(self, found: Read, batch: Mapping[str, Tensor]) -> Tensor:
        """Tell each hidden word among all those of the batch. This is how a misspelling's corrections are weighed."""
        asked = self.network.hole(found.states.index_select(0, batch["hidden"]))
        candidates = self.network.filler(found.vectors[: len(batch["confusions"])])
        losses = functional.cross_entropy(asked @ candidates.T, batch["answers"], reduction="none")
        # A position's normaliser is its answer's score plus its loss.
        normalisers = (asked * functional.embedding(batch["answers"], candidates)).sum(-1) + losses
        total: Tensor = (losses + SELF_NORMALISING * normalisers.square()).sum()
        return total / max(len(losses), 1)
