"""From prepared shards to a model folder: cloze, judge and gate. It needs no harvest and no network."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from typomine.model.decisions.thresholds import GROUPS, NEVER_SURE, Thresholds
from typomine.model.network.inputs import Inputs
from typomine.model.network.transformer import TypomineModel
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.budget import MOST_PASSES_WITH_NOISE, fitted_to
from typomine.model.training.data.examples import Examples
from typomine.model.training.data.labelled import Labelled, Origin, joined
from typomine.model.training.data.noise import Noise
from typomine.model.training.data.rows import teachable
from typomine.model.training.data.storage import mapped_corpus
from typomine.model.training.export import export
from typomine.model.training.recipe import Recipe, Stage
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages import editing, gating, screening
from typomine.model.training.stages.spelling import Excess, Sampler, site_loss, spelling_batch, spelling_logits
from typomine.spans.corpus import Corpus

LABELLED_A_SITE = 0.25  # mistakes of context for each misspelling in a batch of the judge stage
SPELLING_WEIGHTS = {Origin.UNLABELLED: 0.6, Origin.SYNTHETIC: 0.6, Origin.JUDGED_RIGHT: 3, Origin.JUDGED_WRONG: 3}
REAL_AGAINST_MADE_UP = 0.4  # the weight of the labelled mistakes of context, in all
FEWEST_VERDICTS = 500  # fewer cannot show the true rate of misspellings


class Judging(nn.Module):
    """Fine-tuning on real mistakes of both sorts, with enough made-up ones that pretraining is not forgotten."""

    def __init__(self, edits: editing.Editing, has_verdicts: bool) -> None:
        super().__init__()
        self.edits, self.excess = edits, Excess(has_verdicts)

    def forward(self, **batch: Tensor) -> Tensor:
        loss: Tensor = self.edits(**batch)
        return loss + site_loss(spelling_logits(self.edits.network, batch) + self.excess(batch), batch)


@contextmanager
def compiled(network: TypomineModel, wanted: bool) -> Iterator[None]:
    """The blocks are compiled, since their shapes are the same in every step and they share one compilation."""
    blocks = list(network.encoder.blocks) if wanted else []
    for block in blocks:
        block.forward = torch.compile(block.forward, dynamic=False)
    try:
        yield
    finally:
        for block in blocks:
            del block.forward


def _network_from(start: TypomineModel | None, recipe: Recipe) -> TypomineModel:
    """Of a model of format 1, only what it knows of single words carries over."""
    if start and start.config.bidirectional:
        return start
    sizes = {name: getattr(start.config, name) for name in ("buckets", "piece_size", "word_size")} if start else {}
    network = screening.new_network(recipe.model_copy(update={"network": recipe.network.model_copy(update=sizes)}))
    if start:
        network.words, network.filler = start.words, start.filler
    return network


class NewModel:
    def __init__(self, recipe: Recipe, shards: Path, key: str, schedule: Schedule, start: TypomineModel | None) -> None:
        self.recipe, self.shards, self.key, self.schedule = recipe, shards, key, schedule
        self.network, self.lexicon = _network_from(start, recipe), Lexicon.load(shards / "lexicon")
        self.network.screen.load_state_dict(load_file(shards / screening.SCREEN_FILE))
        self.buckets = self.network.config.buckets

    def run(self, name: str) -> None:
        if name != "screen" and self.recipe.stages[name].steps:  # the screen comes with the shards
            getattr(self, name)(self.recipe.stages[name])

    @cached_property
    def corpus(self) -> Corpus:
        unpacked = self.schedule.folder.with_name(f"corpus-{self.schedule.accelerator.process_index}-{self.key}")
        return mapped_corpus(sorted((self.shards / "corpus").glob("*.npz")), unpacked)

    @cached_property
    def noise(self) -> Noise:
        return Noise(self.lexicon, self.corpus, editing.NOISE_SHARE, editing.FLATTENING)

    def cloze(self, stage: Stage) -> None:
        stage, on_gpu = (
            fitted_to(stage, len(self.corpus.words), MOST_PASSES_WITH_NOISE),
            self.schedule.accelerator.device.type == "cuda",
        )
        batches = partial(editing.editing_batch, self.corpus, self.lexicon, self.noise, self.buckets, stage.batch)
        with compiled(self.network, self.recipe.compile and on_gpu):
            self.schedule.fit("cloze", stage, editing.Editing(self.network, self.noise), batches)

    def judge(self, stage: Stage) -> None:
        examples = Examples.load(self.shards / screening.SHORTLIST_FILE)
        labelled = joined([Labelled.load(path) for path in sorted((self.shards / "labelled").glob("*.npz"))])
        sampler, usable = Sampler(examples, SPELLING_WEIGHTS), teachable(labelled, self.lexicon)
        stage, noise = fitted_to(stage, examples.sites), self.noise

        def batches(random: np.random.Generator) -> Inputs:
            count, words = round(stage.batch * LABELLED_A_SITE), stage.batch * self.recipe.words_per_site
            given = labelled.take(random.choice(usable, count)) if len(usable) and count else None
            sentences = editing.editing_batch(self.corpus, self.lexicon, noise, self.buckets, words, random, given)
            return sentences | spelling_batch(sampler, stage.batch, self.buckets, random)

        self.network.words.pieces.requires_grad_(False)  # its rows would learn the verdicts on rare words by heart
        verdicts = np.count_nonzero(examples.origin[examples.proposals.opens_site] >= Origin.JUDGED_RIGHT)
        weight = REAL_AGAINST_MADE_UP * self.recipe.words_per_site * editing.NOISE_SHARE / LABELLED_A_SITE
        weights = dict.fromkeys((Origin.FIXED, Origin.JUDGED_RIGHT, Origin.JUDGED_WRONG), weight)
        task = Judging(editing.Editing(self.network, noise, weights), bool(verdicts >= FEWEST_VERDICTS))
        self.schedule.fit("judge", stage, task, batches)

    def gate(self, stage: Stage) -> None:
        stage = fitted_to(stage, len(self.corpus.words), MOST_PASSES_WITH_NOISE)
        noise = Noise(self.lexicon, self.corpus, gating.NOISE_SHARE, gating.FLATTENING)
        batches = partial(gating.gating_batch, self.corpus, self.lexicon, noise, self.network.config, stage.batch)
        self.schedule.fit("gate", stage, gating.Gating(self.network), batches)

    def save(self, folder: Path) -> None:
        """With thresholds that calibration has yet to set."""
        recipe, floor = self.recipe, json.loads((self.shards / screening.FLOOR_FILE).read_bytes())
        export(self.network, folder, self.lexicon, self.corpus)
        self.lexicon.save(folder)
        lines, least = {group: [1.0, 0.0] for group in GROUPS}, recipe.min_confidence.model_dump()
        gate_buckets = self.network.config.gate_buckets
        Thresholds(self.buckets, floor, lines, least, NEVER_SURE, recipe.screen_share, gate_buckets=gate_buckets).save(
            folder
        )
