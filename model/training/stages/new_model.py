"""From prepared shards to a model folder: cloze, screen, judge, review. It needs no harvest and no network."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import CONTEXT_COLUMNS, shortlist, site_odds
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.network.runtime import screened
from typomine.model.network.torch_runtime import TorchRuntime
from typomine.model.network.transformer import TypomineConfig, TypomineModel
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.budget import fitted_to
from typomine.model.training.data.examples import Examples, Origin, examples_in
from typomine.model.training.data.prose import load_corpus
from typomine.model.training.data.reviews import reviewed
from typomine.model.training.export import export
from typomine.model.training.loop import Stage
from typomine.model.training.recipe import Recipe
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages.cloze import Cloze, cloze_batch
from typomine.model.training.stages.judging import Judging, Sampler, Screening, judge_batch, screen_batch
from typomine.spans.arrays import Floats
from typomine.spans.corpus import Corpus, join

MISSPELLINGS_LOST = 0.01  # the share of real misspellings that the screen may drop
HIGHEST_FLOOR = -1.0  # a few easy examples must not set a floor that drops likely mistakes
SCREEN_WEIGHTS = {Origin.UNLABELLED: 0.2, Origin.FIXED: 1.5}
# The judge starts mostly on made-up mistakes, which are plenty, and ends mostly on real ones.
EARLY_WEIGHTS = {Origin.UNLABELLED: 0.5, Origin.FIXED: 0.7}
LATE_WEIGHTS = {Origin.UNLABELLED: 0.5, Origin.FIXED: 1.3, Origin.SYNTHETIC: 0.5}
REVIEWED_SHARE = 0.25
FEWEST_REVIEWS = 2000


@dataclass
class NewModel:
    recipe: Recipe
    shards: Path
    schedule: Schedule

    def __post_init__(self) -> None:
        torch.manual_seed(self.recipe.seed)
        self.network = TypomineModel(TypomineConfig(**self.recipe.network))  # type: ignore[arg-type]
        self.buckets, self.judging = self.network.config.buckets, Judging(self.network)

    def run(self, name: str) -> None:
        if name == "cloze":
            size = len(self.corpus.words)
        elif not (size := (self.examples if name == "screen" else self.shortlisted[0]).sites):
            raise TypomineError(f"the harvest is too small: it leaves the {name} stage nothing to learn from")
        getattr(self, name)(fitted_to(self.recipe.stages[name], size))

    @cached_property
    def corpus(self) -> Corpus:
        return join(map(load_corpus, sorted((self.shards / "corpus").glob("*.npz"))))

    @cached_property
    def examples(self) -> Examples:
        return examples_in(self.shards)

    def cloze(self, stage: Stage) -> None:
        def batches(random: np.random.Generator, _: float) -> dict[str, torch.Tensor]:
            return cloze_batch(self.corpus, stage.batch, self.buckets, random)

        self.schedule.fit("cloze", stage, Cloze(self.network), batches)

    def screen(self, stage: Stage) -> None:
        sampler, task = Sampler(self.examples, SCREEN_WEIGHTS), Screening(self.network)
        self.schedule.fit("screen", stage, task, lambda random, _: screen_batch(sampler, stage.batch, random))

    @cached_property
    def shortlisted(self) -> tuple[Examples, float, float]:
        """The examples that the transformer learns from, and the screen's floors for words and for context."""
        runtime, (_, proposals, origin, _) = TorchRuntime(self.network), self.examples
        logits = screened(runtime, proposals.evidence)
        opens, of_word = proposals.opens_site, proposals.is_of_misspelling
        odds = site_odds(opens, logits)
        real = proposals.take(np.flatnonzero(of_word & (origin == Origin.FIXED)))
        real.evidence[:, CONTEXT_COLUMNS] = 0
        word_floor = _quantile(
            site_odds(real.opens_site, screened(runtime, real.evidence))[real.opens_site], MISSPELLINGS_LOST
        )
        context_floor = _quantile(
            odds[opens & ~of_word & (origin == Origin.UNLABELLED)], 1 - self.recipe.screened_share
        )
        rows = shortlist(proposals, logits, np.where(of_word, word_floor, context_floor))
        return reviewed(self.examples.take(rows).trimmed()), word_floor, context_floor

    def judge(self, stage: Stage) -> None:
        examples, sites = self.shortlisted[0], stage.batch
        early, late = Sampler(examples, EARLY_WEIGHTS), Sampler(examples, LATE_WEIGHTS)
        self.network.words.pieces.weight.requires_grad_(False)  # its rows would learn rare words' verdicts by heart
        self.judging.excess.weight.requires_grad_(_reviewed_share(examples) > 0)
        self.schedule.fit(
            "judge",
            stage,
            self.judging,
            lambda random, done: judge_batch(late if done > 0.6 else early, sites, self.buckets, random),
        )

    def review(self, stage: Stage) -> None:
        examples, sites = self.shortlisted[0], stage.batch
        if share := _reviewed_share(examples):
            weight = REVIEWED_SHARE / share
            sampler = Sampler(examples, LATE_WEIGHTS | {Origin.REVIEWED_RIGHT: weight, Origin.REVIEWED_WRONG: weight})
            self.schedule.fit(
                "review", stage, self.judging, lambda random, _: judge_batch(sampler, sites, self.buckets, random)
            )

    def save(self, folder: Path) -> None:
        recipe, (_, word_floor, context_floor) = self.recipe, self.shortlisted
        export(self.network, folder)
        Lexicon.load(self.shards / "lexicon").save(folder)
        floors = (
            round(word_floor + recipe.word_margin, 2),
            round(context_floor + recipe.context_margin, 2),
            context_floor,
        )
        confidences = recipe.min_confidence, recipe.sure_confidence
        Thresholds(self.buckets, *floors, recipe.calibration, *confidences, recipe.screen_share).save(folder)


def _quantile(odds: Floats, share: float) -> float:
    return min(round(float(np.quantile(odds, share)), 2), HIGHEST_FLOOR) if len(odds) else -10.0


def _reviewed_share(examples: Examples) -> float:
    """Verdicts on a few sites that another harvest shares by chance cannot show the true rate, and count as none."""
    count = np.count_nonzero(examples.origin[examples.proposals.opens_site] >= Origin.REVIEWED_RIGHT)
    return float(count / examples.sites) if count >= FEWEST_REVIEWS else 0.0
