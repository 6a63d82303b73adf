"""Teaching a model a user's fixes. Its logits are held to the base's, so the base's thresholds still apply."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from typomine.data_pipeline.dataset import Harvested
from typomine.errors import TypomineError
from typomine.model.candidates.in_context import FILLERS, IMPOSSIBLE
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.network.inputs import Inputs
from typomine.model.network.torch_runtime import load_network
from typomine.model.network.transformer import TypomineModel
from typomine.model.tables.lexicon import Lexicon
from typomine.model.tables.phrases import pair_keys
from typomine.model.training.data import rows
from typomine.model.training.data.confusions import WordPair
from typomine.model.training.data.labelled import Labelled, Origin, joined, located
from typomine.model.training.data.noise import Noise
from typomine.model.training.data.own_words import allowed_sites, with_own_words
from typomine.model.training.data.shards import NOTHING, has_text, in_context
from typomine.model.training.data.storage import load_arrays, save_arrays
from typomine.model.training.export import export
from typomine.model.training.recipe import Adaptation
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages import editing, gating
from typomine.spans.arrays import Keys, find
from typomine.spans.corpus import corpus_of, join, paragraph_keys
from typomine.spans.reading import read
from typomine.spans.spellings import keys_of

WORDS_A_SITE = 48  # of the user's prose, for each labelled site in a batch
TAUGHT_CONFIDENCE = 0.9  # that a taught fix is to reach


def prepare(
    repositories: Sequence[Harvested], held_out: Keys, allowed: Sequence[str], recipe: Adaptation, work: Path
) -> None:
    if not (with_text := list(filter(has_text, repositories))):
        raise TypomineError("the harvest has no text to adapt to; harvest a repository")
    (work / "lexicon").mkdir(parents=True, exist_ok=True)
    readings = [read(*each.paragraphs()) for each in with_text]
    corpus = join(corpus_of(reading, find(held_out, paragraph_keys(reading)) < 0)[0] for reading in readings)
    pairs = [pair for each in repositories for pair in each.pairs()]
    made: Counter[WordPair] = Counter()
    for pair in pairs:
        made[WordPair(pair["wrong"].lower(), pair["right"].lower(), pair["kind"])] += 1 + pair["copies"]
    usages = [each.usage() for each in repositories]
    lexicon = with_own_words(Lexicon.load(recipe.base_folder), made, usages, allowed)
    known = located(pairs + [verdict for each in repositories for verdict in each.verdicts()], NOTHING)
    joined([in_context(known, lexicon), allowed_sites(corpus, allowed)]).save(work / "labelled.npz")
    save_arrays(work / "corpus.npz", corpus)
    lexicon.save(work / "lexicon")


class Teaching(nn.Module):
    """Pretraining's task on the user's prose, with each real fix pushed to where a default scan reports it."""

    def __init__(self, edits: editing.Editing, base: TypomineModel, thresholds: Thresholds, anchor: float) -> None:
        super().__init__()
        self.edits, self.base, self.anchor = edits, base.requires_grad_(False), anchor
        slope, intercept = thresholds.calibration["realword"]
        self.goal = (math.log(TAUGHT_CONFIDENCE / (1 - TAUGHT_CONFIDENCE)) - intercept) / slope
        self.gate_goal = thresholds.gate_floor + 1

    def forward(self, **batch: Tensor) -> Tensor:
        network, targets = self.edits.network, batch["targets"].long()
        found, original = editing.read(network, batch), editing.read(self.base, batch)
        is_mistake, is_fix = targets >= 0, (targets >= 0) & (batch["origins"] == Origin.FIXED)
        odds = found.odds.gather(1, targets.clamp(min=0) + FILLERS * torch.arange(2, device=targets.device))
        gate, original_gate = gating.gate_logits(network, batch), gating.gate_logits(self.base, batch)
        must_pass = (is_fix | is_mistake & batch["is_own_slip"][:, None] & (odds > self.goal)).any(1)
        taught = _mean(functional.softplus(self.goal - odds), is_fix)
        taught = taught + _mean(functional.softplus(2 * (self.gate_goal - gate)), must_pass)

        # Only the logits that could come near a report need holding.
        near = (torch.maximum(found.odds, original.odds) > self.goal - 10) & (found.priors < IMPOSSIBLE)
        drift = functional.smooth_l1_loss(found.odds, original.odds, reduction="none")
        drift = _mean(drift, near & ~is_fix.any(1, keepdim=True))
        near_the_floor = torch.maximum(gate, original_gate) > self.gate_goal - 4
        drift = drift + _mean(
            functional.smooth_l1_loss(gate, original_gate, reduction="none"), near_the_floor & ~must_pass
        )
        return self.edits.loss(found, batch) + taught + self.anchor * drift


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)


def _slips(labelled: Labelled) -> Keys:
    """A key for what was written at each site and what was meant."""
    corpus, (position, width, right) = labelled.corpus, labelled.sites
    return pair_keys(keys_of(corpus.spellings)[corpus.words[position] * (width > 0)], keys_of(right))


class Adapting:
    """A model of format 1 gets the new tables alone."""

    def __init__(self, recipe: Adaptation, shards: Path, schedule: Schedule) -> None:
        self.recipe, self.shards, self.schedule = recipe, shards, schedule
        self.network, self.thresholds = load_network(recipe.base_folder), Thresholds.load(recipe.base_folder)
        self.lexicon, (self.corpus, _) = Lexicon.load(shards / "lexicon"), load_arrays(shards / "corpus.npz")
        self.is_tuned = False

    def run(self, name: str) -> None:
        labelled, stage, config = Labelled.load(self.shards / "labelled.npz"), self.recipe.adapt, self.network.config
        if not config.bidirectional or not len(usable := rows.teachable(labelled, self.lexicon)):
            return
        noise, self.is_tuned = Noise(self.lexicon, self.corpus, editing.NOISE_SHARE, editing.FLATTENING), True
        own_slips = _slips(labelled)[labelled.origin == Origin.FIXED]

        def batches(random: np.random.Generator) -> Inputs:
            given = labelled.take(random.choice(usable, min(stage.batch, len(usable)), replace=False))
            sentences = rows.drawn(self.corpus, noise, stage.batch * WORDS_A_SITE, given, random)
            for_gate = gating.for_the_gate(self.lexicon, sentences.labelled.corpus, config)
            is_own_slip = np.zeros(len(sentences.labelled.corpus.words), bool)
            is_own_slip[sentences.labelled.sites.position] = np.isin(_slips(sentences.labelled), own_slips)
            inputs = editing.editing_inputs(sentences, self.lexicon, config.buckets, random)
            return inputs | for_gate | {"is_own_slip": is_own_slip}

        edits = editing.Editing(self.network, noise, {Origin.JUDGED_RIGHT: 8.0, Origin.JUDGED_WRONG: 8.0})
        self.schedule.fit(
            name,
            stage,
            Teaching(edits, load_network(self.recipe.base_folder), self.thresholds, self.recipe.anchor),
            batches,
        )

    def save(self, folder: Path) -> None:
        shutil.copytree(self.recipe.base_folder, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        self.lexicon.save(folder)
        if self.is_tuned:
            export(self.network, folder, self.lexicon, self.corpus)
