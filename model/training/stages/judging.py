"""Teaching the screen and the transformer to choose between the written words and the proposals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.candidates.proposals import COLUMNS, CONTEXT_COLUMNS, Kind
from typomine.model.network.inputs import judge_inputs
from typomine.model.network.transformer import TypomineModel
from typomine.model.training.data.examples import Examples, Origin
from typomine.spans.arrays import Mask, ranges

# Of the mistakes among the examples, the share that is marked as one. The others stand unfixed in "clean" text,
# so a standing site that looks wrong is punished only mildly (positive-unlabelled learning).
MARKED_MISSPELLINGS, MARKED_IN_CONTEXT = 0.7, 0.9
EXCESS_SCALE = 4  # lets the offsets move faster than the weights, which would otherwise take up the difference


class Sampler:
    """Draws whole sites, each with the weight of its source."""

    def __init__(self, examples: Examples, weights: Mapping[Origin, float]) -> None:
        self.examples = examples
        self.starts = np.flatnonzero(examples.proposals.opens_site)
        self.sizes = np.diff(self.starts, append=len(examples.origin))
        self.ladder = np.cumsum(np.array([weights.get(origin, 1.0) for origin in Origin])[examples.origin[self.starts]])

    def draw(self, sites: int, random: np.random.Generator) -> tuple[Examples, Mask]:
        """The examples, and which of their rows open a site."""
        drawn = np.searchsorted(self.ladder, (1 - random.random(sites)) * self.ladder[-1])
        site, rows = ranges(self.starts[drawn], self.sizes[drawn])
        return self.examples.take(rows), rows == self.starts[drawn][site]


def _answers(batch: Examples, opens: Mask) -> dict[str, NDArray[Any]]:
    marked = np.where(batch.proposals.is_of_misspelling[opens], MARKED_MISSPELLINGS, MARKED_IN_CONTEXT)
    return {
        "sites": np.cumsum(opens) - 1,
        "correct": batch.correct,
        "origin": batch.origin[opens],
        "marked": marked.astype(np.float32),
    }


def _tensors(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def screen_batch(sampler: Sampler, sites: int, random: np.random.Generator) -> dict[str, Tensor]:
    """Half the misspellings lose their place, as a scan first screens each word before it looks for it."""
    batch, opens = sampler.draw(sites, random)
    without_context = (random.random(sites) < 0.5)[np.cumsum(opens) - 1] & batch.proposals.is_of_misspelling
    batch.proposals.evidence[without_context, CONTEXT_COLUMNS] = 0
    return _tensors({"evidence": batch.proposals.evidence, **_answers(batch, opens)})


def judge_batch(sampler: Sampler, sites: int, buckets: int, random: np.random.Generator) -> dict[str, Tensor]:
    batch, opens = sampler.draw(sites, random)
    return _tensors(judge_inputs(batch.corpus, batch.proposals, buckets, opens) | _answers(batch, opens))


def site_loss(logits: Tensor, sites: Tensor, correct: Tensor, origin: Tensor, marked: Tensor) -> Tensor:
    def by_site(values: Tensor) -> Tensor:
        return torch.zeros_like(marked).index_add(0, sites, values.float())

    logits = logits.float().clamp(-30, 30)
    odds = by_site(logits.exp()).log()
    missed = functional.softplus(-odds) + torch.where(by_site(correct) > 0, odds - by_site(logits * correct), 0)
    unlabelled = functional.softplus(odds) - functional.softplus(odds + torch.log1p(-marked))
    left_alone = torch.where(origin == Origin.UNLABELLED, unlabelled, functional.softplus(odds))
    return torch.where((origin == Origin.UNLABELLED) | (origin == Origin.REVIEWED_RIGHT), left_alone, missed).mean()


def groups_of(evidence: Tensor) -> Tensor:
    """Each proposal's kind, apart for misspellings and for mistakes of context."""
    return 2 * evidence[:, COLUMNS["kind"].start].long() + (evidence[:, COLUMNS["written_usage"].start] > 0)


class Screening(nn.Module):
    def __init__(self, network: TypomineModel) -> None:
        super().__init__()
        self.screen = network.screen

    def forward(self, evidence: Tensor, **answers: Tensor) -> Tensor:
        return site_loss(self.screen(evidence), **answers)


class Judging(nn.Module):
    def __init__(self, network: TypomineModel) -> None:
        super().__init__()
        self.network = network
        # Mistakes are far commoner among the examples than in life. Only reviewed sites show the true rate.
        self.excess = nn.Embedding.from_pretrained(torch.zeros(2 * len(Kind), 1), freeze=False)

    def forward(self, correct: Tensor, origin: Tensor, marked: Tensor, **inputs: Tensor) -> Tensor:
        sites = inputs["sites"]
        excess = (
            self.excess(groups_of(inputs["evidence"]))[:, 0] * (origin < Origin.REVIEWED_RIGHT)[sites] * EXCESS_SCALE
        )
        return site_loss(self.network(**inputs) + excess, sites, correct, origin, marked)
