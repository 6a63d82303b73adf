"""Fine-tuning a model on a user's harvest. The screen and the thresholds stay, so that they still fit each other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from typomine.data_pipeline.dataset import Harvested
from typomine.errors import TypomineError
from typomine.model.candidates.proposals import Kind, shortlist
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.network.runtime import screened
from typomine.model.network.torch_runtime import TorchRuntime, load_network
from typomine.model.network.transformer import TypomineModel
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.budget import fitted_to
from typomine.model.training.data.examples import Examples, Origin, examples_in
from typomine.model.training.data.noise import Slips
from typomine.model.training.data.own_words import with_own_words
from typomine.model.training.data.shards import fixes_of, has_text
from typomine.model.training.data.sites import examples_of
from typomine.model.training.export import export
from typomine.model.training.recipe import Adaptation
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages.judging import Sampler, groups_of, judge_batch, site_loss
from typomine.spans.arrays import Keys

WEIGHTS = {Origin.FIXED: 2.0}
GROUPS = 2 * len(Kind)
OFFSET_SITES = 4096


def prepare(repositories: Sequence[Harvested], held_out: Keys, recipe: Adaptation, work: Path) -> None:
    """The examples are made with the base's lexicon, or each fix would be looked up rather than learned."""
    if not (with_text := list(filter(has_text, repositories))):
        raise TypomineError("the harvest has no text to adapt to; harvest a repository")
    for part in ("examples", "lexicon"):
        (work / part).mkdir(parents=True, exist_ok=True)
    lexicon, fixes = Lexicon.load(recipe.base_folder), [fixes_of(each) for each in repositories]
    slips = Slips(set().union(*fixes))
    for repository in tqdm(with_text, "examples", disable=None):
        if not (shard := work / "examples" / f"{repository.name}.npz").exists():
            examples_of(repository, lexicon, slips, held_out, recipe.seed).save(shard)
    with_own_words(lexicon, fixes, [each.usage() for each in repositories]).save(work / "lexicon")


class Anchored(nn.Module):
    """Learns from the examples while each logit is pulled back to what the base model says."""

    def __init__(self, network: TypomineModel, base: TypomineModel, anchor: float) -> None:
        super().__init__()
        self.network, self.base, self.anchor = network, base.requires_grad_(False), anchor
        self.offsets: Tensor
        self.register_buffer("offsets", torch.zeros(GROUPS))

    def train(self, mode: bool = True) -> "Anchored":
        super().train(mode)
        self.base.train(False)
        self.network.training = False  # no dropout, whose noise would count as drift; its parts stay in training mode
        return self

    def fit_offsets(self, correct: Tensor, origin: Tensor, marked: Tensor, **inputs: Tensor) -> None:
        """Mistakes are far commoner among the examples than in life. Offsets take that up, so the weights need not."""
        logits, groups = self.base(**inputs), groups_of(inputs["evidence"])
        offsets = torch.zeros(GROUPS, requires_grad=True)
        optimizer = torch.optim.Adam([offsets], 0.1)
        for _ in range(150):
            optimizer.zero_grad()
            site_loss(logits + offsets[groups], inputs["sites"], correct, origin, marked).backward()
            optimizer.step()
        self.offsets.copy_(offsets.detach())

    def forward(self, correct: Tensor, origin: Tensor, marked: Tensor, **inputs: Tensor) -> Tensor:
        logits, original = self.network(**inputs).float(), self.base(**inputs).float()
        sites, offsets = inputs["sites"], self.offsets[groups_of(inputs["evidence"])]
        # What the base model reports in the user's text may well be wrong, so it must not be learned as right.
        reported = torch.zeros_like(marked).index_add(0, sites, original.exp()) > 1
        taught = torch.where((reported & (origin == Origin.UNLABELLED))[sites], original, logits)
        drift = functional.smooth_l1_loss(logits, original)
        return site_loss(taught + offsets, sites, correct, origin, marked) + self.anchor * drift


class Adapting:
    def __init__(self, recipe: Adaptation, shards: Path, schedule: Schedule) -> None:
        self.recipe, self.shards, self.schedule = recipe, shards, schedule
        self.network, self.thresholds = load_network(recipe.base_folder), Thresholds.load(recipe.base_folder)

    def _shortlisted(self) -> Examples:
        examples = examples_in(self.shards)
        proposals, thresholds = examples.proposals, self.thresholds
        floors = thresholds.floors(proposals)
        return examples.take(shortlist(proposals, screened(TorchRuntime(self.network), proposals.evidence), floors))

    def run(self, name: str) -> None:
        examples, buckets = self._shortlisted(), self.thresholds.buckets
        if not examples.sites:
            return
        sampler, stage = Sampler(examples, WEIGHTS), fitted_to(self.recipe.stages[name], examples.sites)
        task = Anchored(self.network, load_network(self.recipe.base_folder), self.recipe.anchor)
        task.fit_offsets(**judge_batch(sampler, OFFSET_SITES, buckets, np.random.default_rng(self.recipe.seed)))
        self.schedule.fit(name, stage, task, lambda random, _: judge_batch(sampler, stage.batch, buckets, random))

    def save(self, folder: Path) -> None:
        export(self.network, folder)
        Lexicon.load(self.shards / "lexicon").save(folder)
        self.thresholds.save(folder)
