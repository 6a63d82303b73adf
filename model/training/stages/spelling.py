"""Teaching the screen and the transformer to choose between a rare word and its proposed corrections."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.model.candidates.proposals import COLUMNS, CONTEXT_COLUMNS, Kind
from typomine.model.network.characters import pieces_of
from typomine.model.network.inputs import Inputs, distinct_styles, proposed_words
from typomine.model.network.layers import Screen
from typomine.model.network.transformer import TypomineModel
from typomine.model.reader import MISSPELLING_REACH
from typomine.model.training.data.examples import Examples
from typomine.model.training.data.labelled import Origin
from typomine.spans.arrays import Mask, ranges
from typomine.spans.corpus import excerpts

# Of the misspellings among the examples, the share that is marked as one. The others stand unfixed in "clean" text,
# so a standing site that looks wrong is punished only mildly (positive-unlabelled learning).
MARKED = 0.7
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


def _answers(batch: Examples, opens: Mask) -> Inputs:
    evidence = batch.proposals.evidence
    return {
        "evidence": evidence,
        "sites": np.cumsum(opens) - 1,
        "correct": batch.correct,
        "origin": batch.origin[opens],
    }


def screen_batch(sampler: Sampler, sites: int, random: np.random.Generator) -> Inputs:
    """Hide the context features of half the misspellings, as a scan's first pass does."""
    batch, opens = sampler.draw(sites, random)
    batch.proposals.evidence[(random.random(sites) < 0.5)[np.cumsum(opens) - 1], CONTEXT_COLUMNS] = 0
    return _answers(batch, opens)


def spelling_batch(sampler: Sampler, sites: int, buckets: int, random: np.random.Generator) -> Inputs:
    """One row for each site, with the word itself hidden."""
    batch, opens = sampler.draw(sites, random)
    at = batch.proposals.position[opens]
    corpus, moves = excerpts(batch.corpus, at - MISSPELLING_REACH, at + MISSPELLING_REACH + 1)
    spellings, phrases = proposed_words(corpus, batch.proposals._replace(position=(at + moves)[np.cumsum(opens) - 1]))
    corpus.words[at + moves] = 0
    styles, row_styles = distinct_styles(corpus.style)
    return _answers(batch, opens) | {
        "site_pieces": pieces_of(spellings, buckets),
        "site_styles": styles,
        "site_rows": corpus.words[1:].reshape(sites, -1),
        "site_row_styles": row_styles[1:].reshape(sites, -1),
        "site_positions": at + moves - 1,
        "phrases": phrases,
    }


def site_loss(logits: Tensor, batch: Mapping[str, Tensor]) -> Tensor:
    sites, correct, origin = batch["sites"], batch["correct"], batch["origin"]

    def by_site(values: Tensor) -> Tensor:
        return torch.zeros_like(origin, dtype=torch.float32).index_add(0, sites, values.float())

    logits = logits.float().clamp(-30, 30)
    odds = by_site(logits.exp()).log()
    missed = functional.softplus(-odds) + torch.where(by_site(correct) > 0, odds - by_site(logits * correct), 0)
    unlabelled = functional.softplus(odds) - functional.softplus(odds + math.log(1 - MARKED))
    left_alone = torch.where(origin == Origin.UNLABELLED, unlabelled, functional.softplus(odds))
    return torch.where((origin == Origin.UNLABELLED) | (origin == Origin.JUDGED_RIGHT), left_alone, missed).mean()


def spelling_logits(network: TypomineModel, batch: Mapping[str, Tensor]) -> Tensor:
    vectors = network.words(batch["site_pieces"])
    states = network.encoder(
        vectors, *(batch[f"site_{name}"] for name in ("styles", "rows", "row_styles", "positions"))
    )
    return network.judge(states, vectors, batch["sites"], batch["phrases"], batch["evidence"])


class Excess(nn.Module):
    """Misspellings are far commoner among the examples than in life. Only sites with a verdict show the true rate."""

    def __init__(self, has_verdicts: bool) -> None:
        super().__init__()
        self.offsets = nn.Embedding.from_pretrained(torch.zeros(len(Kind), 1), freeze=not has_verdicts)

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        offsets: Tensor = self.offsets(batch["evidence"][:, COLUMNS["kind"].start].long())[:, 0] * EXCESS_SCALE
        return offsets * (batch["origin"] < Origin.JUDGED_RIGHT)[batch["sites"]]


class Screening(nn.Module):
    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self.screen = screen

    def forward(self, **batch: Tensor) -> Tensor:
        return site_loss(self.screen(batch["evidence"]), batch)
